"""Random well-shaped expressions, with true rewrites and near misses, and the checks that each pair must pass.

`python tests/support/pairs.py COUNT [FIRST_SEED]` runs a long batch and prints the tally.
"""

import sys
from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np
import sympy as sp
from numeric import Numeric, Shaky, agree, array

from betahat import model as b
from betahat.proof import Undecided, Undefined, decide, normal_form
from betahat.proof.trials.running import Claim, run_trials

ONE = sp.S.One
MODELS = [
    b.LinearModel(),
    b.LinearModel(k=1),
    b.LinearModel(intercept=False),
    b.LinearModel(k=2),
    b.LinearModel(errors="heteroskedastic"),
    b.LinearModel(errors="general"),
    b.LinearModel(n=4, k=1),
]
INDICES = sp.symbols("i j l", integer=True)
t, lam = sp.Symbol("t", real=True), sp.Symbol("lambda", positive=True)


class Maker:
    def __init__(self, rng):
        self.rng, self.m = rng, rng.choice(MODELS)
        m = self.m
        n, p = m.n, m.p
        self.v, self.w, self.A = b.Variable("v", n), b.Variable("w", p), b.Variable("A", n, n)
        A, v, X, (i, j, _) = self.A, self.v, m.X, INDICES
        assumptions = {  # Each with the way to make random floats satisfy it.
            b.symmetric(A): lambda at: {A: at(A + A.T)},
            b.PositiveDefinite(A): lambda at: {A: at(A * A.T + m.identity)},
            b.Equal(A * A, A): lambda at: {A: at(v * m.y.T / (m.y.T * v))},
            b.Equal(X.T * v, 0): lambda at: {v: at(m.residual_maker * v)},
            b.Equal(m.sum(v.at(i)), 1): lambda at: {v: at(v / (m.ones.T * v))},
            b.Greater(v, 0): lambda at: {v: abs(at(v))},
            b.Greater(0, t): lambda at: {t: -abs(at(t))},
            b.Differ(i, j): lambda at: {i: 1, j: 2},
        }
        self.assumed = dict(rng.sample(list(assumptions.items()), rng.choice([0, 1])))
        self.leaves = {
            (n, n): [m.hat_matrix, m.residual_maker, m.centering, m.identity, A, A, m.covariance],
            (n, p): [m.X, m.X, b.Variable("Z", n, p)],
            (p, p): [(m.X.T * m.X).inv(), m.X.T * m.X, b.Eye(p), b.Variable("B", p, p)],
            (n, ONE): [m.y, m.residuals, m.fitted, m.ones, m.epsilon, self.v, b.Unit(INDICES[0], n)],
            (p, ONE): [m.beta, m.beta_hat, self.w, m.row(INDICES[0]), b.Unit(1, p)],
            (ONE, ONE): [t, lam, m.sigma, n, sp.Integer(2), sp.Rational(-1, 3), m.y_bar, m.x_bar()],
        }

    def leaf(self, rows, cols):
        if (rows, cols) in self.leaves:
            return self.rng.choice(self.leaves[rows, cols])
        return b.Transposed(self.leaf(cols, rows)) if (cols, rows) in self.leaves else b.Ones(rows, cols)

    def make(self, rows, cols, depth):
        if depth <= 0:
            return self.leaf(rows, cols)
        rng, m = self.rng, self.m
        inner, side, i = rng.choice([m.n, m.p, ONE]), rng.choice([m.n, m.n, m.p]), rng.choice(INDICES)

        def sub(r=rows, c=cols):
            return self.make(r, c, depth - rng.choice([1, 1, 2, 3]))

        def scalar():
            return sub(ONE, ONE)

        def entry():
            return b.Entry(sub(m.n, ONE), i)

        ways = [
            lambda: b.Plus(sub(), sub()),
            lambda: b.Plus(sub(), b.Negated(sub())),
            lambda: b.Times(sub(rows, inner), sub(inner, cols)),
            lambda: b.Times(sub(rows, side), sub(side, cols)),
            lambda: b.Transposed(sub(cols, rows)),
            lambda: b.Over(sub(), self.leaf(ONE, ONE) if rng.random() < 0.7 else scalar()),
            lambda: b.SumOver(b.Times(entry(), sub()), i, rng.choice([1, 1, 1, 1, 2]), m.n),
            lambda: b.Expectation(sub()),
        ]
        if rows == cols:
            ways += [lambda: b.Power(sub(), rng.choice([-1, 2])), lambda: b.Power(sub() + lam * b.Eye(rows), -1)]
        if rows == cols != ONE:
            ways += [lambda: b.Diagonal(sub(rows, ONE)), lambda: b.Covariance(sub(rows, ONE), sub(rows, ONE))]
        if (rows, cols) == (m.p, ONE):
            ways += [lambda: b.Gradient(scalar(), rng.choice([m.beta, self.w]))]
            ways += [lambda: b.blocks([[scalar()], [b.Ones(m.k)]])] * m.intercept
        if (rows, cols) == (m.n, ONE):
            ways += [lambda: b.column_of(b.Times(entry(), scalar()), i, m.n)]
        if rows is ONE and cols is ONE:
            ways += [
                entry,
                lambda: b.Entry(sub(m.n, m.n), i, rng.choice([*INDICES, 1])),
                lambda: b.Trace(sub(side, side)),
                lambda: b.Determinant(sub(m.p, m.p)),
                lambda: b.Variance(scalar()),
                lambda: b.Norm(sub(side, ONE)),
                lambda: rng.choice([b.Abs, b.Log, b.sqrt])(b.Times(scalar(), self.leaf(ONE, ONE))),
                lambda: b.Exp(b.Over(self.leaf(ONE, ONE), 4)),
                lambda: b.Gradient(scalar(), rng.choice([t, m.sigma, m.coefficient(1)])),
            ]
        return rng.choice(ways)()

    def true_rewrites(self, node):
        rows, cols = b.shape(node)
        i, other = b.fresh_index(node), self.leaf(rows, cols)
        yield b.Plus(other, node, b.Negated(other))
        yield b.Transposed(b.Transposed(node))
        if rows is not ONE:
            yield b.SumOver(b.Times(b.Unit(i, rows), b.Transposed(b.Row(node, i))), i, 1, rows)
        match node:
            case b.Shorthand():
                yield from [node.meaning] * 3
            case b.Times(args=(b.Plus() as terms, right)):
                yield from [b.Plus(*(b.Times(term, right) for term in terms.args))] * 3
            case b.Times(args=(left, right)):
                yield from [b.Transposed(b.Times(b.Transposed(right), b.Transposed(left)))] * 3
            case b.Trace(args=(b.Times(args=(left, right)),)):
                yield from [b.Trace(b.Times(right, left))] * 3
            case b.Power(args=(base, 2)):
                yield from [b.Times(base, base)] * 3
            case b.Power(args=(base, -1)):
                yield from (b.Times(node, base, node), b.Transposed(b.Power(b.Transposed(base), -1)))
            case b.SumOver():
                shifted = b.replace(node.body, {node.index: (i := b.fresh_index(node.body)) + 1})
                yield from [b.SumOver(shifted, i, node.lower - 1, node.upper - 1)] * 3

    def near_misses(self, node):
        rows, cols = b.shape(node)
        yield from (b.Negated(node), self.leaf(rows, cols))
        if rows == cols != ONE:
            yield b.Transposed(node)
        if isinstance(node, b.Node):
            yield from (part for part in node.operands if b.shape(part) == (rows, cols))
        match node:
            case b.Times(args=(left, right)) if b.shape(left) == b.shape(right) == (rows, rows):
                yield from [b.Times(right, left)] * 3
            case b.Entry() if b.shape(node.matrix) == (self.m.n, self.m.n):
                yield from (b.Entry(node.matrix, node.col, node.row), b.Entry(node.matrix, node.row, node.row))
            case b.SumOver():
                yield b.SumOver(node.body, node.index, node.lower, node.upper - 1)
            case b.Power(args=(b.Plus() as terms, exponent)):
                yield from [b.Plus(*(b.Power(term, exponent) for term in terms.args))] * 3

    def changed(self, node, ways):
        operands = list(node.operands) if isinstance(node, b.Node) else []
        if not operands or self.rng.random() < 0.35:
            return self.rng.choice(list(ways(node)))
        place = 0 if isinstance(node, (b.Gradient, b.Power)) else self.rng.randrange(len(operands))
        operands[place] = self.changed(operands[place], ways)
        return node.with_operands(*operands)

    def pair(self):
        sides = [self.m.n, self.m.p, ONE, ONE]
        left = right = self.make(self.rng.choice(sides), self.rng.choice(sides), self.rng.randint(1, 3))
        for _ in range(self.rng.randint(1, 2)):
            right = self.changed(right, self.true_rewrites)
        rewritten = self.rng.random() < 0.5
        return left, right if rewritten else self.changed(right, self.near_misses), rewritten

    def judge(self, values):
        """Random floats for whatever `values` leaves open."""
        m, draw = self.m, np.random.default_rng(self.rng.getrandbits(32))
        n, k = (int(values.get(side, side if side.is_Integer else size)) for side, size in ((m.n, 7), (m.k, 3)))
        floats = {side: size for side, size in ((m.n, n), (m.k, k)) if not side.is_Integer}
        floats |= {index: draw.integers(1, 3) for index in sp.symbols("i j l m r s", integer=True)}
        floats |= {t: draw.normal(), lam: 0.5 + draw.random(), m.sigma: 0.5 + draw.random()}
        names = {name for leaves in self.leaves.values() for leaf in leaves for name in b.free(leaf)}
        for name in sorted((name for name in names if isinstance(name, b.Variable)), key=str):
            floats[name] = draw.normal(size=[Numeric(floats).whole(side) for side in name.shape])
        if m.intercept:
            floats[m.X][:, 0] = 1
        floats[m.variances] = 0.5 + draw.random((n, 1))
        floats[m.Omega] = np.cov(draw.normal(size=(n, 3 * n + 2))).reshape(n, n)
        for satisfy in self.assumed.values():
            floats |= satisfy(Numeric(floats))
        floats |= {name: array(value) for name, value in values.items()}
        return Numeric(floats, {m.y: (m.X * m.beta, m.covariance)})


def examine(seed):
    """Fails an assertion on any unsound answer. Returns the kind of pair, the verdict, and whether NumPy judged it."""
    maker = Maker(Random(seed))
    left, right, rewritten = maker.pair()
    facts, judged = (*maker.m.assumptions, *maker.assumed), False
    verdict = decide(left, right, facts)
    if rewritten:
        assert verdict.counterexample is None, "a true rewrite was refuted"
    if verdict.status == "proved":
        with suppress(Undefined):
            assert run_trials(Claim(left, right), facts).status != "wrong", "a trial refutes what was proved"
    with suppress(Shaky), np.errstate(all="ignore"):
        if found := verdict.counterexample:
            judge = maker.judge(found.values)
            assert agree(judge(left), array(found.lhs)) is not False, "NumPy has another left side"
            assert agree(judge(right), array(found.rhs)) is not False, "NumPy has another right side"
            judged = True
        elif verdict.status in ("proved", "tested"):
            judge = maker.judge({})
            assert agree(judge(left), judge(right)) is not False, "NumPy refutes what was accepted"
            judged = True
        if judged and b.is_scalar(left) and seed % 8 == 0 and decide(left, right, facts, ">="):
            judge = maker.judge({})
            assert judge(left) >= judge(right) or agree(judge(left), judge(right)) is not False, "a false inequality"
        if judged:
            with suppress(Undecided):
                judge, form = maker.judge({}), normal_form(right, facts)
                assert agree(judge(right), judge(form)) is not False, "the normal form has another value"
    return "true rewrite" if rewritten else "near miss", verdict.status, judged


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    tally = Counter()
    for seed in range(first, first + count):
        try:
            tally[examine(seed)] += 1
        except Exception as error:
            tally["failed", type(error).__name__, True] += 1
            print(f"seed {seed}: {type(error).__name__}: {error}", flush=True)
    for key, number in sorted(tally.items()):
        print(number, *key[:2], "judged by NumPy" if key[2] else "")
