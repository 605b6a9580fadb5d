"""Facts of regression that are misapplied, and their repairs."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from betahat import model as m
from betahat.checker.mistakes.parts import Context, Site
from betahat.checker.mistakes.rule import law, slip
from betahat.model import Assumption, Expr, LinearModel
from betahat.model.base import size
from betahat.model.terms import flat_terms, sign_toggled
from betahat.proof import plausible


def _swapped(site: Site, pairs: dict[Expr, Expr]) -> Iterator[Expr]:
    """Every written use at once, as a student would confuse them."""
    if site.parent is None and not pairs.keys().isdisjoint(m.subexpressions(site.node, through_names=False)):
        yield m.replace(site.node, pairs)


def exchange_errors(site: Site, context: Context) -> Iterator[Expr]:
    """Only where the line before does not have the same one."""
    model, before = context.model, set(m.subexpressions(*context.source, through_names=False))
    pairs = {model.epsilon: model.residuals, model.residuals: model.epsilon}
    pairs[model.epsilon.definition] = model.y - model.X * model.beta_hat
    for old, new in pairs.items():
        if old not in before or new in before:
            if old == (site.node.matrix if isinstance(site.node, m.Entry) else site.node):
                yield m.replace(site.node, {old: new})
            yield from _swapped(site, {old: new})


@law(
    120, "residual-as-error", "the residuals are not the errors", "Var(e) = σ²I", repair=exchange_errors, in_names=False
)
def errors_for_residuals(site: Site, context: Context) -> Iterator[Expr]:
    model = context.model
    spellings = (model.residuals, model.y - model.fitted, model.y - model.X * model.beta_hat)
    yield from _swapped(site, dict.fromkeys(spellings, model.epsilon))
    yield from _swapped(site, {model.epsilon: model.residuals})
    yield from _swapped(site, {model.ss_residual: model.epsilon.T * model.epsilon})


def intercept_facts(model: LinearModel) -> list[Assumption]:
    """What an intercept would have brought about, each to be assumed in turn."""
    facts: list[Assumption] = [m.Equal(model.ones.T * model.residuals, 0, (model.y,))]
    return [] if model.intercept else facts + [m.Equal(model.X * m.Unit(1, model.p), model.ones)] * (model.p != 1)


def uncentre(site: Site, context: Context) -> Iterator[Expr]:
    """Through the origin, the sums are about zero."""
    model = context.model
    if site.parent is None and not model.intercept and model.k == 1:
        x, y = model.x(model.i), model.y.at(model.i)
        sums = {model.s_xx(): model.sum(x**2), model.s_xy(): model.sum(x * y)}
        yield from _swapped(site, sums | dict.fromkeys((model.x_bar(), model.y_bar), sp.S.Zero))


@law(
    220,
    "intercept-fact-without-intercept",
    "this holds only in a model with an intercept",
    "Σeᵢ = 0 through the origin",
    repair=uncentre,
)
def assume_intercept(site: Site, context: Context) -> Iterator[Expr]:
    model, node = context.model, site.node
    if not model.intercept and m.is_scalar(node) and model.y in m.free(node):
        for old, new in ((model.residuals, sp.S.Zero), (model.fitted, model.sum(model.y.at(model.i)))):
            if isinstance(node, (m.SumOver, m.Times)) and plausible(node, model.ones.T * old, context.assumptions):
                yield new
    if not model.intercept and node == model.hat_matrix * model.ones:
        yield model.ones


def _is_count(node: Expr) -> bool:
    written = all(isinstance(part, (m.Plus, m.Negated, sp.Symbol, sp.Integer)) for part in m.subexpressions(node))
    return written and bool(m.free(node)) and all(each.is_integer and each.is_positive for each in m.free(node))


@slip(240, "degrees-of-freedom", "the degrees of freedom are miscounted", "s² = SSE/(n − 1)", undoes_itself=True)
def recount(site: Site, context: Context) -> Iterator[Expr]:
    """Another count of degrees of freedom. A lone n is one only beside a sum of squares or σ²."""
    model, node = context.model, site.node
    if not _is_count(node) or any(_is_count(above.node) for above in site.above) or node in context.seen:
        return
    inside = set(m.subexpressions(*context.source, *(above.node for above in site.above)))
    spread = not inside.isdisjoint((model.residuals, model.hat_matrix, model.ss_regression)) or context.has(m.Trace)
    if spread or isinstance(node, m.Plus):
        p = sorted(flat_terms(m.written(model.p)), key=lambda term: not m.free(term))
        counts = [m.plus(model.n, *map(sign_toggled, p)), m.minus(model.n, 1), m.written(model.k), m.plus(*p), model.n]
        lone = not isinstance(node, m.Plus)
        yield from (count for count in counts if size(count) != size(node) and not (lone and count == 1))


def _lookalikes(model: LinearModel) -> list[tuple[Expr, ...]]:
    families = [
        (model.ss_residual, model.ss_regression, model.ss_total),
        (model.hat_matrix, model.residual_maker),
        (model.y, model.fitted, model.residuals),
        (model.beta, model.beta_hat),
    ]
    if model.k == 1:
        families += [(model.s_xx(), model.s_xy(), model.s_yy()), (model.x_bar(), model.y_bar)]
    if model.k == 1 and model.intercept:
        families += [(model.estimate(0), model.estimate(1)), (model.coefficient(0), model.coefficient(1))]
    return families


@slip(410, "wrong-quantity", "one quantity stands in place of another", "R² = SSE/SST", undoes_itself=True)
def other_quantity(site: Site, context: Context) -> Iterator[Expr]:
    node = site.node
    for family in _lookalikes(context.model) if isinstance(node, (m.Named, m.Variable, m.Entry)) else ():
        if node in family:
            yield from family
        elif isinstance(node, m.Entry) and node.matrix in family:
            yield from (node.with_operands(other) for other in family)
