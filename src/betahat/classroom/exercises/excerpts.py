"""A chain or a theorem taken out of its lesson, with all that a reader, or the checker, must be told to follow it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from typing import Any

from betahat import model as m
from betahat.lessons import Assume, Cited, Define, Heading, Result, Theorem, derive
from betahat.lessons.blocks import blocks_of
from betahat.lessons.derivation import Derivation
from betahat.model import Assumption, LinearModel
from betahat.rewrite import Chain, Lines
from betahat.typeset import Block, Display, Paragraph, Setting, Size, equal, joined, prose
from betahat.typeset.passages.declaring import Passage, declarations, design_of, model_equation
from betahat.typeset.passages.uses import Uses, formulas_in
from betahat.typeset.printing.formulas import Formulas

# These open by setting up a model of their own, in words that an exercise can repeat.
_OWN_MODEL = ("dummies", "interactions", "one-way-anova", "measurement-error", "fixed-effects", "bayes")
_DESIGN = (m.assumptions.FIXED_X, m.assumptions.RANDOM_X, m.assumptions.MEAN_ZERO_ERRORS)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The item at `place` is a `Chain`, or a `Theorem` whose proof follows it."""

    lesson: Derivation
    place: int

    @property
    def topic(self) -> str:
        return self.lesson.name

    @property
    def item(self) -> Any:
        return self.lesson.items[self.place]

    @property
    def shown(self) -> Sequence[Any]:
        return self.item.shown if isinstance(self.item, Theorem) else [self.item]

    @property
    def model(self) -> LinearModel:
        return getattr(self.shown[0], "model", None) or self.lesson.model or LinearModel()

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        steps = (one.steps[-1] if isinstance(one, Lines) else one for one in self.shown)
        return tuple(dict.fromkeys(fact for step in steps for fact in step.assumptions))

    @cached_property
    def proof(self) -> list[Any]:
        if not isinstance(self.item, Theorem):
            return [self.item]
        rest = takewhile(lambda item: not isinstance(item, (Result, Heading)), self.lesson.items[self.place + 1 :])
        return [*rest, Result(*self.shown)]

    @cached_property
    def earlier(self) -> list[tuple[Any, str, Any]]:
        """What the lesson has shown by then of the parts of a chain, under no more assumptions."""
        if isinstance(self.item, Theorem):
            return []
        lines = [self.item.start, *(step.rhs for step in self.item.steps if not isinstance(step.rhs, m.Distribution))]
        parts, before = set(m.subexpressions(*lines, through_names=False)), self.lesson.items[: self.place]
        chains = (one for item in before for one in getattr(item, "shown", [item]) if isinstance(one, Chain))
        usable = (one for one in chains if one.steps and set(one.steps[-1].used) <= set(self.assumptions))
        statements = dict.fromkeys(one.statement for one in usable if isinstance(one.start, m.Node))
        return [own for own in statements if own[0] in parts and own != self.item.statement]

    @cached_property
    def _opening(self) -> Sequence[Any]:
        first = [*takewhile(lambda item: not isinstance(item, (Lines, Theorem, Cited)), self.lesson.items)]
        ends = (at + 1 for at, item in enumerate(first) if isinstance(item, (Assume, Define)))
        return first[: max(ends)] if self.topic in _OWN_MODEL else []

    def setting(self, formulas: Any) -> list[Block]:
        """The model, the sizes and definitions of what these formulas use, and what is assumed."""
        opening, design = blocks_of(self._opening), design_of(self.assumptions)
        told, finder = list(formulas_in(opening)), Uses()
        if not opening and design is not None and (equation := model_equation(self.assumptions)):
            opening = [prose("The model is {}, where {} is {}.", equation, design, Size(*m.shape(design)))]
        facts = [fact for fact in self.assumptions if fact not in told and self._is_told(fact)]
        known = {use.node for use in finder.of(formulas_in(opening))}
        new = dict.fromkeys(use.node for use in finder.of(formulas_in([formulas, facts])) if use.node not in known)
        own_fit = design is None and bool(opening)  # The opening says what is fitted better than its matrices would.
        names = [one for one in new if isinstance(one, (m.Named, m.views.Applied))]
        names = [one for one in names if not (own_fit and one.name == "beta_hat")]
        sizes = [(one, " is ", Size(*m.shape(one))) for one in new if isinstance(one, m.Variable)]
        words = {(fact.name, fact.words) if fact.name else fact: fact for fact in facts}.values()
        return [
            *opening,
            *[Paragraph("Here ", *joined(", ", sizes), ".")] * bool(sizes),
            *[Paragraph("Write"), Display(*(equal(name, name.meaning) for name in names), end=".")] * bool(names),
            *[Paragraph("Assume that ", *joined("; ", words), ".")] * bool(words),
        ]

    def _is_told(self, fact: Assumption) -> bool:
        """Only a proof cares that there are enough observations."""
        return fact.strict if isinstance(fact, m.Greater) else fact.name != m.assumptions.SAMPLE_SIZE

    def declarations(self, formulas: Any, printed: Formulas) -> list[str]:
        """The same for the checker, less what the model of a problem and the notation of an assignment say."""
        modelled = design_of(self.assumptions) is not None
        standard = set(self.model.assumptions if modelled else ())
        assumed = [fact for fact in self.assumptions if fact.name in _DESIGN or fact not in standard]
        uses = Uses().of(formulas_in([formulas, assumed]))
        comments = declarations(Passage(0, True, dict.fromkeys(assumed, 0), uses, uses), printed)
        parts = (one for _, text in comments if not text.startswith("model ") for one in text.split("; "))
        return [one for one in parts if not one.startswith(("begin ", "write ", *["model: "] * modelled))]

    def lettered(self, blocks: Sequence[Block]) -> list[Block]:
        """In the letters that a notation has for the topic."""
        return [Setting(self.topic, asserted=False), *blocks, Setting()]


def _excerpts(lesson: Derivation) -> Iterator[Excerpt]:
    for place, item in enumerate(lesson.items):
        if isinstance(item, Theorem) or isinstance(item, Chain) and item.steps:
            yield Excerpt(lesson, place)


@cache
def excerpts(topic: str, k: int | None = None) -> list[Excerpt]:
    return list(_excerpts(derive(topic, LinearModel(k=k))))
