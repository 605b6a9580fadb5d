"""A step is tagged with what its move needs, and not with all that its proof used."""

import pytest

from betahat.model import IID, Cov, E, LinearModel, Norm, Var, Variable, Zeros
from betahat.rewrite import Chain
from betahat.rewrite import rules as r
from betahat.rewrite.steps import to_name

m = LinearModel()
X, y, e, H, M, errors = m.X, m.y, m.residuals, m.hat_matrix, m.residual_maker, m.epsilon
RANK, FIXED, MEAN, SPREAD = "full-rank", "fixed-x", "mean-zero-errors", "error-covariance"
u, v = (Variable(name, m.n).at(m.i) for name in "uv")
sample = [IID(one.matrix, name="sample") for one in (u, v)]


def stated(lhs, rhs, relation="="):
    return Chain(lhs, m).becomes(rhs, "", relation)


@pytest.mark.parametrize(
    ("chain", "tags"),
    [
        (Chain(H * y, m).unfold(H), set()),
        (Chain(H * X, m).apply(r.annihilate), {RANK}),
        (stated(e, M * y), set()),
        (stated(e, M * errors), {RANK}),
        (stated((H * y).T, y.T * H), set()),
        (stated(H * H, H), {RANK}),
        (stated(e.T * e + Norm(H * y) ** 2, e.T * e, ">="), set()),
        (stated(y.T * y, e.T * e, ">="), {RANK}),
        (Chain(E(X.T * e), m).apply(r.linearity), {FIXED}),
        (Chain(Var(H * y), m).apply(r.variance_of_linear), {FIXED}),
        (Chain(E((e * e.T).trace()), m).apply(r.swap_trace), set()),
        (stated(E(e * e.T), Var(e)), {RANK, FIXED, MEAN}),
        (stated(E(e * e.T), m.sigma**2 * M), {RANK, FIXED, MEAN, SPREAD}),
        (stated(Var(X * m.beta_hat + e), Var(X * m.beta_hat) + Var(e)), {RANK, FIXED, SPREAD}),
        (stated(E(errors), Zeros(m.n)), {MEAN}),
        (stated(E(y), X * m.beta), {FIXED, MEAN}),
        (stated(E(X.T * errors), Zeros(m.p)), {FIXED, MEAN}),
        (Chain(Var(u) + Cov(u, v), None, [*sample, (Cov(u, v), 0)]).becomes(Var(u), ""), {""}),
        (Chain(Var(2 * u), None, sample).becomes(4 * Var(u), ""), set()),
        (Chain(Var(m.sum(u)), None, sample).becomes(m.n * Var(u), ""), {"sample"}),
    ],
    ids=lambda value: str(getattr(value, "start", "")),
)
def test_tags(chain, tags):
    assert chain.steps[0].status == "proved"
    assert {fact.name for fact in to_name(chain.steps)[0]} == tags
