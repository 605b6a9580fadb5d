r"""The glyphs of one formula to drafts of statements: which rows continue a chain, and what is only a remark.

A row is cut into pieces at `&`, `\quad`, commas, arrows and words. Each piece then joins a statement or starts one.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple

from betahat.reader import symbols
from betahat.reader.glyphs.glyph import (
    ENDINGS,
    INFIX,
    OPERANDS,
    SCRIPTS,
    SPACING,
    Glyph,
    extent,
    first_word,
    has,
    split,
)
from betahat.reader.grammar.roles import ends_condition, is_bracketed_remark, named
from betahat.reader.source import Span
from betahat.reader.syntax import Remark

_DIVIDERS = SPACING | {"punctuation", "arrow", "text"}
_CITING = {"by", "using", "from"}
_IMPLYING = {"so", "thus", "hence", "therefore", "implies", "giving", "gives", "yields", "whence", "i.e"}


class Aside(NamedTuple):
    """A remark that may hold mathematics, and is not yet read."""

    glyphs: list[Glyph]
    span: Span


@dataclass
class Draft:
    """The glyphs of one statement."""

    glyphs: list[Glyph]
    connective: str
    words: str
    indented: bool
    label: list[Glyph] = field(default_factory=list)
    remarks: list[Remark | Aside] = field(default_factory=list)
    related: bool = False

    @property
    def is_open(self) -> bool:
        last = next((glyph for glyph in reversed(self.glyphs) if glyph.kind != "note"), self.glyphs[-1])
        return last.kind in INFIX or last.kind == "big"


class _Piece(NamedTuple):
    glyphs: list[Glyph]
    related: bool  # It holds a relation sign, or leads up to one.
    row_related: bool  # So does the rest of its row.
    started: bool  # It is not the first of its row.
    described: bool  # Words follow it, as in "X fixed".


class _Layout:
    def __init__(self, in_remark: bool) -> None:
        self.in_remark = in_remark
        self.drafts: list[Draft] = []
        self.current: Draft | None = None
        self.columns: dict[int, Draft] = {}  # The chain whose relation sign stands after so many tabs.
        self.between: list[Glyph] = []  # The dividers since the last piece.
        self.tabs = 0
        self.last: dict[str, int] = {}  # Where each kind of glyph last occurs in the row.

    def read_row(self, row: list[Glyph]) -> None:
        self.tabs, index, started = 0, 0, False
        row = named(row, is_first=not self.drafts)
        self.last = dict.fromkeys(("relation", "text", "tab"), -1) | {
            glyph.kind: place for place, glyph in enumerate(row)
        }
        while index < len(row):
            glyph = row[index]
            if self.current and self._is_remark(row, index, started):
                index = self._remark(row, index)
            elif _divides(row, index):
                self.tabs += glyph.kind == "tab"
                self.between.append(glyph)
                index += 1
            else:
                end = index + 1
                while end < len(row) and not _divides(row, end) and not is_bracketed_remark(row[end], False):
                    end += 1
                described = has(row[end : end + 1], "text")
                self._place(
                    _Piece(
                        row[index:end], _is_related(row, index, end), self.last["relation"] >= index, started, described
                    )
                )
                index, started = end, True

    def _is_remark(self, row: list[Glyph], index: int, started: bool) -> bool:
        glyph, apart = row[index], any(g.kind in ("gap", "tab") for g in self.between[-3:])
        assert self.current
        if glyph.kind == "group" and is_bracketed_remark(glyph, apart):
            after = next((g for g in row[index + 1 : index + 5] if g.kind not in SPACING), None)
            is_operand = self.current.is_open or after is not None and after.kind != "punctuation"
            return is_bracketed_remark(glyph, apart and not is_operand and (started or self.tabs > 0))
        beside = started and glyph.kind == "text" and [each.kind for each in self.between[-2:]] == ["tab", "tab"]
        if self.in_remark or not (self.current.related or beside) or glyph.kind in _DIVIDERS - {"text"}:
            return False
        in_margin, unrelated = has(self.between[-3:], "tab"), self.last["relation"] < index
        if glyph.kind != "text":  # A remark may open with mathematics, as in "& X \text{ is fixed}".
            is_free = started and apart and not self.current.is_open and glyph.kind not in INFIX
            if glyph.kind == "bar":  # What is done to both sides, as in "| ·X'".
                return is_free and not has(row[index + 1 : index + 2], "sub")
            return is_free and self.last["text"] > index and (unrelated and in_margin or glyph.detail == "bracket")
        joins = first_word(glyph.text) in symbols.JOINING and glyph.text[0] not in "(["
        lead = [divider.kind for divider in self.between[-2:]]
        is_indented = not started and self.tabs > 0 and lead[-1:] == ["gap"]
        is_comment = (lead == ["tab", "tab"] or is_indented) and self.last["tab"] < index
        if not is_comment and (glyph.text.endswith(":") or joins and not (in_margin and unrelated)):
            return False
        return not has(self.between[-3:], "arrow") if started else self.tabs > 0 and (unrelated or is_comment)

    def _remark(self, row: list[Glyph], start: int) -> int:
        assert self.current
        first = row[start]
        conditional = first_word(first.text) in symbols.CONDITIONAL
        bracketed = first.kind == "group" and is_bracketed_remark(first, True)
        closed = bracketed or first.text.startswith("(") and first.text.endswith(")")
        end = start + 1
        if has(row[end : end + 1], "relation") and first_word(first.text) not in symbols.LINKING - _CITING:
            closed = True  # The chain goes on after it.
        while not closed and end < len(row) and not (conditional and ends_condition(row, start, end)):
            end += 1
        body = first.parts[0] if bracketed else row[start:end]
        self.current.remarks.append(Aside(body, extent(row[start:end])))
        return end

    def _place(self, placed: _Piece) -> None:
        piece, started = placed.glyphs, placed.started
        between, self.between = self.between, []
        words = " ".join(glyph.text for glyph in between if glyph.kind == "text").strip()
        target = self._continued(placed, between)
        if target is None:
            label = []
            if self.current and started and not self.current.related and any(g.text == ":" for g in between):
                label, words = self.current.glyphs, f"{self.current.words} {words}".strip()
                between = [Glyph("arrow", self.drafts.pop().connective, piece[0].span)]
            connective = _connective(between, words, started) if self.drafts or has(between, "arrow") else ""
            target = Draft([], connective, words, self.tabs > 0, label)
            self.drafts.append(target)
        else:
            if words:
                target.remarks.append(Remark(extent(between), "aside", words))
            if piece[0].kind not in INFIX and not target.is_open:
                target.glyphs += [glyph for glyph in between if glyph.text in (",", ";")][:1]
            elif not started and piece[0].kind in INFIX and "-" != piece[0].text == target.glyphs[-1].text:
                target.glyphs.pop()  # The sign is repeated on the new row.
        target.glyphs += piece
        if has(piece, "relation"):
            target.related = True
            if not started or has(between, "tab") or has(between, "arrow") or not self.tabs and not words:
                self.columns[self.tabs] = target
        self.current = target

    def _continued(self, placed: _Piece, between: list[Glyph]) -> Draft | None:
        """The statement that the piece belongs to, if it starts none."""
        piece, related, row_related, started, described = placed
        current, first = self.current, piece[0]
        if current is None or has(between, "arrow") and not (first.kind == "relation" or current.is_open):
            return None
        if first.kind == "relation":
            waiting = (
                not current.related and not current.words and (started or self.columns.get(self.tabs) is not current)
            )
            if waiting or started and sum(glyph.kind == "tab" for glyph in between) < 2:
                return current
            return self.columns.get(self.tabs, current)
        if current.is_open or first.kind in SCRIPTS:
            return current
        stops = {glyph.text for glyph in between if glyph.kind == "punctuation"}
        conditional = not current.related and has(current.glyphs[-20:], "bar")  # As in y | x; θ ~ N(μ, σ²).
        if has(between, "text") or stops - {",", *";" * conditional}:
            return None
        if not started:
            indented = (self.tabs > 0 or has(between, "gap")) and not current.indented
            if first.kind in INFIX and first.text != "-":
                return current
            if stops:
                return None
            if first.text == "-":
                return current if indented or not row_related or not current.related else None
            return current if indented and not row_related and current.related else None
        if stops:
            if related:
                is_cited = self.in_remark and current.glyphs[-1].kind == "word"  # As in the remark "A5, DX = 0".
                return None if current.related or is_cited or has(current.glyphs[-20:], "operator") else current
            return None if described or any(glyph.text == "qquad" for glyph in between) else current
        if not current.related or first.kind in INFIX and not (first.text == "-" and related):
            return current if related or has(between, "tab") or first.kind in INFIX else None
        return current if not related and [glyph.text for glyph in between] in (["quad"], ["&"], []) else None


def _divides(row: list[Glyph], index: int) -> bool:
    glyph = row[index]
    if glyph.text == "." and glyph.kind == "punctuation" and 0 < index < len(row) - 1:  # As in (2).(3), a product.
        return not (row[index - 1].kind in ENDINGS and row[index + 1].kind in OPERANDS and not row[index + 1].space)
    return glyph.kind in _DIVIDERS


def _is_related(row: list[Glyph], start: int, end: int) -> bool:
    after = next((glyph for glyph in row[end : end + 4] if glyph.kind not in SPACING), None)
    aligned_list = after is not None and after.kind == "relation"
    pair = re.match(r"[ijklst],[ijklst][=∈]", "".join(glyph.text for glyph in row[start : start + 4]))  # i, j = 1, …
    return aligned_list or bool(pair) or has(row[start:end], "relation")


def _connective(between: list[Glyph], words: str, started: bool) -> str:
    arrows = [glyph.text for glyph in between if glyph.kind == "arrow"]
    word = first_word(words)
    if arrows:
        return arrows[-1]
    if word in ("and", "iff"):
        return word
    return "implies" if word in _IMPLYING else "," if started else "row"


def _dots_apart(draft: Draft, following: Draft | None) -> list[Draft]:
    """The dots of "a = 0, ..., z = 0" are a statement of their own, and no part of the side before them."""
    *rest, last = draft.glyphs
    if last.kind != "dots" or not (draft.related and following and following.related and following.connective == ","):
        return [draft]
    if not has(rest[-1:], "punctuation") or has(rest[:-1], "punctuation"):
        return [draft]
    return [replace(draft, glyphs=rest[:-1]), Draft([last], ",", "", False)]


def lay_out(glyphs: list[Glyph], in_remark: bool) -> list[Draft]:
    layout = _Layout(in_remark)
    for row in split(glyphs, lambda glyph: glyph.kind == "row")[0]:
        layout.read_row(row)
        layout.between = [glyph for glyph in layout.between if glyph.kind not in SPACING]
    words = [glyph for glyph in layout.between if glyph.kind == "text" and glyph.text]
    if words and layout.current and not in_remark:
        layout.current.remarks.append(Remark(extent(words), "aside", " ".join(glyph.text for glyph in words)))
    return [part for pair in zip_longest(layout.drafts, layout.drafts[1:]) for part in _dots_apart(*pair)]
