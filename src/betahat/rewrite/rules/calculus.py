"""Rules for derivatives and logarithms."""

from __future__ import annotations

from betahat.model import (
    At,
    Entry,
    Exp,
    Expr,
    Gradient,
    Log,
    Negated,
    Over,
    Plus,
    Power,
    ProductOver,
    SumOver,
    Times,
    Transposed,
    Unit,
    Variable,
    free,
    is_scalar,
    replace,
    shape,
)
from betahat.model.algebra import zero_like
from betahat.model.base import ONE, ZERO
from betahat.model.operators import varied
from betahat.model.terms import (
    NAMES,
    children,
    factors,
    identity,
    negative,
    parts_of,
    product,
    rebuilt,
    signed,
    terms,
    tidy_transpose,
    total,
    with_sign,
)
from betahat.proof import Undecided, differential
from betahat.rewrite.known import Known
from betahat.rewrite.matching import unfolded
from betahat.rewrite.monomials import Term, term_of
from betahat.rewrite.rule import Because, rewrite, rule
from betahat.rewrite.rules.algebra import (
    collect,
    distribute,
    drop_identities,
    drop_zeros,
    merge_scalars,
    multiplied,
    scalars_first,
)
from betahat.rewrite.rules.matrices import norm_as_product, transpose
from betahat.rewrite.rules.sums import entries, pull_constants
from betahat.rewrite.words import definition, listed, say

_TIDY = [transpose, drop_zeros, drop_identities, scalars_first, merge_scalars, collect]


@rule("Differentiate term by term.")
def split_derivative(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Gradient):
        return None
    if isinstance(node.arg, Plus):
        return total((with_sign(sign, Gradient(body, node.wrt)) for sign, body in map(signed, node.arg.args)), node)
    if isinstance(node.arg, SumOver) and node.arg.index not in free(node.wrt):
        return node.arg.with_operands(Gradient(node.arg.body, node.wrt))
    return None


@rule("Multiply out.", once=True)
def expand_for_gradient(node: Expr, known: Known) -> Expr | Because | None:
    """Bring the variable into view, and a form in a vector to linear and quadratic terms."""
    if not isinstance(node, Gradient):
        return None
    parts = [part for part in parts_of(node.arg) if varied(node.wrt) in free(part)]
    if names := [part for part in parts if isinstance(part, NAMES)]:
        return Because(Gradient(unfolded(node.arg, names[0]), node.wrt), definition(names[:1]))
    if is_scalar(node.wrt) or any(isinstance(part, (SumOver, Log, Exp, Over, Gradient)) for part in parts):
        return None
    if any(isinstance(part, Plus) for part in parts[1:]):
        return Gradient(distribute.everywhere(node.arg, known)[0], node.wrt)
    return None


def _reason(node: Expr) -> str:
    b, inside = varied(node.wrt), [part for part in parts_of(node.arg) if varied(node.wrt) in free(part)]
    if any(
        isinstance(part, (Log, Exp)) or (isinstance(part, Power) and isinstance(part.base, Plus)) for part in inside
    ):
        return "Differentiate, by the chain rule."
    if is_scalar(node.wrt) or not is_scalar(node.arg):
        return "Differentiate."
    taken = {part.name for part in free(node)}
    a, A = (next((name for name in names if name not in taken), names[0]) for names in ("acu", "ABQ"))
    column, square = Variable(a, b.rows), Variable(A, b.rows, b.rows)
    laws = [(Gradient(b.T * column, b), "=", column), (Gradient(b.T * square * b, b), "=", (square + square.T) * b)]
    degrees = {sum(b in free(factor) for factor in factors(signed(term)[1])) for term in terms(node.arg)}
    used = [law for degree, law in enumerate(laws, 1) if degree in degrees]
    return say("By the rule{} {}.", "s" * (len(used) - 1), listed(used)) if used else "Differentiate."


@rule(routine=False)
def differentiate(node: Expr, known: Known) -> Expr | Because | None:
    """By a scalar, by one entry, or by a vector. Brackets that do not hold the variable stay as they are."""
    if isinstance(node, At) and not any(isinstance(part, Gradient) for part in parts_of(node.body)):
        return Because(replace(node.body, {node.variable: node.value}), "Evaluate at the point.")
    if not isinstance(node, Gradient):
        return None
    variable = varied(node.wrt)
    if variable not in free(node.arg):
        return Because(zero_like(node), "A constant has derivative zero.")
    found = _derivative(node, known)
    return None if found is None else Because(found, _reason(node))


def _derivative(node: Expr, known: Known) -> Expr | None:
    variable = varied(node.wrt)
    direction = Variable("direction", *shape(variable))
    try:
        change = differential(norm_as_product.everywhere(node.arg, known)[0], variable, direction)
    except Undecided:
        return None
    tidy = _TIDY[1:] if is_scalar(variable) else _TIDY  # Only a vector's differential has transposes to move.
    change = rewrite(change, tidy, known)[0]
    if is_scalar(node.wrt):
        found = _along(rewrite(change, [entries], known)[0], direction, node.wrt)
        return None if direction in free(found) else rewrite(found, [*tidy, pull_constants], known)[0]
    spread = _spread(change, direction)
    parts = [part for term in spread if (part := _coefficient(term, direction, known)) is not None]
    if len(parts) < len(spread) or shape(variable)[1] is not ONE:
        return None
    found = rewrite(total(parts, ZERO), _TIDY, known)[0]
    return rewrite(Transposed(found), _TIDY, known)[0] if isinstance(node.wrt, Transposed) else found


def _along(change: Expr, direction: Expr, wrt: Expr) -> Expr:
    """The change when the scalar `wrt` grows at the rate one."""
    if change == direction:
        if isinstance(wrt, Entry) and not is_scalar(direction):
            return Unit(wrt.row, shape(direction)[0])
        return Over(1, multiplied(wrt.exponent, Power(wrt.base, wrt.exponent - 1))) if isinstance(wrt, Power) else ONE
    if isinstance(change, Entry) and change.matrix == direction:
        place, chosen = change.args[1:], wrt.args[1:] if isinstance(wrt, Entry) else (ONE, ONE)
        if place == chosen or all(index.is_Integer for index in (*place, *chosen)):
            return ONE if place == chosen else ZERO
    return rebuilt(change, (_along(child, direction, wrt) for child in children(change)))


def _spread(expr: Expr, direction: Expr) -> list[Expr]:
    """The terms, after multiplying out only those brackets that hold the direction."""
    if direction not in free(expr):
        return [] if expr == zero_like(expr) else [expr]
    if isinstance(expr, Plus):
        return [part for term in expr.args for part in _spread(term, direction)]
    if isinstance(expr, (Times, Negated, Over, SumOver)):
        parts = children(expr)
        place = next(place for place, part in enumerate(parts) if direction in free(part))
        return [rebuilt(expr, (*parts[:place], part, *parts[place + 1 :])) for part in _spread(parts[place], direction)]
    return [expr]


def _coefficient(expr: Expr, direction: Expr, known: Known) -> Expr | None:
    """G, where the term is direction'G or its transpose."""
    term = term_of(expr)
    inner = [base for base, _ in term.powers if direction in free(base)]
    if inner:
        rest = term * Term(powers=((inner[0], -ONE),))
        if isinstance(inner[0], SumOver):
            body = _coefficient(inner[0].body, direction, known)
            found = None if body is None else inner[0].with_operands(body)
        else:
            found = _coefficient(inner[0], direction, known) if isinstance(inner[0], Times) else None
        return None if found is None else multiplied(rest.coefficient.expr, found, tidy_transpose(product(*rest.word)))
    word = term.word
    if word and word[-1] == direction:
        word = term_of(transpose.everywhere(tidy_transpose(product(*word)), known)[0]).word
    if not word or word[0] != Transposed(direction):
        return None
    return multiplied(term.coefficient.expr, *(word[1:] or [identity(shape(direction)[0])]))


@rule("Laws of logarithms.")
def log_laws(node: Expr, known: Known) -> Expr | None:
    """A logarithm is split only where the core can prove it, that is, over positive factors. log σ² is kept."""
    if not isinstance(node, Log):
        return None
    inner, found = node.arg, None
    if isinstance(inner, Exp):
        return inner.arg
    if inner == 1:
        return ZERO
    if isinstance(inner, ProductOver):
        found = SumOver(Log(inner.body), *inner.args[1:])
    elif isinstance(inner, Times) and all(map(is_scalar, inner.args)):
        variable = [part for part in inner.args if free(part)]
        constant = [part for part in inner.args if not free(part)]
        found = total(map(Log, [*([product(*constant)] if constant else []), *variable]), node)
    elif isinstance(inner, Over):
        above = [] if inner.numerator == 1 else [Log(inner.numerator)]
        found = total([*above, negative(Log(inner.denominator))], node)
    elif isinstance(inner, Power) and not (inner.base.is_Symbol and inner.exponent == 2):
        found = multiplied(inner.exponent, Log(inner.base))
    return found if found is not None and known.holds(node, found) else None
