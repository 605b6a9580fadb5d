"""Our scalars inside SymPy's own expressions.

A node is a matrix expression whose operators keep what was written, so SymPy's algebra cannot work on it. SymPy is
handed an `Element` in its place: an ordinary real scalar, which equals the node and has its hash.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core.kind import NumberKind
from sympy.tensor.array.array_derivatives import ArrayDerivative

from betahat.errors import BetahatError
from betahat.model.algebra import Abs, Exp, Log, Negated, Over, Plus, Power, Times, Transposed
from betahat.model.atoms import Argument, Named, Variable
from betahat.model.base import ONE, Expr, Node, Printing, is_scalar, later, shape
from betahat.model.indexing import Entry, ProductOver, SumOver
from betahat.model.meanings import sources
from betahat.model.operators import Moment
from betahat.model.text import Level, level, text
from betahat.model.walk import fresh_index, nodes_of

MOST_TERMS = 1000  # A longer sum is not written out.


def is_error(node: Expr) -> bool:
    """ε or an entry of it. To SymPy it is a symbol of its own, or no equation of the model would depend on X."""
    return isinstance(owner(node), Named) and owner(node).name == "epsilon"


def owner(node: Expr) -> Expr:
    return node.matrix if isinstance(node, Entry) else node


def parameters(node: Expr) -> set[Expr]:
    """σ and β, on which a moment of the model depends without showing them."""
    data = {leaf.name: leaf for moment in nodes_of(Moment, node) for leaf in moment.free if isinstance(leaf, Variable)}
    found = {sp.Symbol("sigma", positive=True)} if "y" in data else set()
    if "y" in data and "X" in data:
        found.add(Variable("beta", data["X"].cols, data["y"].cols, data["y"].labels))
    return found


class _Coefficient(set[Expr]):
    """The free symbols of an entry of β. SymPy takes a derivative for zero unless they meet those of the expression.

    E(y₁) cannot list β, whose length y does not know, so here they are made to meet.
    """

    def __rand__(self, other: Any) -> Any:
        return {part for part in other if part in self or (isinstance(part, Element) and parameters(part.node))}


class _Sealed(sp.Atom):
    """Keeps a node from SymPy's traversals, which would rewrite the definition of a name."""

    node: Expr

    def __new__(cls, node: Expr) -> Any:
        sealed = sp.Atom.__new__(cls)
        sealed.node = node
        return sealed

    def _hashable_content(self) -> tuple[Expr, ...]:
        return (self.node,)

    __getnewargs__ = _hashable_content


class Element(Printing, sp.Expr):
    """`Element(node)`. Its further arguments show SymPy the variables and symbols that the value depends on."""

    is_Atom = is_symbol = is_commutative = is_real = _diff_wrt = True
    is_number = False
    kind = NumberKind

    def __new__(cls, node: Expr, *leaves: Expr) -> Any:
        node = node.node if isinstance(node, _Sealed) else node
        own = sorted(node.free, key=lambda leaf: leaf.name)
        element = sp.Expr.__new__(cls, _Sealed(node), *own)
        changed = {old: new for old, new in zip(own, leaves, strict=False) if old != new}
        return element.xreplace(changed) if changed else element

    node = property(lambda self: self.args[0].node)
    name = property(str)

    def __eq__(self, other: Any) -> bool:
        return self.node == other

    def __hash__(self) -> int:
        return hash(self.node)

    def _hashable_content(self) -> tuple[Any, ...]:
        """Led by its place in a term or an equation: coefficients first, and errors last."""
        coefficient = getattr(owner(self.node), "name", "").startswith("beta")
        return 0 if coefficient else 1 + is_error(self.node), self.node

    @sp.cacheit
    def sort_key(self, order: Any = None) -> tuple[Any, ...]:
        return self.class_key(), (1, (f"{self._hashable_content()[0]}{self}",)), ONE.sort_key(), ONE

    @property
    def free_symbols(self) -> set[Expr]:
        """As of an `Indexed`: itself, its matrices and its indices."""
        opened = plain(self.node)
        if opened != self:
            return opened.free_symbols
        kind = _Coefficient if getattr(owner(self.node), "name", "") == "beta" else set
        return kind({self, *self.args[1:], *parameters(self.node), *sources(self.node)})

    @property
    def is_Function(self) -> bool:
        """Or `solve` would pass over an unknown inside it, and find no solution."""
        return any(leaf.is_Symbol and not leaf.is_integer for leaf in self.args[1:]) or plain(self.node) != self

    def as_numer_denom(self) -> tuple[Expr, Expr]:
        opened = plain(self.node)
        return (self, ONE) if opened == self else opened.as_numer_denom()

    def _subs(self, old: Expr, new: Expr, **_: Any) -> Expr:
        return self.node._subs(old, new)

    def _xreplace(self, rule: Mapping[Expr, Expr]) -> tuple[Expr, bool]:
        if not (rule and isinstance(rule, Mapping)):  # SymPy's own rules may be mere tests, for its own classes.
            return self, False
        result = later("replacing").in_scalar(self.node, rule)
        return (self, False) if result == self else (result, True)

    def _eval_derivative(self, wrt: Expr) -> Expr:
        return later("calculus").of_scalar(self.node, wrt)

    def _eval_expand_basic(self, **hints: Any) -> Expr:
        return plain(self.node.expand(**hints))

    def _eval_simplify(self, **options: Any) -> Expr:
        return plain(self.node._eval_simplify(**options))

    def _eval_evalf(self, precision: int) -> Expr | None:
        opened = plain(self.node)
        return None if isinstance(opened, Element) else opened._evalf(precision)

    def doit(self, **hints: Any) -> Expr:
        return self.node.doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        return text(self.node) if level(self.node) is Level.ATOM else f"({text(self.node)})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        """SymPy leaves it to a function to print its own exponent."""
        tex = self.node._latex(printer)
        bracketed = rf"\left({tex}\right)"
        return f"{bracketed}^{{{exp}}}" if exp else tex if level(self.node) is Level.ATOM else bracketed


class Sum(sp.Sum):
    """A sum that knows y₁ to be among its yᵢ. SymPy's own would pass over it."""

    _pythoncode = _numpycode = _mpmathcode = _lambdacode = Printing._pythoncode

    def _parts(self) -> tuple[Expr, ...]:
        """The body, index and limits of the outermost sum."""
        *inner, outer = self.limits
        return Sum(self.function, *inner) if inner else self.function, *outer

    def _reaches(self, place: Expr, entry: Expr) -> bool | None:
        """Whether the index takes this value, given that the entry exists. None if that is open."""
        _, _, lower, upper = self._parts()
        if (lower - place).is_positive or (place - upper).is_positive:
            return False
        sides = zip(entry.args[1:], shape(entry.matrix), strict=True)
        spare = [sp.S.Zero, *(room for index, length in sides for room in (index - 1, length - index))]
        gaps = (place - lower, upper - place)
        return all(any((gap - room).is_nonnegative for room in spare) for gap in gaps) or None

    def _split(self, entry: Expr) -> Expr:
        """The same sum, with the terms that hold this entry or matrix set apart."""
        body, index, lower, upper = self._parts()
        if isinstance(entry, Variable) and (upper - lower).is_Integer and body.has(entry):
            terms = _terms(body, index, lower, upper)
            return self if terms == self else terms
        if not isinstance(entry, Entry) or index in entry.free:
            return self
        inner = {limit[0] for part in body.atoms(sp.Sum) for limit in part.limits}
        for other in (element.node for element in sp.ordered(body.atoms(Element))):
            place = _meeting(other, entry, index, inner)
            # As in SymPy, an entry at a free index is a symbol apart from the terms.
            if place is None or not place.free_symbols <= upper.free_symbols | lower.free_symbols:
                continue
            if (reached := self._reaches(place, entry)) is None:
                raise BetahatError(f"cannot tell whether {entry} is among the terms of {text(self)}")
            if reached:
                before, after = _terms(body, index, lower, place - 1), _terms(body, index, place + 1, upper)
                return before + body.subs(index, place) + after
        return self

    def _xreplace(self, rule: Mapping[Expr, Expr]) -> tuple[Expr, bool]:
        if not isinstance(rule, Mapping):
            return super()._xreplace(rule)
        for key, value in rule.items():
            if not Argument.is_meant(key, value) and (split := self._split(unwrapped(key))) is not self:
                return split.xreplace(rule), True
        bound = set(self.variables)
        entries = {key for key in rule if isinstance(key, (Element, Node)) and bound & unwrapped(key).free}
        return super()._xreplace({key: value for key, value in rule.items() if key not in entries})

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        split = self._split(unwrapped(old))
        if split is not self:
            return split._subs(old, new)
        if set(self.variables) & old.free_symbols:
            return super()._eval_subs(old, new)
        apart = self._apart(new)
        result = Sum(*(part._subs(old, new) for part in apart.args))
        return self if result == apart else result

    def _eval_simplify(self, **options: Any) -> Expr:
        """Constants stay inside: SymPy's `sum_combine` fails on the squares of sums that they would leave."""
        return Sum(self.function.simplify(**options), *self.limits)

    def _apart(self, other: Expr) -> Expr:
        """With indices that are not free in the other expression."""
        result = self
        for index in other.free_symbols.intersection(self.variables):
            result = result.xreplace({index: fresh_index(other, *result.atoms(sp.Symbol))})
        return result

    def _eval_derivative(self, wrt: Expr) -> Expr:
        if not isinstance(wrt, Element):
            return super()._eval_derivative(wrt)
        body, index, *limits = (apart := self._apart(wrt))._parts()
        slope = body.diff(wrt)
        deltas = [delta for delta in slope.atoms(sp.KroneckerDelta) if delta.has(index)]
        places = {_root(delta.args[0] - delta.args[1], index) for delta in deltas}
        place = places.pop() if len(places) == 1 and isinstance(wrt.node, Entry) else None
        reached = None if place is None else apart._reaches(place, wrt.node)
        rest = slope if reached is None else slope.xreplace(dict.fromkeys(deltas, sp.S.Zero))
        total = sp.S.Zero if rest == 0 else Sum(rest, (index, *limits))
        return total + (slope - rest).subs(index, place) if reached else total


def _meeting(term: Expr, entry: Expr, index: Expr, inner: set[Expr]) -> Expr | None:
    """The index at which an entry in a sum is the given one. The indices of inner sums may take any value."""
    if not isinstance(term, Entry) or term.matrix != entry.matrix:
        return None
    gaps = [term.row - entry.row, term.col - entry.col]
    place = next((_root(gap, index) for gap in gaps if gap.has(index)), None)
    return place if place is not None and all(gap.subs(index, place) == 0 or gap.has(*inner) for gap in gaps) else None


def _root(gap: Expr, index: Expr) -> Expr | None:
    """The index at which a gap such as j − 2 closes."""
    slope = gap.diff(index)
    return index - gap * slope if slope in (1, -1) else None


def _terms(body: Expr, index: Expr, lower: Expr, upper: Expr) -> Expr:
    count = upper - lower + 1
    if count.is_Integer and 0 <= count <= MOST_TERMS:
        return sp.Add(*(body.subs(index, lower + step) for step in range(count)))
    return Sum(body, (index, lower, upper))


def unwrapped(value: Any) -> Any:
    return value.node if isinstance(value, Element) else value


ARITHMETIC: dict[type, Callable[..., Expr]] = {
    Plus: sp.Add,
    Negated: lambda value: -value,
    Times: sp.Mul,
    Over: lambda top, bottom: top / bottom,
    Power: sp.Pow,
    Transposed: lambda value: value,
    Log: sp.log,
    Exp: sp.exp,
    Abs: sp.Abs,
}
RANGES = {SumOver: Sum, ProductOver: sp.Product}


@lru_cache(maxsize=4096, typed=True)
def plain(node: Expr) -> Expr:
    """A scalar in SymPy's arithmetic. Names, moments and products of matrices stay whole."""
    if not isinstance(node, Node):
        return node
    if any(isinstance(leaf, Argument) for leaf in node.free):  # Whole, its code can read n from the matrix.
        return Element(node)
    if type(node) in ARITHMETIC and all(map(is_scalar, node.args)):
        return ARITHMETIC[type(node)](*map(plain, node.args))
    if type(node) in RANGES:
        return RANGES[type(node)](plain(node.body), node.args[1:])
    if isinstance(node, Variable):
        return node[0, 0]
    opened = later("explicit").opened(node)
    return Element(node) if opened is None else opened


# SymPy hands a derivative by any node to `ArrayDerivative`, which has no hooks. It fails where the derivative of a
# scalar is zero, and on matrices that are not SymPy's own. These two cases are added, and all others go as before.
_zero_like = ArrayDerivative._get_zero_with_shape_like
_by_matrix = ArrayDerivative._call_derive_scalar_by_matexpr
ArrayDerivative._get_zero_with_shape_like = staticmethod(lambda expr: sp.S.Zero if expr.is_scalar else _zero_like(expr))
ArrayDerivative._call_derive_scalar_by_matexpr = staticmethod(
    lambda expr, wrt: (later("calculus").by_matrix if isinstance(wrt, Node) else _by_matrix)(expr, wrt)
)
