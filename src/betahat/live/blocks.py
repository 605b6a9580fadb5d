"""A whole text typeset as blocks of HTML, with each step marked where it stands.

A passage is typeset once, with a slot wherever a step may come, and the slots are filled after each check.
Invariant: each step has exactly one element.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from betahat.checker.report import Step
from betahat.live.mathml import QUAD, as_text, element, mathml, operator, relation, source, words
from betahat.live.places import Places
from betahat.memo import Memo
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.scanning.loose import with_loose_equations

Place = tuple[str, int, int]  # A file, a line and a column.
_SLOT = "\0"  # It is never left in escaped text.
_SIGN, _IN_WORDS, _IN_MATHS = "{}", "<span{}></span>", "<mtext><span{}></span></mtext>"
_CONNECTIVES = {"implies": "⟹", "iff": "⟺"}
_SPACE = '<mspace width="0.33em"></mspace>'
_SENTENCE = re.compile(r"\n\n|[^\n]+?(?:[.?!:] |(?=\n)|$)")
_TAGS = {"paragraph": "p", "display": "div", "declaration": "p", "unreadable": "p", "table": "table"}


class _Piece(NamedTuple):
    html: str
    span: Span
    is_sign: bool = False


@dataclass(eq=False)
class _Block:
    """Each of `slots` is a place, and the form in which a step there is written at the next slot of `html`."""

    kind: str
    span: Span
    tag: str
    html: str = ""
    slots: list[tuple[Span, str]] = field(default_factory=list)

    def slot(self, span: Span, form: str) -> str:
        self.slots.append((span, form))
        return _SLOT

    def add(self, html: str, span: Span) -> None:
        self.html, self.span = self.html + html, self.span.to(span)


def _pieces(block: _Block, statement: s.Statement, first: bool) -> Iterator[_Piece]:
    span, sides = statement.span, statement.sides
    lead = "" if first or statement.connective == "row" else QUAD
    if statement.connective in _CONNECTIVES:
        lead += operator(_CONNECTIVES[statement.connective]) + _SPACE
    if said := statement.words or "and" * (statement.connective == "and"):
        lead += words(said) + _SPACE
    if statement.label:
        lead += mathml(statement.label) + operator(":")
    bare = "" if statement.relations else block.slot(span, _IN_MATHS)
    yield _Piece(lead + bare + mathml(sides[0]), span._replace(end=sides[0].span.end))
    for sign, side in zip(statement.relations, sides[1:], strict=True):
        yield _Piece(relation(sign, block.slot(sign.span, _SIGN)), sign.span, True)
        yield _Piece(mathml(side), side.span)
    for remark in statement.remarks:
        about = mathml(remark.about) if remark.about else ""
        own = (_pieces(block, each, not index) for index, each in enumerate(remark.statements))
        said = "".join(piece.html for pieces in own for piece in pieces) or words(remark.text)
        said = about + operator(":") * bool(about and not (remark.statements and remark.statements[0].continues)) + said
        yield _Piece(f'{QUAD}<mrow class="remark">{said}</mrow>', span._replace(start=span.end))


def _rows(pieces: Sequence[_Piece]) -> list[list[_Piece]]:
    """As they were typed."""
    rows = [[pieces[0]]]
    for before, piece in pairwise(pieces):
        if (
            piece.span.source is before.span.source
            and "\\\\" in piece.span.source.text[before.span.end : piece.span.start]
        ):
            rows.append([])
        rows[-1].append(piece)
    return rows


def _joined(pieces: Sequence[_Piece]) -> str:
    return "".join(piece.html for piece in pieces)


def _aligned(pieces: Sequence[_Piece]) -> str:
    at = next((index for index, piece in enumerate(pieces) if piece.is_sign), None)
    cells = ((), (), pieces) if at is None else (pieces[:at], pieces[at : at + 1], pieces[at + 1 :])
    return element("mtr", *(element("mtd", _joined(cell)) for cell in cells))


def _formula(block: _Block, math: s.Math) -> str:
    """Browsers do not break a formula, so one row is set as several, cut before each sign."""
    if all(isinstance(side, s.Unreadable) and not each.relations for each in math.statements for side in each.sides):
        return source(math.span.text)
    pieces = [piece for index, each in enumerate(math.statements) for piece in _pieces(block, each, not index)]
    if math.display and pieces and len(rows := _rows(pieces)) > 1:
        table = f'<mtable class="chain" displaystyle="true">{"".join(map(_aligned, rows))}</mtable>'
        return f'<math display="block">{table}</math>'
    opening = '<math displaystyle="true">' if math.display else "<math>"
    return opening + "".join(f"</math>{opening}<mrow></mrow>" * each.is_sign + each.html for each in pieces) + "</math>"


def _own_words(prose: s.Prose, before: s.Item | None, after: s.Item | None) -> tuple[int, int]:
    """The slice of it that no formula has taken in, as `$a$ = 3` takes in the "= 3"."""
    start, end, (own, first, last) = 0, len(prose.text), prose.place(0, len(prose.text))
    letters = [match.start() for match in re.finditer(r"\S", prose.text)]
    if isinstance(before, (s.Math, s.Unreadable)) and before.span.source is own and letters:
        taken = min(len("".join(own.text[first : before.span.end].split())), len(letters))
        start = letters[taken - 1] + 1 if taken else start
    if isinstance(after, (s.Math, s.Unreadable)) and after.span.source is own and letters:
        taken = min(len("".join(own.text[after.span.start : last].split())), len(letters))
        end = letters[-taken] if taken else end
    return start, end


def _cell(cell: s.Cell) -> str:
    return element("td", element("math", mathml(cell.value)) if cell.value else as_text(cell.text))


def _typeset(read: list[s.Item]) -> list[_Block]:
    items, blocks = with_loose_equations(read), list[_Block]()
    running = False  # Whether a paragraph is open.

    def block(kind: str, span: Span, tag: str = "") -> _Block:
        nonlocal running
        if not (running and kind == "paragraph"):
            blocks.append(_Block(kind, span, tag or _TAGS[kind]))
        running = kind == "paragraph"
        return blocks[-1]

    for before, item, after in zip([None, *items], items, [*items[1:], None], strict=False):
        span = item.span
        if isinstance(item, s.Prose):
            for match in _SENTENCE.finditer(item.text, *_own_words(item, before, after)):
                running = running and match[0] != "\n\n"
                if match[0].strip():
                    own = block("paragraph", place := item.place(*match.span()))
                    own.add(own.slot(place, _IN_WORDS) + as_text(match[0]), place)
                elif running:
                    blocks[-1].html += " "
        elif isinstance(item, s.Math):
            own = block("display" if item.display else "paragraph", span)
            own.add(own.slot(span, _IN_WORDS) + _formula(own, item), span)
        elif isinstance(item, s.Heading) and item.kind == "item":
            running = False
            own = block("paragraph", span)
            own.add(own.slot(span, _IN_WORDS) + element("b", as_text(item.text)) + " ", span)
        elif isinstance(item, s.Heading):
            own = block("heading", span, "h2" if item.level <= 1 else "h3")
            own.add(as_text(item.text) + own.slot(span, _IN_WORDS), span)
        elif isinstance(item, s.Table):
            own = block("table", span)
            rows = (element("tr", *map(_cell, cells)) for cells in item.rows)
            own.add(element("caption", own.slot(span, _IN_WORDS)) + "".join(rows), span)
        else:
            lost = "unreadable" if "\n" in span.text else "paragraph"
            own = block("declaration" if isinstance(item, s.Directive) else lost, span)
            own.add(own.slot(span, _IN_WORDS) + source(span.text), span)
    return blocks


def _slots(blocks: list[_Block], named: Callable[[str], str], moved_to: object) -> list[tuple[Place, _Block, int]]:
    """They hold only while the passage stays where it has `moved_to`."""
    return [
        ((named(span.file), *span.source.place(span.start)), block, number)
        for block in blocks
        for number, (span, _) in enumerate(block.slots)
    ]


def _filled(block: _Block, marks: tuple[tuple[int, str], ...]) -> tuple[str, str]:
    """With a digest. `marks` are the slot and the status of each of its steps."""
    pieces = block.html.split(_SLOT)
    for number, (slot, status) in enumerate(marks):
        pieces[slot] += block.slots[slot][1].format(f' class="step {status}" data-step="{number}"')
    html = f'<{block.tag} class="{block.kind}">{"".join(pieces)}</{block.tag}>'
    return html, blake2b(html.encode(), digest_size=8).hexdigest()


def _marks(slots: list[tuple[Place, _Block, int]], steps: Sequence[Step]) -> dict[_Block, list[tuple[int, int]]]:
    """The slot and the number of each step: at its sign, or else at the start of what it stands in."""
    signs: dict[Place, list[tuple[Place, _Block, int]]] = {}
    others: list[tuple[Place, _Block, int]] = []
    for each in slots:
        place, block, slot = each
        (signs.setdefault(place, []) if block.slots[slot][1] is _SIGN else others).append(each)
    others.sort(key=itemgetter(0))
    found: dict[_Block, list[tuple[int, int]]] = {}
    for number, step in enumerate(steps):
        place = step.file, step.line, step.column
        near = signs[place].pop(0) if signs.get(place) else others[bisect_right(others, place, key=itemgetter(0)) - 1]
        _, block, slot = near if near[0][0] == step.file else slots[0]
        found.setdefault(block, []).append((slot, number))
    return found


def blocks_of(
    items: Sequence[s.Item],
    steps: Sequence[Step],
    places: Places | None = None,
    memo: Memo | None = None,
    named: Callable[[str], str] = str,
) -> list[dict[str, Any]]:
    """The element with `data-step="k"` in a block's `html` stands for the step whose number is its `steps[k]`.

    `named` gives the name by which the steps know a file.
    """
    memo, blocks, slots = memo or Memo(), list[_Block](), []
    cuts = [place for place, item in enumerate(items) if isinstance(item, s.Heading)]
    for start, end in pairwise([0, *cuts, None]):
        if own := memo(_typeset, list(items[start:end])):
            blocks += own
            slots += memo(
                _slots, own, named, tuple(span.source.place(span.start) for span in (own[0].span, own[-1].span))
            )
    marks, seen, found = _marks(slots, steps) if slots else {}, Counter[str](), []
    for block in blocks:
        own_marks = marks.get(block, ())
        html, digest = memo(_filled, block, tuple((slot, steps[number].status) for slot, number in own_marks))
        seen[digest] += 1
        found.append(
            {
                "key": f"{digest}-{seen[digest]}",
                "kind": block.kind,
                "range": places and places.of(block.span),
                "html": html,
                "steps": [number for _, number in own_marks],
            }
        )
    return found
