"""Statements under generated assumptions, judged on NumPy samples that satisfy all of those assumptions.

Each formula of `families.py` is run twice: on betahat's expressions, and on arrays that share no code with betahat.
`python tests/support/assumed.py COUNT [FIRST_SEED]` runs a long batch and prints the failures and the tally.
"""

import re
import sys
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import product

import numpy as np
import sympy as sp
from families import FAMILIES, MODELS, generate

import betahat as bh
from betahat import model as b

OUTCOMES = 24
INDICES = ("i", "j", "l", "h")
REALS, POSITIVES = ("a", "b", "c", "t", "mu", "gamma", "rho"), ("tau", "sigma")
SHAPES = dict.fromkeys("uvwzd", "n, 1") | dict.fromkeys("ABCV", "n, n") | {"Z": "n, 2", "g": "2, 1", "q": "p, 1"}
LAWS = ("HasMean", "HasCovariance", "IsRandom")
STATUSES = ("proved", "tested", "wrong", "undecided", "refused", "raised")
compiled = cache(lambda text, mode="eval": compile(text, text, mode))


class NoValue(Exception):
    """An index past its range, a sum that runs backwards, or a name that a counterexample leaves open."""


def parts(formula):
    return re.split(r" (=|!=|<=|>=|<|>) ", formula)


def words(formula):
    return set(re.findall(r"[A-Za-z]\w*", formula))


@cache
def symbolic(model):
    m = bh.LinearModel(**MODELS[model])
    names = {name: getattr(m, name) for name in ("n", "p", "X", "y", "beta", "beta_hat", "y_bar", "x")}
    names |= {"eps": m.epsilon, "e": m.residuals, "H": m.hat_matrix, "I": m.identity, "one": m.ones}
    names |= {name: sp.Symbol(name, integer=True) for name in INDICES}
    names |= {name: sp.Symbol(name, real=True) for name in REALS}
    names |= {name: sp.Symbol(name, positive=True) for name in POSITIVES}
    names |= {name: bh.Variable(name, *eval(shape, names)) for name, shape in SHAPES.items()}
    names |= {name: getattr(b, name) for name in (*LAWS, "E", "Var", "Cov", "sqrt", "gradient", "Diagonal")}

    def total(term, lower, upper):
        index = sp.Symbol(term.__code__.co_varnames[0], integer=True)
        return b.SumOver(term(index), index, lower, upper)

    return m, names | {"Sum": total, "zero": b.Zeros(m.n, 1), "indexed": lambda i: sp.IndexedBase("f")[i]}


def stated(formula, names):
    if len(parts(formula)) == 1:
        return eval(compiled(formula), names)
    left, relation, right = parts(formula)
    sides = eval(compiled(left), names), eval(compiled(right), names)
    if relation in ("=", "!="):
        return sides if relation == "=" else b.Differ(*sides)
    return b.Greater(*(sides if ">" in relation else sides[::-1]), strict="=" not in relation)


def lifted(value):
    return value.array if isinstance(value, Matrix) else np.array(value, dtype=float, ndmin=3)


def operation(function):
    return lambda *operands: Matrix(function(*map(lifted, operands)))


def times(left, right):
    return left * right if (1, 1) in (left.shape[1:], right.shape[1:]) else left @ right


class Matrix:
    """A random matrix: one layer for each of some equally likely outcomes. A constant has a single layer."""

    def __init__(self, array):
        self.array = lifted(array)

    __add__ = __radd__ = operation(np.add)
    __sub__, __rsub__ = operation(np.subtract), operation(lambda right, left: left - right)
    __mul__, __rmul__ = operation(times), operation(lambda right, left: left * right)
    __truediv__, __rtruediv__ = operation(np.divide), operation(lambda bottom, top: top / bottom)
    __neg__, __abs__, inv = operation(np.negative), operation(np.abs), operation(np.linalg.inv)
    __pow__ = operation(lambda base, power: np.linalg.matrix_power(base, int(power.item())))
    T = property(operation(lambda array: array.swapaxes(1, 2)))
    trace = operation(lambda array: np.trace(array, axis1=1, axis2=2)[:, None, None])
    det = operation(lambda array: np.linalg.det(array)[:, None, None])

    def at(self, row, col=1):
        if not 1 <= row <= self.array.shape[1] or not 1 <= col <= self.array.shape[2]:
            raise NoValue
        return Matrix(self.array[:, row - 1 : row, col - 1 : col])


E = operation(lambda array: array.sum(axis=0) / len(array))


def Cov(left, right):
    return E(Matrix(lifted(left - E(left)) @ lifted((right - E(right)).T)))


def Sum(term, lower, upper):
    if upper < lower - 1:  # Conventions differ on its value.
        raise NoValue
    return sum(map(term, range(lower, upper + 1)))


FUNCTIONS = {
    "E": E,
    "Cov": Cov,
    "Var": lambda value: Cov(value, value),
    "Sum": Sum,
    "abs": abs,
    "sqrt": operation(np.sqrt),
    "Diagonal": operation(np.diagflat),
    "root": operation(np.linalg.cholesky),
    "eye": lambda size, above=0: Matrix(np.eye(size, k=above)),
    "first": lambda count, size: Matrix(np.arange(size)[:, None] < count),
    "orthogonal": operation(lambda array: np.linalg.qr(array)[0]),
    "near": lambda value: value + Matrix(np.resize([3e-8, -3e-8], (OUTCOMES, 1, 1))),
    "gradient": lambda value, by: Cov(value, by) / Cov(by, by),  # The slope through the two points of `near`.
}
DEFINED = {
    "I": "eye(n)",
    "one": "first(n, n)",
    "zero": "first(0, n)",
    "second": "first(2, 2) - first(1, 2)",
    "beta_hat": "(X.T*X).inv()*X.T*y",
    "H": "X*(X.T*X).inv()*X.T",
    "e": "y - H*y",
    "y_bar": "one.T*y/n",
    "x": "lambda i: X.at(i, 2)",
}
DRAWN = {
    **{name: f"draw({shape})" for name, shape in SHAPES.items()},
    **dict.fromkeys(REALS, "draw(1, 1)"),
    **dict.fromkeys(POSITIVES, "abs(draw(1, 1))"),
    "indexed": "w.at",
    "X": "design()",
    "beta": "draw(p, 1)",
    "eps": "sigma*noise(n)",
    "y": "X*beta + eps",
    "Q": "orthogonal(draw(n, n))",
    "S": "Q*Diagonal(draw(n, 1))*orthogonal(draw(n, n))",  # Invertible, and well conditioned.
    "P": "Diagonal(first(rank, n))",
}


class Sample(dict):
    """Values by name. One that is missing is computed from its definition when it is first needed."""

    def __init__(self, values, definitions):
        super().__init__(FUNCTIONS | values)
        self.definitions, self.rounding = definitions, 1e-7

    def __missing__(self, name):
        if name not in self.definitions:
            raise NoValue(name)
        self[name] = eval(compiled(self.definitions[name]), self)
        return self[name]

    def holds(self, formula):
        if law := re.fullmatch(r"Has(Mean|Covariance)\((\w+), (.*)\)", formula):
            formula = f"{'E' if law[1] == 'Mean' else 'Var'}({law[2]}) = {law[3]}"
        if formula.startswith("IsRandom"):
            return True
        left, relation, right = parts(formula)
        left, right = lifted(eval(compiled(left), self)), lifted(eval(compiled(right), self))
        gap = right - left if "<" in relation else left - right
        slack = self.rounding * (1 + np.abs(left).max() + np.abs(right).max())
        if relation in ("=", "!="):
            return (np.abs(gap).max() <= slack) == (relation == "=")
        if gap.shape[1] == gap.shape[2] > 1:
            gap = np.linalg.eigvalsh(gap + gap.swapaxes(1, 2))
        return gap.min() >= -slack if "=" in relation else gap.min() > 1e-12

    def breach(self, formula, conditions):
        """The first values of the free indices that meet the conditions and at which the formula is false."""
        free = [index for index in INDICES if index in words(" ".join([formula, *conditions]))]
        for places in product(range(1, self["n"] + 1), repeat=len(free)) if free else [()]:
            self.update(zip(free, places, strict=True))
            with suppress(NoValue):
                if all(eval(compiled(each), self) for each in conditions) and not self.holds(formula):
                    return ", ".join(f"{name} = {self.get(name, 'any')}" for name in ("n", *free))
        return None


def drawn(recipe, n, p, rank, intercept, random):
    """One sample. Its recipe says what the assumptions constrain, and `rank` picks among the solutions."""
    used = [np.ones((OUTCOMES, 1))]

    def draw(rows, cols):
        return Matrix(random.uniform(0.4, 2, (rows, cols)) * (2 * random.integers(2, size=(rows, cols)) - 1))

    def design():
        columns = np.linalg.qr(np.c_[np.ones(n), random.normal(size=(n, p))])[0][:, 1:] + random.normal(size=p)
        return Matrix(np.c_[np.ones(n), columns[:, 1:]] if intercept else columns)

    def noise(rows, *partners):
        """Mean zero and covariance I, correlated with its partners and with no other noise."""
        used.append(np.linalg.qr(np.hstack([*used, random.normal(size=(OUTCOMES, rows))]))[0][:, -rows:])
        mixed = np.hstack([used[-1], *(lifted(each - E(each))[:, :, 0] / 5 for each in partners)])
        white = np.linalg.qr(mixed @ random.normal(size=(mixed.shape[1], rows)))[0]
        return Matrix(white[:, :, None] * OUTCOMES**0.5)

    sample = Sample({"n": n, "p": p, "rank": rank, "draw": draw, "design": design, "noise": noise}, DEFINED | DRAWN)
    exec(compiled(recipe, "exec"), sample)
    return sample


def split(case):
    """The conditions on the indices and on n, which restrict the statement, and the other assumptions."""
    conditions = [each for each in case.assume if words(each) <= {*INDICES, "n"}]
    return conditions, [each for each in case.assume if each not in conditions]


def refutation(case, recipes, seed):
    """Where the statement is false, if it is in any sample. Each sample is checked against every assumption."""
    options, random, (conditions, facts) = MODELS[case.model], np.random.default_rng(seed), split(case)
    intercept = options.get("intercept", True)
    for recipe, n in product(recipes, [options["n"]] if "n" in options else case.sizes):
        p = options.get("k", 1 + (n > 3)) + intercept
        for rank in range(n + 1) if words(recipe) & {"rank", "P"} else [0]:
            sample = drawn(recipe, n, p, rank, intercept, random)
            for fact in (*facts, *case.implied):
                assert not sample.breach(fact, conditions), f"the sample `{recipe}` breaks {fact}"
            if place := sample.breach(case.statement, conditions):
                return f"{place} in the sample `{recipe}`"
    return None


def broken(case, values):
    """An assumption without moments that is false at the values of a counterexample."""
    given = {key: value for key, value in MODELS[case.model].items() if key == "n"}
    for variable, value in values.items():
        name = getattr(variable, "name", str(variable))
        numbers = np.array(value.tolist() if value.is_Matrix else value, dtype=float)
        given[name] = int(numbers.item()) if name in (*INDICES, "n") else Matrix(numbers)
    sample, (conditions, facts) = Sample(given, DEFINED | {"eps": "y - X*beta"}), split(case)
    sample.rounding += 1e-13 * max((np.abs(lifted(each)).max() for each in given.values()), default=0) ** 2
    for condition in conditions:
        with suppress(NoValue):
            if not sample.holds(condition):
                return condition
    for fact in (*facts, *case.implied):
        with suppress(NoValue):
            if not words(fact) & {*LAWS, "E", "Var", "Cov"} and sample.breach(fact, conditions):
                return fact
    return None


def fault(case, verdict, seed):
    if verdict.status in ("proved", "tested"):
        if not case.recipes:
            return "the assumptions contradict each other"
        listed = any("independent" in fact for fact in verdict.facts)
        place = refutation(case, (listed and case.independent) or case.recipes, seed)
        assert not (place and case.true), f"the generator calls it true, but it is false at {place}"
        return place and f"false at {place}"
    if verdict.status == "wrong" and case.true:
        return f"it is true ({verdict.message[:200]})"
    if verdict.counterexample:
        fact = broken(case, verdict.counterexample.values) if case.recipes else "the contradictory assumptions"
        return fact and f"the counterexample breaks {fact} ({verdict.message[:200]})"
    return None


def examine(seed):
    """The case, its status, and a description of the failure if there is one."""
    case = generate(seed)
    m, names = symbolic(case.model)
    left, relation, right = parts(case.statement)
    sides = eval(compiled(left), names), eval(compiled(right), names)
    assume = [stated(each, names) for each in case.assume]
    try:
        verdict = bh.prove(*sides, m, assume=assume, relation=relation)
    except bh.BetahatError:
        return case, "refused", None
    except Exception as error:
        return case, "raised", f"seed {seed}: {case}\n    raised {error!r}"
    found = fault(case, verdict, seed)
    return case, verdict.status, found and f"seed {seed}: {case}\n    {verdict.status}, but {found}"


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    tally = Counter()
    for case, status, failure in map(examine, range(first, first + count)):
        tally[case.family, case.true, status] += 1
        if failure:
            tally[case.family, case.true, "failures"] += 1
            print(failure, flush=True)
    print(f"{'':24}", *(f"{column:>9}" for column in (*STATUSES, "failures")))
    for family, true in product(FAMILIES, (True, False)):
        if any(row := [tally[family, true, column] for column in (*STATUSES, "failures")]):
            print(f"{family:14} {'true' if true else 'near miss':9}", *(f"{number:9}" for number in row))
    sys.exit(any(column == "failures" for _, _, column in tally))
