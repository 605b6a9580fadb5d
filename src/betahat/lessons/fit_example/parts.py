"""A fit as a worked example. Each result comes as its formula, then with the numbers in place, then worked out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from betahat import pictures
from betahat.data import Fit
from betahat.data.prediction import Prediction
from betahat.errors import unknown
from betahat.lessons.fit_example import estimates, inference
from betahat.lessons.fit_example.context import Example
from betahat.lessons.fit_example.numbers import Numbers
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


def _example(fit: Fit, numbers: str = "auto", digits: int | None = None, **options: Any) -> Example:
    return Example(fit, Numbers(numbers) if digits is None else Numbers(numbers, digits, strict=True), **options)


def sections(
    fit: Fit,
    parts: Sequence[str] | None = None,
    *,
    numbers: str = "auto",
    digits: int | None = None,
    level: Any = 0.95,
    standard_errors: bool = False,
    predictions: Sequence[Prediction] = (),
    plots: bool = False,
) -> list[Section]:
    """The named `PARTS`, or all but the robust standard errors, less those that do not apply to this fit.

    `numbers` is "fractions", "decimals" or "auto", and `digits` counts the significant digits of what is rounded.
    """
    ex = _example(fit, numbers, digits, level=level, standard_errors=standard_errors, predictions=predictions)
    found = []
    usual = [name for name in PARTS if name != "robust" and (plots or name != "plots")]
    for name in usual if parts is None else parts:
        if name not in PARTS:
            raise unknown("part", name, PARTS)
        title, part = PARTS[name]
        if body := list(part(ex)):
            found.append(Section(title, body))
    return found


def document(fit: Fit, parts: Sequence[str] | None = None, **style: Any) -> Document:
    """The whole handout. `style` is as for `sections`."""
    title = f"{'Weighted least' if fit.weights else 'Least'} squares: a worked example"
    return Document(title, sections(fit, parts, **style), model=fit.model, subtitle=Code(fit.formula))


def equation(fit: Fit, **style: Any) -> Relation:
    return estimates.fitted_equation(_example(fit, **style))


def brief(fit: Fit, **style: Any) -> Document:
    """Just the fitted equation, and whatever must be said about it."""
    return Document("", [Display(equation(fit, **style)), *map(Paragraph, fit.notes)], model=fit.model)


def overview(fit: Fit) -> list[Block]:
    """What a notebook shows."""
    ex = _example(fit)
    m, cell = ex.m, ex.numbers.cell
    figures = {m.r_squared: fit.r_squared, m.adjusted_r_squared: fit.adjusted_r_squared, m.s_squared: fit.s_squared}
    statistics = [equal(name, cell(value)) for name, value in figures.items() if value is not None]
    return [
        Display(estimates.fitted_equation(ex)),
        *inference.coefficient_tables(ex),
        Display(equal(m.n, fit.n), *statistics),
        *map(Paragraph, fit.notes),
    ]
