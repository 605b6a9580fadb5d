"""Putting declarations in force: properties, meanings, and what `model:` assumes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from betahat import model as m
from betahat.checker.declarations import forms as d
from betahat.checker.formulas.lines import Line
from betahat.checker.formulas.shorthand import NEW_POINT
from betahat.checker.formulas.symbols import COVARIANCES, Symbol, Target, family_name, symbols_in, target_of
from betahat.checker.judging import moments
from betahat.checker.judging.record import Record, origin_of
from betahat.checker.meanings import definitions
from betahat.checker.meanings.averages import column_for
from betahat.checker.meanings.hypotheses import Hypothesis, is_index
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.quantities import role_of
from betahat.checker.meanings.scope import Mark, Unknown
from betahat.checker.meanings.spellings import FREE
from betahat.checker.meanings.variables import facts_of, variable
from betahat.checker.setting.equations import Equation
from betahat.checker.setting.inference import main_equation
from betahat.checker.setting.models import model_of
from betahat.context import Origin
from betahat.model import Assumption, Expr
from betahat.model import assumptions as names
from betahat.reader import syntax as s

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


def _build(scope: Meaning, node: s.Node) -> Expr:
    def job() -> Expr:
        scope.observation, scope.moving = None, False
        return scope.build(node)

    scope.line = Line(s.Statement(node.span, (node,)))
    attempt = scope.first(job)
    if attempt.value is None:
        raise Unknown(str(attempt.error))
    return attempt.value


def register(scope: Meaning, meaning: d.Meaning, *marks: Mark) -> None:
    """The meaning is built when it is first needed."""
    target = target_of(meaning.symbol)
    assert target
    whole = isinstance(meaning.value, d.Quantity) and meaning.value.name not in ("leverage", "mean")
    for key in (target.name, f"{target.name}[]"):
        scope.state.definitions.pop(key, None)
    scope.named.pop(target.name, None)
    scope.state.answers.pop(target.name, None)
    if role := role_of(meaning.value):
        scope.named[target.name] = role
        return
    scope.usage.meant.update((target.name, definitions.key_of(target)))
    key = target.name if whole else definitions.key_of(target)
    scope.pending[key] = partial(definitions.make_elsewhere, scope, None, target, meaning.value, *marks)


def check_meaning(scope: Meaning, meaning: d.Meaning) -> Expr | None:
    """Its value. Raises `Unknown` if it has none."""
    return None if role_of(meaning.value) or target_of(meaning.symbol).parameters else _build(scope, meaning.symbol)  # type: ignore[union-attr]


def _accented(node: s.Node) -> s.Node:
    return (
        s.Sub(node.span, _accented(node.base), node.index)
        if isinstance(node, s.Sub)
        else s.Accent(node.span, "hat", node)
    )


def fitted_meanings(scope: Meaning, equation: Equation, statement: s.Statement) -> Iterator[d.Meaning]:
    """The estimates of an equation that is not the model's are those of the fit that it describes."""
    main, span = main_equation(scope.usage), statement.span
    regressors = [term.regressor for term in equation.terms]
    response = statement.sides[0]
    if (
        equation.dotted
        or any(NEW_POINT.fullmatch(found.symbol.sub) for found, _ in symbols_in(response))
        or not target_of(response)
        or equation is main
    ):
        return
    if equation.fit and not equation.error:
        response = _unaccented(response)
    plain = family_name(response) in scope.letters.responses
    if main and plain and main.matrix != equation.matrix:
        return
    same = plain and (
        regressors == [term.regressor for term in main.terms] if main else set(regressors) <= {None, "x", "X"}
    )
    if same or scope.letters.fitted or (not main and plain and equation.terms[-1].coefficient.accent != "tilde"):
        return
    on = tuple(term.nodes[1] if term.nodes[1:] else s.Number(span, "1") for term in equation.terms)
    for term, part in zip(equation.terms, on, strict=True):
        symbol = term.nodes[0] if equation.fit else _accented(term.nodes[0])
        shared = main and not equation.fit and term.coefficient in [each.coefficient for each in main.terms]
        if not shared:
            yield d.Meaning(symbol, d.Quantity("coefficients", (response,), on, part), span=span)
    if equation.fit:
        named = statement.sides[1].terms[-1] if equation.error else statement.sides[0]  # type: ignore[attr-defined]
        yield d.Meaning(
            named, d.Quantity("residuals" if equation.error else "fitted values", (response,), on), span=span
        )


def _unaccented(node: s.Node) -> s.Node:
    if isinstance(node, s.Sub):
        return s.Sub(node.span, _unaccented(node.base), node.index)
    return node.base if isinstance(node, s.Accent) else node


def whole_of(value: Expr) -> Expr:
    """The column or matrix of which it is the general entry."""
    if not (isinstance(value, m.Entry) and is_index(value.row)):
        return value
    return value.matrix if m.shape(value.matrix)[1] == 1 or is_index(value.col) else m.Column(value.matrix, value.col)


def _is_own(scope: Meaning, target: Target) -> bool:
    """It is a variable of the text's own, which takes its properties wherever it is used."""
    known = target.name in scope.usage.meant or definitions.key_of(target) in scope.state.definitions
    return not known and definitions.standing_of(scope, target)[1] == FREE


def describe(record: Record, declaration: d.Described) -> None:
    scope, origin, said = record.scope, origin_of(declaration), declaration.properties
    for node in declaration.symbols:
        name, target = family_name(node), target_of(node)
        scope.properties |= {(name, word): origin for word in sorted(said)}
        if "unbiased" in said:
            record.unbiased.append((node, origin))
            if name in scope.usage.meant:
                _build(scope, node)
        stated = sorted(said - {*d.SHAPES, "arbitrary", "unknown", "unbiased", "independent", "uncorrelated"})
        if not (stated and target):
            continue
        scope.line = Line(s.Statement(node.span, (node,)))
        if _is_own(scope, target):
            _build(scope, node) if name in scope.state.variables else None
        else:
            _describe_known(record, whole_of(_build(scope, node)), stated, origin)
    if len(declaration.symbols) > 1 and said & {"independent", "uncorrelated"}:
        values = [whole_of(_build(scope, node)) for node in declaration.symbols]
        record.explain(*values)
        scope.hypotheses.add(*map(origin.of, _unrelated(record, values, "independent" in said)))


def _describe_known(record: Record, value: Expr, said: list[str], origin: Hypothesis) -> None:
    """Of the design, the errors or a defined quantity. What already follows is not assumed again."""
    scope, model = record.scope, record.scope.m
    of_model = scope.regression and value in (model.y, model.epsilon)
    for word in said:
        if value == model.X and word in ("full column rank", "fixed"):
            record.restate(origin, *record.defaults(names.FULL_RANK if word != "fixed" else names.FIXED_X))
        elif of_model and word == "normal":
            _HYPOTHESES["normal errors"](record, origin)
        elif word not in d.OF_LAW and not (of_model or isinstance(value, m.Named) and not record.foreign(value)):
            facts = facts_of(value, word) if word != "diagonal" else []
            scope.hypotheses.add(*(origin.of(fact) for fact in facts if not _follows(record, fact)))


def _follows(record: Record, fact: Assumption) -> bool:
    return isinstance(fact, m.Equal) and record.plausible(fact.lhs, fact.rhs)


def _unrelated(record: Record, values: list[Expr], independent: bool) -> list[Assumption]:
    model = record.scope.m
    if record.scope.regression and model.regressors != "endogenous" and {model.y, model.epsilon} & set(values):
        return []  # The errors of the model have their law given all else.
    if independent:
        return list(m.MutuallyIndependent(*values).assumptions)
    if record.scope.regression:
        values = [value if m.is_scalar(value) else m.Entry(value, model.i) for value in values]
    columns = [value if m.shape(value)[1] == 1 else m.Vec(value) for value in values]
    return [m.Equal(m.Covariance(*pair), 0) for pair in combinations(columns, 2)]


def _errors(record: Record) -> Expr | None:
    """One error, as the text's model writes it."""
    scope = record.scope
    if scope.regression:
        return scope.m.epsilon.at(scope.m.i) if scope.m.q == 1 else None
    return _build(scope, scope.usage.errors[0]) if scope.usage.errors else None


def _moment(kind: type, value: Callable[[Record], Expr]) -> Callable[[Record, Hypothesis], None]:
    def state(record: Record, origin: Hypothesis) -> None:
        if (error := _errors(record)) is not None:
            moments.state(record, kind(error), value(record), origin)

    return state


def _variance(record: Record) -> Expr:
    return (
        _build(
            record.scope,
            s.Sup(*(span := record.scope.usage.errors[0].span,), s.Name(span, "sigma"), s.Number(span, "2")),
        )
        if not record.scope.regression
        else m.Power(record.scope.m.sigma, 2)
    )


def _heteroskedastic(record: Record, origin: Hypothesis) -> None:
    scope, model = record.scope, record.scope.m
    if not record.defaults(names.ERROR_COVARIANCE) and not origin.supposed or not scope.regression or model.q != 1:
        return None
    if letters := [name for name in COVARIANCES if name in scope.usage.used]:
        return _spread_by(record, letters[0], origin)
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
        return _correlated(record, origin)
    matrix = scope.first(lambda: variable(scope, Symbol(letter), shape=(model.n, model.n))).value
    scaled = letter == "Omega" and "sigma" in scope.usage.used
    moments.state(
        record, m.Variance(model.epsilon), m.times(m.Power(model.sigma, 2), matrix) if scaled else matrix, origin
    )


def _correlated(record: Record, origin: Hypothesis) -> None:
    """Until a formula gives their covariance, it is unknown."""
    scope, model = record.scope, record.scope.m
    if not scope.regression or model.q != 1 or not (record.defaults(names.ERROR_COVARIANCE) or origin.supposed):
        return
    record.unread.append(d.Unread(d.Subject.ERRORS, span=origin.span, note=origin.span.text, supposed=origin.supposed))


def _normal(record: Record, origin: Hypothesis) -> None:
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
    "normal errors": _normal,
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
    scope = record.scope
    if (
        scope.regression
        and ("intercept", False) in declaration.choices
        and scope.m.intercept
        and not scope.options.model
    ):
        record.unread.append(d.Unread(d.Subject.FIT, span=declaration.span, note=declaration.span.text))


def end(record: Record) -> None:
    scope = record.scope
    scope.hypotheses.end()
    record.unread = [each for each in record.unread if not each.supposed]
    scope.properties = {key: origin for key, origin in scope.properties.items() if not origin.supposed}
    for name, implied in scope.state.implied.items():
        scope.hypotheses.lapsed += [each for each in implied if each.supposed]
        scope.state.implied[name] = tuple(each for each in implied if not each.supposed)
