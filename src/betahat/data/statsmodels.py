"""A statsmodels result of OLS or WLS, fitted again exactly. It is only looked at, so statsmodels is never imported.

Invariant: the fit has the result's own rows and columns, or is refused. A formula is kept only if, read as ours are, it
gives those columns.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.precision import PRECISIONS, results
from betahat.data.design import Design, formula_for, lay_out
from betahat.data.tables.sources import read_table
from betahat.errors import BetahatError
from betahat.formula.syntax import NAME
from betahat.precision import working

_CLOSE = 1e-9


def is_result(value: Any) -> bool:
    return type(value).__module__.startswith("statsmodels.")


def _refuse_others(result: Any) -> None:
    model, kind = getattr(result, "model", None), type(getattr(result, "_results", result)).__name__
    if model is None:
        raise BetahatError(f"this {kind} is not a result; pass what its fit() returns")
    if type(model).__name__ not in ("OLS", "WLS") or kind not in ("OLSResults", "RegressionResults"):
        raise BetahatError(f"only least squares by OLS or WLS can be brought in, not {kind} of {type(model).__name__}")
    if result.cov_type != "nonrobust":
        raise BetahatError(f"the result's covariance is {result.cov_type}, and ours would be the usual one; use fit()")
    if not result.use_t:
        raise BetahatError("the result's tests are normal, and ours would be t tests; use fit() without use_t")
    if model.exog is None or model.endog is None or model.endog.ndim != 1:
        raise BetahatError("the result must have one response, and still hold its data")
    if not (model.weights > 0).all():
        raise BetahatError("statsmodels counts a row of weight zero as an observation, and we do not; leave it out")


def _laid_out(columns: dict[Any, Any], formula: str, weights: Any) -> Design:
    name = None
    if weights is not None:
        name = next(name for count in range(len(columns) + 1) if (name := "weights" + "_" * count) not in columns)
        columns = {**columns, name: weights}
    table = read_table(columns, formula)
    return lay_out(formula_for(table, formula, name), table)


def _agree(ours: Any, theirs: Any) -> bool:
    return len(ours) == len(theirs) and bool(abs(theirs - ours).max() <= _CLOSE * abs(theirs).max())


def _by_formula(model: Any, weights: Any) -> Design | None:
    """With the columns in the result's order, the intercept first."""
    columns = dict(model.data.frame.items())
    if weights is not None:
        dropped, weights = sorted(getattr(model.data, "missing_row_idx", ())), list(weights)
        for row in dropped:
            weights.insert(row, None)
    design = _laid_out(columns, model.formula, weights)
    with working(PRECISIONS[0]):
        X, y, _ = design.columns(design.sample.whole())
        *ours, response = ([*map(float, results(vectors.values(column)))] for column in (*X, y))
    places = [next((j for j, own in enumerate(ours) if _agree(own, theirs)), -1) for theirs in model.exog.T]
    if sorted(places) != [*range(len(ours))] or not _agree(response, model.endog):
        return None
    places.sort(key=lambda place: bool(place or not design.intercept))
    return replace(design, regressors=[design.regressors[place] for place in places])


def _by_columns(model: Any, weights: Any) -> Design:
    pairs = [(model.endog_names, model.endog), *zip(model.exog_names, model.exog.T, strict=True)]
    ones = next((place for place, (_, values) in enumerate(pairs) if place and (values == 1).all()), None)
    named = [(str(name).replace("`", "'"), values) for place, (name, values) in enumerate(pairs) if place != ones]
    if len(dict(named)) < len(named):
        raise BetahatError("the response and the columns of the result need distinct names")
    response, *terms = (name if re.fullmatch(NAME, name) else f"`{name}`" for name, _ in named)
    return _laid_out(dict(named), f"{response} ~ {' + '.join(terms or ['1'] if ones else ['0', *terms])}", weights)


def bring_in(result: Any) -> tuple[Design, list[str]]:
    """The design, and what a reader must know of how it differs."""
    _refuse_others(result)
    model, design, notes = result.model, None, []
    weights = model.weights if (model.weights != 1).any() else None
    if isinstance(getattr(model, "formula", None), str):
        with suppress(BetahatError):  # It is Python, of which we read only the part that R shares.
            design = _by_formula(model, weights)
        if not design:
            notes.append("The formula does not give these columns as we read it, so they are kept only by name.")
    design = design or _by_columns(model, weights)
    if result.df_resid != len(design.sample) - len(design.regressors) and model.rank == len(design.regressors):
        raise BetahatError("the result's degrees of freedom are not those of least squares on its columns")
    if design.intercept and not (model.exog[:, 0] == 1).all():
        notes.append("The intercept comes first here, though not in the statsmodels result.")
    if bool(model.k_constant) != design.intercept:
        notes.append("R² and F are centred here only with a column of ones, so they differ from those of statsmodels.")
    return design, notes
