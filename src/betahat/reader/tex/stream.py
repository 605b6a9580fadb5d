"""Tokens with macros expanded. An argument keeps its own place; the rest of an expansion has the place of the use."""

from __future__ import annotations

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from betahat.reader import limits
from betahat.reader.source import ReadError, Span
from betahat.reader.tex.tokens import BLANKS, PARAGRAPH, SPACE, Fault, Lexer, Token

_LONGEST_OPTION = 300
_WITHOUT_FI = {r"\iff", r"\ifthenelse", r"\ifstrempty", r"\ifblank", r"\iftoggle", r"\ifbool"}


def opens_test(command: str) -> bool:
    return command.startswith(r"\if") and command not in _WITHOUT_FI


class UnclosedBrace(ReadError):
    """The text ended inside an argument."""


@dataclass(frozen=True)
class Parameter:
    """`kind` is "required", "optional" (with its `default`), "star", "until" (ended by `delimiter`) or "literal"."""

    kind: str = "required"
    default: tuple[str, ...] = ()
    delimiter: str = ""


@dataclass(frozen=True)
class Macro:
    r"""In `body`, a number stands for an argument. A `built_in` one names a command as it was before any `\def`.

    One with an `action` reads its own arguments and computes its expansion.
    """

    body: tuple[str | int, ...]
    parameters: tuple[Parameter, ...] = ()
    built_in: bool = False
    action: Callable[[Stream, Token], list[Token]] | None = None


class Definition(NamedTuple):
    span: Span
    name: str
    macro: Macro


@dataclass
class Macros:
    """The definitions in force, and how many more tokens they may produce in this document."""

    defined: MutableMapping[str, Macro] = field(default_factory=dict)
    allowance: int = limits.EXPANSION_TOKENS
    runaway: dict[str, str] = field(default_factory=dict)
    tests: list[bool] = field(default_factory=list)  # For each open conditional, whether we know its value.
    log: list[Definition] = field(default_factory=list)
    digest: int = 0  # Of the log.

    @property
    def state(self) -> tuple[object, ...]:
        """Equal wherever a text would expand alike."""
        return self.digest, len(self.defined), *self.tests, *self.runaway

    def copy(self) -> Macros:
        return replace(self, defined={**self.defined}, runaway={**self.runaway}, tests=[*self.tests], log=[*self.log])


class Stream:
    def __init__(self, lexer: Lexer, macros: Macros) -> None:
        self.lexer, self.macros = lexer, macros
        self.pending: list[Token] = []
        self._unclosed: set[Token] = set()
        self.last = Span(lexer.source, lexer.position, lexer.position)
        self._outermost, self._produced = "", 0
        macros.allowance += limits.EXPANSION_RATIO * (lexer.end - lexer.position)

    def define(self, name: str, macro: Macro) -> None:
        self.macros.defined[name] = macro
        self.macros.runaway.pop(name, None)
        self.macros.log.append(Definition(self.last, name, macro))
        self.macros.digest = hash((self.macros.digest, name, macro.body, macro.parameters, repr(macro.action)))

    def raw(self) -> Token | None:
        return self.pending.pop() if self.pending else self.lexer.next()

    def push(self, tokens: list[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def next(self) -> Token | None:
        defined = self.macros.defined
        while (token := self.raw()) and token.text in defined:
            macro = defined[token.text]
            if macro.built_in:
                return Token(str(macro.body[0]), token.span, token.depth)
            try:
                self._expand(token, macro)
            except ReadError as error:
                return Fault(error.cause, error.span)
        if token and token.text[:3] == r"\if" and opens_test(token.text):
            self.macros.tests.append(False)
        return token

    def take(self, text: str, skip: bool = True) -> bool:
        """Consume the next token if it is `text`, looking past a space if `skip`."""
        seen = []
        while (token := self.raw()) and skip and token.text == SPACE:
            seen = [token]
        if token and token.text == text:
            self.last = token.span
            return True
        self.push([*seen, token] if token else seen)
        return False

    def peek(self) -> str:
        token = self.raw()
        self.push([token] if token else [])
        return token.text if token else ""

    def argument(self, owner: Token) -> list[Token]:
        """A group without its braces, or one token."""
        while (token := self.raw()) and token.text in BLANKS:
            pass
        if token is None or token.text in ("}", "$"):
            self.push([token] if token else [])
            raise ReadError(f"{owner.text} lacks an argument", owner.span)
        if token.text == "{":
            return self._group(token)
        if len(token.text) > 1 and token.text.isalpha():
            self.pending.append(token.part(1))
            token = token.part(0, 1)
        self.last = token.span
        return [token]

    def _group(self, opening: Token) -> list[Token]:
        tokens: list[Token] = []
        opened = [opening]
        while opening not in self._unclosed and (token := self.raw()):
            if token.text == "{":
                opened.append(token)
            elif token.text == "}":
                opened.pop()
                if not opened:
                    self.last = token.span
                    return tokens
            tokens.append(token)
        self._unclosed.update(opened)  # Or each of them would be followed to the end again.
        self.push(tokens)
        raise UnclosedBrace("this { is never closed", opening.span)

    def until(self, closing: str) -> list[Token] | None:
        """The tokens before `closing`, if it comes soon and outside braces. Otherwise nothing is consumed."""
        tokens: list[Token] = []
        depth = 0
        while len(tokens) < _LONGEST_OPTION and depth >= 0 and (token := self.raw()):
            if token.text == closing and not depth:
                self.last = token.span
                self.push([token] if closing == "{" else [])  # It opens what follows.
                return tokens
            tokens.append(token)
            depth += (token.text == "{") - (token.text == "}")
            if token.text == PARAGRAPH:
                break
        self.push(tokens)
        return None

    def option(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        if not self.take(opening):
            return None
        bracket = Token(opening, self.last)
        tokens = self.until(closing)
        if tokens is None:
            self.pending.append(bracket)
        return tokens

    def _arguments(self, use: Token, macro: Macro) -> list[list[Token]]:
        arguments = []
        for parameter in macro.parameters:
            if parameter.kind == "required":
                arguments.append(self.argument(use))
            elif parameter.kind == "optional":
                given = self.option()
                default = [Token(text, use.span, use.depth + 1) for text in parameter.default]
                arguments.append(default if given is None else given)
            elif parameter.kind == "star":
                self.take("*", skip=False)
            elif parameter.kind == "literal":
                self.take(parameter.delimiter)
            elif (given := self.until(parameter.delimiter)) is not None:
                arguments.append(given)
            else:
                raise ReadError(f"{use.text} lacks its closing {parameter.delimiter}", use.span)
        return arguments

    def _expand(self, use: Token, macro: Macro) -> None:
        macros = self.macros
        if not use.depth:
            self._outermost, self._produced = use.text, 0
        if use.text in macros.runaway:
            raise ReadError(macros.runaway[use.text], use.span)
        if macros.allowance < 0:
            raise ReadError("the macros of this document expand to more text than the limit", use.span)
        self.last = use.span
        arguments = [macro.action(self, use)] if macro.action else self._arguments(use, macro)
        span, depth = use.span.to(self.last), use.depth + 1
        size = sum(len(arguments[part]) if isinstance(part, int) else 1 for part in macro.body)
        macros.allowance -= 1 + size + sum(map(len, arguments))
        self._produced += size if use.depth else 0
        if depth > limits.MACRO_DEPTH or self._produced > limits.MACRO_TOKENS or macros.allowance < 0:
            self.pending[:] = [token for token in self.pending if not token.depth]
            endless = f"is defined in terms of itself, or more than {limits.MACRO_DEPTH} macros deep"
            fault = endless if depth > limits.MACRO_DEPTH else "expands to more text than the limit"
            cause = macros.runaway[self._outermost] = f"the macro {self._outermost} {fault}"
            raise ReadError(cause, span)
        for part in reversed(macro.body):
            if isinstance(part, int):
                self.push(arguments[part])
            else:
                self.pending.append(Token(part, span, depth))
