"""Statements about random variables and rows, judged on finite joint laws that share no code with betahat.

A setting has assumptions and recipes for laws that meet them, as awkwardly as they can. Each statement is drawn
without regard to the setting, so that it is true in some and a near miss in others; only the laws say which.
`python tests/support/pairs_random.py COUNT [FIRST_SEED]` runs a long batch and prints the failures and the tally.
"""

import re
import sys
from collections import Counter
from functools import cache
from itertools import product
from random import Random

import numpy as np
import sympy as sp
from assumed import STATUSES, Matrix, lifted

import betahat as bh

# A recipe sees `a`, `b`, `c`, independent and uniform on −1, 0, 1, and `s`, `t`, independent signs. `f(…)` is a new
# arbitrary function each time, `few(…)` one with three values, and `unit(v, …)` is v standardised given the rest.
ANY = "x = few(a, b, c); u = few(a, b, c); w = few(a, b, c)"
APART = "x = few(a, s); u = few(b, t); w = few(c)"
OPPOSED = "x = unit(a); u = unit(b); w = -x - x*c*c/2"
XOR = "x = f(s); u = f(t); w = f(s*t)"
COLLIDER = "x = f(a); u = f(b); w = x*u + x + s"
CENTRED = "x = f(a); u = unit(f(a, b), x)*f(a); w = few(a, b, c)"
SPHERICAL = "x = f(a); u = unit(f(a, b), x); w = few(a, b, c) + t*f(b)"
MIXED = "k = a*a*c*c; x = few(a); u = k*t + (1 - k)*unit(b); w = few(a, b, c, t)"  # Spherical, with few values.
SCALARS = {
    "": [ANY, COLLIDER],
    "Independent(x, u)": [COLLIDER, APART, XOR, "x = f(a); u = f(b); w = f(a, b, c)"],
    "Independent(x, u); Independent(w, u)": [XOR, "x = f(a); u = f(b); w = f(a, c)"],
    "Independent(x, u); Independent(w, u); Independent(x, w)": [XOR, APART],
    "MutuallyIndependent(x, u, w)": [APART],
    "Cov(x, u) = 0; E(u) = 0": [
        "x = s*(1 + a*a); u = s*(4 - 5*a*a) + b; w = few(a, b, s)",
        CENTRED,
        MIXED + "; w = x + t",
    ],
    "Random(x, 0, 1); Random(u, 0, 1)": [ANY + "; x = unit(x); u = unit(u)", OPPOSED],
    "Random(x, 0, 1); Random(u, 0, 1); Independent(x, u)": [OPPOSED, "x = t; u = unit(f(b)); w = f(b, c, t)"],
    "Random(u, 0, given=x)": [CENTRED, MIXED],
    "Random(u, 0, given=[x, w])": [
        "x = f(a); w = f(a, c); u = unit(f(a, b, c), x, w)*f(a, c)",
        MIXED + "; w = few(a, c)",
    ],
    "Random(u, 0, 1, given=x)": [SPHERICAL, MIXED],
    "Random(u, x, x**2, given=x)": [SPHERICAL + "; u = x + x*u", MIXED + "; x = a; u = x + x*t"],
    "Random(u, 0, 1, given=x); Independent(u, w)": ["x = f(s); u = t; w = f(s*t)", "x = f(a); u = t; w = f(a, b)"],
    "Random(u, 0, 1, given=x); Random(w, 0, 1, given=x)": [SPHERICAL + "; w = unit(w, x)", MIXED + "; w = t"],
    "Random(u, 0, 1, given=x); Random(w, u, 1, given=u)": ["x = f(a); u = t; w = u + unit(f(a, b, t), u)"],
    "Random(u, 0, 1, given=x); Random(w, u, 1, given=[x, u])": [
        MIXED + "; w = u + unit(f(b, c, s), x, u)",
        MIXED + "; w = u + s",
    ],
    "E(u, x) = E(u)": [CENTRED + "; u = u + 2", MIXED],
    "x**2 = x; E(u, x) = 1 + 2*x": [
        "x = a*a; u = 1 + 2*x + unit(f(a, b), x)*f(x); w = f(a, b, c)",
        MIXED + "; x = a*a; u = 1 + 2*x + 2*b*few(a, c); w = few(a, t)",
    ],
    "w = 1 + 2*x + u; E(u, x) = 0": [CENTRED + "; w = 1 + 2*x + u", "x = a; u = 2*b*few(a, c); w = 1 + 2*x + u"],
}
# With rows, `a`, `b` and `s` have one entry each for two observations, and `t` is common to both.
IID = "v = f(a); g = f(a, b); z = f(a, b, s)"
UNALIKE = "v = each(a, t); g = each(a, b, t); z = each(a, flip(a), b, t)"
MODEL = "; y = 1 + 2*v + e"
EXOGENOUS = "; e = 2*unit(each(a, flip(a), b), v)" + MODEL
ROWS = {
    "IID(v); IID(g); IID(z)": [IID + "; x = f(a.at(1), t)"],
    "IID(v); IID(g)": [IID + "; z = each(flip(a), b); x = f(a.at(1), b.at(2))"],
    "IID(v)": [UNALIKE + "; v = f(a); x = f(a.at(1))", "v = f(a); g = flip(v); z = each(a); x = t"],
    "IID(v); IID(g); Independent(v, g)": [
        "v = f(a); g = f(b); z = each(a, b, flip(a), flip(b)); x = f(a.at(1), b.at(1))"
    ],
    "IID(v); Random(g, 0, 1, iid=True, given=v)": [IID + "; g = unit(g, v); z = each(a, b); x = t"],
    "Random(v, 0, 1, iid=True); Random(g, 0, 1, iid=True)": [
        IID + "; v = unit(v); g = unit(g); z = each(a, flip(a), b, flip(b)); x = f(a.at(1))"
    ],
}
MODELS = {
    ("random", ""): [UNALIKE + EXOGENOUS],
    ("random", "IID(X)"): [UNALIKE + "; v = f(a)" + EXOGENOUS],
    ("endogenous", ""): [UNALIKE + "; e = each(a, b, s)" + MODEL],
    ("endogenous", "E(e, X) = 0"): [UNALIKE + "; e = unit(each(a, b), v)*each(a, flip(a))" + MODEL],
    ("endogenous", "E(v.at(i)*e.at(i)) = 0"): [UNALIKE + "; e = unit(each(a, b))/v" + MODEL],
    ("endogenous", "IID(X); IID(y); IID(z)"): [IID + "; e = f(a, b, s)" + MODEL],
    ("endogenous", "IID(z); Independent(z, e)"): ["z = f(a); e = each(b, t); v = each(a, b, s)" + MODEL],
}
# P, Q and R are three variables in any order; a capital in braces is the variable or a function of it.
OF_SCALARS = """E({P}*{Q}) = E({P})*E({Q}) | Cov({P}, {Q}) = 0 | E({P}*{Q}) = 0 | E({P}, Q) = E({P}) | E(P, Q) = 0
E({P}*Q*R) = E({P})*E(Q)*E(R) | Cov(P*Q, {R}) = 0 | E(P*Q*R) = 0 | E(P, [Q, R]) = E(P, Q) | E(P, [Q, R]) = E(P)
Var(P + Q) = Var(P) + Var(Q) | Var(P + Q - R) = Var(P) + Var(Q) + Var(R) | Var(P, Q) = Var(P) | Var(P, Q) = 1
E(E({P}, Q)) = E({P}) | E(E(P, [Q, R]), Q) = E(P, Q) | E(E(P, Q), R) = E(P, R) | E(E(P, Q), [Q, R]) = E(P, Q)
E({Q}*E(P, Q)) = E({Q}*P) | E(R*E(P, Q)) = E(R*P) | E(E(P, Q)*E(R, Q)) = E(P*E(R, Q)) | E(E(P, Q)*E(P, R)) = E(P)**2
Var(P) = E(Var(P, Q)) + Var(E(P, Q)) | Var(P) = E(Var(P, Q)) | Cov(P, Q, R) = 0 | E(P*Q, R) = E(P, R)*E(Q, R)
Cov(P, Q) = E(Cov(P, Q, R)) + Cov(E(P, R), E(Q, R)) | Var(P*Q) = E(P**2)*E(Q**2) - E(P)**2*E(Q)**2
E(P, {Q}) = E(P, Q) | E(E(P, Q), {Q}) = E(P, {Q}) | E(E(P, {Q}), Q) = E(P, Q) | E(P, Q + R) = E(P) | E(P, P*Q) = P
E(P**2*{Q}) = E({Q}) | Var(P*Q, Q) = Q**2*Var(P, Q) | Var(P + Q, Q) = Var(P) | E(P*{Q}) = E(R*{Q}) | Var(P) = 1
Cov(P, Q) = 2*Var(P) | E(P*Q) = E(P**2) | E(P**2) >= E(P)**2 | Var(P + Q) >= Var(P) | Var(P) >= Var(E(P, Q))
E(Var(P, Q)) >= E(Var(P, [Q, R])) | E(Var(P, Q)) >= E(Var(P, R)) | E((P - {Q})**2) >= E((P - E(P, Q))**2)"""
# P@I is entry I of P, and I and J are each 1, 2 or i. `mean` is over the sample.
OF_ROWS = """E(P@I**3) = E(P@J**3) | E(P@I**2*Q@I) = E(P@J**2*Q@J) | E(P@I*Q@J) = E(P@I)*E(Q@J) | E(P@I*Q@J) = 0
E(P@I**2*Q@J) = E(P@I**2)*E(Q@J) | E(P@I**2*Q@I) = E(Q@I) | E(P@I**2*Q@I) = 0 | Var(P@I) = Var(P@J)
E(P@I, Q) = E(P@I, Q@I) | E(P@I, Q@J) = 0 | E(P@I, [Q, R@I]) = E(P@I, [Q@I, R@I]) | Var(P@I, Q) = Var(P@I, Q@I)
E(mean(P@j**3)) = E(P@I**3) | Var(mean(P@j)) = Var(P@I)/n | Var(mean(P@j*Q@j)) = Var(P@I*Q@I)/n
E(P.T*Q) = n*E(P@I*Q@I) | Cov(mean(P@j), mean(Q@j**2)) = Cov(P@I, Q@I**2)/n | Var(mean(P@1*Q@j)) = Var(P@1*Q@1)/n
Var(mean(P@1**2)) = Var(P@1**2)/n | E(mean(P@j)*mean(Q@j)) = E(P@I*Q@I) | E(E(P@I, Q@I)*Q@J) = E(P@I*Q@J)"""
BESIDE_ROWS = "E(P@I**2*x) = E(P@J**2*x) | E(P@I, [Q, x]) = E(P@I, [Q@I, x]) | Cov(P@I, x) = Cov(P@J, x)"
OF_MODELS = """Cov(P@I, y@I) = slope*Cov(P@I, v@I) | Cov(P@I, y@I) = slope*Cov(P@I, v@I) + Cov(P@I, e@I)
E(row(I)*e@J) = 0 | E(row(I)*row(I).T*e@I**2) = E(e@I**2)*E(row(I)*row(I).T) | E(v@I**2*e@J) = 0
E(row(I)*row(I).T).inv()*E(row(I)*y@J) = beta | E(y@I, X) = row(I).T*beta | E(y@I, v@I) = row(I).T*beta
E(X.T*X) = n*E(row(I)*row(I).T) | Var(row(I)*e@I) = E(row(I)*row(I).T*e@I**2) | Cov(z@I, e@I) = 0"""
FAMILIES = {
    "scalars": ({("", key): laws for key, laws in SCALARS.items()}, OF_SCALARS, "xuw"),
    "rows": ({("", key): laws for key, laws in ROWS.items()}, f"{OF_ROWS}\n{BESIDE_ROWS}", "vgz"),
    "models": (MODELS, f"{OF_ROWS}\n{OF_MODELS}\n{OF_MODELS}", "vez"),
}
LAWS_EACH = 12


def generate(seed):
    random = Random(seed)
    family = random.choice(["scalars", *FAMILIES])
    settings, statements, letters = FAMILIES[family]
    setting, statement = random.choice(list(settings)), random.choice(re.split(r" \| |\n", statements))
    for capital, letter in zip("PQR", random.sample(letters, 3), strict=True):
        function = random.choice(["{0}", "{0}", "({0}**2)", "({0}**3 + {0})"]).format(letter)
        statement = re.sub(rf"\b{capital}\b", letter, statement.replace(f"{{{capital}}}", function))
    for capital in "IJ":
        statement = re.sub(rf"\b{capital}\b", random.choice("12i"), statement)
    return family, setting, re.sub(r"@(\w)", r".at(\1)", statement).replace("mean(", "mean(lambda j: ")


def labels(*values):
    """For each outcome, a number that stands for these values."""
    columns = np.hstack([lifted(value).reshape(len(lifted(value)), -1) for value in values])
    return np.unique(columns.round(9) + 0, axis=0, return_inverse=True)[1].ravel()


def E(value, given=()):
    array, given = lifted(value), given if isinstance(given, list | tuple) else [given]
    if not given or len(array) == 1:
        return Matrix(array.mean(axis=0))
    cells = labels(*given)
    totals = np.zeros((cells.max() + 1, *array.shape[1:]))
    np.add.at(totals, cells, array)
    return Matrix((totals / np.bincount(cells)[:, None, None])[cells])


def Cov(left, right, given=()):
    return E(Matrix(lifted(left - E(left, given)) @ lifted((right - E(right, given)).T)), given)


def close(left, right, relation="="):
    gap, slack = lifted(left) - lifted(right), 1e-8 * (1 + np.abs(lifted(left)).max())
    return gap.min() >= -slack and (relation == ">=" or gap.max() <= slack)


def independent(*values):
    cells = [labels(value) for value in values]
    joint = labels(*values)
    return np.allclose(np.bincount(joint)[joint] / len(joint), np.prod([np.bincount(c)[c] / len(c) for c in cells], 0))


def alike(samples):
    rows = [Matrix(np.concatenate([lifted(sample)[:, [i]] for sample in samples], axis=2)) for i in (0, 1)]
    return independent(*rows) and np.allclose(*(np.unique(lifted(row).round(9), axis=0) for row in rows))


def has_moments(value, mean=None, covariance=None, given=(), iid=False):
    spread = covariance is None or close(Cov(value, value, given), np.eye(2) * covariance if iid else covariance)
    return spread and (mean is None or close(E(value, given), mean))


class Entrywise(Matrix):
    """In a recipe, columns multiply entry by entry."""

    def __mul__(self, other):
        return Entrywise(self.array * lifted(other))


def law(recipe, rows, seed):
    """The variables of a recipe, in each of its equally likely outcomes."""
    random = np.random.default_rng(seed)
    sources = {"a": rows, "b": rows, "s": rows, "t": 1} | ({"c": 1} if rows == 1 else {})
    levels = [(-1, 1) if name in "st" else (-1, 0, 1) for name, count in sources.items() for _ in range(count)]
    columns = np.split(np.array(list(product(*levels)), float), np.cumsum(list(sources.values()))[:-1], axis=1)

    def f(*values, alike=True):
        stacked = np.stack(np.broadcast_arrays(*(lifted(value)[:, :, 0] for value in values)), axis=2)
        if not alike:
            stacked = stacked + 100 * np.arange(rows)[:, None]
        cells = labels(Matrix(stacked.reshape(-1, len(values), 1)))
        table = random.uniform(-2, 2, cells.max() + 1)
        return Entrywise(table[cells].reshape(*stacked.shape[:2], 1))

    def unit(value, *given):
        centred = lifted(value - E(value, given))
        return Entrywise(centred / np.sqrt(lifted(E(Matrix(centred**2), given))))

    names = {name: Entrywise(column[:, :, None]) for name, column in zip(sources, columns, strict=True)}
    names |= {"f": f, "each": lambda *values: f(*values, alike=False), "unit": unit}
    names["few"] = lambda *values: Entrywise(np.clip(lifted(f(*values)).round(), -1, 1) + random.integers(2))
    exec(recipe, names | {"flip": lambda value: Entrywise(lifted(value)[:, ::-1])}, drawn := {})
    drawn = {name: Matrix(value) for name, value in drawn.items()}
    if "y" in drawn:
        drawn["X"] = Matrix(np.concatenate([np.ones_like(lifted(drawn["v"])), lifted(drawn["v"])], axis=2))
        drawn["row"] = lambda i: Matrix(lifted(drawn["X"])[:, i - 1, :, None])
    return drawn


NUMERIC = {"E": E, "Cov": Cov, "Var": lambda value, given=(): Cov(value, value, given), "Random": has_moments}
NUMERIC |= {"Independent": independent, "MutuallyIndependent": independent, "IID": lambda sample: True}
NUMERIC |= {"n": 2, "mean": lambda term: (term(1) + term(2)) / 2, "slope": 2, "beta": Matrix([[1], [2]])}


def evaluated(formula, names):
    """A declaration, or the two sides with the relation."""
    parts = re.split(r" (=|>=) ", formula)
    return eval(formula, names) if len(parts) == 1 else (eval(parts[0], names), eval(parts[2], names), parts[1])


def holds(formula, values):
    results = (evaluated(formula, NUMERIC | values | {"i": i}) for i in (1, 2))
    return all(close(*result) if isinstance(result, tuple) else result for result in results)


@cache
def laws(family, setting):
    """Each is checked against every assumption."""
    (regressors, assumed), rows = setting, 1 if family == "scalars" else 2
    found = [law(recipe, rows, seed) for recipe in FAMILIES[family][0][setting] for seed in range(LAWS_EACH)]
    facts = [*filter(None, assumed.split("; ")), *["Random(e, 0, 4, X, True)"] * (regressors == "random")]
    samples = [a or b for a, b in re.findall(r"IID\((\w)\)|Random\((\w)[^;]*iid", assumed)]
    for values in found:
        assert all(holds(fact, values) for fact in facts), f"a law breaks {setting}"
        assert not samples or alike([values[name] for name in samples]), f"the rows are not i.i.d. in {setting}"
    return found


@cache
def symbolic(family, setting):
    regressors, assumed = setting
    m = bh.LinearModel(k=1, regressors=regressors or "fixed")
    names = {name: bh.Variable(name, 1) for name in "xuw"} | {name: bh.Variable(name, m.n) for name in "vgz"}
    random = [bh.Random(names[name]) for name in {"scalars": "xuw", "rows": "vgzx", "models": "z"}[family]]
    names |= {name: getattr(bh, name) for name in NUMERIC if name[0].isupper()} | {"n": m.n, "i": m.i}
    j = sp.Symbol("j", integer=True)
    names["mean"] = lambda term: bh.model.SumOver(term(j), j, 1, m.n) / m.n
    if regressors:
        names |= {"X": m.X, "y": m.y, "e": m.epsilon, "row": m.row, "beta": m.beta, "slope": m.coefficient(1)}
        names["v"] = m.X * bh.model.Unit(2, 2)
    facts = [evaluated(fact, names) for fact in assumed.split("; ") if fact]
    facts = [fact[:2] if isinstance(fact, tuple) else fact for fact in facts]
    return bh.Context(m if regressors else None).assume(*random, *facts), names


def examine(seed):
    """The family, whether no law refutes the statement, the status, and the failure if there is one."""
    family, setting, statement = generate(seed)
    true = all(holds(statement, values) for values in laws(family, setting))
    described = f"seed {seed}: {statement} given {setting}"
    try:
        context, names = symbolic(family, setting)
        left, right, relation = evaluated(statement, names)
        verdict = bh.prove(left, right, context, relation=relation)
    except bh.BetahatError:
        return family, true, "refused", None
    except Exception as error:
        return family, true, "raised", f"{described}\n    raised {error!r}"
    failed = verdict.status == "wrong" if true else verdict.status in ("proved", "tested")
    return family, true, verdict.status, f"{described}\n    {verdict!r}" if failed else None


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    tally = Counter()
    for family, true, status, failure in map(examine, range(first, first + count)):
        tally[family, true, status] += 1
        if failure:
            tally[family, true, "failures"] += 1
            print(failure, flush=True)
    print(f"{'':17}", *(f"{column:>9}" for column in (*STATUSES, "failures")))
    for family, true in product(FAMILIES, (True, False)):
        row = (f"{tally[family, true, column]:9}" for column in (*STATUSES, "failures"))
        print(f"{family:7} {'true' if true else 'near miss':9}", *row)
    sys.exit(any(column == "failures" for _, _, column in tally))
