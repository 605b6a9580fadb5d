r"""The little of TeX's programming that macro files rely on: tests, `\csname` and `\expandafter`.

Each function consumes its command's arguments and returns the tokens that stand for them. A test that is not here, such
as one from `\newif`, is ignored, so that both of its branches are read.
"""

from __future__ import annotations

from collections.abc import Callable

from betahat.reader.source import ReadError
from betahat.reader.stream import Stream
from betahat.reader.tokens import Token, spelled

Action = Callable[[Stream, Token], list[Token]]

_WITHOUT_FI = {r"\iff", r"\ifthenelse", r"\ifstrempty", r"\ifblank", r"\iftoggle", r"\ifbool"}


def _branch(stream: Stream, test: Token, holds: bool) -> list[Token]:
    branches: list[list[Token]] = [[]]
    depth = 0
    while (token := stream.raw()) and (depth or token.text != r"\fi"):
        depth += (token.text.startswith(r"\if") and token.text not in _WITHOUT_FI) - (token.text == r"\fi")
        if token.text == r"\else" and not depth:
            branches.append([])
        else:
            branches[-1].append(token)
    if token is None:
        raise ReadError(f"this {test.text} is never closed, so the rest is not read", test.span)
    chosen = [*branches, []][not holds]
    if len(chosen) > 1 and chosen[-2].text == r"\expandafter":  # It was only there to get past the \fi.
        del chosen[-2]
    return chosen


def _same(stream: Stream, test: Token) -> list[Token]:
    one, other = (spelled(stream.argument(test)) for _ in range(2))
    defined = stream.macros.defined
    return _branch(stream, test, defined.get(one, one) == defined.get(other, other))


def _either(stream: Stream, test: Token, holds: bool) -> list[Token]:
    return [stream.argument(test), stream.argument(test)][not holds]


def _if_then_else(stream: Stream, test: Token) -> list[Token]:
    condition = spelled(stream.argument(test))
    if condition.startswith((r"\equal{", r"\isempty{")):
        one, _, other = condition.partition("{")[2][:-1].partition("}{")
        return _either(stream, test, one == other)
    return [Token(r"\unknowntest", test.span, test.depth + 1)]  # Harmless among words, unreadable in a formula.


def _if_empty(stream: Stream, test: Token) -> list[Token]:
    return _either(stream, test, not spelled(stream.argument(test)))


def _if_given(stream: Stream, test: Token) -> list[Token]:
    return _either(stream, test, bool(spelled(stream.argument(test))))


def _named(stream: Stream, command: Token) -> list[Token]:
    name = stream.until(r"\endcsname")
    if name is None:
        raise ReadError(r"this \csname is never closed", command.span)
    return [Token("\\" + spelled(name), command.span, command.depth + 1)]


def _expand_after(stream: Stream, command: Token) -> list[Token]:
    first = stream.argument(command)
    if stream.peek() != r"\csname":
        return first
    return [*first, *_named(stream, stream.argument(command)[0])]


ACTIONS: dict[str, Action] = {
    r"\iffalse": lambda stream, test: _branch(stream, test, False),
    r"\ifmmode": lambda stream, test: _branch(stream, test, True),
    r"\ifx": _same,
    r"\ifthenelse": _if_then_else,
    **dict.fromkeys((r"\ifstrempty", r"\ifblank", r"\IfNoValueTF"), _if_empty),
    **dict.fromkeys((r"\IfValueTF", r"\IfBooleanTF"), _if_given),
    r"\csname": _named,
    r"\expandafter": _expand_after,
}
