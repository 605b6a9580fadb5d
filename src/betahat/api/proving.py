"""`prove`, `simplify` and `explain`, for SymPy objects and for LaTeX."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from betahat.hooks import Displayed
from betahat.model import Assumption, Distribution, Expr, LinearModel, ShapeError
from betahat.model.assumptions import assumptions_in
from betahat.model.binding import bind
from betahat.model.linear_model import model_or_generic
from betahat.model.supposing import refuse_second_model
from betahat.proof import Verdict, decide
from betahat.proof.context import Context
from betahat.proof.verdict import MOST_SHOWN, WRONG

Setting = LinearModel | Context | None  # None is the generic model.


@dataclass(frozen=True, repr=False)
class Decision(Verdict, Displayed):
    """A verdict that keeps its statement, to be typeset. A statement whose shapes do not conform cannot be kept."""

    statement: tuple[Any, ...] = field(default=(), compare=False)
    model: LinearModel | None = field(default=None, compare=False)

    def blocks(self) -> list[Any]:
        from betahat.typeset import Display, Paragraph, Relation, Strong, equal, joined

        opening: list[Any] = [Strong(self.status.capitalize())]
        opening += [": ", Relation(*self.statement), ". "] if self.statement else [". "]
        example = self.counterexample
        if self:
            facts = [*self.used, *self.conditions]
            return [Paragraph(*opening, *(["It uses: ", joined("; ", facts), "."] if facts else []))]
        values = (*example.values.values(), example.lhs) if example else ()
        if not (example and example.values) or any(value.is_Matrix and len(value) > MOST_SHOWN for value in values):
            return [Paragraph(*opening, self.message[:1].upper() + self.message[1:], ".")]
        return [
            Paragraph(*opening, "With"),
            Display(*(equal(*pair) for pair in example.values.items()), end=","),
            Paragraph("the two sides are"),
            Display(example.lhs, example.rhs, end="."),
        ]


def understood(
    values: Sequence[Any], given: Setting, assume: Iterable[Any] = (), notation: Any = None, relation: str = "="
) -> tuple[list[Expr], tuple[Assumption, ...], LinearModel | None]:
    """Expressions on the model's symbols, every assumption in force, and the model, which strings alone may imply."""
    context = given if isinstance(given, Context) else None
    given = given.model if isinstance(given, Context) else given
    m = given if context else model_or_generic(given)
    defaults = m.assumptions if m else ()
    alone = isinstance(assume, (str, Assumption, sp.Basic)) or hasattr(assume, "assumptions")
    stated = [fact for fact in context.assumptions if fact not in defaults] if context else []
    stated += assumptions_in([assume] if alone else assume)
    objects = [value for value in values if not isinstance(value, str)]
    objects += [side for fact in stated if not isinstance(fact, str) for side in fact.operands]
    bound = iter(bind(objects, m))
    values = [value if isinstance(value, str) else next(bound) for value in values]
    stated = [fact if isinstance(fact, str) else fact.mapped(lambda _: next(bound)) for fact in stated]
    assumptions = (*defaults, *stated)
    if any(isinstance(value, str) for value in (*values, *stated)):
        from betahat.checker import read_together

        values, assumptions, m = read_together(values, m if objects else given, notation, stated, relation)
    if m:
        refuse_second_model(values, assumptions, m)
    return list(values), assumptions, m


def _parts(rhs: Any, relation: str) -> tuple[str, Sequence[Any]]:
    """The family and the parameters of a law, or no family and the one side."""
    if isinstance(rhs, Distribution):
        return rhs.name, rhs.parameters
    if isinstance(rhs, str) and relation in ("~", "->d"):
        from betahat.checker.together import law_of

        return law_of(rhs)
    return "", [rhs]


def prove(
    lhs: Any,
    rhs: Any,
    m: Setting = None,
    assume: Iterable[Any] = (),
    *,
    relation: str = "=",
    notation: Any = None,
) -> Decision:
    """Decide `lhs relation rhs` for all data and all sizes that the model leaves open."""
    try:
        family, parts = _parts(rhs, relation)
        (lhs, *parts), assumptions, model = understood([lhs, *parts], m, assume, notation, relation)
        rhs = Distribution(family, *parts) if family else parts[0]
    except ShapeError as error:
        return Decision(WRONG, reason=str(error))
    return Decision(**vars(decide(lhs, rhs, assumptions, relation)), statement=(lhs, relation, rhs), model=model)


def _rewriting(name: str, expr: Any, m: Setting, assume: Iterable[Any], notation: Any) -> Any:
    from betahat import rewrite

    (expr,), assumptions, model = understood([expr], m, assume, notation)
    defaults = model.assumptions if model else ()
    return getattr(rewrite, name)(expr, model, [fact for fact in assumptions if fact not in defaults])


def simplify(expr: Any, m: Setting = None, assume: Iterable[Any] = (), *, notation: Any = None) -> Expr:
    """The closed form, in named quantities where they fit."""
    return _rewriting("simplify", expr, m, assume, notation)


def explain(expr: Any, m: Setting = None, assume: Iterable[Any] = (), *, notation: Any = None) -> Any:
    """A proved chain of steps, with reasons, from the expression to its closed form."""
    return _rewriting("explain", expr, m, assume, notation)
