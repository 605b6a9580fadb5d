"""Naming the mistake in a step of arithmetic. Rounding leaves room for chance repairs, so few rules are tried."""

from __future__ import annotations

from collections.abc import Iterator

from betahat import model as m
from betahat.checker.arithmetic import Miss
from betahat.checker.decimals import is_decimal
from betahat.checker.diagnosis import Mistake, Slip
from betahat.checker.mistakes.committing import edited
from betahat.checker.mistakes.parts import Context, Edit, Site, sites
from betahat.checker.mistakes.rules import RULES
from betahat.checker.mistakes.spans import span_of
from betahat.model import Expr, LinearModel

MOST_PARTS = 40
_SUBSTITUTING = ("2x2-inverse", "sign", "inverted-fraction", "lost-root")


def _recounted(lhs: Expr, model: LinearModel, miss: Miss) -> Edit:
    """One count of degrees of freedom for another."""
    n, k, p = model.n, model.k, model.p
    spread = not {model.residuals, model.ss_regression}.isdisjoint(m.subexpressions(lhs))
    due = [miss.value(m.written(count)) for count in (n - p, n - 1, k, p)]
    others = [miss.value(m.written(count)) for count in (n, n - k, n - p - 1)]
    mistaken = [*filter(None, due + others)]

    def edit(site: Site, _: Context) -> Iterator[Expr]:
        whole = not any(map(is_decimal, m.subexpressions(site.node)))
        if spread and site.parent and whole and miss.value(site.node) in mistaken:
            yield from filter(None, due)

    return edit


def numeric_mistake(slip: Slip) -> Mistake | None:
    step, miss = slip.step, slip.step.counterexample
    if not isinstance(miss, Miss) or step.relation not in "=≈":
        return None
    if step.lhs is None or step.rhs is None or step.model is None:
        return None
    context, places = Context(step.model, step.assumptions), list(sites(step.rhs))[:MOST_PARTS]
    putting_in = m.free(step.lhs) and len(places) > 2
    repairs = {"degrees-of-freedom": _recounted(step.lhs, step.model, miss)} | {
        name: RULES[name].repair for name in _SUBSTITUTING
    }
    for name, repair in repairs.items() if putting_in else [("2x2-inverse", repairs["2x2-inverse"])]:
        for each in edited(repair, places, context) if repair else ():
            if miss.holds(each.expr):
                message = f"{RULES[name].message} ({m.text(each.site.node)} should be {m.text(each.new)})"
                return Mistake(
                    name, message, rhs=each.expr, span=span_of(each.site, each.new, slip.right, slip.meaning)
                )
    value = None if putting_in or m.free(step.rhs) else miss.value(step.lhs)
    if value is None or not miss.holds(value):
        return None
    return Mistake("arithmetic", RULES["arithmetic"].message, rhs=value)
