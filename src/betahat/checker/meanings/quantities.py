"""The value of a quantity that a declaration names: of a fit of one thing on another, a sample or a matrix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from betahat import model as m
from betahat.checker.declarations.forms import CONSTANTS, OF_EIGEN, Quantity
from betahat.checker.formulas.symbols import is_number, written
from betahat.checker.meanings import averages
from betahat.checker.meanings.averages import at_each_observation, column_for
from betahat.checker.meanings.hypotheses import DEFAULT
from betahat.checker.meanings.names import observing
from betahat.checker.meanings.roles import project
from betahat.checker.meanings.scope import Scope, Unknown
from betahat.checker.meanings.subscripts import index_value
from betahat.checker.meanings.variables import size_of
from betahat.model import Expr, Regression
from betahat.model.spectra import Factored
from betahat.proof import plausible
from betahat.reader import syntax as s

# The role of each quantity that is the model's own where the declaration says no more.
ROLES = {
    **{"coefficients": "beta_hat", "slope": "slope", "intercept": "intercept", "fitted values": "fitted"},
    **{"residuals": "residuals", "hat matrix": "hat_matrix", "residual maker": "residual_maker", "errors": "epsilon"},
    **{"residual sum of squares": "ss_residual", "regression sum of squares": "ss_regression"},
    **{"total sum of squares": "ss_total", "R squared": "r_squared", "adjusted R squared": "adjusted_r_squared"},
    **{"residual variance": "s_squared", "ML variance": "ml_variance", "residual standard error": "root_mean_square"},
    **{"degrees of freedom": "residual_df", "F statistic": "f_statistic", "t statistic": "t_statistic"},
    **{"ridge estimator": "ridge", "GLS estimator": "gls", "IV estimator": "iv", "log-likelihood": "log_likelihood"},
    **{"error variance": "error_variance", "sample correlation": "correlation"},
    **{"ones": "ones", "matrix of ones": "all_ones", "centring matrix": "centering"},
}
_OF_FIT: dict[str, Callable[[Regression], Expr]] = {
    "fitted values": lambda fit: fit.fitted,
    "residuals": lambda fit: fit.residuals,
    "hat matrix": lambda fit: fit.hat_matrix,
    "residual maker": lambda fit: fit.residual_maker,
    "residual sum of squares": lambda fit: fit.ss_residual,
    "regression sum of squares": lambda fit: fit.ss_regression,
    "total sum of squares": lambda fit: fit.ss_total,
    "R squared": lambda fit: fit.r_squared,
    "adjusted R squared": lambda fit: fit.adjusted_r_squared,
    "residual variance": lambda fit: fit.s_squared,
    "ML variance": lambda fit: fit.ss_residual / fit.n,
    "residual standard error": lambda fit: m.sqrt(fit.s_squared),
    "degrees of freedom": lambda fit: m.written(fit.df),
    "F statistic": lambda fit: fit.f_statistic,
}


def role_of(quantity: object) -> str:
    return (
        ROLES.get(quantity.name, "") if isinstance(quantity, Quantity) and quantity == Quantity(quantity.name) else ""
    )


def _block(scope: Scope, node: s.Node) -> Expr:
    return scope.m.ones if is_number(node, "1") else column_for(scope, node)


def _side_by_side(node: s.Node) -> Sequence[s.Node]:
    return node.rows[0] if isinstance(node, s.Matrix) and len(node.rows) == 1 else [node]


def _side(scope: Scope, node: s.Node) -> Expr:
    with observing(scope, None):
        return scope.build(node)


def _restriction(scope: Scope, statement: s.Statement) -> tuple[Expr, Expr]:
    """R and r, from an equation that is linear in β."""
    left, right = (_side(scope, side) for side in statement.sides[:2])
    if scope.m.beta not in m.free(left) or scope.m.beta in m.free(right):
        raise Unknown("write a restriction with the coefficients on its left")
    scope.match(left, right)
    plain = isinstance(left, m.Times) and left.args[-1] == scope.m.beta
    return m.times(*left.args[:-1]) if plain else m.Transposed(m.Gradient(left, scope.m.beta)), right


def _fit(scope: Scope, quantity: Quantity) -> Regression:
    model = scope.m
    response = column_for(scope, quantity.of[0]) if quantity.of else model.y
    blocks = [_block(scope, cell) for node in quantity.on for cell in _side_by_side(node)]
    own = [
        m.column_of(model.X.at(model.i, j + 1), model.i, model.n) for j in range(model.p if model.p.is_Integer else 0)
    ]
    usual = blocks in ([], [model.X], own and [model.ones][: model.intercept] + own[model.intercept :])
    options: dict[str, Any] = {
        "weights": quantity.weights and column_for(scope, quantity.weights),
        "penalty": quantity.penalty and _side(scope, quantity.penalty),
        "instruments": [_block(scope, node) for node in quantity.instruments] or None,
        "restrictions": quantity.restriction and _restriction(scope, quantity.restriction),
    }
    if quantity.without and (row := index_value(scope, quantity.without)) is None:
        raise Unknown("we cannot tell which observation is left out")
    if usual and scope.regression:
        options |= {"intercept": model.intercept, "labels": model.labels}
    fit = Regression(response, model.X if usual and scope.regression else blocks, **options)
    return fit.without(row) if quantity.without else fit


def _coefficients(scope: Scope, quantity: Quantity) -> Expr:
    fit = _fit(scope, quantity)
    slopes = [node for node in quantity.on if not is_number(node, "1")]
    if quantity.name == "intercept" or (quantity.part and is_number(quantity.part, "1")):
        places = [place for place, node in enumerate(quantity.on) if is_number(node, "1")]
        if places[:1] != [0] and (quantity.on or not scope.m.intercept):
            raise Unknown("this fit has no intercept in its first column")
        return m.Entry(fit.beta_hat, 1)
    part = quantity.part or (slopes[0] if quantity.name == "slope" and len(slopes) == 1 else None)
    if part is None and (quantity.name == "coefficients" or fit.p == 1):
        return fit.beta_hat
    if part is None:
        if quantity.on or scope.m.k != 1:
            raise Unknown("this fit has several slopes; say for which regressor")
        return m.Entry(fit.beta_hat, fit.p)
    if fit.p == len(quantity.on) and part in quantity.on:
        return m.Entry(fit.beta_hat, quantity.on.index(part) + 1)
    return fit.coefficients_of(_block(scope, part))


def _member(scope: Scope, condition: s.Statement | None) -> Expr:
    """1 for an observation that meets the condition d = 0 or d = 1, and 0 for the others."""
    if condition is None:
        return m.written(1)
    subject, level = condition.sides[:2]
    found = written(subject)
    if condition.relations[0].sign != "=" or not found or not (is_number(level, "0") or is_number(level, "1")):
        raise Unknown("a group is given as d = 0 or d = 1, for a variable that is binary")
    dummy = at_each_observation(scope, subject)
    if "binary" not in scope.properties_of(found.symbol.name) | scope.properties_of(found.symbol.base.name):
        raise Unknown(f"{m.text(dummy)} is not declared binary")
    return dummy if is_number(level, "1") else m.minus(1, dummy)


def _of_sample(scope: Scope, quantity: Quantity, name: str) -> Expr:
    values = [at_each_observation(scope, node) for node in quantity.of]
    if quantity.name in ("count", "share"):
        count = averages.share_of(scope, _member(scope, quantity.where), None, name)
        return count if quantity.name == "count" else count.definition / scope.m.n
    if len(values) != 1 + (quantity.name in ("sample covariance", "sample correlation")):
        raise Unknown(f"say of what {name} is the {quantity.name}")
    if quantity.name == "mean" and quantity.where:
        return averages.share_of(scope, _member(scope, quantity.where), values[0], name)
    if quantity.name == "mean":
        return averages.mean(scope, values[0], scope.m.i)
    if quantity.name == "sample correlation":
        return averages.correlation(scope, *values)
    divisor = scope.m.n - scope.ask("the divisor of a sample variance", ("n-1", "n")).count("1")
    spread = averages.centred_products(scope, values[0], values[-1]) / divisor
    return m.sqrt(spread) if quantity.name == "sample deviation" else spread


def _matrix(scope: Scope, quantity: Quantity, name: str) -> Expr:
    if len(quantity.of) != 1:
        raise Unknown(f"say of which matrix {name} is the {quantity.name}")
    return _side(scope, quantity.of[0])


def _place(scope: Scope, quantity: Quantity) -> Expr | None:
    """Which one of a family is meant: by `for`, or by the index of the name."""
    return index_value(scope, quantity.part) if quantity.part else next(iter(scope.bound.values()), None)


def _eigen(scope: Scope, matrix: Expr, name: str, values: str, ordered: bool) -> m.Eigen:
    """All names for one matrix share a decomposition."""
    if not plausible(matrix, m.Transposed(matrix), scope.assumptions):
        raise Unknown(f"we can follow eigenvalues only of a symmetric matrix, and {m.text(matrix)} need not be one")
    made = (fact for fact in scope.assumptions if isinstance(fact, Factored) and fact.method == "Eigen")
    names = next((f"{fact.factors[0].name} {fact.factors[1].name}" for fact in made if fact.lhs == matrix), "")
    eigen = m.Eigen(matrix, names=names or f"T_{name} {values}", ordered=ordered)
    scope.state.implied[name] = tuple(map(DEFAULT.of, eigen.assumptions))
    scope.usage.meant.update(eigen.names.split())
    return eigen


def _of_spectrum(scope: Scope, quantity: Quantity, name: str) -> Expr:
    """Unless the pairs are ordered, the first is any one."""
    is_vector, place = quantity.name.endswith("vector"), _place(scope, quantity) or 1
    matrix, ordered = scope.square(_matrix(scope, quantity, name)), quantity.name.startswith("ordered")
    eigen = _eigen(scope, matrix, name, f"lambda_{name}" if is_vector else name, ordered)
    if quantity.name.endswith("eigenvalues") and not scope.bound:
        return eigen.values
    value = eigen.vector(place) if is_vector else m.Entry(eigen.values, place)
    if scope.state.answers.setdefault(f"the name of {m.text(value)}", name) != name:
        raise Unknown(f"say which {quantity.name} {name} is, as in for 2")
    if quantity.name != "eigenvector":
        return value
    length = m.Entry(m.Variable(f"c_{name}", eigen.values.rows), place)
    scope.state.implied[name] += (DEFAULT.of(m.Differ(length, 0)),)
    return length * value


def _singular_values(scope: Scope, quantity: Quantity, name: str) -> Expr:
    svd = m.SVD(_matrix(scope, quantity, name), names=f"U_{name} {name} V_{name}")
    scope.state.implied[name] = tuple(map(DEFAULT.of, svd.assumptions))
    return m.Entry(svd.d, place) if (place := _place(scope, quantity)) else svd.d


def _constant(scope: Scope, quantity: Quantity, name: str) -> Expr:
    size = size_of(scope, quantity.size) if quantity.size else scope.m.n
    if quantity.name == "unit vector":
        if (place := _place(scope, quantity)) is None:
            raise Unknown(f"say for which index {name} is the unit vector")
        return m.Unit(place, size)
    if quantity.name == "ones":
        return m.Ones(size)
    return m.Ones(size, size) if quantity.name == "matrix of ones" else m.Eye(size) - m.Ones(size, size) / size


def _projection(scope: Scope, quantity: Quantity, _: str) -> Expr:
    blocks = [_block(scope, node) for node in quantity.on or quantity.of] or [scope.m.X]
    return project(m.blocks([blocks]) if len(blocks) > 1 else blocks[0])


_OTHERS: dict[str, Callable[[Scope, Quantity, str], Expr]] = {
    **dict.fromkeys(("coefficients", "slope", "intercept"), lambda scope, quantity, _: _coefficients(scope, quantity)),
    "leverage": lambda scope, quantity, _: _fit(scope, quantity).leverage(scope.m.i),
    **dict.fromkeys(OF_EIGEN, _of_spectrum),
    **dict.fromkeys(CONSTANTS, _constant),
    "singular values": _singular_values,
    "projection": _projection,
}


def value_of(scope: Scope, quantity: Quantity, name: str) -> Expr:
    if quantity.name in _OF_FIT:
        return _OF_FIT[quantity.name](_fit(scope, quantity))
    if quantity.name in ROLES.keys() - _OTHERS.keys() - {"sample correlation"}:
        raise Unknown(f"the {quantity.name} is that of the model, so nothing can follow it")
    return _OTHERS.get(quantity.name, _of_sample)(scope, quantity, name)
