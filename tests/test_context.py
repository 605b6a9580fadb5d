import pickle

import pytest
import sympy as sp

import betahat as bh
from betahat.proof.context import Origin

m = bh.LinearModel()
a, c = sp.symbols("a c", real=True)
C, u = bh.Variable("C", m.p, m.n), bh.Variable("u", m.n)
UNBIASED = bh.Context(m).assume((C * m.X, 0), span="notes.tex:3").define("b", m.beta_hat + C * m.y)


def test_a_context_stands_wherever_a_model_does():
    b = UNBIASED["b"]
    verdict = bh.prove(bh.E(b), m.beta, UNBIASED)
    assert verdict
    assert bh.simplify(bh.E(b), UNBIASED) == bh.explain(bh.E(b), UNBIASED).result == m.beta
    assert {each.origin for each in UNBIASED.behind(verdict)} == {Origin.DEFAULT, Origin.DECLARED}
    assert bh.prove(bh.E(b), m.beta, bh.Context(m)).status == "wrong"


def test_without_a_model_no_letter_means_anything():
    X, y = bh.Variable("X", m.n, 2), bh.Variable("y", m.n)
    assert bh.prove(bh.Var(y), 0, bh.Context())
    assert bh.prove(bh.Var(y), 0).status == "wrong"
    assert bh.prove((X.T * X).inv() * X.T * X, sp.eye(2), bh.Context()).facts == ("X'X is invertible",)


def test_a_context_is_a_value():
    again = bh.Context(bh.LinearModel()).assume((C * m.X, 0), span="notes.tex:3").define("b", m.beta_hat + C * m.y)
    assert len({UNBIASED, again, pickle.loads(pickle.dumps(UNBIASED))}) == 1
    assert UNBIASED.assume(a > 0) != UNBIASED


def test_what_a_passage_assumes_ends_with_it():
    inner = UNBIASED.enter().assume((a, 2))
    assert bh.prove(a**2, 4, inner)
    assert inner.parent == UNBIASED
    assert not bh.prove(a**2, 4, inner.parent)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda own: own.assume(a > 1, c > 0).assume(a < 0, span="hw.tex:9"),
            r"^hw.tex:9: .*: a > 1; 0 > a \(hw.tex:9\)$",
        ),
        (lambda own: own.assume((C * m.X, sp.Identity(m.p))), r"conflict.*: CX = 0 \(notes.tex:3\); CX = I$"),
        (lambda own: own.assume(bh.Random(a, 2), (bh.E(a**2), 1)), r"conflict.*: E\(a\) = 2; E\(a²\) = 1$"),
        (lambda own: own.assume(m.n < m.p), "conflict.*n > k \\+ 1"),
        (lambda own: own.assume((C, m.X)), "shapes differ"),
        (lambda own: own.assume(bh.Random(u, 0, m.sigma**2)), r"Var\(u\) .* shapes differ"),
        (lambda own: own.assume(bh.Random(2 * u)), "only a variable"),
        (lambda own: own.assume("a = 1"), "takes expressions"),
        (lambda own: own.declare(bh.Variable("C", 2, 2)), r"C \[2×2\] cannot have the name of C"),
        (lambda own: own.declare(2 * u), "only a variable"),
        (lambda own: own.define("b", u), "only a fresh name"),
        (lambda own: own.define("u", 2 * u), "only a fresh name"),
        (lambda own: own.assume((bh.Variable("b", m.p), 0)), "cannot have the name of b"),
        (lambda own: own["d"], "unknown name"),
    ],
)
def test_a_bad_declaration_is_one_line_that_points_at_it(change, message):
    with pytest.raises(bh.BetahatError, match=message) as error:
        change(UNBIASED)
    assert "\n" not in str(error.value)


def test_a_moment_of_the_population_may_be_named():
    random, Q = bh.LinearModel(regressors="random"), bh.Variable("Q", m.p, m.p)
    row = random.row(random.i)
    for moment in (bh.E(row * row.T), bh.Plim(m.X.T * m.X / m.n)):
        assert bh.prove(bh.Plim(m.X.T * m.y / m.n), Q * m.beta, bh.Context(random).assume((moment, Q)))
