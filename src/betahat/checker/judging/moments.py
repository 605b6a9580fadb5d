"""Stated moments: which are of the primitive random variables, and what hypothesis each becomes."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.declarations import forms as d
from betahat.checker.formulas.symbols import Symbol, Written, name_of
from betahat.checker.judging.record import Record, extras, is_constant
from betahat.checker.meanings.hypotheses import Hypothesis, is_index
from betahat.checker.meanings.layouts import is_laid_out
from betahat.checker.meanings.roles import covariance
from betahat.checker.meanings.scope import index_symbol
from betahat.model import Expr
from betahat.model import assumptions as names
from betahat.model.operators import Moment
from betahat.proof import Undecided, normal_form
from betahat.proof.laws import common_variance

_LINEAR = (m.Times, m.Transposed, m.Entry, m.Row, m.Power, m.Over)


def is_primitive(record: Record, moment: Expr) -> bool:
    """A moment, or a limit, of products of the variables that data arise from, and of no estimate."""
    model = record.scope.m

    def is_plain(node: Expr) -> bool:
        if node == model.epsilon or node == model.X or not isinstance(node, m.Node) or isinstance(node, m.Variable):
            return True
        if isinstance(node, m.Named) and not record.scope.regression:  # The error of a second equation is solved for.
            return node.name in map(name_of, record.scope.usage.errors)
        return isinstance(node, _LINEAR) and getattr(node, "exponent", 2) == 2 and all(map(is_plain, node.operands))

    if isinstance(moment, m.Over) and isinstance(moment.numerator, m.Covariance):  # A correlation.
        moment = moment.numerator
    return isinstance(moment, (Moment, m.Plim)) and all(map(is_plain, moment.args[: getattr(moment, "arity", 1)]))


def is_open(record: Record, moment: Expr, *more: m.Assumption) -> bool:
    """Whether the hypotheses so far leave it unknown."""
    with suppress(Undecided):
        return has_moment(normal_form(record.valued(moment), record.assumptions(extras(*more))))
    return True


def noise_in(record: Record, value: Expr) -> tuple[Expr, tuple[Expr, ...]] | None:
    """The random variable that a value is, or is the error of, and the indices if it is one general entry."""
    scope, place = record.scope, tuple[Expr, ...]()
    if isinstance(value, m.Entry) and all(is_index(each) or each == 1 for each in value.args[1:]) and value.row != 1:
        value, place = value.matrix, tuple(filter(is_index, value.args[1:]))
    if scope.regression and value in (scope.m.y, scope.m.epsilon):
        return (scope.m.y, place) if scope.m.regressors != "endogenous" else None
    sampled = any(isinstance(fact, m.IID) and fact.variable == value for fact in record.assumptions())
    return (value, place) if isinstance(value, m.Variable) and value != scope.m.X and not sampled else None


def spread_of(record: Record, moment: Expr) -> tuple[Expr, tuple[Expr, ...]] | None:
    """What Var(ε), E[εε'] or E[εᵢ²] is the covariance of."""
    if isinstance(moment, m.Variance):
        return noise_in(record, moment.arg)
    inner = moment.arg if isinstance(moment, m.Expectation) else None
    outer = isinstance(inner, m.Times) and len(inner.args) == 2 and inner.args[1] == m.Transposed(inner.args[0])
    if inner is None or not (outer or (isinstance(inner, m.Power) and inner.exponent == 2)):
        return None
    noise = noise_in(record, inner.args[0])
    return noise if noise and record.plausible(m.Expectation(inner.args[0], *moment.given), 0) else None


def is_of_two_errors(record: Record, moment: Expr) -> bool:
    """Cov(εᵢ, εⱼ)."""
    noises = [noise_in(record, each) for each in moment.args[:2]] if isinstance(moment, m.Covariance) else []
    places = {noise[1] for noise in noises if noise and noise[0] == record.scope.m.y and noise[1]}
    return record.scope.regression and len(places) == 2


def _matrix_of(value: Expr, place: tuple[Expr, ...], rows: Expr) -> Expr:
    """The covariance of uncorrelated entries that have this variance."""
    index = next((each for each in (*place, *filter(is_index, m.free(value))) if each in m.free(value)), None)
    return m.times(value, m.Eye(rows)) if index is None else m.Diagonal(m.column_of(value, index, rows))


def _of_errors(record: Record, place: tuple[Expr, ...], value: Expr, origin: Hypothesis) -> bool:
    scope, model = record.scope, record.scope.m
    each = value if m.is_scalar(value) else common_variance(model.y, value)
    if each is not None and is_constant(each) and each != 0 and (each is value or isinstance(value, m.Times)):
        scope.hypotheses.add(origin.of(m.Equal(m.Power(model.sigma, 2), each), value=True))
        return True
    whole = _matrix_of(value, place, model.n) if m.is_scalar(value) and model.n != 1 else value
    if model.y in m.free(value) or has_moment(value) or m.shape(whole) != (model.n, model.n):
        return False
    if not (record.foreign(value) or model.X in m.free(value) or record.plausible(whole, 0, ">=")):
        return False
    if m.free(value) - {model.n} == {model.sigma} and not record.plausible(
        m.Gradient(m.Trace(whole) / model.sigma**2, model.sigma), 0
    ):
        return False
    factors = whole.args if isinstance(whole, m.Times) else (whole,)
    for matrix in (each for each in record.foreign(whole) if m.shape(each) == (model.n, model.n)):
        scaled = matrix in factors and len(factors) <= 2 and m.Transposed(matrix) not in factors
        scope.hypotheses.add(*[origin.of(m.PositiveDefinite(matrix))] * (scaled or m.Power(matrix, -1) in factors))
    scope.hypotheses.add(origin.of(m.HasCovariance(model.y, whole, name=names.ERROR_COVARIANCE)))
    return True


def _for_these_indices(record: Record, fact: m.Equal, origin: Hypothesis) -> None:
    """An i ≠ j beside it holds for this fact alone, so the fact gets indices of its own.

    Without one, a single value for Cov(εᵢ, εⱼ) is hardly meant of the variances too.
    """
    local = [each.content for each in record.scope.hypotheses.local if isinstance(each.content, m.Differ)]
    pair = sorted(filter(is_index, m.free(fact.lhs) - m.free(fact.rhs)), key=str)
    one_variable = (
        len({node.matrix for node in m.nodes_of(m.Entry, fact.lhs)}) == 1 == len(m.free(fact.lhs) - {*pair})
        or record.scope.regression
    )
    distinct = local[0] if local else None
    if not local and len(pair) == 2 and one_variable and not isinstance(fact.lhs, m.Variance):
        distinct = m.Differ(*pair)
    own = {index: index_symbol(f"{index}'") for index in distinct.operands} if distinct else {}
    facts = [each.mapped(lambda side: m.replace(side, own)) for each in (*filter(None, [distinct]), fact)]
    record.scope.hypotheses.add(*map(origin.of, facts))


def _of_family(
    record: Record, moment: Expr, spread: tuple[Expr, tuple[Expr, ...]], value: Expr, origin: Hypothesis
) -> None:
    """The variance of each member of a family. They are uncorrelated, unless the text writes a covariance of two."""
    scope, (family, place) = record.scope, spread
    described = scope.properties_of(family.name) & {"iid", "independent", "uncorrelated"}
    unrelated = described or scope.usage.has("uncorrelated errors")
    whole = family if m.shape(family)[1] == 1 else m.Vec(family)
    matrix, words = _matrix_of(value, place, m.shape(whole)[0]), f"{m.text(moment)} = {m.text(value)}"
    if (family.name in scope.usage.covaried or f"{family.name}_t" in scope.usage.assigned) and not unrelated:
        scope.hypotheses.add(origin.of(m.Equal(moment, value)))
    elif is_laid_out(scope):
        means = [fact for fact in record.assumptions() if isinstance(fact, m.HasMean) and fact.variable == family]
        scope.hypotheses.add(
            *extras(m.HasMean(family, sp.S.Zero)) * (not means), origin.of(m.HasCovariance(whole, matrix, words=words))
        )
    else:
        scope.hypotheses.add(
            origin.of(m.Equal(m.Variance(whole), matrix, words=f"{words}, and its values are uncorrelated"))
        )


def _restated(record: Record, moment: Expr, origin: Hypothesis) -> None:
    """E(ε) = 0 and Var(ε) = σ²I follow from the defaults, and are also how a text states them."""
    model, spread = record.scope.m, spread_of(record, moment)
    noises = [noise_in(record, each) for each in moment.args[: getattr(moment, "arity", 1)]]
    of_errors = all(noise and noise[0] == model.y for noise in noises)
    if isinstance(moment, m.Expectation) and of_errors:
        record.restate(origin, *record.defaults(names.MEAN_ZERO_ERRORS))
    elif of_errors or (spread and spread[0] == model.y):
        apart = record.scope.usage.has("uncorrelated errors") or not (spread and spread[1])
        record.restate(origin, *record.defaults(names.ERROR_COVARIANCE) * apart)


def of_recursion(record: Record, lhs: Expr, rhs: Expr, origin: Hypothesis) -> None:
    """A series starts at the text's y₀, and its last term is an innovation."""
    scope, series = record.scope, lhs.matrix
    if not isinstance(series, m.Variable) or not isinstance(rhs, m.Plus):
        return
    if isinstance(last := rhs.args[-1], m.Entry) and last.row == lhs.row and isinstance(last.matrix, m.Variable):
        scope.hypotheses.add(*extras(m.Innovations(last.matrix, series)))
    if scope.usage.has("stationary"):
        scope.hypotheses.add(origin.of(m.Stationary(series)))
    elif scope.usage.uses(f"{series.name}_0"):
        start = scope.first(lambda: scope.scalar(scope.resolve(Written(Symbol(series.name, sub="0")))[0])).value
        scope.hypotheses.add(*[] if start is None else [origin.of(m.StartsAt(series, start))])


def _as_covariance(record: Record, moment: Expr, value: Expr) -> tuple[Expr, Expr]:
    """A correlation gives a covariance, once the variances are known."""
    if isinstance(moment, m.Over) and not is_open(record, moment.denominator):
        return moment.numerator, m.times(value, normal_form(record.valued(moment.denominator), record.assumptions()))
    return moment, value


def _given_parameter(record: Record, moment: Expr, value: Expr, origin: Hypothesis) -> bool:
    """E(yᵢ | θ) and Var(yᵢ | θ), for a θ that all members share, as moments of the whole column."""
    noise = noise_in(record, moment.arg) if type(moment) in (m.Expectation, m.Variance) and moment.given else None
    if not noise or len(noise[1]) != 1 or record.scope.regression or record.scope.usage.has("correlated errors"):
        return False
    (family, place), rows = noise, noise[0].rows
    if family.cols != 1 or not all(isinstance(each, m.Variable) and m.is_scalar(each) for each in moment.given):
        return False
    kind = m.Variance if type(moment) is m.Variance else m.Expectation
    whole = _matrix_of(value, place, rows) if kind is m.Variance else m.column_of(value, place[0], rows)
    words = f"{m.text(moment)} = {m.text(value)}" + ", and its values are uncorrelated" * (kind is m.Variance)
    record.scope.hypotheses.add(origin.of(m.Equal(kind(family, *moment.given), whole, words=words)))
    return True


def state(record: Record, moment: Expr, value: Expr, origin: Hypothesis) -> bool:
    """Put a stated moment in force, in place of any default. False if it cannot be one."""
    moment, value = _as_covariance(record, moment, value)
    scope, model, spread = record.scope, record.scope.m, spread_of(record, moment)
    record.explain(moment, value)
    if record.plausible(moment, value):
        _restated(record, moment, origin)
    elif spread and spread[0] == model.y and scope.regression:
        if not _of_errors(record, spread[1], value, origin):
            return False
    elif (
        is_of_two_errors(record, moment)
        and not any(map(is_index, m.free(value)))
        and (old := covariance(scope)) is not None
    ):
        whole = m.plus(old, m.times(value, m.minus(m.Ones(model.n, model.n), model.identity)))
        words = f"{m.text(moment)} = {m.text(value)} for different observations"
        scope.hypotheses.add(origin.of(m.HasCovariance(model.y, whole, name=names.ERROR_COVARIANCE, words=words)))
        record.unread = [each for each in record.unread if each.subject is not d.Subject.ERRORS]
    elif spread and spread[1] and not scope.usage.has("correlated errors") and not moment.given:
        _of_family(record, moment, spread, value, origin)
    elif (
        isinstance(moment, m.Expectation)
        and value == 0
        and (noise := noise_in(record, moment.arg))
        and noise[1]
        and is_laid_out(scope)
    ):
        scope.hypotheses.add(origin.of(m.HasMean(noise[0], sp.S.Zero)))
    elif not _given_parameter(record, moment, value, origin):
        _for_these_indices(record, m.Equal(moment, value), origin)
        return True
    if spread and spread[0] == model.y and (not spread[1] or m.free(value) - {model.sigma}):  # It says what words did.
        record.unread = [each for each in record.unread if each.subject is not d.Subject.ERRORS]
    return True
