"""The algebra of terms, as R's `terms` has it. Where R would silently drop what was written, the formula is refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce

from betahat.errors import BetahatError
from betahat.formula.expressions import Variable, arguments, expression, is_condition, operation
from betahat.formula.factors import Factor, factor
from betahat.formula.syntax import PLACE, Call, Literal, Name, Node, fault, inside, label, parse, split

LONGEST_FORMULA = 10_000
_MOST_PRODUCTS = 50_000
_OPERATORS = ("+", "-", ":", "*", "/", "%in%", "**")

Term = tuple[Factor, ...]
_Terms = list[frozenset[int]]  # Each term is the numbers of its variables.


@dataclass(frozen=True)
class Formula:
    """Terms come in order of degree, and their factors in order of first mention. The intercept is the empty term.

    `removed` has what was mentioned but is in no term. As in R, a row that lacks it is still left out.
    `instruments` are the terms of Z, the exogenous predictors among them.
    """

    text: str
    response: Factor
    terms: tuple[Term, ...]
    weights: Factor | None = None
    offset: Factor | None = None
    removed: tuple[Factor, ...] = ()
    instruments: tuple[Term, ...] = ()

    @property
    def target(self) -> Factor:
        """What X is fitted to: the response, less any offset."""
        response, offset = self.response, self.offset
        if not offset:
            return response
        name = f"({offset.label})" if re.search("[-+<>=&|]", offset.label) else offset.label
        return Factor(f"{response.label} - {name}", operation("-", response.expression, offset.expression))


def read_formula(
    text: str, weights: str | None = None, columns: Sequence[str] | None = None, spelling: Callable[[str], str] = str
) -> Formula:
    """`columns` are the names that a dot can stand for. `spelling` gives the one name by which a variable goes."""
    if len(text) + len(weights or "") > LONGEST_FORMULA:
        raise BetahatError(f"the formula is longer than the limit of {LONGEST_FORMULA:,} characters")
    if not re.search("[~∼˜]", text):
        raise BetahatError(f"a formula is the response, a tilde and the predictors, as in 'y ~ x', not {text[:60]!r}")
    try:
        return _read(text, weights, columns, spelling)
    except RecursionError:
        raise BetahatError("the formula is nested too deeply") from None


def with_instruments(formula: Formula, text: str, spelling: Callable[[str], str] = str) -> Formula:
    """`text` is a right side, in which a comma is a plus. It has an intercept if the model has, unless it says not."""
    right = " + ".join(split(re.sub(r"^\s*[~∼˜]", "", text), ","))
    try:
        if not right or re.search(r"(?<![^\s+-])\.(?![^\s+-])|[~∼˜]", re.sub("`[^`]*`", "x", right)):
            raise BetahatError("list them and the exogenous predictors, as in 'z1 + z2 + w'")
        found = read_formula(f"0 ~ {int(() in formula.terms)} + {right}", spelling=spelling)
    except BetahatError as error:
        raise BetahatError(f"in the instruments: {re.sub(PLACE, '', str(error))}") from None
    if found.offset or any(part.expression == formula.response.expression for term in found.terms for part in term):
        raise BetahatError("neither the response nor an offset can be an instrument")
    return replace(formula, instruments=found.terms, removed=formula.removed + found.removed)


def _read(text: str, weights: str | None, columns: Sequence[str] | None, spelling: Callable[[str], str]) -> Formula:
    left, right = _sides(text, spelling)
    response, taken = Factor(label(left), expression(left)), _names(left)
    weighting = None if weights is None else _weights(weights, columns or (), spelling)
    if weighting and isinstance(weighting.expression, Variable):
        taken.add(weighting.expression.name)
    dot = None if columns is None else (name for name in map(spelling, columns) if name not in taken)
    expansion = _Expansion(dot)
    numbered = sorted(expansion.terms(right), key=len)
    factors = [factor(node) for node in expansion.variables]
    terms = [()] * expansion.intercept + [tuple(factors[place] for place in sorted(term)) for term in numbered]
    if not terms:
        raise BetahatError("the formula leaves nothing to fit: it has no predictor and no intercept")
    if any(len(term) == 1 and term[0].expression == response.expression for term in terms):
        raise BetahatError(f"{response.label} is the response, so it cannot also be a predictor")
    used = set().union(*numbered)
    removed = tuple(found for place, found in enumerate(factors) if place not in used)
    return Formula(" ".join(text.split()), response, tuple(terms), weighting, _offset(expansion.offsets), removed)


def _sides(text: str, spelling: Callable[[str], str]) -> tuple[Node, Node]:
    match None if re.search(r"\A\s*[~∼˜]|[~∼˜]\s*\Z", text) else parse(text, spelling):
        case Call("~", (Call("+", (_, _)) as left, _)):
            raise fault(left, f"a formula has one response; for a sum, write I({label(left)[:60]})")
        case Call("~", (left, right)) if not (isinstance(left, Call) and left.name == "~"):
            return inside(left), right
    raise BetahatError(f"a formula has one tilde with something on each side, as in 'y ~ x', not {text[:60]!r}")


def _names(node: Node) -> set[str]:
    if isinstance(node, Call):
        return set().union(*map(_names, (*node.operands, *dict(node.keywords).values())))
    return {node.name} if isinstance(node, Name) else set()


def _weights(text: str, columns: Sequence[str], spelling: Callable[[str], str]) -> Factor:
    try:
        node = Name(spelling(text), 0) if text in columns else inside(parse(text, spelling))
        return Factor(label(node), expression(node))
    except BetahatError as error:
        raise BetahatError(str(error).replace("of the formula:", "of the weights:", 1)) from None


def _offset(calls: Iterable[Call]) -> Factor | None:
    nodes = [arguments(call, "x")["x"] for call in calls]
    if not nodes:
        return None
    return Factor(" + ".join(map(label, nodes)), reduce(partial(operation, "+"), map(expression, nodes)))


class _Expansion:
    """Works from left to right: the last word on the intercept holds, wherever it stands."""

    def __init__(self, dot: Iterable[str] | None) -> None:
        self.intercept = True
        self.variables: dict[Node, int] = {}
        self.offsets: dict[Call, None] = {}
        self._unread, self._dot = dot, list[str]()
        self._products = 0

    def terms(self, node: Node, added: bool = True, alone: bool = True) -> _Terms:
        """`added` is false under an odd number of minus signs, and `alone` under any operator but a plus."""
        node, calls = inside(node), []
        while isinstance(node, Call) and node.name in _OPERATORS and len(node.operands) == 2:  # A long sum is deep.
            calls.append((node, alone := alone and node.name in ("+", "-")))
            node = inside(node.operands[0])
        found = self._operand(node, added, alone)
        for call, alone in reversed(calls):
            if call.name == "**":
                found = self._power(call, found)
            else:
                right = self.terms(call.operands[1], added != (call.name == "-"), alone and call.name == "+")
                found = [*dict.fromkeys(self._combined(call, found, right))]
        return found

    def _operand(self, node: Node, added: bool, alone: bool) -> _Terms:
        match node:
            case Literal(value) if value in (0, 1):
                self.intercept = bool(value) == added
            case Literal():
                raise fault(node, f"{label(node)[:40]} is not a term; write arithmetic inside I(), as in I(2*x)")
            case Call("+", (operand,)):
                return self.terms(operand, added, alone)
            case Call("-", (operand,)):
                self.terms(operand, not added, False)
            case Call("offset"):
                if not alone:
                    raise fault(node, "an offset can only be added, as in y ~ x + offset(z)")
                self.offsets[node] = None
            case Call("."):
                if self._unread is None:
                    raise fault(node, "a dot stands for the other columns of a table, and there is none")
                self._dot += self._unread
                return [self._variable(Name(name, node.at)) for name in self._dot]
            case Call("|", operands) if not any(map(is_condition, operands)):
                raise fault(node, "there are no random effects, and instruments have an option; 'or' is I(a | b)")
            case _:
                return [self._variable(node)]
        return []

    def _variable(self, node: Node) -> frozenset[int]:
        return frozenset([self.variables.setdefault(node, len(self.variables))])

    def _combined(self, call: Call, left: _Terms, right: _Terms) -> _Terms:
        if call.name == "+":
            return left + right
        if call.name == "-":
            removed = set(right)
            return [term for term in left if term not in removed]
        if not left or not right:
            raise fault(call, f"{call.name} needs a term on each side; write arithmetic inside I(), as in I(1/x)")
        if call.name == "%in%":
            return self._crossed(call, left, [frozenset().union(*right)])
        if call.name == "/":
            return left + self._crossed(call, [frozenset().union(*left)], right)
        return (left + right if call.name == "*" else []) + self._crossed(call, left, right)

    def _crossed(self, call: Call, left: _Terms, right: _Terms) -> _Terms:
        self._products += len(left) * len(right)
        if self._products > _MOST_PRODUCTS:
            raise fault(call, f"this expands to more than the limit of {_MOST_PRODUCTS:,} products")
        return [*dict.fromkeys(first | second for first in left for second in right)]

    def _power(self, call: Call, terms: _Terms) -> _Terms:
        base, exponent = inside(call.operands[0]), call.operands[1]
        if not terms or not (isinstance(base, Call) and base.name in (*_OPERATORS, ".")):
            power = f"{label(call.operands[0])}^{label(exponent)}"[:40]
            raise fault(call, f"in a formula, ^ crosses terms, so {power} would change nothing; write I({power})")
        match exponent:
            case Literal(Fraction(denominator=1) as degree) if degree > 0:
                found = terms
                for _ in range(min(int(degree), len(terms) + 1) - 1):
                    found = self._crossed(call, terms, found)
                return found
        raise fault(exponent, "in a formula, ^ crosses terms and takes a whole number, as in (a + b)^2")
