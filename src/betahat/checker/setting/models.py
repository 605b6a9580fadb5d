"""From a problem's usage and the caller's options to its `LinearModel`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import sympy as sp

from betahat import model as m
from betahat.checker.setting.inference import numbered
from betahat.checker.setting.letters import Block, Letters, has_letter, side_by_side
from betahat.checker.setting.usage import COEFFICIENT_LETTERS, EQUATION, OPTION, Usage
from betahat.model import Expr, LinearModel
from betahat.model import assumptions as names
from betahat.notation import Notation


@dataclass(frozen=True)
class Options:
    """What the caller pins. None leaves a thing to the text."""

    model: LinearModel | None = None
    notation: Notation | None = None
    n: int | None = None
    k: int | None = None
    intercept: bool | None = None
    errors: str | None = None
    regressors: str | None = None

    def pin(self, usage: Usage) -> None:
        pinned: dict[str, Any] = {"n": self.n, "design": self.k, "intercept": self.intercept}
        pinned |= {"regressors": self.regressors, "regression": replace(self, notation=None) != Options() or None}
        if model := self.model:
            usage.vote("design", int(model.k) if model.k.is_Integer else None, OPTION)
            pinned = {"intercept": model.intercept, "regressors": model.regressors, "regression": True}
        if book := self.notation:
            pinned |= {f"counts {book.count}": book.counts, "first": book.first_coefficient, "order": book.index_order}
        for question, answer in pinned.items():
            if answer is not None:
                usage.vote(question, answer, OPTION)


@dataclass(frozen=True)
class Choices:
    """The answers that fix the model. `count` is the letter that names its size, and `counts` what that counts."""

    design: int | None
    intercept: bool
    first: int
    errors: str
    regressors: str
    n: int | None
    rows: str
    count: str
    counts: str
    blocks: tuple[Block, ...]
    responses: str
    long: bool


def size_symbol(name: str) -> Expr:
    return sp.Symbol(name, integer=True, positive=True)


def what_it_counts(usage: Usage, letter: str) -> str:
    ends = any(usage.uses(f"{each}_hat_0") and usage.uses(f"{each}_hat_{letter}") for each in COEFFICIENT_LETTERS)
    if ends and "X" not in usage.shapes and not usage.answers(f"counts {letter}", OPTION):  # From β̂₀ to β̂ₚ.
        return "predictors"
    return str(usage.answer(f"counts {letter}", "predictors" if letter == "k" else "columns"))


def _has_intercept(usage: Usage, letters: Letters, design: int | None) -> bool:
    one_coefficient = design == 1 and not letters.coefficients and not numbered(usage)
    has_design = usage.has("matrices") and (usage.uses("X", "H", "Phi", "I") or not usage.uses("x"))
    if one_coefficient and not has_design and any(has_letter(usage, each) for each in COEFFICIENT_LETTERS):
        return bool(usage.answer("intercept", "b" in usage.used and letters.coefficient != "beta"))
    if "beta_hat_0" in usage.used and not usage.answers("intercept", EQUATION):
        return True
    return bool(usage.answer("intercept", design is not None)) or design == 0


def choices_of(usage: Usage, letters: Letters, options: Options) -> Choices:
    blocks = () if options.model else letters.blocks
    only_squares = usage.uses("MSR") and not any(re.match(r"[xXbrt](?:_|$)|beta|S_", name) for name in usage.used)
    several = usage.has("matrices") or letters.counts or only_squares
    design = None if blocks else usage.answer("design", None if several else 1)
    intercept = _has_intercept(usage, letters, design) and all(block.regressor for block in blocks)
    count = letters.counts[0] if letters.counts else "k" if intercept else "p"
    counts = what_it_counts(usage, count) if letters.counts and intercept and design is None else "predictors"
    from_one = counts == "columns" and f"{letters.coefficient}_{count}" in usage.used
    normal = usage.has("normal", "likelihood") and not usage.has("non-normal")
    return Choices(
        design=design,
        intercept=intercept,
        first=usage.answer("first", int(from_one)) if intercept else 0,
        errors=options.errors or ("normal" if normal else "spherical"),
        regressors=usage.answer("regressors", "random" if usage.in_moments & letters.predictors.keys() else "fixed"),
        n=usage.answer("n", next((int(rows) for rows in usage.answers("rows") if rows.isdigit()), None)),
        rows=letters.rows,
        count=count,
        counts=counts,
        blocks=blocks,
        responses=usage.shape_text("Y")[1] or "q" if side_by_side(usage) else "1",
        long=bool(letters.fitted),
    )


@lru_cache(maxsize=64)
def model_of(choices: Choices, columns: tuple[Expr, ...] = ()) -> LinearModel:
    """`columns` are the regressors, where they are formulas in other variables."""
    k: Any = choices.design
    if k is None:
        k = size_symbol(choices.count) - int(choices.intercept and choices.counts == "columns")
    n = choices.n or size_symbol(choices.rows)
    if choices.blocks:
        return Partitioned(n, k, choices)
    model = LinearModel(n, k, choices.intercept, errors=choices.errors, regressors=choices.regressors)
    if choices.responses != "1":
        model.q = sp.Integer(choices.responses) if choices.responses.isdigit() else size_symbol(choices.responses)
        model.y, model.beta = (
            m.Variable(name, rows, model.q, model.labels) for name, rows in (("y", model.n), ("beta", model.p))
        )
    if columns:
        model.X = m.Named(m.blocks([[model.ones][: model.intercept] + list(columns)]), "X")
        model.assumptions = _of_parts(model, sorted(m.free(model.X) - {model.n}, key=str))
    return model


def _of_parts(model: LinearModel, parts: Sequence[Expr]) -> tuple[m.Assumption, ...]:
    """A design that is made of parts is fixed or random as they are, and shows its own intercept."""
    found: list[m.Assumption] = []
    for fact in model.assumptions:
        if isinstance(fact, (m.IsFixed, m.IsRandom)) and fact.variable == model.X:
            found += [replace(fact, variable=part) for part in parts if isinstance(part, m.Variable)]
        elif fact.name != names.INTERCEPT:
            found.append(fact)
    return tuple(found)


class Partitioned(LinearModel):
    """y = X₁β₁ + X₂β₂ + ε. Where the first part is plain X, the named quantities are those of the fit on X alone."""

    def __init__(self, n: Any, k: Any, choices: Choices) -> None:
        blocks = choices.blocks
        self.short = short = blocks[0].regressor in ("X", "x") and not choices.long
        widths = [sp.S.One if each.single else size_symbol(f"{choices.count}_{j + 1}") for j, each in enumerate(blocks)]
        k, intercept = (k, choices.intercept) if short else (sp.Add(*widths), False)
        super().__init__(n, k, intercept, errors=choices.errors, regressors=choices.regressors)
        self.parts = [
            (m.Variable(each.regressor, n, width) if each.regressor else self.ones, m.Variable(each.coefficient, width))
            for each, width in zip(blocks, widths, strict=True)
        ]
        self.parts[:1] = [(self.X, self.beta)] if short else self.parts[:1]
        designs = [design for design, _ in self.parts]
        whole, mean = m.blocks([designs]), m.plus(*(design * coefficients for design, coefficients in self.parts))
        self.epsilon = self.named("epsilon", self.y - mean)
        if not short:
            self.X, self.beta = m.Named(whole, "X"), m.Named(m.blocks([[each] for _, each in self.parts]), "beta")
        kept = self.assumptions if short else _of_parts(self, designs)
        found = [replace(fact, mean=mean) if isinstance(fact, m.HasMean) else fact for fact in kept]
        found = [fact for fact in found if short or fact.name not in (names.FULL_RANK, names.SAMPLE_SIZE)]
        found += [m.PositiveDefinite(each.T * each) for each in designs[short:] if isinstance(each, m.Variable)]
        found += [m.IsRandom(each) for each in designs[1:] if short and self.regressors != "fixed" and m.free(each)]
        found.append(m.Greater(n, m.shape(whole)[1]))
        if choices.intercept and not short:
            words = f"{blocks[0].regressor} holds the intercept"
            found.append(m.Equal(designs[0] * m.Unit(1, widths[0]), self.ones, name=names.INTERCEPT, words=words))
        self.assumptions = tuple(dict.fromkeys(found))
