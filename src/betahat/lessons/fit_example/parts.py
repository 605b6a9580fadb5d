"""A fit as a worked example. Each result comes as its formula, then with the numbers in place, then worked out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from betahat import pictures
from betahat.data import Fit
from betahat.data.estimates import Estimates
from betahat.data.general import GeneralFit
from betahat.errors import BetahatError, unknown
from betahat.lessons.fit_example import estimates, inference
from betahat.lessons.fit_example.context import Choices, Example
from betahat.lessons.fit_example.numbers import Numbers
from betahat.lessons.fit_example.topics import numbers_for
from betahat.typeset import Block, Code, Display, Document, Paragraph, Relation, Section, equal


def _plots(ex: Example) -> Iterable[Block]:
    return pictures.suitable(ex.fit, pictures.fitted_line, pictures.residuals)


PARTS: dict[str, tuple[str, Callable[[Example], Iterable[Block]]]] = {
    "data": ("The data", estimates.data),
    "matrices": ("From the table to matrices", estimates.matrices),
    "normal-equations": ("The normal equations", estimates.normal_equations),
    "inverse": ("The inverse", estimates.inverse),
    "estimates": ("The estimates", estimates.estimates),
    "sums": ("The same line from sums about the means", estimates.by_sums),
    "residuals": ("Fitted values and residuals", inference.residuals),
    "anova": ("Analysis of variance", inference.analysis_of_variance),
    "inference": ("Standard errors, tests and intervals", inference.standard_errors),
    "robust": ("Robust standard errors", inference.robust_standard_errors),
    "prediction": ("Prediction", inference.prediction),
    "plots": ("Plots", _plots),
}


# These hold only for the classical errors, and the rest of the working only for least squares.
_CLASSICAL = ("anova", "inference", "prediction")
_OF_ANY_FIT = ("data", "matrices")


def example(
    fit: Estimates, numbers: str = "auto", digits: int | None = None, choices: Choices | None = None, **options: Any
) -> Example:
    """What a `GeneralFit` adds to least squares is among the choices, unless those say otherwise."""
    style, choices = Numbers(numbers) if digits is None else Numbers(numbers, digits, strict=True), choices or Choices()
    if isinstance(fit, Fit):
        return Example(fit, style, choices=choices, **options)
    assert isinstance(fit, GeneralFit)
    restrict = (fit.R, fit.r) if fit.restrictions and choices.restrict is None else choices.restrict
    choices = replace(choices, robust=choices.robust or fit.kind, restrict=restrict)
    two_stage = fit.unrestricted if fit.instruments else None
    return Example(fit.least_squares, style, choices=choices, two_stage=two_stage, **options)


def of_parts(ex: Example, names: Iterable[str]) -> list[Section]:
    return [Section(PARTS[name][0], body) for name in names if (body := list(PARTS[name][1](ex)))]


def sections(
    fit: Estimates, parts: Sequence[str] | None = None, *, plots: bool = False, compare: Any = None, **style: Any
) -> list[Section]:
    """The named `PARTS`, or the usual ones, less those that do not apply to this fit.

    Of the `style`, `numbers` is "fractions", "decimals" or "auto", and `digits` counts the significant digits of what
    is rounded. The rest are `level`, `standard_errors` and `predictions`. `compare` is a smaller model to be tested.
    """
    ex = example(fit, choices=Choices(compare=compare), **style)
    choices, ruled_out = ex.choices, set[str]()
    if ex.two_stage:
        ruled_out = PARTS.keys() - set(_OF_ANY_FIT)
    elif choices.restrict or choices.robust:
        ruled_out = {*_CLASSICAL, *("residuals", "robust", "plots") * bool(choices.restrict)}
    for name in parts or ():
        if name not in PARTS:
            raise unknown("part", name, PARTS)
        if name in ruled_out:
            raise BetahatError(f"the part {name!r} is for plain least squares, so take it from fit.least_squares")
    if parts is not None:
        return of_parts(ex, parts)
    ruled_out |= {name for name, is_wanted in (("robust", choices.robust), ("plots", plots)) if not is_wanted}
    further = {"two-stage": ex.two_stage, "restricted": choices.restrict, "nested-f": compare}
    found = of_parts(ex, [name for name in PARTS if name not in ruled_out])
    found += [numbers_for(name, ex) for name, choice in further.items() if choice]
    if ex.two_stage or choices.restrict:
        found.append(Section("The fitted equation", [Display(estimates.fitted_equation(ex, fit), boxed=True)]))
    return found


def _remarks(fit: Estimates) -> list[Block]:
    return list(map(Paragraph, [f"{fit.method}."] * isinstance(fit, GeneralFit) + [*fit.notes]))


def document(fit: Estimates, parts: Sequence[str] | None = None, **style: Any) -> Document:
    """The whole handout. `style` is as for `sections`."""
    title = f"{fit.method}: a worked example"
    return Document(title, sections(fit, parts, **style), model=fit.least_squares.model, subtitle=Code(fit.formula))


def equation(fit: Estimates, **style: Any) -> Relation:
    return estimates.fitted_equation(example(fit, **style), fit)


def brief(fit: Estimates, **style: Any) -> Document:
    """Just the fitted equation, and whatever must be said about it."""
    return Document("", [Display(equation(fit, **style)), *_remarks(fit)], model=fit.least_squares.model)


def overview(fit: Estimates) -> list[Block]:
    """What a notebook shows."""
    ex = example(fit)
    m, cell, test = ex.m, ex.numbers.cell, getattr(fit, "test", None)
    adjusted = getattr(fit, "adjusted_r_squared", None)
    figures = {m.r_squared: fit.r_squared, m.adjusted_r_squared: adjusted, m.s_squared: fit.s_squared}
    statistics = [equal(name, cell(value)) for name, value in figures.items() if value is not None]
    return [
        Display(estimates.fitted_equation(ex, fit)),
        *inference.coefficient_tables(ex, fit),
        Display(equal(m.n, fit.n), *statistics),
        *([test] if test else []),
        *_remarks(fit),
    ]
