"""Environments inside a formula. An alignment adds its rows to the formula, and a matrix is one glyph."""

from __future__ import annotations

import re

from betahat.reader import symbols
from betahat.reader.glyphs.brackets import nested
from betahat.reader.glyphs.cursor import Cursor
from betahat.reader.glyphs.glyph import Glyph, has, split
from betahat.reader.source import ReadError
from betahat.reader.tex import tokens
from betahat.reader.tex.tokens import Token


def environment(setter: Cursor, token: Token) -> None:
    name, end = tokens.environment(token.text), setter.closing()
    if name not in symbols.MATRICES and name not in symbols.DISPLAYS and name != "subequations":
        setter.index = end + 1
        raise ReadError(f"unknown environment {name}", token.span)
    if re.match(r"\s*\[[tbclr]\]", setter.ahead(4)) or name == "empheq":
        setter.index = min(end, (setter.option_end() or setter.index - 1) + 1)
    if name in symbols.WITH_COLUMNS and setter.peek() == "{":
        setter.skip_argument()
    outer, setter.lists = (setter.lists, setter.in_column), 0
    setter.in_column = name in symbols.MATRICES and all(each.text != "&" for each in setter.tokens[setter.index : end])
    body = setter.aside(lambda: setter.within(end))
    setter.lists, setter.in_column = outer
    if name in symbols.MATRICES:
        _matrix(setter, token, symbols.MATRICES[name], body)
    else:
        _drop_system_brace(setter)
        setter.row += [glyph for glyph in body if glyph.kind != "row" or not name.startswith("multline")]


def _drop_system_brace(setter: Cursor) -> bool:
    r"""Whether the environment just set stood between `\left\{` and `\right.`."""
    row = setter.row
    braced = bool(
        row and row[-1].kind == "open" and row[-1].text == "{" and re.match(r"\s*\\right ?\.", setter.ahead(4))
    )
    if braced:
        row.pop()
    return braced


def _matrix(setter: Cursor, token: Token, bracket: str, body: list[Glyph]) -> None:
    row, bracket = setter.row, "cases" if _drop_system_brace(setter) else bracket
    is_value = bool(row) and row[-1].kind not in ("row", "gap", "arrow", "text", "punctuation")
    if bracket in ("", "cases") and not is_value and has(nested(body[:400]), "relation"):  # A system of equations.
        row += body
        return
    lines = [line for line in split(body, lambda glyph: glyph.kind == "row")[0] if line]
    cells = [[nested(cell) for cell in split(line, lambda glyph: glyph.kind == "tab")[0]] for line in lines]
    setter.emit("matrix", bracket, setter.since(token)).cells = cells
