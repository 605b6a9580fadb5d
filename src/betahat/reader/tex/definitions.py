r"""The commands that define macros: `\newcommand`, `\def`, `\let`, `\DeclareMathOperator` and their kin."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from betahat.reader.source import ReadError, Source
from betahat.reader.tex.conditionals import ACTIONS, new_if
from betahat.reader.tex.stream import Definition, Macro, Macros, Parameter, Stream
from betahat.reader.tex.tokens import SPACE, Lexer, Token, made, spelled

# Commands of well-known packages and of KaTeX that other commands can express. A document's own definition wins.
_PACKAGES = r"""
\DeclarePairedDelimiter\norm\lVert\rVert \DeclarePairedDelimiter\abs\lvert\rvert
\def\pqty#1{(#1)} \def\bqty#1{[#1]} \def\Bqty#1{\{#1\}} \def\vqty#1{\lvert#1\rvert}
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \def\pmatrix#1{\begin{pmatrix}#1\end{pmatrix}}
\def\matrix#1{\begin{matrix}#1\end{matrix}} \def\cases#1{\begin{cases}#1\end{cases}}
\def\eqalign#1{\begin{aligned}#1\end{aligned}} \def\displaylines#1{\begin{gathered}#1\end{gathered}}
\NewDocumentCommand\vb{sm}{\mathbf{#2}} \NewDocumentCommand\va{sm}{\vec{#2}} \def\flatfrac#1#2{(#1)/(#2)}
\def\tr{\operatorname{tr}} \def\Tr{\operatorname{tr}} \def\trace{\operatorname{tr}} \def\rank{\operatorname{rank}}
\def\grad{\nabla} \def\dd{\mathrm{d}} \def\dif{\mathrm{d}} \def\vdot{\cdot} \def\qq#1{\quad\text{#1}\quad}
\def\qand{\qq{and}} \def\qfor{\qq{for}} \def\qif{\qq{if}} \def\qsince{\qq{since}} \def\qc{,\quad}
\def\R{\mathbb{R}} \def\Reals{\mathbb{R}} \def\reals{\mathbb{R}} \def\num#1{#1} \def\numprint#1{#1}
\def\SI#1#2{#1\text{ #2}} \def\eqno{\qquad} \def\leqno{\qquad} \def\hdotsfor#1{\cdots} \def\dotfill{\cdots}
\def\mathpalette#1#2{#1\relax{#2}} \def\splitfrac#1#2{#1 #2} \def\splitdfrac#1#2{#1 #2}
\def\pmod#1{\quad(\text{mod }#1)}
"""
_CONDITIONALS = {name: Macro((0,), action=action) for name, action in ACTIONS.items()}


def _name(stream: Stream, command: Token) -> str:
    stream.take("*")
    name = spelled(stream.argument(command))
    if not name.startswith("\\"):
        raise ReadError(f"{command.text} must be followed by the name of a command", command.span)
    return name


def _body(tokens: Sequence[Token], numbers: Sequence[int | None]) -> tuple[str | int, ...]:
    """`numbers` gives the argument that each of #1, #2, ... stands for, or None where it stands for nothing."""
    body: list[str | int] = []
    texts = (token.text for token in tokens)
    for text in texts:
        following = next(texts, "#") if text == "#" else ""
        if following and following in "123456789"[: len(numbers)]:
            number = numbers[int(following) - 1]
            body += [] if number is None else [number]
        else:
            body += [text] if following in ("", "#") else [text, following]
    return tuple(body)


def _parameters(stream: Stream) -> tuple[Parameter, ...]:
    """From `[2][default]`."""
    written, default = spelled(stream.option() or ()), stream.option()
    count = int(written) if written in set("123456789") else 0
    if count and default is not None:
        return (Parameter("optional", tuple(token.text for token in default)), *[Parameter()] * (count - 1))
    return (Parameter(),) * count


def _new_command(stream: Stream, command: Token) -> None:
    name, parameters = _name(stream, command), _parameters(stream)
    macro = Macro(_body(stream.argument(command), range(len(parameters))), parameters)
    known = stream.macros.defined.get(name)
    if command.text != r"\providecommand" or known is None or known is _packages().get(name):
        stream.define(name, macro)


def _document_command(stream: Stream, command: Token) -> None:
    name = _name(stream, command)
    parameters: list[Parameter] = []
    numbers: list[int | None] = []
    signature = [token.part(i, i + 1) if token.text.isalpha() else token for token in stream.argument(command)
                 for i in range(len(token.text) if token.text.isalpha() else 1)]  # fmt: skip
    letters = Stream(Lexer(command.span.source, 0, 0), stream.macros)
    letters.push(signature)
    while letter := letters.raw():
        if letter.text.isalpha():
            default = tuple(token.text for token in letters.argument(command)) if letter.text == "O" else ()
            kind = {"s": "star", "o": "optional", "O": "optional"}.get(letter.text, "required")
            numbers.append(None if kind == "star" else sum(number is not None for number in numbers))
            parameters.append(Parameter(kind, default))
    stream.define(name, Macro(_body(stream.argument(command), numbers), tuple(parameters)))


def _def(stream: Stream, command: Token) -> None:
    name, pattern = _name(stream, command), stream.until("{")
    if pattern is None:
        raise ReadError(f"the definition of {name} has no body", command.span)
    parameters: list[Parameter] = []
    texts = (token.text for token in pattern if token.text != SPACE)
    for text in texts:
        if text == "#":
            next(texts, "")
            parameters.append(Parameter())
        elif parameters and parameters[-1].kind == "required":
            parameters[-1] = Parameter("until", delimiter=text)
        else:
            parameters.append(Parameter("literal", delimiter=text))
    count = sum(parameter.kind != "literal" for parameter in parameters)
    stream.define(name, Macro(_body(stream.argument(command), range(count)), tuple(parameters)))


def _let(stream: Stream, command: Token) -> None:
    name = _name(stream, command)
    stream.take("=")
    meaning = spelled(stream.argument(command))
    stream.define(name, stream.macros.defined.get(meaning) or Macro((meaning,), built_in=True))


def _operator(stream: Stream, command: Token) -> None:
    name = _name(stream, command)
    stream.define(name, Macro((r"\operatorname", "{", *_body(stream.argument(command), ()), "}")))


def _paired_delimiter(stream: Stream, command: Token) -> None:
    name = _name(stream, command)
    parameters = _parameters(stream) or (Parameter(),)
    left, right = (_body(stream.argument(command), ()) for _ in range(2))
    inside = _body(stream.argument(command), range(1, len(parameters) + 1)) if command.text.endswith("X") else (1,)
    body = (r"\left", *left, *inside, r"\right", *right)
    stream.define(name, Macro(body, (Parameter("star"), Parameter("optional"), *parameters)))


def _new_environment(stream: Stream, command: Token) -> None:
    stream.take("*")
    name, parameters = spelled(stream.argument(command)).rstrip("*"), _parameters(stream)
    before, after = _body(stream.argument(command), range(len(parameters))), _body(stream.argument(command), ())
    opening, closing = f"\\begin{{{name}}}", f"\\end{{{name}}}"
    # Only one that opens mathematics or a list is expanded. Any other means what its name says, such as "problem".
    if opening not in before and any(str(part).startswith((r"\begin{", r"\[", "$", r"\left")) for part in before):
        stream.define(opening, Macro(before, parameters))
        stream.define(closing, Macro(after))


def _bold_symbol(stream: Stream, command: Token) -> None:
    name = _name(stream, command)
    body = [*made(r"\bm{", command.span), *stream.argument(command), *made("}", command.span)]
    stream.define(name, Macro(_body(body, ())))


DEFINERS: dict[str, Callable[[Stream, Token], None]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), _new_command),
    **{rf"\{verb}DocumentCommand": _document_command for verb in ("New", "Renew", "Provide", "Declare")},
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    **dict.fromkeys((r"\let", r"\NewCommandCopy", r"\LetLtxMacro"), _let),
    **dict.fromkeys((r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX"), _paired_delimiter),
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _new_environment),
    r"\DeclareMathOperator": _operator,
    r"\newif": new_if,
    r"\bmdefine": _bold_symbol,
}


def define(stream: Stream, command: Token) -> None:
    """Take in the definition that `command` opens."""
    DEFINERS[command.text](stream, command)


@cache
def _packages() -> dict[str, Macro]:
    stream = Stream(Lexer(Source("<packages>", _PACKAGES)), Macros())
    while token := stream.raw():
        if token.text in DEFINERS:
            define(stream, token)
    return dict(stream.macros.defined)


def standard_macros() -> Macros:
    return Macros(_packages() | _CONDITIONALS)


@dataclass(frozen=True, eq=False, repr=False)
class InForce:
    """The macros at one place in a document: the standard ones, and the first `count` of its own."""

    log: Sequence[Definition] = ()
    count: int = 0
    digest: int = 0  # Of all the log, where that is known.

    @cached_property
    def _table(self) -> dict[str, Macro]:
        return _packages() | _CONDITIONALS | {name: macro for _, name, macro in self.log[: self.count]}

    def scratch(self) -> Macros:
        """For reading one formula. What that defines goes no further."""
        return Macros(ChainMap({}, self._table))


STANDARD = InForce()
