"""Each rule gives the expected line, which the core proves, and leaves a near miss alone."""

from pathlib import Path

import pytest

from betahat.model import (
    Cov,
    Determinant,
    Diagonal,
    E,
    Entry,
    Exp,
    LinearModel,
    Log,
    Norm,
    Over,
    Plim,
    Times,
    Trace,
    Var,
    Variable,
    Zeros,
    blocks,
    gradient,
    written,
)
from betahat.model.views import WrittenOut
from betahat.rewrite import Chain, Rule
from betahat.rewrite import rules as r

m, line, random = LinearModel(), LinearModel(k=1), LinearModel(regressors="random")
X, y, H, M, I, e, eps, one = m.X, m.y, m.hat_matrix, m.residual_maker, m.identity, m.residuals, m.epsilon, m.ones
A, B, u, v = Variable("A", m.n, m.n), Variable("B", m.n, m.n), Variable("u", m.n), Variable("v", m.n)
a, b, c = (Variable(name, 1) for name in "abc")
i, n, S, W, s2 = m.i, m.n, m.sum, (X.T * X).inv(), written(m.sigma**2)
square, x = blocks([[a, b], [b, c]]), line.x(i)

CASES = [
    (r.distribute, A * (u - v), A * u - A * v, A * u),
    (r.distribute, (a - b) ** 2, a**2 - 2 * a * b + b**2, a**2),
    (r.collect, 2 * A * B - A * B + B, A * B + B, A * B - B * A),
    (r.factor, A * u + A * v, A * (u + v), A * B + B * A),
    (r.scalars_first, A * s2 * B, s2 * A * B, B * A),
    (r.merge_scalars, n * a / n, a, a / b),
    (r.drop_zeros, u + A * Zeros(n), u, u + v),
    (r.drop_identities, A * I * u, A * u, A + I),
    (r.as_fraction, a**-1 * b, b / a, A**-1 * u),
    (r.split_fraction, (a + b) / a, 1 + b / a, a / (a + b)),
    (r.one_fraction, b - b / a, b * (a - 1) / a, a + b),
    (r.transpose, (A * H).T, H * A.T, A.T),
    (r.transpose_scalar, u.T * A * v, v.T * A.T * u, u * v.T),
    (r.match_transposes, u.T * v + v.T * u, v.T * u + v.T * u, u * v.T + v * u.T),
    (r.invert_product, (A * B).inv(), B.inv() * A.inv(), W),
    (r.invert_product, (X.T * X * X.T * X).inv(), W * W, (X.T * A * X).inv()),
    (r.cancel_inverses, W * X.T * X * m.beta, m.beta, X * W * X.T),
    (r.complete_inverse, (A * B + H).inv() * A * B * u, (I - (A * B + H).inv() * H) * u, (A * B + H).inv() * B * A),
    (r.idempotent, H * H * y, H * y, (I + H) * (I + H)),
    (r.annihilate, H * X, X, H * u),
    (r.annihilate, X.T * e, Zeros(m.p), X.T * eps),
    (r.ones_product, one.T * one, n, one * one.T),
    (r.norm_as_product, Norm(u) ** 2, u.T * u, Norm(u)),
    (r.split_trace, Trace(2 * A - B), 2 * Trace(A) - Trace(B), Trace(A * B)),
    (r.trace_of_identity, Trace(I), n, Trace(H)),
    (r.cycle_trace, Trace(A * B * H), Trace(H * A * B), Trace(A)),
    (r.cycle_trace_back, Trace(A * B * H), Trace(B * H * A), Trace(A)),
    (r.cycle_to_cancel, Trace(X * W * X.T), Trace(X.T * X * W), Trace(A * B)),
    (r.scalar_as_trace, u.T * v, Trace(u.T * v), u * v.T),
    (r.trace_of_scalar, Trace(u.T * v), u.T * v, Trace(u * v.T)),
    (r.split_sum, S(u.at(i) - v.at(i)), S(u.at(i)) - S(v.at(i)), S(u.at(i) * v.at(i))),
    (r.merge_sums, S(u.at(i)) - S(v.at(i)), S(u.at(i) - v.at(i)), S(u.at(i)) - a),
    (r.pull_constants, S(u.at(i) * a), a * S(u.at(i)), S(u.at(i) * v.at(i))),
    (r.sum_of_constant, S(a), n * a, S(u.at(i))),
    (r.sum_as_mean, S(y.at(i)), n * m.y_bar, S(y.at(i) ** 2)),
    (r.product_as_sum, u.T * Diagonal(v) * u, S(v.at(i) * u.at(i) ** 2), u.T * A * u),
    (r.sum_as_product, S(m.row(i) * m.row(i).T), X.T * X, S(u.at(i) ** 3)),
    (r.sum_as_entry, S(A.at(m.j, i) * u.at(i)), Entry(A * u, m.j), S(A.at(i, i))),
    (r.assumed, u.T * B.T * A.T, u.T * H.T, B * A),
    (r.trace_as_sum, Trace(A), S(A.at(i, i)), A),
    (r.sum_as_trace, S(A.at(i, i)), Trace(A), S(A.at(i, 1))),
    (r.entries, Entry(2 * u - one, i), 2 * u.at(i) - 1, Entry(I, i, m.j)),
    (r.entry_of_product, Entry(X * m.beta, i), m.row(i).T * m.beta, u.at(i)),
    (r.write_out, X.T * y, WrittenOut(X.T) * WrittenOut(y), a * b),
    (r.entries_as_sums, line.X.T * line.X, blocks([[n, S(x)], [S(x), S(x**2)]]), X.T * X),
    (r.multiply_blocks, square * blocks([[1], [a]]), blocks([[a + b * a], [b + c * a]]), a * square),
    (r.scale_blocks, square / b, blocks([[a / b, 1], [1, c / b]]), square * square),
    (r.expand_determinant, Determinant(square), a * c - b**2, Determinant(A)),
    (r.inverse_2x2, square.inv(), Times(Over(1, a * c - b**2), blocks([[c, -b], [-b, a]])), A.inv()),
    (r.linearity, E(u + A * y), u + A * E(y), E(y.T * A * y)),
    (r.swap_trace, E(Trace(y * y.T)), Trace(E(y * y.T)), E(y.T * y)),
    (r.iterated_expectation, E(random.beta_hat), E(E(random.beta_hat, X)), E(random.beta_hat, X)),
    (r.drop_constants, Var(u + y), Var(y), Var(eps + y)),
    (r.variance_of_linear, Cov(A * y, B * eps), A * Cov(y, eps) * B.T, Var(y)),
    (r.split_covariance, Cov(y - e, eps), Cov(y, eps) - Cov(e, eps), Cov(y, eps)),
    (r.variance_definition, Var(y), E((y - E(y)) * (y - E(y)).T), E(y)),
    (r.mean_of_product, E(y * y.T), Var(y) + E(y) * E(y).T, E(y.T * y)),
    (r.quadratic_mean, E(y.T * A * y), Trace(A * Var(y)) + E(y).T * A * E(y), E(y * y.T)),
    (r.quadratic_variance, Var(y.T * y), 2 * Trace(Var(y) * Var(y)) + 4 * E(y).T * Var(y) * E(y), Var(y.T * A * y)),
    (r.moment_of_entry, Var(e.at(i)), Entry(Var(e), i, i), Var(e)),
    (r.known_moments, E(eps.at(i) ** 2), s2, Var(e)),
    (r.split_derivative, gradient(a - a**2, a), gradient(a, a) - gradient(a**2, a), gradient(a * b, a)),
    (r.expand_for_gradient, gradient(u.T * (u - v), u), gradient(u.T * u - u.T * v, u), gradient(u.T * u, u)),
    (r.differentiate, gradient(u.T * A * u, u), A * u + A.T * u, u.T * u),
    (r.take_limit, Plim(m.y_bar), E(y.at(m.i)), m.y_bar),
    (r.log_laws, Log(s2 * Exp(a)), Log(s2) + a, Log(a * b)),
]
SPECIAL = {
    r.iterated_expectation: random,
    r.take_limit: random,
    r.entries_as_sums: line,
    r.quadratic_variance: LinearModel(errors="normal"),
}


@pytest.mark.parametrize(
    ("rule", "before", "after", "near_miss"), CASES, ids=[case[0].function.__name__ for case in CASES]
)
def test_rule(rule, before, after, near_miss):
    model = SPECIAL.get(rule, m)
    assume = [(A * B, H)] * (rule is r.assumed)
    (step,) = Chain(before, model, assume).apply(rule).steps
    assert step.rhs == written(after)
    assert step.reason
    step.require_proof()
    assert not Chain(near_miss, model, assume).apply(rule).steps


def test_every_rule_is_tested_and_documented():
    rules = {name: value for name, value in vars(r).items() if isinstance(value, Rule)}
    page = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text(encoding="utf-8")
    assert [name for name in rules if f"`{name}`" not in page] == []
    assert [name for name, rule in rules.items() if rule not in {case[0] for case in CASES}] == []


def test_a_fact_of_the_model_is_not_used_without_it():
    for model, steps in ((m, 1), (LinearModel(intercept=False), 0)):
        assert len(Chain(model.hat_matrix * model.ones, model).apply(r.annihilate).steps) == steps
