"""Tokens to a Math item, whatever kind of file they came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import islice

from betahat.reader import limits
from betahat.reader.glyphs.typesetter import glyphs
from betahat.reader.grammar.statements import statements
from betahat.reader.plain import plain_tokens
from betahat.reader.source import ReadError, Span
from betahat.reader.syntax import Math, Statement, Unreadable
from betahat.reader.tex.definitions import DEFINERS, define
from betahat.reader.tex.stream import Macros, Stream
from betahat.reader.tex.tokens import Fault, Lexer, Token

_DELIMITED = re.compile(r"\s*(?:\$\$?(?=[^$])|\\[\[(])(.*?)(?:\$\$?|\\[\])])\s{0,99}", re.DOTALL)


def symbols_in(tokens: list[Token]) -> int:
    return sum([len(token.text) if token.text.isalpha() else 1 for token in tokens])


def formula(tokens: list[Token], span: Span, display: bool) -> Math:
    """It has no statements if it shows nothing."""
    if symbols_in(tokens) > limits.FORMULA_SYMBOLS:
        lost = Unreadable(span, f"this formula is longer than the limit of {limits.FORMULA_SYMBOLS:,} symbols", span)
        return Math(span, (Statement(span, (lost,)),), display)
    return Math(span, statements(glyphs(tokens)), display)


def next_token(stream: Stream) -> Token | None:
    """The next token that is neither a macro nor part of a definition."""
    while (token := stream.next()) and token.text in DEFINERS:
        try:
            define(stream, token)
        except ReadError as error:
            return Fault(error.cause, error.span)
    return token


def expanded(lexer: Lexer, macros: Macros) -> list[Token]:
    """It stops once there are more tokens than any document may hold."""
    stream = Stream(lexer, macros)
    return list(islice(iter(lambda: next_token(stream), None), limits.DOCUMENT_SYMBOLS + 1))


def free_formula(
    span: Span, macros: Callable[[], Macros], latex_marks: Sequence[str] = ("\\", "{", "}", "^*", "_*")
) -> Math:
    """One formula that stands in no text. It is LaTeX if it has delimiters or one of the marks, and else plain text."""
    source, start, end = span
    if delimited := _DELIMITED.fullmatch(source.text, start, end):
        start, end = delimited.span(1)
    if delimited or any(mark in span.text for mark in latex_marks):
        return formula(expanded(Lexer(source, start, end), macros()), span, display=True)
    return formula(plain_tokens(source, start, end), span, display=True)
