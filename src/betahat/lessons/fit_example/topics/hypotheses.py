"""Numbers for restrictions and for nested models."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from betahat.data.arithmetic.precision import rational_matrix, results
from betahat.data.fitting import Fit
from betahat.data.general import FTest, GeneralFit
from betahat.data.summary import errors_of
from betahat.errors import BetahatError
from betahat.lessons.fit_example.context import Example, names_of, product_of, worked
from betahat.lessons.fit_example.inference import verdict
from betahat.lessons.fit_example.numbers import some
from betahat.lessons.fit_example.topics.working import count, found, quantity, stated, table
from betahat.model import Expr, Named, Over, Power, Variable
from betahat.typeset import Block, Code, Display, Paragraph, equal, prose

_MOST_WORKED = 6


def _last_term(fit: Fit) -> list[list[int]]:
    """The rows of R that set its coefficients to zero."""
    stems = [re.sub(r"\[[^\]]*\]", "", term) for term in fit.terms]
    places = [at for at, stem in enumerate(stems) if stem == stems[-1]]
    return [[int(at == j) for j in range(fit.p)] for at in (places if len(places) < fit.p else places[-1:])]


def _required(fit: GeneralFit) -> FTest:
    if not fit.test:
        raise BetahatError(fit.notes[-1])
    return fit.test


def _estimator(fit: Fit | GeneralFit) -> Iterator[Block]:
    if fit.instruments or fit.kind:
        yield Paragraph(f"The method here is {fit.method[0].lower()}{fit.method[1:]}.")


def restricted(ex: Example) -> Iterator[Block]:
    full, given, numbers = ex.estimator, ex.choices.restrict, ex.statistics
    chosen = _last_term(ex.fit) if given is None else given
    fit = full.restricted(*chosen) if isinstance(chosen, tuple) else full.restricted(chosen)
    R, r = Variable("R", len(fit.r), fit.p), Variable("r", len(fit.r))
    yield from _estimator(full)
    yield prose(
        "{} {}. In matrices, these have",
        "No restrictions were given, so we set the last term to zero:" if given is None else "The restrictions are",
        Code(", ".join(fit.restrictions)),
    )
    rows = [... if at is ... else fit.R[at] for at in some(len(fit.r), _MOST_WORKED)]
    yield Display(equal(R, numbers.matrix(R, rows, share=0.7)), equal(r, numbers.column(r, fit.r)), end=".")
    if fit.p <= _MOST_WORKED and not fit.instruments:
        yield from _by_the_formula(ex, fit, R, r)
    columns = {"Unrestricted": full.coefficients, errors_of(full): full.standard_errors, "Restricted": fit.coefficients}
    yield table(ex, "Term", names_of(fit), columns | {("", errors_of(fit)): fit.standard_errors})
    yield from _tested(ex, _required(fit), "The restrictions raise", "the restrictions hold")


def _by_the_formula(ex: Example, fit: GeneralFit, R: Expr, r: Expr) -> Iterator[Block]:
    """β̂ less (X'X)⁻¹R'λ, where λ solves R(X'X)⁻¹R'λ = Rβ̂ − r."""
    numbers, beta_hat = ex.statistics, Variable("beta_hat", fit.p)
    rows, inverse = (rational_matrix(grid) for grid in (fit.R, ex.fit.xtx_inverse))
    estimates, right = (rational_matrix([values]).transpose() for values in (ex.fit.coefficients, fit.r))
    gap, side = rows * estimates - right, inverse * rows.transpose()
    multiplier = (rows * side).solve(gap)

    def shown(name: Expr, matrix: Any) -> Expr:
        return numbers.matrix(name, [results(row) for row in matrix.tolist()], share=0.6)

    K = Variable("K", fit.p, len(fit.r))
    yield prose("Write {} for {}. The unrestricted estimates and this matrix are", K, ex.xtx.inv() * R.T)
    yield Display(equal(beta_hat, shown(beta_hat, estimates)), equal(K, shown(K, side)), end=".")
    yield Paragraph("The multiplier comes from the gap that the estimates leave, and then closes it:")
    weight = Named((R * K).inv() * (R * beta_hat - r), "lambda")
    in_place = product_of(Power(shown(R * K, rows * side), -1), shown(r, gap))
    yield worked(weight, weight.definition, in_place, shown(r, multiplier), end=",")
    estimator = Named(beta_hat - K * weight, "beta_hat_R")
    yield worked(estimator, estimator.definition, numbers.column(beta_hat, fit.coefficients))


def nested(ex: Example) -> Iterator[Block]:
    full, smaller = ex.estimator, ex.choices.compare
    if smaller is None:
        R = _last_term(ex.fit)
        test, dropped = _required(full.restricted(R)), ", ".join(full.terms[-len(R) :])
        yield prose("No smaller model was given, so we leave out the last term: {}.", Code(dropped))
    else:
        test = full.compare(smaller)
        yield prose("The full model is {}, and the reduced one is {}.", Code(full.formula), Code(test.hypothesis))
    yield from _estimator(full)
    yield from _tested(ex, test, "Reducing the model raises", "the reduced model is right")


def _tested(ex: Example, test: FTest, opening: str, hypothesis: str) -> Iterator[Block]:
    """By the two residual sums of squares, where F is their ratio."""
    if test.ss_residual is None:
        yield Paragraph(f"Here the two sums of squares do not give the test, so it is the {test.method}.")
    else:
        full, reduced, q = quantity("ss_residual"), quantity("ss_residual_R"), count("q")
        values: dict[Any, Any] = {full: test.ss_residual, reduced: test.ss_restricted, q: test.q, ex.m.n: ex.fit.n}
        yield prose(
            "{} the residual sum of squares from {} to {}, and {} fewer coefficients are free. Here {}.",
            *(opening, full, reduced, q, stated(ex, values)),
        )
        if test.ss_residual:
            ratio = Over((reduced - full) / q, full / ex.n_less(ex.fit.p))
            yield found(ex, "f_statistic", ratio, values, test.f)
    yield from verdict(ex, test, hypothesis)
