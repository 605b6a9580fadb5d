"""From clues and options to a setting: the answers that fix the model of a problem."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from betahat.checker.readings.clues import COEFFICIENT_LETTERS, EQUATION, IMPLIED, OPTION, Clues
from betahat.checker.readings.inference import numbered
from betahat.checker.readings.letters import Letters, has_letter, several
from betahat.model import Expr, LinearModel
from betahat.notation import Notation

Ask = Callable[[str, Sequence[Any]], Any]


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

    def pin(self, clues: Clues) -> None:
        pinned: dict[str, Any] = {
            "n": self.n,
            "design": self.k,
            "intercept": self.intercept,
            "regressors": self.regressors,
        }
        if self != Options():
            clues.topics.add("regression")
        if model := self.model:
            clues.vote("design", int(model.k) if model.k.is_Integer else None, OPTION)
            pinned = {"intercept": model.intercept, "regressors": model.regressors}
        if book := self.notation:
            pinned |= {f"counts {book.count}": book.counts, "first": book.first_coefficient}
            pinned |= {"order": book.index_order}
        for question, answer in pinned.items():
            if answer is not None:
                clues.vote(question, answer, OPTION)


@dataclass(frozen=True)
class Setting:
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
    blocks: tuple[tuple[str, str], ...]
    single: tuple[bool, ...]
    responses: str
    long: bool


def choices(clues: Clues, question: str, *defaults: Any) -> list[Any]:
    """The answers still possible, likeliest first."""
    return clues.answers(question, IMPLIED) or list(dict.fromkeys([*clues.answers(question), *defaults]))


def what_it_counts(clues: Clues, letter: str, ask: Ask) -> str:
    usual = ("predictors", "columns") if letter == "k" else ("columns", "predictors")
    return str(ask(f"counts {letter}", choices(clues, f"counts {letter}", *usual)))


def _intercepts(clues: Clues, letters: Letters, design: int | None) -> list[bool]:
    """Whether the model has an intercept: the answers still possible, likeliest first."""
    one_coefficient = design == 1 and not letters.coefficients and not numbered(clues)
    if one_coefficient and "matrices" not in clues.topics and any(has_letter(clues, c) for c in COEFFICIENT_LETTERS):
        answers = choices(clues, "intercept", False, True)
        return answers if "S_xx" in clues.used else sorted(answers)
    answers = choices(clues, "intercept", design is not None, design is None)
    if answers == [False] and not clues.answers("intercept", EQUATION) and "beta_hat_0" in clues.used:
        return [False, True]  # The words may be about another fit.
    biased = letters.coefficient != "beta" and "b" in clues.used and not letters.coefficients  # The b of wx + b.
    if design == 1 and not biased and len(answers) > 1:
        return [True]  # A line through the origin must be asked for: it would excuse n − 1, and make all commute.
    return answers


def _errors(clues: Clues) -> str:
    denied = "unnormal" in clues.topics and "normal law" not in clues.topics
    return "normal" if {"normal", "likelihood"} & clues.topics and not denied else "spherical"


def _observations(clues: Clues) -> int | None:
    return next(iter([*clues.answers("n"), *(int(rows) for rows in clues.answers("rows") if rows.isdigit())]), None)


def settle(clues: Clues, letters: Letters, options: Options, ask: Ask) -> Setting:
    """`ask` picks among the answers to a question that the clues leave open."""
    general = "matrices" in clues.topics or letters.counts
    designs = choices(clues, "design", *([None] if general else [1, None]))
    design = ask("design", designs) if not (letters.blocks and not options.model) else None
    intercept = bool(ask("intercept", _intercepts(clues, letters, design))) or design == 0
    count = letters.counts[0] if letters.counts else "k" if intercept else "p"
    counts = what_it_counts(clues, count, ask) if letters.counts and intercept and design is None else "predictors"
    starts = (1, 0) if counts == "columns" and f"{letters.coefficient}_{count}" in clues.used else (0, 1)
    first = ask("first", choices(clues, "first", *starts[: 1 + (design is None)])) if intercept else 0
    regressors = ("random", "fixed") if clues.in_moments & letters.predictors.keys() else ("fixed",)
    return Setting(
        design=design,
        intercept=intercept,
        first=first,
        errors=options.errors or _errors(clues),
        regressors=ask("regressors", choices(clues, "regressors", *regressors)),
        n=_observations(clues),
        rows=letters.rows,
        count=count,
        counts=counts,
        blocks=letters.blocks,
        single=letters.single,
        responses=clues.shapes.get("Y", ("", "q"))[1] if several(clues) else "1",
        long=bool(letters.fitted),
    )


def size_symbol(name: str) -> Expr:
    return sp.Symbol(name, integer=True, positive=True)
