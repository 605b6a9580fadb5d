"""In a text that we follow only in part, a refutation stands only where nearby steps bear out our reading of it."""

from __future__ import annotations

from collections.abc import Container, Sequence

from betahat import model as m
from betahat.checker.faults.doubts import GUESSES
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.report import ARITHMETIC, CARRIED, DEFINITION, GIVEN, UNREADABLE, Step
from betahat.checker.text.symbols import spelled_in
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG

NEARBY = 8
Judged = list[tuple[Link, Outcome]]


def misreadings(judged: Judged) -> int:
    """How many chains we could not follow, other than for a limit of the proof core."""
    lost = {
        id(link.chain)
        for link, outcome in judged
        if outcome.status in (UNDECIDED, UNREADABLE) and outcome.verdict is None
    }
    return len(lost)


def _is_sound(outcome: Outcome) -> bool:
    return outcome.status in (PROVED, TESTED) or (outcome.status == GIVEN and outcome.kind == DEFINITION)


def _has_free_symbol(outcome: Outcome) -> bool:
    """A side has a symbol whose meaning we guessed, or a variable that is not the model's."""
    variables = (each for side in outcome.sides for each in m.free(side.value) if isinstance(each, m.Variable))
    guessed = any(side.marked(*GUESSES) for side in outcome.sides)
    return guessed or any(each.name not in ("X", "y", "beta") for each in variables)


def _is_borne_out(link: Link, outcome: Outcome, nearby: Judged) -> bool:
    """Its chain holds up to it, or it is a derivative, and each of its symbols is in a sound step nearby."""
    names = spelled_in(link.left, link.right)
    if not names:
        return True
    sound = [other for other, result in nearby if _is_sound(result)]
    anchored = any(other.chain is link.chain and other.right is link.left for other in sound)
    if not (anchored or (link.opens and link.chain.differentiates)) or _has_free_symbol(outcome):
        return False
    return names <= spelled_in(*(node for other in sound for node in (other.left, other.right)))


def is_unexplained(judged: Judged, steps: Sequence[Step]) -> bool:
    """Whether the first refutation looks like our misreading rather than a slip.

    A slip has a name and leaves the rest readable. A misreading has none, and spoils other chains as well.
    """
    wrong = [(link, outcome) for link, outcome in judged if outcome.status == WRONG]
    if not wrong or (wrong[0][1].kind == ARITHMETIC and not wrong[0][1].error):
        return False
    first = wrong[0][0]
    lost = misreadings([each for each in judged if each[0].chain is not first.chain and each[1].status != UNREADABLE])
    if next(step for step in steps if step.status == WRONG).mistake:
        return first.opens and lost > 0
    return lost > 0 or any(link.chain is not first.chain for link, _ in wrong)


def temper(judged: Judged, named: Container[tuple[int, int]] | None = None) -> None:
    """Withdraw each refutation that is not borne out, and what was carried from it.

    With `named`, the lines and columns of the steps that have a named mistake, also withdraw those that have none.
    """
    withdrawn = False
    for place, (link, outcome) in enumerate(judged):
        if outcome.status == CARRIED and withdrawn:
            outcome.status, outcome.message = UNDECIDED, "it rests on an earlier step that we could not decide"
        if outcome.status != WRONG:
            continue
        withdrawn = not _is_borne_out(link, outcome, judged[max(0, place - NEARBY) : place + NEARBY])
        sign = link.relation.span
        if named is not None and (sign.line, sign.column) not in named and spelled_in(link.left, link.right):
            withdrawn = True
        if withdrawn:
            outcome.status, outcome.verdict = UNDECIDED, None
            outcome.message = "it is false as we read it, but we follow this text too little to be sure of our reading"
