r"""The little of TeX's programming that macro files rely on: tests, `\csname` and `\expandafter`.

Each function consumes its command's arguments and returns the tokens that stand for them. A test that is not here, such
as `\ifnum`, is ignored, so that both of its branches are read.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from betahat.reader.source import ReadError
from betahat.reader.tex.stream import Macro, Stream, opens_test
from betahat.reader.tex.tokens import BLANKS, Token, spelled

Action = Callable[[Stream, Token], list[Token]]


def _skip(branch: list[Token]) -> None:
    if branch and not branch[0].depth and not branch[-1].depth:
        source, start, _ = branch[0].span
        source.skipped.append((start - 1, branch[-1].span.end - (branch[-1].text not in BLANKS)))


def _take(stream: Stream, test: Token, kept: bool = False) -> tuple[list[Token], bool]:
    r"""The tokens up to the `\else` or `\fi` of a test, and whether it was an `\else`."""
    tokens: list[Token] = []
    depth = 0
    while token := stream.raw():
        if not depth and token.text in (r"\else", r"\fi"):
            if not kept:
                _skip([*tokens, token])
            return tokens, token.text == r"\else"
        declared = bool(tokens) and tokens[-1].text == r"\newif"
        depth += (opens_test(token.text) and not declared) - (token.text == r"\fi")
        tokens.append(token)
    raise ReadError(f"this {test.text} is never closed, so the rest is not read", test.span)


def _branch(stream: Stream, test: Token, holds: bool) -> list[Token]:
    first, has_else = _take(stream, test, holds)
    second = _take(stream, test, not holds)[0] if has_else else []
    chosen = first if holds else second
    if len(chosen) > 1 and chosen[-2].text == r"\expandafter":  # It was only there to get past the \fi.
        del chosen[-2]
    return chosen


def _enter(stream: Stream, test: Token, holds: bool) -> list[Token]:
    """Leave the branch that is typeset in the stream, where verbatim text and code can still be told."""
    if holds or _take(stream, test)[1]:
        stream.macros.tests.append(True)
    return []


def _unless(stream: Stream, command: Token) -> list[Token]:
    r"""We do not evaluate a test that `\unless` turns round."""
    stream.argument(command)
    stream.macros.tests.append(False)
    return []


def _else(stream: Stream, command: Token) -> list[Token]:
    if stream.macros.tests[-1:] == [True]:
        _take(stream, command)
        stream.macros.tests.pop()
    return []


def _fi(stream: Stream, command: Token) -> list[Token]:
    del stream.macros.tests[-1:]
    return []


def _set_switch(name: str, holds: bool, stream: Stream, command: Token) -> list[Token]:
    """One that is set under a test that we ignore has no known value."""
    stream.macros.defined.pop(name, None)
    if all(stream.macros.tests):
        stream.define(name, Macro((0,), action=partial(_enter, holds=holds)))
    return []


def new_if(stream: Stream, command: Token) -> None:
    r"""`\newif\ifsol` defines `\ifsol`, which is false until `\soltrue`."""
    name = spelled(stream.argument(command))
    for word, holds in (("true", True), ("false", False)):
        stream.define(f"\\{name[3:]}{word}", Macro((0,), action=partial(_set_switch, name, holds)))
    stream.define(name, Macro((0,), action=partial(_enter, holds=False)))


def _same(stream: Stream, test: Token) -> list[Token]:
    one, other = (spelled(stream.argument(test)) for _ in range(2))
    defined = stream.macros.defined
    return _branch(stream, test, defined.get(one, one) == defined.get(other, other))


def _either(stream: Stream, test: Token, holds: bool) -> list[Token]:
    branches = [stream.argument(test), stream.argument(test)]
    _skip(branches[holds])
    return branches[not holds]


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
    r"\iffalse": partial(_enter, holds=False),
    r"\iftrue": partial(_enter, holds=True),
    r"\unless": _unless,
    r"\else": _else,
    r"\fi": _fi,
    r"\ifmmode": partial(_branch, holds=True),
    r"\ifx": _same,
    r"\ifthenelse": _if_then_else,
    **dict.fromkeys((r"\ifstrempty", r"\ifblank", r"\IfNoValueTF"), _if_empty),
    **dict.fromkeys((r"\IfValueTF", r"\IfBooleanTF"), _if_given),
    r"\csname": _named,
    r"\expandafter": _expand_after,
}
