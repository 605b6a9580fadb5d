"""Rules for traces."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from betahat.model import Expr, Eye, Negated, Plus, SumOver, Times, Trace, is_scalar, times, written
from betahat.model.terms import factors, negative, product, terms, total
from betahat.rewrite.known import Known
from betahat.rewrite.matching import put
from betahat.rewrite.monomials import Term, term_of
from betahat.rewrite.rule import rule
from betahat.rewrite.rules.matrices import annihilate, cancel_inverses, idempotent


@rule("A scalar equals its trace.", once=True, routine=False)
def scalar_as_trace(node: Expr, known: Known) -> Expr | None:
    return Trace(node) if isinstance(node, Times) and is_scalar(node) and term_of(node).word else None


@rule("The trace of a scalar is that scalar.")
def trace_of_scalar(node: Expr, known: Known) -> Expr | None:
    return node.arg if isinstance(node, Trace) and is_scalar(node.arg) else None


def _cycled(node: Expr, cut: int) -> Expr | None:
    if not isinstance(node, Trace) or len((term := term_of(node.arg)).word) < 2:
        return None
    return Trace(replace(term, word=term.word[cut:] + term.word[:cut]).expr)


@rule("Cycle the factors of the trace.", once=True, routine=False)
def cycle_trace(node: Expr, known: Known) -> Expr | None:
    """The last factor goes to the front."""
    return _cycled(node, -1)


@rule("Cycle the factors of the trace.", once=True, routine=False)
def cycle_trace_back(node: Expr, known: Known) -> Expr | None:
    """The first factor goes to the back."""
    return _cycled(node, 1)


@rule("Cycle the factors of the trace.", routine=False)
def cycle_to_cancel(node: Expr, known: Known) -> Expr | None:
    """Only where that brings together factors which cancel, makes a scalar, or makes two traces alike."""
    if isinstance(node, Plus):
        traces = [part for term in node.args for part in term_of(term).parts if isinstance(part, Trace)]
        for first, second in combinations(traces, 2):
            if first != second and first in (_cycled(second, cut) for cut in range(len(factors(second.arg)))):
                return put(node, second, first)
    if not isinstance(node, Trace) or is_scalar(node.arg):
        return None
    shorteners = (cancel_inverses, idempotent, annihilate)
    if any(one.at_node(node.arg, known) for one in shorteners):
        return None
    for cut in range(1, len(term_of(node.arg).word)):
        turned = _cycled(node, -cut)
        if turned is not None and (is_scalar(turned.arg) or any(one.at_node(turned.arg, known) for one in shorteners)):
            return turned
    return None


@rule("The trace is linear.")
def split_trace(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Trace):
        return None
    if isinstance(node.arg, Plus):
        return total(map(Trace, terms(node.arg)), node)
    if isinstance(node.arg, Negated):
        return negative(Trace(node.arg.arg))
    if isinstance(node.arg, SumOver):
        return node.arg.with_operands(Trace(node.arg.body))
    term = term_of(node.arg)
    if term.word and term.coefficient != Term():
        return product(term.coefficient.expr, Trace(times(*term.word)))
    return None


@rule("The trace of an identity matrix is its order.", routine=False)
def trace_of_identity(node: Expr, known: Known) -> Expr | None:
    return written(node.arg.rows) if isinstance(node, Trace) and isinstance(node.arg, Eye) else None
