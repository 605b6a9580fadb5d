"""The topics that go beyond least squares itself."""

import pytest
import sympy as sp

from betahat.lessons import Cited, derive
from betahat.model import Eye, LinearModel, Variable, sqrt
from betahat.proof import decide
from betahat.typeset import Document, Section, render

m = LinearModel()
X, y, M, W, s2 = m.X, m.y, m.residual_maker, (m.X.T * m.X).inv(), m.sigma**2
Z, D = Variable("Z", m.n, sp.Symbol("q", integer=True, positive=True)), Variable("D", m.p, m.n)
instruments, Omega = Variable("Z", m.n, m.p), m.Omega
variances = LinearModel(errors="heteroskedastic").covariance

RESULTS = {
    "gauss-markov": s2 * (W + D * D.T),
    "likelihood": m.ss_residual / m.n,
    "t-test": (m.estimate(m.j) - m.coefficient(m.j)) / sqrt(m.s_squared * W.at(m.j + 1, m.j + 1)),
    "f-test": m.f_statistic,
    "gls": (X.T * Omega.inv() * X).inv() * X.T * Omega.inv() * y,
    "wls": (X.T * variances.inv() * X).inv() * X.T * variances.inv() * y,
    "sandwich": W * X.T * variances * X * W,
    "ridge": (X.T * X + sp.Symbol("lambda", positive=True) * Eye(m.p)).inv() * X.T * y,
    "omitted-variables": m.beta + W * X.T * Z * Variable("gamma", Z.cols),
    "frisch-waugh": (Z.T * M * Z).inv() * Z.T * M * y,
    "instrumental-variables": (instruments.T * X).inv() * instruments.T * y,
}


@pytest.mark.parametrize("topic", RESULTS)
def test_the_result_is_the_textbook_one(topic):
    derivation = derive(topic, m)
    assert all(step.status == "proved" and step.reason for step in derivation.steps)
    assert decide(derivation.result, RESULTS[topic], derivation.model.assumptions).status == "proved"
    assert decide(derivation.result, 2 * RESULTS[topic], derivation.model.assumptions).status == "wrong"


@pytest.mark.parametrize("options", [{"k": 1}, {"k": 1, "intercept": False}], ids=str)
@pytest.mark.parametrize("topic", RESULTS)
def test_it_follows_the_model(topic, options):
    derivation = derive(topic, LinearModel(**options))
    sizes = {**options, "k": None} if topic == "instrumental-variables" else options  # Its limits are at a generic k.
    assert derivation.model.p == LinearModel(**sizes).p
    assert derivation.blocks(brief=True)


def test_normal_errors_are_used_only_where_they_are_needed():
    normal = LinearModel(errors="normal")
    for topic, needs in (("gauss-markov", False), ("quadratic-forms", True)):
        derivation = derive(topic, normal)
        assert ("normal-errors" in {fact.name for fact in derivation.assumptions}) == needs
        assert any(isinstance(item, Cited) for item in derivation.items) == needs


def test_they_compile_with_nothing_overfull(compile_tex):
    body = [Section(one.title, one.blocks()) for one in map(derive, RESULTS)]
    assert compile_tex(render(Document("Beyond least squares", body, m), "article")).exists()
