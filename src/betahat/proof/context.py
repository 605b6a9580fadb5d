"""What has been declared so far: symbols, definitions and hypotheses, each with where it came from.

Invariant: a context never changes, each name in it has one meaning, and there are data that meet all its hypotheses.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

import sympy as sp

from betahat.errors import BetahatError, unknown
from betahat.model import Assumption, Expr, LinearModel, Named, Variable, nodes_of, shape
from betahat.model.assumptions import assumptions_in
from betahat.model.base import described
from betahat.model.binding import bind
from betahat.model.linear_model import model_or_generic
from betahat.proof.statements import conflict
from betahat.proof.verdict import Verdict


class Origin(Enum):
    DEFAULT = "a default of the model"
    DECLARED = "declared"
    WRITTEN = "written in the document"
    GUESSED = "guessed"


@dataclass(frozen=True)
class Declaration:
    """`content` is a variable, a named quantity or a hypothesis. `span` is its place in a text, if it has one."""

    content: Any
    origin: Origin = Origin.DECLARED
    span: Any = None

    def __str__(self) -> str:
        return f"{self.content} ({self.span})" if self.span else str(self.content)


@dataclass(frozen=True, init=False, repr=False)
class Context:
    """It stands wherever a model does. Without a model, no letter means anything until it is declared."""

    declarations: tuple[Declaration, ...]
    parent: Context | None
    model: LinearModel | None = field(compare=False)

    def __init__(self, model: LinearModel | None = None, **fields: Any) -> None:
        defaults = model_or_generic(model).assumptions if model is not None else ()
        own = {"declarations": tuple(Declaration(fact, Origin.DEFAULT) for fact in defaults), "parent": None}
        vars(self).update(own | fields, model=model)

    def __repr__(self) -> str:
        return f"Context({'; '.join(map(str, self.declarations))})"

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        return tuple(each.content for each in self.declarations if isinstance(each.content, Assumption))

    def _symbols(self) -> Iterator[Expr]:
        for content in (each.content for each in self.declarations):
            if isinstance(content, Assumption):
                yield from nodes_of((Variable, sp.Symbol), *content.operands)
            else:
                yield from (content, *nodes_of((Variable, sp.Symbol), content))

    def __getitem__(self, name: str) -> Expr:
        symbols = {symbol.name: symbol for symbol in self._symbols()}
        if name not in symbols:
            raise unknown("name", name, symbols)
        return symbols[name]

    def _with(self, contents: list[Any], origin: Origin, span: Any) -> Context:
        new = tuple(Declaration(content, origin, span) for content in contents)
        context, seen = replace(self, declarations=self.declarations + new), dict[str, Expr]()
        for symbol in context._symbols():
            first = seen.setdefault(symbol.name, symbol)
            if shape(first) != shape(symbol) or (first != symbol and Named in (type(first), type(symbol))):
                raise _error(span, f"{described(symbol)} cannot have the name of {described(first)}")
        return context

    def declare(self, *symbols: Expr, origin: Origin = Origin.DECLARED, span: Any = None) -> Context:
        """With these variables, of which nothing is known but their shapes."""
        for symbol in symbols:
            if not isinstance(symbol, (Variable, sp.Symbol)):
                raise _error(span, f"only a variable can be declared, not {symbol!r}; to name a quantity, define it")
        return self._with(bind(symbols, self.model), origin, span)

    def define(self, name: str, value: Any, *, origin: Origin = Origin.DECLARED, span: Any = None) -> Context:
        """With a fresh name for the value, which `context[name]` then gives."""
        (value,) = bind([value], self.model)
        if any(symbol.name == name for symbol in (*self._symbols(), *nodes_of((Variable, sp.Symbol), value))):
            raise _error(span, f"{name} already has a meaning, and only a fresh name can be defined")
        return self._with([self.model.named(name, value) if self.model else Named(value, name)], origin, span)

    def assume(self, *statements: Any, origin: Origin = Origin.DECLARED, span: Any = None) -> Context:
        """With these hypotheses. Raises `BetahatError` unless data are found that meet them and the earlier ones."""
        facts = assumptions_in(statements)
        if text := next((fact for fact in facts if isinstance(fact, str)), None):
            raise _error(span, f"a context takes expressions; pass {text!r} to assume= instead")
        sides = iter(bind([side for fact in facts for side in fact.operands], self.model))
        context = self._with([fact.mapped(lambda _: next(sides)) for fact in facts], origin, span)
        if clash := conflict(context.assumptions):
            listed = "; ".join(str(each) for each in context.declarations if each.content in clash)
            raise _error(span, f"these seem to conflict, since we found no data that meet them: {listed}")
        return context

    def enter(self) -> Context:
        """The same, as the start of a passage whose declarations end on returning to `parent`."""
        return replace(self, parent=self)

    def behind(self, verdict: Verdict) -> tuple[Declaration, ...]:
        """The hypotheses that a proof rests on."""
        return tuple(each for each in self.declarations if each.content in verdict.used)


def _error(span: Any, message: str) -> BetahatError:
    return BetahatError(f"{span}: {message}" if span else message)
