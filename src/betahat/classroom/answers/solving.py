"""The route to an estimate that is no chain: differentiate the criterion, and solve the equations one by one."""

from __future__ import annotations

from betahat import model as m
from betahat.checker.report import GIVEN
from betahat.classroom.answers.argument import ASSUMED, FOLLOWS, SLIP, TRUE, Argument, Link
from betahat.classroom.answers.credit import ALL, COMPLETE, NO_WORK, NOTHING, SLIP_OR_METHOD, WRONG_ANSWER, Credit
from betahat.classroom.forms import form, gap, spells
from betahat.model import Expr
from betahat.model.walk import shown_nodes_of


def _is_coefficient(node: Expr) -> bool:
    return isinstance(node, (m.Named, m.Variable)) and node.name.startswith("beta")


def _unknowns(*exprs: Expr) -> bool:
    return any(map(_is_coefficient, shown_nodes_of((m.Named, m.Variable), *exprs)))


def _derivative(*exprs: Expr) -> bool:
    return bool(shown_nodes_of(m.Gradient, *exprs))


def _says(argument: Argument, link: Link) -> bool:
    """Whether it is the claim, with the estimate or with the coefficient that stands for it while one solves."""
    model, goal = argument.problem.model, argument.goal
    lhs, rhs = (argument.names(m.replace(side, {model.beta: model.beta_hat})) for side in (link.subject, link.rhs))
    if not _is_coefficient(goal.lhs):
        return _unknowns(lhs, rhs) and any(gap(lhs, rhs, True) == gap(*sides, True) for sides in goal.wordings)
    if form(lhs) != form(goal.lhs) or _unknowns(rhs) and not _unknowns(goal.rhs):
        return False
    return link.status in (SLIP, FOLLOWS) or argument.arrives(rhs, goal.rhs)


def solved(argument: Argument) -> Credit | None:
    """None if the answer does not go this way, and need not."""
    goal, model = argument.goal, argument.problem.model
    links = [link for link in argument.links if not link.implied]
    quoted = {gap(*fact) for fact in argument.facts if _unknowns(*fact) and not _is_coefficient(fact[0])}
    opens = (_derivative(link.subject) or gap(link.lhs, link.rhs) in quoted for link in links)
    route = links[next((place for place, found in enumerate(opens) if found), len(links)) :]
    ends = [place for place, link in enumerate(route) if place and _says(argument, link)]
    if not ends or model.beta in m.free(goal.lhs) | m.free(goal.rhs) or goal.relation != "=":
        if not (_is_coefficient(goal.lhs) and spells(goal.lhs, goal.rhs)):
            return None
        work = any(link.works and not argument.restates(link) for link in links)
        note = "The estimate is not derived: differentiate the criterion, set that to zero, and solve."
        return Credit(NO_WORK, NOTHING, note, "the lines may reach the estimate by another route" * work)
    *before, last = route[: ends[-1] + 1]
    slips = [link for link in route if link.status == SLIP]
    sides = ([side for side in (link.lhs, link.rhs) if not _derivative(side)] for link in route[: ends[0]])
    zero = m.written(0)
    equations = {gap(own[0], [*own, zero][1]) for own in sides if _unknowns(*own) and not spells(own[0], zero)}
    worked = not _derivative(route[0].subject) or any(
        _derivative(link.lhs) and _unknowns(link.rhs) and not _derivative(link.rhs) for link in before
    )
    doubts = {
        f"{last.step.where} reads as a definition": last.step.status == GIVEN,
        "the derivative is not worked out": not worked,
        SLIP_OR_METHOD: slips and (len(slips) > 1 or last.status == SLIP),
        f"a leap in {last.step.where}": len(equations) < (3 if goal.lhs in argument.names.estimates[1:] else 1),
        "a step is not proved": not slips and any(link.status not in (TRUE, ASSUMED) for link in route),
    }
    outcome = WRONG_ANSWER if last.status in (SLIP, FOLLOWS) else COMPLETE
    note = f"The equations are solved in {last.step.where}{', to a wrong answer' * (outcome != COMPLETE)}."
    return Credit(outcome, ALL if worked else NOTHING, note, next(filter(doubts.get, doubts), ""))
