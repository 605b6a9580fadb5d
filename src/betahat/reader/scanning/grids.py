"""Matrices that are drawn over several lines of plain text, each row in its own brackets under the one before."""

from __future__ import annotations

import re

from betahat.reader.plain import matrix_tokens, plain_tokens
from betahat.reader.source import Source, Span
from betahat.reader.tex.tokens import Fault, Token

_ROW = re.compile(r"\[([^\[\]\n]{1,200})\]")
_ONLY_ROWS = re.compile(rf"[ \t]*(?:{_ROW.pattern}(?:\^?-1|[⁻¹'ᵀ])*[ \t]*)+")
_TALLEST = 50


def _lines(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The lines from here on whose brackets stand under one another. Only one may hold anything else."""
    lines: list[tuple[int, int]] = []
    columns, mixed = None, 0
    while start < end and len(lines) < _TALLEST:
        stop = text.find("\n", start, end) % (end + 1)
        own = [row.start() - start for row in _ROW.finditer(text, start, stop)]
        mixed += not _ONLY_ROWS.fullmatch(text, start, stop)
        if not own or mixed > 1 or columns and (len(own) != len(columns) or abs(own[0] - columns[0]) > 3):
            break
        lines.append((start, stop))
        columns, start = columns or own, stop + 1
    return lines


def drawn(source: Source, text: str, start: int, end: int) -> tuple[list[Token], Span] | None:
    """The formula that starts on this line, if it has such a matrix."""
    lines = _lines(text, start, end)
    main = next((line for line in lines if "=" in text[line[0] : line[1]]), None)
    if len(lines) < 2 or main is None:
        return None
    rows = [list(_ROW.finditer(text, *line)) for line in lines]
    tokens, position = [], main[0]
    for matrix in zip(*rows, strict=True):
        own = matrix[lines.index(main)]
        tokens += plain_tokens(source, position, own.start(), text)
        tokens += matrix_tokens(source, [row.span(1) for row in matrix], text)
        for row in matrix:
            if row is not own and text[row.end() : row.end() + 1].strip(" \t\n["):
                tokens.append(
                    Fault("put this script on the line of the = sign", Span(source, row.end(), row.end() + 1))
                )
        position = own.end()
    return tokens + plain_tokens(source, position, main[1], text), Span(source, start, lines[-1][1])
