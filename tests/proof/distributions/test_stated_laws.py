"""Laws that are assumed of scalar variables, and the values of quantiles."""

import pytest
import sympy as sp
from scipy import stats

import betahat as bh
from betahat import model as m
from betahat.model import ChiSquare, E, FisherF, HasLaw, Normal, StudentT, Var, sqrt
from betahat.proof import Undecided, Undefined, decide, evaluate
from betahat.typeset.printing.assumptions import phrase

U, V, Z = (m.Variable(name, 1) for name in "UVZ")
a, b, n = sp.symbols("a b n", integer=True, positive=True)
real = sp.Symbol("r", positive=True)
LAWS = [HasLaw(U, ChiSquare(a)), HasLaw(V, ChiSquare(b)), HasLaw(Z, Normal(0, 1))]
APART = [*LAWS, *m.MutuallyIndependent(U, V, Z).assumptions]


@pytest.mark.parametrize(
    ("lhs", "rhs", "miss", "assumptions"),
    [
        (E(U), a, 2 * a, LAWS),
        (Var(U), 2 * a, a, LAWS),
        (E(U + V), a + b, a, LAWS),
        (Var(U - V), 2 * (a + b), 2 * (a - b), APART),
        (U + V, ChiSquare(a + b), ChiSquare(a * b), APART),
        (U + Z**2, ChiSquare(a + 1), ChiSquare(a), APART),
        (Z / sqrt(U / a), StudentT(a), StudentT(a + 1), APART),
        ((U / a) / (V / b), FisherF(a, b), FisherF(b, a), APART),
    ],
)
def test_what_follows_from_stated_laws(lhs, rhs, miss, assumptions):
    relation = "~" if isinstance(rhs, m.Distribution) else "="
    verdict = decide(lhs, rhs, assumptions, relation)
    assert verdict.status == "proved" and LAWS[0] in verdict.used
    assert decide(lhs, miss, assumptions, relation).status == "wrong"


@pytest.mark.parametrize(
    ("lhs", "rhs", "assumptions"),
    [
        (Z / sqrt(U / a), StudentT(a), LAWS),
        (U + V, ChiSquare(a + b), LAWS),
        (E(U * Z), 0, [LAWS[0], m.HasMean(Z, 0), m.HasCovariance(Z, 1)]),
        (E(U), a, [LAWS[0], HasLaw(U, ChiSquare(b))]),
        (E(U), a, [LAWS[0], m.IsNormal(U)]),
        (E(U), a, [LAWS[0], m.Equal(E(U), a + 1)]),
        (E(U), a, [LAWS[0], m.IsRandom(a)]),
        (E(U), real, [HasLaw(U, ChiSquare(real))]),
        (E(U), 0, [HasLaw(U, StudentT(a))]),
        (E(U), 2 * a, [HasLaw(U / 2, ChiSquare(a))]),
        (m.Plim(U), U, LAWS),
        (m.Plim(U), a, LAWS),
    ],
)
def test_what_stays_open(lhs, rhs, assumptions):
    assert decide(lhs, rhs, assumptions, "~" if isinstance(rhs, m.Distribution) else "=").status == "undecided"


@pytest.mark.parametrize("power", [1, 2, 3])
def test_moments_against_scipy(power):
    assert decide(E(U**power), round(stats.chi2(5).moment(power)), [HasLaw(U, ChiSquare(5))])


def test_a_limit_follows_the_degrees_of_freedom():
    growing = [HasLaw(U, ChiSquare(n))]
    assert decide(m.Plim(U / n), 1, growing) and decide(m.Plim(U / n), 0, LAWS)
    assert decide(m.Plim(U / n), 0, growing).status == "wrong"


def test_a_result_is_in_the_stated_variable():
    assert m.text(bh.simplify(U * E(U) + U, bh.Context(), LAWS)) == "(a + 1)U"


def test_a_stated_law_is_printed():
    assert str(LAWS[0]) == "U ~ χ²(a)" and bh.latex(phrase(LAWS[0])[-1]) == r"U \sim \chi^{2}_{a}"


@pytest.mark.parametrize("level", [1e-6, 0.05, 0.5, 0.75, 0.975])
@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (Normal(1, 4), stats.norm(1, 2)),
        (StudentT(1), stats.t(1)),
        (StudentT(10), stats.t(10)),
        (StudentT(2.5), stats.t(2.5)),
        (ChiSquare(1), stats.chi2(1)),
        (ChiSquare(5000), stats.chi2(5000)),
        (FisherF(3, 20), stats.f(3, 20)),
        (FisherF(7, 7), stats.f(7, 7)),
    ],
)
def test_quantiles_against_scipy(law, reference, level):
    assert float(evaluate(law.quantile(level), {}).scalar) == pytest.approx(reference.ppf(level), rel=1e-9)


def test_the_ball_holds_the_quantile():
    ball = evaluate(StudentT(1).quantile(0.75), {}).scalar
    assert ball.contains(1) and ball.rad() < 1e-18


@pytest.mark.parametrize(
    ("quantile", "error"),
    [
        (StudentT(3).quantile(1), Undefined),
        (StudentT(a).quantile(0.9), Undecided),
        (StudentT(10**7).quantile(0.9), Undecided),
        (StudentT(1).quantile(sp.Rational(1, 10**200)), Undecided),
    ],
)
def test_quantiles_without_a_value(quantile, error):
    with pytest.raises(error):
        evaluate(quantile, {})
