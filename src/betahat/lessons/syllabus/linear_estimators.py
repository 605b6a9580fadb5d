"""The steps that every estimator of the form Ay shares."""

from collections.abc import Iterable
from typing import Any

from betahat.lessons.items import Assume
from betahat.model import Assumption, E, Expr, LinearModel, Var, Zeros
from betahat.model.assumptions import ERROR_COVARIANCE, NORMAL_ERRORS
from betahat.rewrite import Chain, Distribution
from betahat.rewrite import rules as r

SPHERICAL = {"errors": ("spherical", "normal"), "regressors": "fixed"}
NORMAL = {"errors": "normal", "regressors": "fixed"}


def normality(m: LinearModel) -> Assume:
    return Assume(*(fact for fact in m.assumptions if fact.name == NORMAL_ERRORS))


def error_covariance(m: LinearModel) -> Assumption:
    return next(fact for fact in m.assumptions if fact.name == ERROR_COVARIANCE)


def spherical_normal(m: LinearModel) -> tuple[Expr, str, Distribution]:
    """The hypothesis of the theorems on exact distributions."""
    return m.epsilon, "~", Distribution("N", Zeros(m.n), m.sigma**2 * m.identity)


def mean_of(estimator: Expr, m: LinearModel, assume: Iterable[Any] = ()) -> Chain:
    """Down to AXβ, with whatever cancels cancelled."""
    return (
        Chain(E(estimator), m, assume)
        .unfold(estimator)
        .apply(r.linearity)
        .merge()
        .apply(r.known_moments)
        .apply(r.cancel_inverses, routine=False)
    )


def variance_of(estimator: Expr, m: LinearModel, assume: Iterable[Any] = ()) -> Chain:
    """Down to A Var(y) A', with whatever cancels cancelled."""
    return (
        Chain(Var(estimator), m, assume)
        .unfold(estimator)
        .apply(r.variance_of_linear, r.transpose, reason=r.variance_of_linear.reason)
        .merge()
        .apply(r.known_moments, r.scalars_first, r.drop_identities)
        .apply(r.cancel_inverses, routine=False)
    )
