import pytest
import sympy as sp

from betahat import BetahatError
from betahat.model import Differ, E, LinearModel, Norm, Var, Variable, blocks
from betahat.rewrite import Chain, Solving, normal, rule
from betahat.rewrite import rules as r
from betahat.rewrite.steps import to_name

m, line = LinearModel(), LinearModel(k=1)
X, y, H, e, W = m.X, m.y, m.hat_matrix, m.residuals, (m.X.T * m.X).inv()
A, B, b = Variable("A", m.n, m.n), Variable("B", m.n, m.n), Variable("b", m.p)
x, S = line.x(line.i), line.sum


@pytest.mark.parametrize(
    ("chain", "result"),
    [
        (lambda: Chain(e, m).unfold(e, m.fitted), y - X * m.beta_hat),
        (lambda: Chain(H * H, m).unfold(H, at=H * H).apply(r.cancel_inverses).fold(H), H),
        (lambda: Chain(A * X * W * X.T, m).fold(H), A * H),
        (lambda: Chain(m.beta_hat.T * X.T, m).fold(m.fitted), m.fitted.T),
        (lambda: Chain(e.T * e, m).use(e, m.residual_maker * y), (m.residual_maker * y).T * m.residual_maker * y),
        (lambda: Chain(A * H * y, m).use(m.fitted, H * y, backwards=True), A * m.fitted),
        (lambda: Chain(A * Var(e), m).work_out(Var(e)), A * m.sigma**2 * m.residual_maker),
        (lambda: Chain(A * y - B * y + e, m).factor(right=y), (A - B) * y + e),
        (lambda: Chain(A * (y + e) + B * (y + e), m).apply(r.distribute, at=B * (y + e)), A * (y + e) + B * y + B * e),
        (lambda: Chain(Var(m.beta_hat), m).unfold(m.beta_hat).explain(), m.sigma**2 * W),
        (
            lambda: Chain(line.n * line.x_bar() ** 2 - S(x**2), line).use(
                S(x**2) - line.x_bar() ** 2 * line.n, line.s_xx()
            ),
            -line.s_xx(),
        ),
    ],
)
def test_each_line_is_computed_and_proved(chain, result):
    chain = chain()
    assert chain.result == result
    assert all(step.status == "proved" and step.reason for step in chain.steps)
    assert [step.lhs for step in chain.steps] == [chain.start, *(step.rhs for step in chain.steps[:-1])]


def test_a_mean_inside_a_sum_gets_its_own_index():
    step = Chain(S(x - line.x_bar()), line).unfold(line.x_bar()).steps[0]
    assert step.status == "proved"
    assert "j=1" in str(step.rhs)


def test_a_move_that_changes_nothing_adds_no_line():
    assert not Chain(A * y, m).apply(r.distribute).unfold(H).fold(H).steps


@pytest.mark.parametrize(
    ("form", "relation", "status"),
    [(0, ">=", "proved"), (0, "<=", "wrong"), (e.T * y, "=", "proved"), (y.T * y, "=", "wrong")],
)
def test_a_stated_step_is_judged(form, relation, status):
    chain = Chain(Norm(e) ** 2, m).becomes(form, "Claimed.", relation)
    assert chain.steps[0].status == status
    assert ("NOT PROVED" in str(chain)) == (status != "proved")


def test_a_wrong_rule_proves_nothing():
    swap = rule("Swap.", once=True)(lambda node, known: B * A if node == A * B else None)
    assert Chain(A * B, m).apply(swap).steps[0].status == "wrong"


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (lambda chain: chain.apply(r.distribute, "A reason."), "reason="),
        (lambda chain: chain.apply(r.distribute, at=B), "B does not occur"),
        (lambda chain: chain.use(B, A), "B does not occur"),
        (lambda chain: chain.unfold(A), "not a named quantity"),
        (lambda chain: chain.becomes(0, "", "=="), "unknown relation"),
        (lambda chain: chain.becomes(0, "", "<").becomes(1, "", ">"), "same way"),
        (lambda chain: chain.tends_to(0, "").becomes(1, "", "<"), "one limit"),
        (lambda chain: chain.becomes(0, "", "<").tends_to(1, ""), "one limit"),
        (lambda chain: chain.apply(rule()(lambda node, known: 2 * node)), "never ends"),
    ],
)
def test_misuse_is_named(move, message):
    with pytest.raises(BetahatError, match=message):
        move(Chain(y.T * A * y, m))


def test_solving_holds_on_the_solutions_only():
    def solved(**options):
        return Solving(X.T * X * b - X.T * y, 0, m, **options).isolate(b).premultiply(W).apply(r.cancel_inverses)

    assert solved(unknowns=b).statement == (b, "=", W * X.T * y)
    assert {step.status for step in solved(unknowns=b).steps} == {"proved"}
    assert {step.status for step in solved().steps} == {"wrong"}


def test_scalar_equations_become_one_system():
    u, v = sp.symbols("u v")
    equations = [Solving(2 * u + v, 1, unknowns=(u, v)), Solving(3, u - v, unknowns=(u, v))]
    equations[0] = Solving(2 * u + v, 1, assume=[(u - v, 3)], unknowns=(u, v))
    system = Solving.together(equations, [u, v])
    assert system.steps[0].status == "proved"
    assert system.sides[0].args[1] == blocks([[u], [v]])


def test_two_lines_merge_into_one():
    lines = Chain(m.hat_matrix * m.X, m).unfold(m.hat_matrix).apply(r.cancel_inverses)
    (step,) = lines.merge("Cancel.").steps
    assert (step.statement, step.reason, step.status) == (lines.statement, "Cancel.", "proved")
    assert [fact.name for fact in to_name([step])[0]] == ["full-rank"]
    with pytest.raises(BetahatError, match="last two"):
        lines.merge().merge()


def test_assumptions_are_named_where_they_are_needed():
    chain = (
        Chain(E(m.beta_hat), m).unfold(m.beta_hat).apply(r.linearity).apply(r.known_moments).apply(r.cancel_inverses)
    )
    names = [[fact.name for fact in facts] for facts in to_name(chain.steps)]
    assert names == [[], ["fixed-x"], ["mean-zero-errors"], ["full-rank"]]
    nonzero = Differ(b, 0)
    assert nonzero in Chain(Norm(b) ** 2, m, [nonzero]).becomes(0, "", ">").steps[0].used


@pytest.mark.parametrize(("errors", "proved"), [("normal", True), ("spherical", False)])
def test_normality_needs_normal_errors(errors, proved):
    model = LinearModel(errors=errors)
    step = normal(model.fitted, model)
    assert step.rhs.parameters == (X * m.beta, m.sigma**2 * H)
    assert (step.status == "proved") == proved
