"""How far an answer gets with one claim, before slips are charged, and what about that is in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from betahat import model as m
from betahat.checker.report import ASSUMPTION, DEFINITION, EQUATION, GIVEN
from betahat.classroom.answers.argument import ASSUMED, FOLLOWS, LEAP, OPEN, RESTATED, SLIP, SMALL, Argument, Edge
from betahat.classroom.answers.effort import DEFINITIONS, Needs, listed, needs
from betahat.classroom.answers.forms import (
    form,
    length,
    longer_first,
    merges,
    names_in,
    open_form,
    operators_in,
    spells,
)
from betahat.classroom.answers.solving import solved
from betahat.model import Expr
from betahat.proof import plausible

COMPLETE, SLIPPED, LEAPT, UNFINISHED, NO_WORK = "complete", "slip", "leap", "unfinished", "no work"
ALL, NOTHING = Fraction(1), Fraction(0)


@dataclass(frozen=True)
class Progress:
    """`note` explains the share to the student. `doubt` is why a person must look."""

    outcome: str
    share: Fraction
    note: str
    doubt: str = ""
    stated: bool = True  # The claim, or a chain from it, is there.


def _lines(edges: Sequence[Edge]) -> str:
    first, *others = sorted({edge.step.line for edge in edges})
    return f"lines {first} to {others[-1]}" if others else f"line {first}"


def _first(path: Sequence[Edge], kind: str) -> Edge | None:
    return next((edge for edge in path if edge.kind == kind), None)


def _used(edges: Sequence[Edge]) -> Needs:
    """The kinds of fact in the correct steps. Here it counts to recognise a name."""
    correct = [edge for edge in edges if edge.kind == SMALL]
    renames = any(names_in(edge.lhs) != names_in(edge.rhs) for edge in correct)
    return frozenset([DEFINITIONS] * renames).union(*(edge.needs for edge in correct))


def _covered(argument: Argument, edges: Sequence[Edge]) -> Fraction:
    """The share of the claim's kinds of fact that correct steps have used. With one kind, any real step is half."""
    wanted = argument.goal.needs
    if len(wanted) < 2:
        return Fraction(any(edge.kind == SMALL and edge.works for edge in edges), 2)
    return Fraction(len(wanted & _used(edges)), len(wanted))


def _unfinished(argument: Argument, edges: Sequence[Edge], doubt: str = "") -> Progress:
    share, left = _covered(argument, edges), argument.goal.needs - _used(edges)
    note = f"The chain on {_lines(edges)} stops short of the claim" + (
        f"; it still needs {listed(left)}." if left else "."
    )
    if _first(edges, OPEN):
        note = f"The chain on {_lines(edges)} could not be followed to its end."
    doubt = doubt or ("the chain may be finished in a form that we do not recognise" if share == 1 else "")
    return Progress(UNFINISHED, share * argument.problem.rule.unfinished, note, doubt)


def _leap(argument: Argument, edge: Edge) -> Progress:
    does = f"uses {listed(edge.needs)} at once" if len(edge.needs) > 1 else "does the whole claim at once"
    share = (
        _covered(argument, _attached(argument, argument.goal.starts, kinds=[SMALL])) * argument.problem.rule.unfinished
    )
    return Progress(
        LEAPT, share, f"The step on line {edge.step.line} is true, but {does}.", f"a leap on line {edge.step.line}"
    )


def _with_slips(argument: Argument, edges: Sequence[Edge], arrives: bool) -> Progress:
    """A slip stands in for one kind of fact. It is no slip, but a bluff, if it is all the work that there is."""
    slips = [edge for edge in edges if edge.kind == SLIP]
    goal = argument.goal
    work = [edge for edge in edges if edge.kind in (SMALL, FOLLOWS) and edge.start != edge.end]
    work = [
        edge for edge in work if edge.kind == SMALL or not {edge.start, edge.end} & {form(goal.lhs), form(goal.rhs)}
    ]
    if not work:
        alone = any(edge.step.mistake for edge in slips) and not arrives
        return Progress(NO_WORK, NOTHING, "No correct step leads from the claim.", "a slip in the only step" * alone)
    left = goal.needs - _used(edges)
    unmeasured = any(edge.kind == FOLLOWS for edge in work)
    last = next(edge for edge in reversed(edges) if not edge.joint or edge is edges[0])
    tidy = last.rhs is None or _is_final(last.rhs, goal.lhs, goal.rhs)
    if not (arrives or tidy) or len(left) > len(slips) and not unmeasured:
        return _unfinished(argument, edges, "a slip stands in for several steps" * (arrives or tidy))
    doubt = ""
    named = all(edge.step.mistake for edge in slips)
    if len(left) > len(slips) + named * sum(edge.kind == FOLLOWS for edge in edges):
        doubt = "we cannot tell how much is done after the slip"
    elif not named and (last.kind == SLIP or not any(edge.works for edge in work) or arrives):
        doubt = "we cannot tell whether the wrong step is a slip or a guess"
    return Progress(
        SLIPPED, ALL, f"The chain on {_lines(edges)} is complete but for its slip{'s' * (len(slips) > 1)}.", doubt
    )


def _is_final(expr: Expr, *sides: Expr) -> bool:
    """Whether an expression is about as far worked out as the claim's answer."""
    answer = min(sides, key=lambda side: (len(operators_in(side)), side is sides[0]))
    return operators_in(expr) <= operators_in(answer) and length(expr) <= 2 * length(answer) + 8


def _concluded(argument: Argument) -> Edge | None:
    """The claim itself, where the student's own lemmas, and not the listed facts alone, make it a small step."""
    goal = argument.goal
    longer = form(longer_first(goal.lhs, goal.rhs)[0])
    lemmas = [lemma for lemma in argument.lemmas if longer not in map(form, lemma)]
    edge = next((edge for edge in argument.edges if edge.kind == RESTATED and not edge.joint), None)
    if edge is None or not lemmas:
        return None
    if isinstance(goal.lhs, m.Gradient) and any(spells(lemma[0], goal.lhs.arg) for lemma in lemmas):
        return edge
    facts = [] if argument.eased(edge, goal.needs, argument.facts) else argument.facts
    return edge if argument.eased(edge, goal.needs, lemmas, facts) else None


def _across(argument: Argument) -> Progress | None:
    """The best path from one side of the claim to the other."""
    goal = argument.goal
    if path := argument.path([SMALL]):
        weak = goal.relation in "<>" and not any(edge.relation in "<>" for edge in path)
        return Progress(
            COMPLETE,
            ALL,
            f"The chain on {_lines(path)} reaches the claim.",
            "the inequality is not shown to be strict" * weak,
        )
    if edge := _concluded(argument):
        return Progress(COMPLETE, ALL, f"The claim on line {edge.step.line} follows from what is shown beside it.")
    kinds = [SMALL, FOLLOWS]
    for kind in (SLIP, OPEN, LEAP, ASSUMED):
        kinds.append(kind)
        if path := argument.path(kinds):
            break
    else:
        return None
    edges, edge = _attached(argument, [goal.lhs, goal.rhs], path), _first(path, kind) or path[0]
    if kind == SLIP:
        return _with_slips(argument, edges, arrives=True)
    if kind == OPEN:
        note = f"The chain on {_lines(path)} reaches the claim, if its unchecked steps hold."
        return Progress(
            COMPLETE, max(_covered(argument, edges), Fraction(len(path) > 2)), note, "a step of the chain is not proved"
        )
    if kind == LEAP:
        return _leap(argument, edge)
    note = f"The step on line {edge.step.line} rests on an assumption that the problem does not give."
    return Progress(NO_WORK, NOTHING, note, f"line {edge.step.line} needs the student's own assumption")


def _attached(
    argument: Argument,
    sides: Sequence[Expr],
    path: Sequence[Edge] = (),
    kinds: Sequence[str] = (SMALL, SLIP, FOLLOWS, OPEN, LEAP),
) -> list[Edge]:
    """The steps that hang together with one of these sides, in the order written."""
    starts = [point for side in sides if m.free(side) for point in argument.points(side)]
    points = argument.reach(starts, kinds, equal=True)
    joined = (edge for edge in argument.edges if edge in path or edge.kind in kinds and edge.start in points)
    return [edge for edge in joined if edge.start != edge.end]


def _short(argument: Argument) -> Progress | None:
    """A chain that sets out from the claim and does not arrive."""
    edges = _attached(argument, argument.goal.starts)
    if not edges:
        return None
    if edge := _first(edges, LEAP):
        return _leap(argument, edge)
    ends = {edge.end for edge in edges}.difference(*map(argument.points, argument.goal.starts))
    if edge := next((edge for edge in argument.edges if edge.kind == RESTATED and edge.start in ends), None):
        return _leap(argument, edge)
    if _first(edges, SLIP) or _first(edges, FOLLOWS):
        return _with_slips(argument, edges, arrives=False)
    others = [
        edge
        for edge in argument.edges
        if edge.works and edge.kind != RESTATED and not edge.joint and edge.step.status != GIVEN and edge not in edges
    ]
    if not _covered(argument, edges) and not any(edge.works for edge in edges):
        return None
    return _unfinished(argument, edges, "other lines may finish the chain" * bool(others))


def _bears(argument: Argument, edge: Edge) -> bool:
    """Whether a line that is joined to nothing may yet be part of another route to the claim."""
    goal = argument.goal
    longer = longer_first(goal.lhs, goal.rhs)[0]

    def marks(*exprs: Expr) -> set[object]:
        return {mark for expr in exprs for mark in (*names_in(expr), *operators_in(expr))}

    if not edge.built or edge.step.kind == EQUATION or edge.needs >= goal.needs and len(goal.needs) > 2:
        return True
    if edge.needs >= goal.needs and marks(longer) and marks(longer) == marks(edge.lhs, edge.rhs):
        return True
    if edge.needs and edge.relation == "=" == goal.relation and names_in(edge.lhs) | names_in(edge.rhs):
        fewer = needs(goal.lhs, goal.rhs, argument.assumptions, "=", ((edge.first, edge.rhs),), len(goal.needs) - 1)
        if fewer is not None:
            return True
    if open_form(longer) in open_form(edge.lhs) + open_form(edge.rhs) and length(longer) > 1:
        return True
    if len(marks(longer)) > 1 and marks(longer) <= marks(edge.lhs, edge.rhs):
        return True
    own = [side for side in (edge.lhs, edge.rhs) if form(side) not in (form(goal.lhs), form(goal.rhs))]
    return len(own) == 2 and bool(m.free(edge.rhs)) and plausible(edge.lhs, longer, argument.assumptions)


def _nothing(argument: Argument) -> Progress:
    goal, edges = argument.goal, [edge for edge in argument.edges if not edge.joint]
    stated = [edge for edge in edges if edge.kind == RESTATED]
    work = [edge for edge in edges if edge.kind != RESTATED and edge.works and edge.step.status != GIVEN]
    for edge in stated:
        if merges(edge.lhs) or merges(edge.rhs):
            return _leap(argument, edge)
    doubt = ""
    if any(edge.kind in (SLIP, FOLLOWS) for edge in work):
        doubt = "we cannot tell whether the wrong lines are an attempt at the claim"
    elif any(_bears(argument, edge) for edge in work) or any(
        edge.lhs == edge.rhs and edge.step.status != GIVEN and operators_in(edge.lhs) for edge in edges if edge.built
    ):
        doubt = "the lines may reach the claim by a route that we do not follow"
    elif work and any(
        edge.step.kind in (DEFINITION, ASSUMPTION) and edge.step.message != "the model"
        for edge in edges
        if edge.step.status == GIVEN
    ):
        doubt = "the lines rest on the student's own definitions or assumptions"
    elif stated and any(argument.eased(edge, goal.needs, argument.facts) for edge in stated[:1]) and work:
        doubt = "the claim is drawn from listed facts without a step"
    note = (
        "The claim is stated, but no chain of steps leads to it."
        if stated
        else "No chain of steps starts from either side of the claim."
    )
    sides = {*argument.points(goal.lhs), *argument.points(goal.rhs)}
    return Progress(NO_WORK, NOTHING, note, doubt, any(edge.start in sides for edge in stated))


def progress(argument: Argument) -> Progress:
    if (found := solved(argument)) is not None:
        last, doubt = found
        outcome = SLIPPED if last.kind in (SLIP, FOLLOWS) else COMPLETE
        return Progress(outcome, ALL, f"The equations are solved on line {last.step.line}.", doubt)
    if argument.goal.by_definition and isinstance(name := argument.goal.lhs, m.Named) and name.name.startswith("beta"):
        work = [
            edge for edge in argument.edges if edge.works and edge.kind != RESTATED and edge.step.kind != ASSUMPTION
        ]
        stated = any(edge.kind == RESTATED for edge in argument.edges)
        note = "The estimate is not derived: differentiate the criterion, set that to zero, and solve."
        return Progress(
            NO_WORK, NOTHING, note, "the lines may reach the estimate by another route" * bool(work), stated
        )
    return _across(argument) or _short(argument) or _nothing(argument)
