"""A limit in distribution, as a function of the noises: its degree, and its moments if it is normal."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from betahat import model as m
from betahat.model import Expr
from betahat.model.algebra import zero_like
from betahat.model.base import ONE
from betahat.proof.calculus import degree
from betahat.proof.limits.means import ROW, on_row
from betahat.proof.limits.rows import halves
from betahat.proof.limits.series import Noise, put, transposed
from betahat.proof.verdict import Undecided


def letters(nodes: Sequence[Expr]) -> dict[Expr, Expr]:
    return {node: m.Variable(f"#{place}", *node.shape) for place, node in enumerate(nodes)}


def degree_of(limit: Expr) -> float:
    plain = letters(m.nodes_of(Noise, limit))
    try:
        return degree(put(limit, plain), *plain.values())
    except Undecided:
        return inf


def _variance(normal: Expr) -> Expr:
    """That of the influence function. Constant factors stay outside, where a textbook's formula has them."""
    if isinstance(normal, m.Entry) and m.shape(normal.matrix)[1] is ONE:
        return m.Entry(_variance(normal.matrix), normal.row, normal.row)
    if isinstance(normal, (m.Times, m.Over)):
        first, second = halves(normal)
        if not m.nodes_of(Noise, first) and m.shape(second)[1] is ONE:
            return m.Times(first, _variance(second), transposed(first))
        if not m.nodes_of(Noise, second) and m.is_scalar(second):
            return m.Times(_variance(first), m.Power(second, 2))
    return m.Variance(on_row(put(normal, {noise: noise.arg for noise in m.nodes_of(Noise, normal)})))


def moments(limit: Expr) -> tuple[Expr, Expr]:
    """The mean and the variance of a limit that is normal or constant."""
    noises, rows = m.nodes_of(Noise, limit), m.shape(limit)[0]
    if not noises:
        return limit, zero_like(m.Eye(rows))
    if m.shape(limit)[1] is not ONE or degree_of(limit) > 1:
        raise Undecided("the limit is neither a constant nor a normal vector")
    if len({ROW if ROW in noise.free else noise for noise in noises}) > 1:
        raise Undecided("statistics that each have a normal limit need not have one together")
    return put(limit, {noise: zero_like(noise) for noise in noises}), _variance(limit)
