"""The hypotheses of the model: its defaults, and what `model:` assumes."""

from __future__ import annotations

import re
from collections.abc import Callable

from betahat import model as m
from betahat.checker.declarations import forms as d
from betahat.checker.formulas.lines import Line
from betahat.checker.formulas.symbols import COVARIANCES, Symbol
from betahat.checker.judging import moments
from betahat.checker.judging.record import Record, origin_of
from betahat.checker.meanings.averages import column_for
from betahat.checker.meanings.hypotheses import Hypothesis, is_index
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Unknown
from betahat.checker.meanings.variables import variable
from betahat.checker.setting.models import model_of
from betahat.model import Assumption, Expr
from betahat.model import assumptions as names
from betahat.proof.context import Origin
from betahat.reader import syntax as s

_ESTIMATE = re.compile(r"b(?:_|$)|(?:beta|theta|w)_(?![ij]$)")
_OF_CHOICE = {
    ("intercept", True): names.INTERCEPT,
    ("regressors", "fixed"): names.FIXED_X,
    ("regressors", "random"): names.RANDOM_X,
}
_OF_OPTION = {
    **dict.fromkeys((names.FIXED_X, names.RANDOM_X), "regressors"),
    **dict.fromkeys((names.NORMAL_ERRORS, names.ERROR_COVARIANCE), "errors"),
    names.INTERCEPT: "intercept",
}


def open_model(scope: Meaning) -> None:
    """The defaults of the model, of which those that the caller pinned count as declared."""
    if terms := scope.letters.columns if scope.regression and not scope.options.model else ():
        columns = scope.first(lambda: tuple(column_for(scope, term.nodes[1]) for term in terms)).value
        if columns and all(m.shape(column) == (scope.m.n, 1) for column in columns):
            scope.m = model_of(scope.choices, columns)
    facts = list(scope.m.assumptions) if scope.regression else []
    if scope.regression and scope.m.regressors == "endogenous" and not scope.options.model:
        facts += [m.IID(each, words="the observations are a random sample") for each in m.free(scope.m.X) | {scope.m.y}]
    for fact in facts:
        pinned = scope.options.model or getattr(scope.options, _OF_OPTION.get(fact.name, "model")) is not None
        scope.hypotheses.add(Hypothesis(fact, Origin.DECLARED if pinned else Origin.DEFAULT))


def built(scope: Meaning, node: s.Node) -> Expr:
    def job() -> Expr:
        scope.observation, scope.moving = None, False
        return scope.build(node)

    scope.line = Line(s.Statement(node.span, (node,)))
    attempt = scope.first(job)
    if attempt.value is None:
        raise Unknown(str(attempt.error))
    return attempt.value


def whole_of(value: Expr) -> Expr:
    """The column or matrix of which it is the general entry."""
    if not (isinstance(value, m.Entry) and is_index(value.row)):
        return value
    return value.matrix if m.shape(value.matrix)[1] == 1 or is_index(value.col) else m.Column(value.matrix, value.col)


def _errors(record: Record) -> Expr | None:
    """One error, as the text's model writes it."""
    scope = record.scope
    if scope.regression:
        return scope.m.epsilon.at(scope.m.i) if scope.m.q == 1 else None
    return built(scope, scope.usage.errors[0]) if scope.usage.errors else None


def _moment(kind: type, value: Callable[[Record], Expr]) -> Callable[[Record, Hypothesis], None]:
    def state(record: Record, origin: Hypothesis) -> None:
        if (error := _errors(record)) is not None:
            moments.state(record, kind(error), value(record), origin)

    return state


def _variance(record: Record) -> Expr:
    scope = record.scope
    if scope.regression:
        return m.Power(scope.m.sigma, 2)
    span = scope.usage.errors[0].span
    return built(scope, s.Sup(span, s.Name(span, "sigma"), s.Number(span, "2")))


def _is_open(record: Record, origin: Hypothesis) -> bool:
    """Whether words can change the covariance of the errors. Once a formula has given it, only for a while."""
    scope = record.scope
    return scope.regression and scope.m.q == 1 and bool(origin.supposed or record.defaults(names.ERROR_COVARIANCE))


def _heteroskedastic(record: Record, origin: Hypothesis) -> None:
    scope, model = record.scope, record.scope.m
    if not _is_open(record, origin):
        return
    if letters := [name for name in COVARIANCES if name in scope.usage.used]:
        _spread_by(record, letters[0], origin)
        return
    law = m.HasCovariance(
        model.y, m.Diagonal(model.variances), name=names.ERROR_COVARIANCE, words="the errors are heteroskedastic"
    )
    scope.hypotheses.add(
        origin.of(law), origin.of(m.Greater(model.variances, 0, words="the error variances are positive"))
    )


def _spread_by(record: Record, letter: str, origin: Hypothesis) -> None:
    """Until a formula gives the covariance of the errors, it is the text's Σ, or its σ²Ω."""
    scope, model = record.scope, record.scope.m
    if letter in scope.usage.assigned or scope.usage.in_moments & scope.letters.errors or letter not in COVARIANCES[:2]:
        _correlated(record, origin)
        return
    matrix = scope.first(lambda: variable(scope, Symbol(letter), shape=(model.n, model.n))).value
    if matrix is None:
        _correlated(record, origin)
        return
    scaled = letter == "Omega" and "sigma" in scope.usage.used
    moments.state(
        record, m.Variance(model.epsilon), m.times(m.Power(model.sigma, 2), matrix) if scaled else matrix, origin
    )


def _correlated(record: Record, origin: Hypothesis) -> None:
    """Until a formula gives their covariance, it is unknown."""
    if _is_open(record, origin) and (span := origin.span):
        record.unread.append(d.Unread(d.Subject.ERRORS, span=span, note=span.text, supposed=origin.supposed))


def normal_errors(record: Record, origin: Hypothesis) -> None:
    scope = record.scope
    if (error := _errors(record)) is not None:
        variable = scope.m.y if scope.regression else whole_of(error)
        scope.hypotheses.add(origin.of(m.IsNormal(variable, name=names.NORMAL_ERRORS, words="the errors are normal")))


def _centred_predictors(model: m.LinearModel) -> list[Assumption]:
    words = "the predictors are centred"
    if model.k.is_Integer:
        return [m.Equal(model.x_bar(j), 0, words=words) for j in range(1, int(model.k) + 1)]
    rest = m.blocks([[m.Zeros(1, model.k)], [m.Eye(model.k)]]) if model.intercept else 1
    return [m.Equal(model.ones.T * model.X * rest, 0, words=words)]


def _zero_slopes(model: m.LinearModel) -> list[Assumption]:
    slopes = m.blocks([[m.Zeros(model.k, 1), m.Eye(model.k)]]) * model.beta if model.intercept else model.beta
    return [m.Equal(model.coefficient(1) if model.k == 1 else slopes, 0, words="the slopes are zero")]


def _facts(facts: Callable[[m.LinearModel], list[Assumption]]) -> Callable[[Record, Hypothesis], None]:
    return lambda record, origin: record.scope.hypotheses.add(
        *map(origin.of, facts(record.scope.m) * record.scope.regression)
    )


_HYPOTHESES: dict[str, Callable[[Record, Hypothesis], None]] = {
    "mean-zero errors": _moment(m.Expectation, lambda _: m.written(0)),
    "homoskedastic errors": _moment(m.Variance, _variance),
    "heteroskedastic errors": _heteroskedastic,
    "correlated errors": _correlated,
    "normal errors": normal_errors,
    "full rank": lambda record, origin: record.restate(origin, *record.defaults(names.FULL_RANK)),
    "centred predictors": _facts(_centred_predictors),
    "centred response": _facts(lambda model: [m.Equal(model.y_bar, 0, words="the response is centred")]),
    "orthonormal design": _facts(lambda model: [m.Equal(model.X.T * model.X, m.Eye(model.p))] * (not model.intercept)),
    "zero slopes": _facts(_zero_slopes),
}


def set_up(record: Record, declaration: d.Model) -> None:
    origin = origin_of(declaration)
    record.restate(origin, *record.defaults(*(_OF_CHOICE.get(choice, "-") for choice in declaration.choices)))
    for word in declaration.words:
        if word in _HYPOTHESES:
            _HYPOTHESES[word](record, origin)
    scope, usage = record.scope, record.scope.usage
    estimated = usage.has("least squares") or any(map(_ESTIMATE.match, usage.used))
    otherwise = not estimated and usage.has(*{"ridge", "weights", "instruments"}.intersection(declaration.words))
    denied = ("intercept", False) in declaration.choices and scope.m.intercept and not scope.options.model
    if scope.regression and (otherwise or denied):  # Its residuals are not those of the model's own fit.
        record.unread.append(d.Unread(d.Subject.FIT, span=declaration.span, note=declaration.span.text))
