"""Where a criterion is stationary, and the meaning of min and argmin."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from betahat import model as m
from betahat.checker.formulas.symbols import name_of
from betahat.checker.meanings.calculus import gradient_of, moving, parameters_of
from betahat.checker.meanings.hypotheses import substituted
from betahat.checker.meanings.scope import Scope, Unknown
from betahat.checker.meanings.sums import INFINITY
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.proof import Undecided, normal_form, plausible
from betahat.reader import syntax as s
from betahat.reader.trees import spelling


def _grows(scope: Scope, lower: s.Node | None) -> bool:
    """Whether it says that the size of the sample tends to infinity."""
    if not isinstance(lower, s.Chain) or spelling(lower.sides[-1]) not in INFINITY:
        return False
    return scope.size(name_of(lower.sides[0])) == scope.m.n


def _limit(scope: Scope, node: s.BigOperator) -> Expr:
    """Of a sequence of numbers or moments, the limit is also that in probability."""
    body = scope.build(node.body)
    outside = m.replace(body, {each: m.Zeros(*each.shape) for each in m.nodes_of(Moment, body) if not each.given})
    if any(isinstance(name, m.Variable) and scope.m.n in name.shape for name in m.free(outside)):
        raise Unknown("a limit of data, other than one in probability, is outside what we can decide")
    return m.Plim(body)


def optimum(scope: Scope, node: s.BigOperator) -> Expr:
    """argmin and min, of a criterion that is quadratic; and lim."""
    if node.kind == "lim" and _grows(scope, node.lower):
        return _limit(scope, node)
    if node.kind not in ("argmin", "argmax", "min", "max"):
        raise Unknown(f"{node.kind} is outside what we can decide")
    body, variables = objective(scope, node)
    point = stationary_point(body, variables, scope.assumptions)
    if point is None or (node.kind.startswith("arg") and len(variables) > 1):
        raise Unknown("we can find the optimum only of a quadratic in one vector")
    for variable in variables:
        curvature = gradient_of(m.Gradient(body, variable), variable)
        with suppress(Undecided):
            curvature = normal_form(curvature, scope.assumptions)
        if not plausible(
            substituted(curvature, point), 0, scope.assumptions, ">=" if node.kind.endswith("min") else "<="
        ):
            raise Unknown(f"the stationary point is not the {node.kind[-3:]}imum")
    return point[variables[0]] if node.kind.startswith("arg") else substituted(body, point)


def objective(scope: Scope, node: s.BigOperator) -> tuple[Expr, tuple[Expr, ...]]:
    lower = (
        node.lower.sides[0] if isinstance(node.lower, s.Chain) and node.lower.relations[0].sign == "∈" else node.lower
    )
    if isinstance(lower, s.Chain):
        raise Unknown("an optimum under a constraint is outside what we can decide")
    items = lower.items if isinstance(lower, s.Group) else [lower] if lower else []
    with moving(scope):
        variables = parameters_of(scope, items) or (scope.m.beta,)
        return scope.scalar(scope.build(node.body)), variables


def _roots(gradient: Expr, variable: Expr) -> Iterator[Expr]:
    """Where a gradient vanishes if it is linear in its variable. A score is so once it is multiplied by σ⁴, or by τ."""
    if not isinstance(variable, m.Power) and not variable.is_positive:
        zero = m.Zeros(*m.shape(variable))
        curvature = m.At(gradient_of(gradient, variable), variable, zero)
        yield m.Negated(m.times(m.Power(curvature, -1), m.At(gradient, variable, zero)))
    if m.is_scalar(variable):
        symbol, power = variable.args if isinstance(variable, m.Power) else (variable, 1)
        for degree in (2, 1, 0):
            low, high = (m.times(value ** (power * degree), m.At(gradient, symbol, value)) for value in (1, 2))
            yield m.minus(1, m.Over(m.times(2**power - 1, low), m.minus(high, low)))


def _root(gradient: Expr, variable: Expr, assumptions: tuple[Assumption, ...]) -> Expr | None:
    """A formula that is found is then tried on the gradient."""
    for value in _roots(gradient, variable):
        with suppress(Undecided):
            value = normal_form(value, assumptions)
        if m.shape(value) == m.shape(variable) and plausible(substituted(gradient, {variable: value}), 0, assumptions):
            return value
    return None


@lru_cache(maxsize=256)
def stationary_point(
    body: Expr, variables: tuple[Expr, ...], assumptions: tuple[Assumption, ...]
) -> dict[Expr, Expr] | None:
    """Eliminate one variable after another."""
    point: dict[Expr, Expr] = {}
    try:
        for variable in variables:
            variable = m.Power(variable, 2) if variable.is_Symbol and variable.name == "sigma" else variable
            if (value := _root(m.Gradient(body, variable), variable, assumptions)) is None:
                return None
            point = {key: substituted(old, {variable: value}) for key, old in point.items()} | {variable: value}
            body = substituted(body, {variable: value})
    except (BetahatError, Unknown):
        return None
    return point
