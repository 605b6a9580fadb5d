"""Refusing a LaTeX file that has too much mathematics before any of it is parsed, which takes most of the time.

Invariant: only the scanner's own count refuses a file. The estimate decides just whether it is worth counting first.
"""

from __future__ import annotations

import re
from dataclasses import replace

from betahat.reader import limits
from betahat.reader.folder import Folder
from betahat.reader.formulas import symbols_in
from betahat.reader.scanning.delimiters import OUTER_DISPLAYS
from betahat.reader.scanning.latex import LatexScanner
from betahat.reader.scanning.outline import Outline
from betahat.reader.source import Source, Span
from betahat.reader.tex.stream import Macros
from betahat.reader.tex.tokens import Token

_DELIMITER = re.compile(rf"(?<!\\)(?:\$\$?|\\[][()]|\\(?:begin|end)\{{(?:{'|'.join(OUTER_DISPLAYS)})\*?\}})")
_ONE_SYMBOL = re.compile(r"\\[a-zA-Z]+|\s\s+")


class _Tally(Outline):
    """Keeps no words and no formulas, and never counts more than an `Outline` would."""

    def text(self, text: str, span: Span) -> None:
        pass

    def line_break(self, span: Span, paragraph: bool = False) -> None:
        pass

    def maths(self, tokens: list[Token], span: Span, display: bool) -> None:
        self.count(span, symbols_in(tokens if display else tokens[:-1]))  # An inline one may end in a word's hyphen.


def _estimate(text: str) -> int:
    """Of the symbols in its formulas. It knows nothing of comments, macros or verbatim text."""
    return len(_ONE_SYMBOL.sub(" ", "".join(_DELIMITER.split(text)[1::2])))


def refuse_too_many_symbols(source: Source, macros: Macros, folder: Folder) -> None:
    """It works on copies, so that the file can then be read."""
    if len(source.text) > limits.DOCUMENT_SYMBOLS and _estimate(source.text) > limits.DOCUMENT_SYMBOLS:
        LatexScanner(_Tally(), macros.copy(), Folder(folder.path)).scan(replace(source, skipped=[]))
