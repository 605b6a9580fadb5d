"""What E, Var, Cov, se, bias and their kin mean: of the model, estimated, or of the sample."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import (
    Symbol,
    Written,
    family_name,
    inside,
    is_number,
    name_of,
    symbols_in,
    written,
)
from betahat.checker.meanings import averages
from betahat.checker.meanings.averages import at_each_observation, centred_products
from betahat.checker.meanings.hypotheses import DEFAULT, Hypotheses, valued
from betahat.checker.meanings.names import observing, whole
from betahat.checker.meanings.scope import Mark, Scope, Unknown
from betahat.model import Expr
from betahat.model.operators import Moment
from betahat.proof import Undecided, normal_form
from betahat.reader import syntax as s


def random_in(scope: Scope) -> set[Expr]:
    return {fact.operands[0] for fact in scope.assumptions if isinstance(fact, (m.HasMean, m.IsRandom, m.IID))}


def _require_random(scope: Scope, value: Expr) -> None:
    """In a sum with nothing known to be random, that is the only estimate, or else the only unexplained letter."""
    names = m.free(valued(value, Hypotheses.values(scope.in_force)))
    unexplained = [each for each in names if each.name in scope.marked(Mark.GUESS)]
    if unexplained and random_in(scope).isdisjoint(names):
        meant = [each for each in unexplained if each.name.endswith(("_hat", "_tilde"))] or unexplained
        if len(meant) > 1 or scope.regression or meant[0].name == "beta_hat" or not m.nodes_of(m.Plus, value):
            raise Unknown(f"we cannot tell what is random in {m.text(value)}")
        scope.state.implied[f"{meant[0].name} is random"] = (DEFAULT.of(m.IsRandom(meant[0])),)


def as_function(scope: Scope, whole: Expr) -> Expr | None:
    """A conditional moment as a formula in its conditions, if the hypotheses give one."""
    with suppress(Undecided):
        formula = normal_form(valued(whole, Hypotheses.values(scope.in_force)), scope.assumptions)
        if not any(node.given for node in m.nodes_of(Moment, formula)):
            return formula
    return None


def at_point(scope: Scope, whole: Expr, point: dict[Expr, Expr]) -> Expr:
    """Given that some of its conditions have these values."""
    if all(each.name in (name for name, word in scope.properties if word == "binary") for each in point):
        return m.moment_at(whole, point)
    formula = as_function(scope, whole)
    if formula is None or m.nodes_of(Moment, formula):
        raise Unknown(f"we know no formula for {m.text(whole)} in which to put the values of its conditions")
    return m.Named(m.replace(formula, point), f"{m.text(whole)} at {', '.join(map(m.text, point.values()))}")


def _sets_a_point(condition: s.Node) -> bool:
    """x = 3, x₀ or x*, unlike X or X = x."""
    at = written(condition.sides[-1] if isinstance(condition, s.Chain) else condition)
    if not at:
        return isinstance(condition, s.Chain)
    return at.symbol.letter in "xX" and bool(at.symbol.sup or at.symbol.sub in ("0", "h", "new"))


def moment(scope: Scope, kind: type, values: Sequence[Expr], given: Sequence[s.Node]) -> Expr:
    if any(value is sp.S.Zero for value in values):
        return sp.S.Zero
    if scope.moving and scope.regression and any({scope.m.beta, scope.m.y} <= m.free(value) for value in values):
        raise Unknown("under an expectation we cannot vary the coefficients apart from the true ones")
    for value in values:
        _require_random(scope, value)
    conditions: list[Expr] = []
    point: dict[Expr, Expr] = {}
    for node in given:
        item = node.sides[0] if isinstance(node, s.Chain) else node
        if isinstance(item, s.Dots):
            continue
        value = scope.build(item)
        random = random_in(scope)
        if _sets_a_point(node):
            if not (isinstance(node, s.Chain) and value in random and m.is_scalar(value)):
                raise Unknown("we cannot tell what the predictors are set to here")
            point[value] = scope.scalar(scope.build(node.sides[-1]))
        one_row = scope.m.regressors == "endogenous" or not scope.regression
        conditions += [value] if one_row and m.free(value) & random else sorted(m.free(value) & random, key=str)
    if scope.m.y in conditions:
        raise Unknown("a moment conditional on the responses is outside what we can decide")
    if kind is not m.Expectation:
        values = [m.Transposed(value) if m.shape(value)[0] == 1 != m.shape(value)[1] else value for value in values]
    whole = kind(*values, *dict.fromkeys(conditions))
    return at_point(scope, whole, point) if point else whole


def probability(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node]) -> Expr:
    """Of a ≤ b or a ≤ b ≤ c; or of y = 1 for a y that is 0 or 1, which is its mean."""
    (event,) = items
    signs = {relation.sign for relation in event.relations} if isinstance(event, s.Chain) else set()
    if isinstance(event, s.Chain) and signs == {"="} and "binary" in scope.properties_of(family_name(event.sides[0])):
        value = scope.build(event.sides[0])
        if is_number(event.sides[1], "0") or is_number(event.sides[1], "1"):
            return moment(scope, m.Expectation, [value if is_number(event.sides[1], "1") else m.minus(1, value)], given)
    if given or not isinstance(event, s.Chain) or not (signs <= set("<≤") or signs <= set(">≥")):
        raise Unknown("this probability is outside what we can decide")
    sides = [scope.scalar(scope.build(side)) for side in event.sides][:: 1 if signs <= set("<≤") else -1]
    if len(sides) == 2 and isinstance(sides[0], m.Abs):
        sides = [m.Negated(sides[1]), sides[0].arg, sides[1]]
    return m.Probability(*sides)


def expectation(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node]) -> Expr:
    """With one predictor, E(y | x = 3) is a point on the line."""
    model, at = scope.m, given[0].sides[-1] if len(given) == 1 and isinstance(given[0], s.Chain) else None
    if (
        at
        and scope.observed
        and model.k == 1
        and name_of(items[0]) in scope.letters.responses
        and name_of(at) not in ("x", "x_i")
    ):
        line = m.times(model.coefficient(1), scope.scalar(scope.build(at)))
        return m.plus(model.coefficient(0), line) if model.intercept else line
    return moment(scope, m.Expectation, [scope.build(items[0])], given)


def _of_sample(scope: Scope, items: Sequence[s.Node], estimated: bool) -> Expr | None:
    """Cov(x, y) and Var(x) may be those of the data."""
    letters = {found.symbol.name for item in items for found, _ in symbols_in(item)}
    bare = all(written(item) for item in items) and letters <= {"x", "X", "y", "Y", "z", "x_i", "y_i", "X_i", "Y_i"}
    fitted = letters in ({"y", "y_hat"}, {"y", "e"}) and all(map(written, items)) and not estimated
    of_line = bare and scope.m.k == 1 and (estimated or "x" in "".join(letters).lower())
    if not (scope.regression and (fitted or of_line)):
        return None
    likely = estimated or any(found.symbol.accent or found.symbol.letter in "rR" for found in scope.line.symbols)
    likely = likely and not scope.usage.has("limits")
    if scope.m.regressors != "fixed" and not likely and scope.usage.has("cross moments", "limits", "instruments"):
        return None
    divisor = scope.option("sample", ("n-1", "", "n") if likely else ("", "n-1", "n"))
    if not divisor:
        return None
    first, second = (at_each_observation(scope, item) for item in (items[0], items[-1]))
    if scope.m.i not in m.free(first) & m.free(second):
        raise Unknown("we cannot tell of which data this is the sample moment")
    return centred_products(scope, first, second) / (scope.m.n - 1 if divisor == "n-1" else scope.m.n)


def covariance(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node], estimated: bool = False) -> Expr:
    if not given and (sample := _of_sample(scope, items, estimated)) is not None:
        return sample
    value = moment(scope, m.Variance if len(items) == 1 else m.Covariance, [*map(scope.build, items)], given)
    return _estimated(scope, value) if estimated else value


def _estimated(scope: Scope, variance: Expr) -> Expr:
    """A variance with σ² replaced by its estimate."""
    if scope.usage.has("heteroskedastic errors", "weights", "instruments"):
        scope.mark(Mark.VARIANT, "the estimated variance")
    estimate = whole(scope, Symbol("sigma", "hat", sup="squared")) if "sigma_hat" in scope.usage.used else None
    return m.times(m.Over(estimate[0] if estimate else scope.m.s_squared, m.Power(scope.m.sigma, 2)), variance)


def standard_error(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node]) -> Expr:
    true_first = any(found.symbol.name == "sigma" for found in scope.line.symbols)
    return m.sqrt(scope.scalar(covariance(scope, items, given, scope.option("se", (not true_first, true_first)))))


def correlation(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node]) -> Expr:
    if not given and _of_sample(scope, items, False) is not None:
        return averages.correlation(scope, *(at_each_observation(scope, item) for item in items))
    of_column = scope.regression and any(m.shape(scope.build(item)) == (scope.m.n, 1) for item in items)
    with observing(scope, scope.m.i if of_column else scope.observation):  # A correlation is of two scalars.
        spreads = (scope.scalar(covariance(scope, [item, item], given)) for item in items)
        return m.Over(covariance(scope, items, given), m.sqrt(m.times(*spreads)))


def _error(scope: Scope, item: s.Node) -> Expr:
    """An estimator less what it estimates."""
    value, found = scope.build(item), written(item)
    if found and found.symbol.letter in (scope.letters.coefficient, "b", *scope.letters.coefficients):
        numbered = found.index if found.symbol.sub[:1].isdigit() or found.symbol.sub == "j" else None
        plain: s.Node = s.Name(
            item.span, scope.letters.coefficient if found.symbol.letter == "b" else found.symbol.letter
        )
        truth = scope.build(plain if numbered is None else s.Sub(item.span, plain, numbered))
    elif name_of(item).endswith("squared") or name_of(item) == "MSE":
        truth = m.Power(scope.m.sigma, 2)
    else:
        raise Unknown(f"we cannot tell what {m.text(value)} estimates")
    if m.shape(truth) != m.shape(value):
        raise Unknown(f"we cannot tell what {m.text(value)} estimates")
    return m.minus(value, truth)


def mean_squared_error(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node]) -> Expr:
    error = _error(scope, items[0])
    inner = m.is_scalar(error) or scope.option("MSE", (True, False))
    return moment(scope, m.Expectation, [error.T * error if inner else error * error.T], given)


def deviation(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node]) -> Expr:
    return m.sqrt(scope.scalar(covariance(scope, items, given)))


def bias(scope: Scope, items: Sequence[s.Node], given: Sequence[s.Node]) -> Expr:
    return moment(scope, m.Expectation, [_error(scope, items[0])], given)


def is_estimate(node: s.Node) -> bool:
    found = written(node.base if isinstance(node, s.Sup) and is_number(node.script, "2") else node)
    return bool(found and (found.symbol.accent in ("hat", "tilde") or found.symbol.letter in ("b", "e", "s")))


def spread_of_subscript(scope: Scope, found: Written) -> Expr | None:
    """σ with an estimator for its subscript: that estimator's variance. With s, or with a hat, it is estimated."""
    symbol, index = found.symbol, found.index
    if symbol.letter == "Sigma" and index is not None and not symbol.accent and is_estimate(index):
        return covariance(scope, [index], ()) if symbol.name not in scope.state.definitions else None
    if (
        symbol.letter not in ("s", "S", "sigma")
        or index is None
        or not scope.state.definitions.keys().isdisjoint((symbol.name, symbol.squared.name))
    ):
        return None
    inner = written(inside(index))
    if not inner or not is_estimate(inside(index)) or inner.symbol.letter in ("e", "s", "u", "epsilon"):
        return None
    return covariance(scope, [inside(index)], (), symbol.letter != "sigma" or bool(symbol.accent))
