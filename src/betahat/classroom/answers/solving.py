"""The route to an estimate that is no chain: differentiate the criterion, and solve the equations one by one."""

from __future__ import annotations

from betahat import model as m
from betahat.checker.report import GIVEN
from betahat.classroom.answers.argument import FOLLOWS, SLIP, Argument, Edge
from betahat.classroom.answers.forms import form, gap, nodes_of
from betahat.model import Expr


def _is_coefficient(node: Expr) -> bool:
    return isinstance(node, (m.Named, m.Variable)) and node.name.startswith("beta")


def _unknowns(*exprs: Expr | None) -> bool:
    return any(map(_is_coefficient, nodes_of((m.Named, m.Variable), *exprs)))


def _derivatives(*exprs: Expr | None) -> list[Expr]:
    return nodes_of(m.Gradient, *exprs)


def _differentiates(edge: Edge) -> bool:
    worked = edge.rhs is None or _unknowns(edge.rhs) and not _derivatives(edge.rhs)
    return bool(_derivatives(edge.lhs)) and worked


def _spellings(argument: Argument) -> set[str]:
    """The estimate, and the coefficient that stands for it while the equations are solved."""
    model, estimate = argument.problem.model, argument.goal.lhs
    if estimate in argument.names.estimates:
        return {form(estimate), form(model.beta.at(argument.names.estimates.index(estimate) + 1))}
    return {form(estimate), form(model.beta)}


def _condition(argument: Argument, edges: list[Edge]) -> tuple[Edge, str] | None:
    """A claim such as the normal equations is reached when a worked derivative, set to zero, says the same."""
    model, worked = argument.problem.model, False
    for edge in edges:
        if not edge.built:
            continue
        if worked and edge.kind not in (SLIP, FOLLOWS) and not _derivatives(edge.lhs, edge.rhs):
            lhs, rhs = (argument.names(m.replace(side, {model.beta: model.beta_hat})) for side in (edge.lhs, edge.rhs))
            if any(gap(lhs, rhs, True) == gap(*sides, True) for sides in argument.goal.wordings) and _unknowns(
                lhs, rhs
            ):
                return edge, ""
        worked = worked or _differentiates(edge)
    return None


def solved(argument: Argument) -> tuple[Edge, str] | None:
    """The line that gives the estimate and any doubt about the way there; None if the answer does not go this way."""
    goal, model = argument.goal, argument.problem.model
    if goal.relation != "=" or model.beta in m.free(goal.lhs) | m.free(goal.rhs):
        return None
    edges = [edge for edge in argument.edges if not edge.joint]
    quoted = {gap(*fact) for fact in argument.facts if _unknowns(*fact) and not _is_coefficient(fact[0])}

    def opens(edge: Edge) -> bool:
        criteria = [m.free(node.arg) for node in _derivatives(edge.subject, edge.lhs)]
        return (
            any({model.y, model.beta} <= free for free in criteria) or edge.built and gap(edge.lhs, edge.rhs) in quoted
        )

    start = next((place for place, edge in enumerate(edges) if opens(edge)), None)
    if start is None:
        return None
    if not (_is_coefficient(goal.lhs) and isinstance(goal.lhs, m.Named)):
        return _condition(argument, edges[start:])
    spellings, equations, found = _spellings(argument), set(), None
    for place, edge in enumerate(edges[start:], start):
        subject = edge.first
        if subject is None or form(subject) not in spellings or _unknowns(edge.rhs) and not _unknowns(goal.rhs):
            sides = [side for side in (edge.lhs, edge.rhs) if edge.built and not _derivatives(side)]
            if edge.works and _unknowns(*sides) and any(model.y in m.free(side) for side in sides):
                equations.add(gap(sides[0], sides[1] if sides[1:] else m.written(0)))
            continue
        slips = [own for own in edges[start : place + 1] if own.kind == SLIP]
        if edge.end in argument.points(goal.rhs) or argument.alike(edge.end, form(goal.rhs)) or slips:
            enough = len(equations) >= (3 if goal.lhs in argument.names.estimates[1:] else 1)
            doubt = "" if enough else f"a leap on line {edge.step.line}: the equations are solved at once"
            if slips and (edge.kind != FOLLOWS and not edge.step.mistake or not equations):
                doubt = "we cannot tell whether the wrong step is a slip or a guess"
            if _derivatives(edges[start].first) and not any(map(_differentiates, edges[start:place])):
                doubt = "the derivative is not worked out"
            if edge.step.status == GIVEN:
                doubt = f"line {edge.step.line} reads as a definition"
            found = (edge, doubt) if equations else found
            if found and not slips:
                break
    return found
