"""All that a template can name: its functions, filters and tests, and the attributes of each kind of value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any

import sympy as sp
from jinja2.runtime import LoopContext
from markupsafe import Markup

from betahat import data, lessons, model, pictures, rewrite, typeset
from betahat.api import proving as api
from betahat.api import substitution
from betahat.data.estimates import Estimates
from betahat.data.fitting import Observation, Source
from betahat.data.general import FirstStage, FTest, GeneralFit
from betahat.data.prediction import Interval, Prediction
from betahat.errors import BetahatError, unknown
from betahat.lectures import fragments, limits, numbers
from betahat.lectures.fragments import Anova, Assumptions, Computed, Fragment, fragment
from betahat.lectures.sandbox import Listed, as_list, run_of
from betahat.lessons import fit_example
from betahat.lessons.fit_example.inference import coefficient_tables
from betahat.lessons.fit_example.parts import example
from betahat.lessons.fit_example.topics import NUMBERS, numbers_for
from betahat.model import LinearModel
from betahat.model.views import FEW, WrittenOut
from betahat.proof.trials.grid import MOST_CELLS

_TABLES = ("data", "residuals", "anova")
_PICTURES = "projection fitted_line residuals sum_of_squares leverage group_means dummies interactions bands ridge_path"
_BUILDERS = "E Var Cov gradient sqrt Eye Ones Zeros Norm Log Exp"
_MOST_WRITTEN_OUT = 30

# A method is followed by brackets, in which are the parameters that take text.
_FIT = "beta_hat fitted residuals hat_matrix residual_maker y_bar ss_total ss_regression ss_residual ms_regression "
_FIT += "s_squared r_squared adjusted_r_squared f_statistic X y n p estimate() "
_ATTRIBUTES: dict[Any, str] = {
    LinearModel: _FIT + "k q i j sigma beta epsilon centering identity ones covariance variances weights W Omega fit "
    "intercept names responses assumptions x() row() coefficient() sum() x_bar() s_xx() s_xy() s_yy() equation() "
    "equations() closed_form() named(name) value(name)",
    model.Regression: _FIT + "df covariance assumptions criterion() coefficients_of() standard_error() t() wald() f() "
    "f_against() leverage() without() cooks_distance() auxiliary() vif()",
    model.Node: "T definition shape rows cols at() inv() det() trace()",
    sp.MatrixBase: "T shape rows cols",
    sp.Rel: "lhs rhs",
    Estimates: "formula response terms intercept n p df_residual coefficients standard_errors t_values p_values X y "
    "fitted residuals ss_residual ss_total s_squared residual_sd r_squared notes least_squares t_critical() "
    "confidence_intervals() robust(kind) restricted(R) compare(smaller)",
    data.Fit: "df_regression ss_regression ms_regression adjusted_r_squared f f_p_value xtx xty yty xtx_inverse "
    "leverages hat_matrix model observations()",
    GeneralFit: "covariance test first_stages instruments restrictions",
    FirstStage: "fit test",
    FTest: "hypothesis f q df_residual p_value",
    Source: "name df sum_of_squares mean_square",
    Observation: "row x y weight fitted residual leverage",
    Prediction: "x value spread standard_error prediction_error confidence prediction",
    Interval: "lower upper",
    lessons.Derivation: "name title result steps assumptions",
    rewrite.Lines: "result steps",
    rewrite.Chain: "start unfold(reason) fold(reason) use(reason) work_out(reason) becomes(reason,relation) explain()",
    rewrite.Step: "lhs rhs reason",
    LoopContext: "index index0 revindex first last length",
}


def _method(name: str, texts: str, value: Any) -> Listed:
    return Listed(getattr(value, name), texts.replace(",", " "))


def _predict(fit: data.Fit, rows: Any, level: Any = 0.95) -> Any:
    if not isinstance(rows, dict):  # Text would be the name of a file.
        raise BetahatError('give the new rows by column, as in fit.predict({"x": [1, 2]})')
    return fit.predict(rows, level)


def _equation_of(fit: Estimates, digits: int | None = None, standard_errors: bool = False) -> Computed:
    return Computed(fit.equation(digits=digits, standard_errors=standard_errors, numbers="decimals"))


def _anova(fit: data.Fit) -> Anova:
    rows = Anova(fit.anova)
    rows.table = _table("anova", fit)
    return rows


_OWN: dict[type, dict[str, Callable[[Any], Any]]] = {
    Estimates: {"equation": lambda fit: Listed(partial(_equation_of, fit))},
    data.Fit: {"anova": _anova, "predict": lambda fit: Listed(partial(_predict, fit), "rows")},
    dict: {"items": lambda pairs: Listed(lambda: list(pairs.items()))},
}


@cache
def attributes(kind: type) -> Mapping[str, Callable[[Any], Any]]:
    found = {name: read for base, own in _OWN.items() if issubclass(kind, base) for name, read in own.items()}
    for entry in " ".join(names for base, names in _ATTRIBUTES.items() if issubclass(kind, base)).split():
        name, is_method, texts = entry.rstrip(")").partition("(")
        found[name] = partial(_method, name, texts) if is_method else attrgetter(name)
    return found


@lru_cache(maxsize=16)
def _general(m: LinearModel) -> LinearModel:
    """The algebra for a table is done in x and y and at generic n, as in the notes for a table."""
    return LinearModel(None, m.k, m.intercept, errors=m.errors, regressors=m.regressors) if m.design else m


def substituted(
    expr: Any,
    m: Any,
    predictors: Any = None,
    response: Any = None,
    values: Any = None,
    *,
    fit: Any,
    notation: Any = None,
) -> Any:
    """With no data of its own, it takes those of the fit."""
    if isinstance(fit, Estimates) and predictors is None and response is None:
        fit = fit.least_squares
        limits.within(fit.n * fit.p, MOST_CELLS, "entries in X; take the number from fit")
        predictors = [row[fit.intercept :] for row in fit.X] if fit.p > fit.intercept else None
        response = (fit.less_offset() if fit.offset else fit).y
        weights = {m.weights: [row.weight for row in fit.observations(range(fit.n))]} if fit.weights else {}
        values = weights | (values or {})
    return substitution.substitute(expr, m, predictors, response, values, notation=notation)


def _a_fit(fit: Any) -> Estimates:
    if not isinstance(fit, Estimates):
        raise BetahatError(f"this needs a fit, not {str(fit)[:40]!r}")  # Where there is none, `str` says so.
    return fit


def _worked(part: str, fit: Any, digits: int | None = None, level: Any = 0.95) -> Fragment:
    """A part of the worked example, or the numbers of a topic."""
    if part not in (*fit_example.PARTS, *NUMBERS):
        raise unknown("part", str(part), [*fit_example.PARTS, *NUMBERS])
    style: dict[str, Any] = {"digits": digits, "level": level}
    found = (
        [numbers_for(part, example(_a_fit(fit), **style))]
        if part in NUMBERS
        else fit_example.sections(_a_fit(fit), [part], **style)
    )
    if not found:
        raise BetahatError(f"this fit has no {part!r}")
    return Fragment(list(found[0].body), computed=True)


def _table(name: str, fit: Any, digits: int | None = None, level: Any = 0.95, *, m: Any = None) -> Fragment:
    if name == "assumptions":
        return Fragment(Assumptions(_general(m)))
    if name == "coefficients":
        return Fragment(coefficient_tables(example(_a_fit(fit), digits=digits, level=level), fit), computed=True)
    if name not in _TABLES:
        raise unknown("table", str(name), [*_TABLES, "coefficients", "assumptions"])
    whole = _worked(name, fit, digits, level)
    return replace(whole, source=[block for block in whole.source if isinstance(block, typeset.Tabular)])


def _figure(name: str, source: Any = None, *, m: Any, fit: Any, **options: Any) -> Fragment:
    if (own := str(name).replace("-", "_")) not in _PICTURES.split():
        raise unknown("figure", str(name), _PICTURES.replace("_", "-").split())
    source = source or (fit if isinstance(fit, Estimates) else m)
    return Fragment(getattr(pictures, own)(source, **options), computed=True)


def _equation(*sides: Any, relation: str = "=") -> typeset.Relation:
    """Beside a rounded number, = becomes ≈."""
    shown = [numbers.as_expression(side) for side in sides]
    rounded = [getattr(side, "is_rounded", False) is True for side in shown]
    signs = ["≈" if relation == "=" and any(pair) else relation for pair in zip(rounded, rounded[1:], strict=False)]
    return typeset.Relation(shown[0], *(part for pair in zip(signs, shown[1:], strict=True) for part in pair))


def _range(*ends: int) -> range:
    limits.within(len(range(*ends)), limits.IN_ALL[limits.TURNS], limits.TURNS)
    return range(*ends)


def functions(notation: Any) -> dict[str, Listed]:
    """For one lecture, which reads text in its notation and derives each topic once."""
    derive = cache(lessons.derive)
    return {
        **{name: Listed(getattr(model, name)) for name in _BUILDERS.split()},
        "LinearModel": Listed(LinearModel, "names responses errors regressors formula levels weights"),
        "Regression": Listed(model.Regression, "label"),
        "Variable": Listed(lambda name, rows=1, cols=1: model.Variable(name, rows, cols), "name"),
        "Symbol": Listed(lambda name, positive=None: sp.Symbol(name, real=True, positive=positive), "name"),
        "Matrix": Listed(lambda rows: numbers.operand(as_list(rows))),
        "Chain": Listed(lambda start, m, assume=(): lessons.Chain(start, m, assume), "", "m"),
        "equation": Listed(_equation, "relation"),
        "derive": Listed(lambda topic, m: derive(topic, _general(m)), "topic", "m"),
        "explain": Listed(partial(api.explain, notation=notation), "expr assume", "m"),
        "simplify": Listed(partial(api.simplify, notation=notation), "expr assume", "m"),
        "substitute": Listed(partial(substituted, notation=notation), "expr predictors values", "m fit"),
        "expand": Listed(lambda m, views=None, **named: typeset.expand(m, views, **named), "views", "m"),
        "table": Listed(_table, "name", "m fit"),
        "worked": Listed(_worked, "part", "fit"),
        "figure": Listed(_figure, "name", "m fit"),
        "range": Listed(_range),
        "zip": Listed(lambda *lists: list(zip(*map(as_list, lists), strict=False)), "lists"),
    }


def _written_out(value: Any, most: int = FEW) -> Any:
    limits.within(most, _MOST_WRITTEN_OUT, "rows or columns written out")
    return WrittenOut(value, most)


def _join(values: Any, between: str = "") -> Any:
    return run_of([part for value in as_list(values) for part in (between, value)][1:])


def _map(values: Any, name: str, *args: Any) -> list[Any]:
    if name not in FILTERS:
        raise unknown("filter", str(name), FILTERS)
    return [FILTERS[name]((), value, *args) for value in as_list(values)]


def _text(change: Callable[[str], str]) -> Listed:
    return Listed(lambda text: change(str.__str__(text)), "text")


def _of_numbers(function: Callable[[Any], Any]) -> Listed:
    return Listed(lambda values: function([*map(numbers.exact, as_list(values))]))


FILTERS: dict[str, Listed] = {
    "number": Listed(numbers.number),
    "round": Listed(numbers.decimals),
    "written_out": Listed(_written_out),
    "size": Listed(lambda value: typeset.Size(*model.shape(value))),
    "display": Listed(fragment),
    "steps": Listed(fragments.steps),
    "label": Listed(fragments.label, "name"),
    "numbered": Listed(lambda value: replace(fragment(value), numbered=True)),
    "boxed": Listed(lambda value: replace(fragment(value), boxed=True)),
    "brief": Listed(lambda value: replace(fragment(value), brief=True)),
    "frames": Listed(lambda value, title="": replace(fragment(value), frames=str(title)), "title"),
    "safe": _text(Markup),
    **{name: _text(getattr(str, name)) for name in ("upper", "lower", "capitalize")},
    "length": Listed(lambda values: len(as_list(values)), "values"),
    "first": Listed(lambda values: as_list(values)[0], "values"),
    "last": Listed(lambda values: as_list(values)[-1], "values"),
    "list": Listed(lambda values: list(as_list(values)), "values"),
    "reverse": Listed(lambda values: as_list(values)[::-1], "values"),
    "join": Listed(_join, "values between"),
    "map": Listed(_map, "values name args"),
    "abs": Listed(lambda value: abs(value)),
    "int": Listed(lambda value: int(value)),
    **{function.__name__: _of_numbers(function) for function in (min, max, sum)},
}
