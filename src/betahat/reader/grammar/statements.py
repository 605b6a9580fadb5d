"""Drafts to statements: each side becomes a tree or is unreadable, and each remark is read as a formula of its own."""

from __future__ import annotations

from dataclasses import replace

from betahat.reader import symbols
from betahat.reader.glyphs.glyph import ENDINGS, OPERANDS, SCRIPTS, Glyph, extent, first_word, flat_text, has, split
from betahat.reader.glyphs.relations import mode_of, relation
from betahat.reader.grammar.expressions import Parser
from betahat.reader.grammar.layout import Aside, Draft, lay_out
from betahat.reader.grammar.roles import TAG, is_condition
from betahat.reader.source import ReadError, Span
from betahat.reader.syntax import Blank, Name, Node, Remark, Statement, Unreadable

_DEEPEST_REMARK = 3


def _side(glyphs: list[Glyph], place: Span) -> Node:
    if not any(glyph.kind != "note" for glyph in glyphs):
        return Blank(place)
    try:
        return Parser().expression(glyphs)
    except ReadError as error:
        return Unreadable(extent(glyphs), error.cause, error.span)


def _statement(draft: Draft, depth: int) -> Statement:
    glyphs = draft.glyphs
    for index, glyph in enumerate(glyphs[:-1]):  # The scripts of a relation sign are its note: =_d, \ge_{st}.
        if glyph.kind == "relation" and glyphs[index + 1].kind in SCRIPTS:
            glyph.detail = flat_text(glyphs[index + 1].parts[0])
            glyphs[index + 1] = replace(glyphs[index + 1], kind="gap")
    runs, signs = split(glyphs, lambda glyph: glyph.kind == "relation")
    places = [sign.span for sign in (*signs[:1], *signs)] or [extent(glyphs)]
    sides = tuple(_side(run, place) for run, place in zip(runs, places, strict=True))
    braces = [_brace(note, depth) for note in _notes(glyphs)] if depth < _DEEPEST_REMARK else []
    asides = [_remark("aside", *each, depth) if isinstance(each, Aside) else each for each in draft.remarks]
    label = _side(draft.label, extent(glyphs)) if draft.label else None
    if signs and signs[-1].text == "→" and not signs[-1].detail and asides:  # As in \to b \text{ a.s.}
        signs[-1].detail = mode_of("→", asides[0].text)
    relations = tuple(map(relation, signs))
    shown = [glyph.boxed for glyph in runs[-1] if glyph.kind in OPERANDS]
    boxed = bool(shown) and all(shown)
    return Statement(extent(glyphs), sides, relations, draft.connective, draft.words, label, (*braces, *asides), boxed)


def _notes(glyphs: list[Glyph]) -> list[Glyph]:
    notes, stack = [], glyphs[::-1]
    while stack:
        glyph = stack.pop()
        if glyph.kind == "note":
            notes.append(glyph)
        elif glyph.parts or glyph.cells:
            rows = [*glyph.parts, *(cell for line in glyph.cells for cell in line)]
            stack += [inside for row in rows for inside in row][::-1]
    return notes


def _brace(note: Glyph, depth: int) -> Remark:
    about, label = note.parts
    return replace(_remark("brace", label, note.span, depth), kind="brace", about=_side(about, note.span))


def _unbracketed(glyphs: list[Glyph]) -> list[Glyph]:
    """In a remark, brackets round an equation that follow no symbol belong to the sentence."""
    result: list[Glyph] = []
    for glyph in glyphs:
        if glyph.kind == "group" and has(glyph.parts[0], "relation") and not (result and result[-1].kind in ENDINGS):
            stop = Glyph("punctuation", ";", glyph.span)
            result += [stop, *glyph.parts[0], stop]
        else:
            result.append(glyph)
    return result


def _remark(kind: str, glyphs: list[Glyph], span: Span, depth: int) -> Remark:
    # The brackets round a remark are often half in its text and half in its mathematics.
    glyphs = [g for g in glyphs if not (g.detail == "bracket" and (g is glyphs[0] or g is glyphs[-1]))]
    is_label = len(glyphs) == 1 and glyphs[0].kind == "word" or TAG.fullmatch(f"({flat_text(glyphs[:9])})")
    if kind == "aside" and (is_label or has(glyphs[:1], "bar")):
        return Remark(span, kind, flat_text(glyphs))
    text = " ".join(glyph.text for glyph in glyphs if glyph.kind == "text")
    if first_word(text) in symbols.CONDITIONAL or is_condition(glyphs):
        kind = "condition"
    if depth >= _DEEPEST_REMARK:
        return Remark(span, kind, flat_text(glyphs))
    return Remark(span, kind, text, statements(_unbracketed(glyphs), depth + 1))


def statements(glyphs: list[Glyph], depth: int = 0) -> tuple[Statement, ...]:
    """`depth` counts the remarks that the glyphs stand in."""
    result: list[Statement] = []
    for draft in lay_out(glyphs, in_remark=depth > 0):
        statement = _statement(draft, depth)
        if result and result[-1].relations and draft.connective in (",", "and") and is_condition(draft.glyphs):
            condition = Remark(statement.span, "condition", draft.words, (replace(statement, remarks=()),))
            result[-1] = replace(result[-1], remarks=(*result[-1].remarks, condition, *statement.remarks))
        else:
            result.append(statement)
    if not result and not depth and (words := [glyph for glyph in glyphs if glyph.kind == "text" and glyph.text]):
        name = Name(extent(words), " ".join(glyph.text for glyph in words), "roman")
        return (Statement(name.span, (name,)),)
    return tuple(result)
