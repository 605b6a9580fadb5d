"""The steps of a chain as rows with their reasons."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from betahat.model import Assumption
from betahat.typeset.document import Ref, Step, Steps, Strong, Text, joined
from betahat.typeset.layout.displays import SMALLER, Formula, Reason, Row, arrange
from betahat.typeset.layout.inline import Inline, Target
from betahat.typeset.printing.formulas import Formulas

_BLANK = r"\underline{\hspace{12em}}"


@dataclass(frozen=True)
class Shown:
    """A step, printed."""

    step: Step
    left: str
    sign: str
    right: str


def printed(block: Steps, formulas: Formulas) -> list[Shown]:
    """A step that changes nothing in this notation, such as M = I − H in a book with no M, is left out."""
    shown: list[Shown] = []
    left, previous, before = "", "", None
    for step in block.steps:
        if step.left is not None:
            left = previous = formulas.tex(step.left)
            before = step.left
        right = formulas.tex(step.right)
        repeated = step.left is not None and shown and (shown[-1].left, shown[-1].right) == (left, right)
        if not (step.relation == "=" and (right == previous or repeated)):
            shown.append(Shown(step, left, formulas.sign(step.relation, before, step.right), right))
            left = ""
        elif repeated:
            left = ""
        previous, before = right, step.right
    return shown


def _reason(step: Step, number: int, marked: bool, targets: Mapping[str, Target]) -> Text:
    refs = [Ref(use) if isinstance(use, str) else use for use in step.uses]
    own = [ref.otherwise for ref in refs if ref.label not in targets and isinstance(ref.otherwise, Assumption)]
    refs, order = [ref for ref in refs if ref.otherwise not in own], list(targets)
    refs.sort(key=lambda ref: order.index(ref.label) if ref.label in targets else len(order))
    uses = joined(",\u00a0" if len(refs) < 5 and all(ref.label in targets for ref in refs) else ", ", refs)
    parts = [
        (Strong(f"Step {number}.") if marked else f"Step {number}.") if number else "",
        step.reason,
        ("[", *uses, "]") if uses else "",
        ("Given that ", *joined(" and ", own), ".") if own else "",
        "[cited, not proved here]" if step.cited else "",
    ]
    return joined(" ", filter(_has_text, parts))


def _has_text(text: Text) -> bool:
    return any(map(_has_text, text)) if isinstance(text, (tuple, list)) else not isinstance(text, str) or bool(text)


def chain(
    steps: Sequence[Shown], inline: Inline, room: float, first: int, chosen: Sequence[bool], solved: bool
) -> Formula:
    """Steps are numbered from `first`, unless that is 0. The `chosen` ones are blank, or if `solved`, marked."""
    rows, head = [], ""
    for place, (shown, picked) in enumerate(zip(steps, chosen, strict=True)):
        text = _reason(shown.step, first and first + place, picked, inline.targets)
        blank = (picked or shown.step.blank) and not solved
        total, widest = inline.extent(text)
        reason = Reason(text, SMALLER * total * 1.04, SMALLER * widest * 1.04)
        row = Row([(shown.left, f"{shown.sign} {_BLANK if blank else shown.right}")], reason, blank)
        head = shown.left or head
        rows.append(row if shown.left else replace(row, resume=head))
        head = head if shown.sign == "=" else ""  # After a = b ≤ c, a next line "= d" does not say a = d.
    return arrange(rows, room)
