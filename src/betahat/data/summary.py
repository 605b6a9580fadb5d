"""A fit as plain text and as JSON."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Sequence
from dataclasses import is_dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from betahat.data.arithmetic.numbers import check_digits, digits_near_one, exact, ratio, shown
from betahat.data.estimates import DIGITS, Estimates
from betahat.data.fitting import Fit
from betahat.data.general import FTest, GeneralFit
from betahat.data.prediction import Prediction
from betahat.rounding import Number, significant, written

JSON_DIGITS = 20
_WIDTH = 100
_LONGEST_FRACTION = 16


def percent(level: Any) -> str:
    return f"{shown(100 * exact(level), 12)}%"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in (header, *rows))
    return "\n".join("  ".join(line).rstrip() for line in lines)


def _equation(fit: Estimates, digits: int) -> str:
    """A space within a term is protected, so that a line breaks only before a sign."""
    terms = []
    for place, (name, value) in enumerate(zip(fit.terms, fit.coefficients, strict=True)):
        size = str(shown(value, digits).copy_abs() if value else 0)
        product = size if fit.intercept and not place else name if value in (1, -1) else f"{size} {name}"
        sign = ("- " if value < 0 else "+ ") if place else "-" * (value < 0)
        terms.append((sign + product).replace(" ", "\0"))
    terms += [f"+ {fit.offset}".replace(" ", "\0")] if fit.offset else []
    relation = "=" if all(shown(value, digits) == value for value in fit.coefficients) else "≈"
    text = f"fitted {fit.response} {relation} {' '.join(terms)}"
    lines = textwrap.fill(text, _WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")


def _short_fractions(values: Sequence[Number], digits: int) -> list[str]:
    """All the values as fractions, if they are short and the decimals lose something."""
    found = [
        ratio(value) for value in values if isinstance(value, Fraction) and value.denominator < 10**_LONGEST_FRACTION
    ]
    is_short = len(found) == len(values) and max(map(len, found)) <= _LONGEST_FRACTION
    return found if is_short and any(shown(value, digits) != value for value in values) else []


def _cells(digits: int, *values: Number | None) -> list[str]:
    return ["n/a" if value is None else written(shown(value, digits)) for value in values]


def _few(digits: int) -> int:
    """For statistics that are only compared with a threshold."""
    return digits if digits > DIGITS else min(digits, 4)


def _heading(fit: Estimates, digits: int) -> str:
    return f"{fit.formula}    (n = {fit.n:,})\n{_equation(fit, digits)}"


def _coefficients(fit: Estimates, digits: int, level: Any, errors: str = "Std. error") -> str:
    check_digits(digits)
    columns = fit.terms, fit.coefficients, fit.standard_errors, fit.t_values, fit.p_values
    rows = [
        [name, *_cells(digits, estimate, error), *_cells(_few(digits), t, p), *_cells(digits, *bounds or (None, None))]
        for name, estimate, error, t, p, bounds in zip(*columns, fit.confidence_intervals(level), strict=True)
    ]
    header = ["Term", "Estimate", errors, "t", "p-value", f"{percent(level)} lower", f"{percent(level)} upper"]
    if fractions := _short_fractions(fit.coefficients, digits):
        header.insert(1, "Exactly")
        for row, fraction in zip(rows, fractions, strict=True):
            row.insert(1, fraction)
    return _table(header, rows)


def _goodness(fit: Estimates, digits: int) -> str:
    (sd,), (r_squared,) = _cells(digits, fit.residual_sd), _cells(digits_near_one(fit.r_squared, digits), fit.r_squared)
    return f"Residual SD {sd}    {'R²' if fit.intercept else 'Uncentred R²'} {r_squared}"


def _with_notes(parts: Sequence[str], fit: Estimates) -> str:
    return "\n\n".join(filter(None, [*parts, "\n".join(textwrap.fill(note, _WIDTH) for note in fit.notes)]))


def errors_of(fit: Estimates) -> str:
    return f"{fit.kind} std. error" if fit.kind else "Std. error"


def test_as_text(test: FTest, digits: int = DIGITS) -> str:
    f, p = _cells(_few(digits), test.f, test.p_value)
    lines = [
        f"{test.method} of the hypothesis: {test.hypothesis}",
        f"F = {f} on {test.q} and {test.df_residual} df    p-value {p}",
    ]
    if test.ss_residual is not None:
        restricted, full = _cells(digits, test.ss_restricted, test.ss_residual)
        lines.append(f"Residual sum of squares {restricted} under the hypothesis, {full} without it")
    return "\n".join(lines)


def general_as_text(fit: GeneralFit, digits: int = DIGITS, level: Any = 0.95, comparison: FTest | None = None) -> str:
    table = _coefficients(fit, digits, level, errors_of(fit))
    parts = [f"{fit.method}\n{_heading(fit, digits)}", table, _goodness(fit, digits)]
    parts += [test_as_text(test, digits) for test in (fit.test, comparison) if test]
    for stage in fit.first_stages.values():
        table = _coefficients(stage.fit, digits, level, errors_of(stage.fit))
        parts += [f"First stage: {stage.fit.formula}\n{table}", test_as_text(stage.test, digits) if stage.test else ""]
    return _with_notes(parts, fit)


def as_text(
    fit: Fit,
    digits: int = DIGITS,
    level: Any = 0.95,
    predictions: Sequence[Prediction] = (),
    comparison: FTest | None = None,
) -> str:
    coefficients, chance, cells = _coefficients(fit, digits, level), percent(level), partial(_cells, digits)
    tails = [_cells(_few(digits), fit.f, fit.f_p_value), ["", ""], ["", ""]]
    anova = [
        [source.name, str(source.df), *cells(source.sum_of_squares, source.mean_square), *tail]
        for source, tail in zip(fit.anova, tails, strict=True)
    ]
    anova[-1][3] = ""
    (adjusted,) = _cells(digits_near_one(fit.r_squared, digits), fit.adjusted_r_squared)
    parts = [
        _heading(fit, digits),
        coefficients,
        _table(["Source", "df", "Sum of squares", "Mean square", "F", "p-value"], anova),
        f"{_goodness(fit, digits)}    Adjusted R² {adjusted}",
        test_as_text(comparison, digits) if comparison else "",
    ]
    if predictions:
        rows = [
            [str(place), *cells(new.value, new.standard_error)]
            + [" to ".join(cells(*bounds)) if bounds else "n/a" for bounds in (new.confidence, new.prediction)]
            for place, new in enumerate(predictions, 1)
        ]
        header = ["New row", "Predicted", "Std. error", f"{chance} for the mean", f"{chance} for one observation"]
        parts.append(_table(header, rows))
    return _with_notes(parts, fit)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return vars(value)
    if isinstance(value, Fraction):
        return ratio(value)
    return written(significant(value, JSON_DIGITS)) if isinstance(value, Decimal) else list(value)


_KEYS = (
    "n terms coefficients standard_errors residual_sd r_squared ss_regression ss_residual ss_total f "
    "adjusted_r_squared t_values p_values f_p_value df_regression df_residual response intercept notes"
)
_ROW_KEYS = "xtx xtx_inverse xty fitted residuals leverages"
_GENERAL_KEYS = (
    "method kind n terms coefficients standard_errors t_values p_values residual_sd r_squared ss_residual ss_total "
    "df_residual response intercept instruments endogenous restrictions R r test notes"
)
_GENERAL_ROW_KEYS = "covariance fitted residuals"


def _fields(fit: Any, level: Any, full: bool) -> dict[str, Any]:
    is_general = hasattr(fit, "first_stages")
    keys, further = (_GENERAL_KEYS, _GENERAL_ROW_KEYS) if is_general else (_KEYS, _ROW_KEYS)
    found = {key: getattr(fit, key) for key in (keys.split() + further.split() * full)}
    found |= {"rows_left_out": len(fit.left_out), "level": exact(level)}
    found |= {"confidence_intervals": fit.confidence_intervals(level)}
    if is_general and (stages := fit.first_stages.items()):
        found["first_stages"] = {term: {"fit": _fields(s.fit, level, full), "test": s.test} for term, s in stages}
    return found


def as_json(
    fit: Estimates,
    level: Any = 0.95,
    predictions: Sequence[Prediction] = (),
    full: bool = False,
    comparison: FTest | None = None,
) -> str:
    """Numbers are strings, so that no digit is lost: `p/q` where rational. `full` adds the matrices and each row."""
    found = _fields(fit, level, full) | ({"comparison": comparison} if comparison else {})
    if predictions:
        keys = ("value", "standard_error", "confidence", "prediction")
        found["predictions"] = [{key: getattr(new, key) for key in keys} for new in predictions]
    return json.dumps(found, default=_plain, ensure_ascii=False)
