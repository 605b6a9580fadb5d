"""Recognising the equation of a model or a fit, such as yᵢ = α + βxᵢ + uᵢ, from which letters get their parts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from betahat.checker.formulas.symbols import (
    OBSERVATION_LETTERS,
    Symbol,
    Written,
    factors,
    index_letters,
    index_parts,
    inside,
    is_transposed,
    symbols_in,
    written,
)
from betahat.reader import syntax as s
from betahat.reader.trees import product, spelling, walk

COEFFICIENTS = frozenset(["beta", "alpha", "gamma", "theta", "delta", "mu", "pi", "rho", "phi", "kappa", "tau", "w"])
ERRORS = frozenset(["epsilon", "u", "U", "e", "v", "nu", "eta", "xi", "eps", "omega"])


@dataclass(frozen=True)
class Term:
    """`regressor` is None for the constant, and "" for anything but one symbol. `matrix`: Xβ, or xᵢ'β.

    `nodes` are the coefficient and the regressor as they were written, less any transpose.
    """

    coefficient: Symbol
    regressor: str | None
    matrix: bool = False
    nodes: tuple[s.Node, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Equation:
    """`error` is empty where it gives the mean of the response, or its fitted value. A `fit` is one in estimates."""

    response: str
    error: str
    terms: tuple[Term, ...]
    dotted: bool
    fit: bool = False

    @property
    def slopes(self) -> list[Term]:
        return [term for term in self.terms if term.regressor is not None]

    @property
    def matrix(self) -> bool:
        return any(term.matrix for term in self.terms)

    @property
    def intercept(self) -> bool:
        return len(self.slopes) < len(self.terms)

    @property
    def plain(self) -> bool:
        """Every regressor is a symbol of its own, unlike x² or log x."""
        names = [term.regressor for term in self.slopes]
        return all(names) and len(set(names)) == len(names) and len(self.terms) - len(names) <= 1


def variable_name(found: Written) -> str:
    """The name of a variable less its observation's index: x for xᵢ, and x_1 for both x_{i1} and x_{1i}."""
    parts = [spelling(part) for part in index_parts(found.index)]
    rest = [part for part in parts if part not in OBSERVATION_LETTERS]
    return found.symbol._replace(sub="".join(rest)).name if len(rest) < len(parts) else found.symbol.name


def _untransposed(node: s.Node) -> s.Node:
    return inside(node.base) if is_transposed(node) else node


def _is_coefficient(symbol: Symbol, fit: bool) -> bool:
    if symbol.sub in OBSERVATION_LETTERS:
        return False
    if fit:
        return symbol.letter in "abcd" or (symbol.letter in COEFFICIENTS and symbol.accent in ("hat", "tilde", "check"))
    return symbol.letter in COEFFICIENTS and not symbol.accent


def _term(node: s.Node, scalar_capitals: bool, fit: bool) -> Term | None:
    parts = factors(node)
    found = [written(_untransposed(part)) for part in parts]
    coefficients = {place: each for place, each in enumerate(found) if each and _is_coefficient(each.symbol, fit)}
    if len(coefficients) not in (1, 2):
        return None
    place, coefficient = min(coefficients.items(), key=lambda pair: pair[1].symbol.letter in "wd")
    own, others = _untransposed(parts[place]), [*parts[:place], *parts[place + 1 :]]
    if not others or (len(others) == 1 and re.fullmatch(r"(?:1|iota)(?:_[nN])?", spelling(others[0]))):
        return Term(coefficient.symbol, None, nodes=(own,))
    nodes = (own, _untransposed(product(others)))
    regressor, transposed = written(nodes[1]), any(map(is_transposed, walk(node)))
    if not regressor or regressor.symbol.accent in ("hat", "bar"):
        return None if transposed and len(others) > 1 else Term(coefficient.symbol, "", transposed, nodes)
    whole = variable_name(regressor) == regressor.symbol.name and not regressor.upper
    transposed = transposed or (coefficient.bold and regressor.bold and getattr(node, "operator", "") == "·")
    if place == 0 and not transposed:  # βX, with X a matrix, is a mistake and no model.
        mistaken = whole and regressor.symbol.capital and (regressor.bold or not scalar_capitals)
        return None if mistaken else Term(coefficient.symbol, variable_name(regressor), nodes=nodes)
    numbered = coefficient.symbol.sub[:1].isdigit() and not regressor.symbol.capital and not regressor.bold
    matrix = transposed or coefficient.bold or (regressor.bold and not numbered) or (whole and regressor.symbol.capital)
    return Term(coefficient.symbol, variable_name(regressor), matrix, nodes)


def _response(node: s.Node) -> tuple[Written | None, bool]:
    """The response, and whether it is its mean that stands here."""
    parts = factors(node)
    if len(parts) == 2 and isinstance(parts[1], s.Group) and spelling(parts[0]) == "E":
        return written(parts[1].items[0]), True
    return written(node.items[0] if isinstance(node, s.Group) and len(node.items) == 1 else node), False


def _is_error(last: Written, others: list[s.Node]) -> bool:
    """A bare w or z is the noise of y = Hθ + w, and elsewhere something else."""
    if last.symbol in (Symbol("w"), Symbol("z")) and len(others) == 1:
        term = _term(others[0], scalar_capitals=False, fit=False)
        return bool(term and term.matrix and term.coefficient.letter != last.symbol.letter)
    return last.symbol.letter in ERRORS or (last.symbol.letter == "r" and bool(last.symbol.accent))


def _of_any_observation(equation: Equation, number: str) -> Equation:
    """The equation of observation 2, with that 2 taken out of its names."""

    def plain(name: str) -> str:
        head, _, script = name.partition("_")
        return f"{head}_{script.replace(number, '', 1).strip(',')}".rstrip("_")

    terms = tuple(replace(term, regressor=term.regressor and plain(term.regressor)) for term in equation.terms)
    return replace(equation, response=plain(equation.response), error=plain(equation.error), terms=terms)


def _read(response: Written, right: s.Node, has_error: bool, fit: bool) -> Equation | None:
    nodes = list(right.terms) if isinstance(right, s.Sum) and set(right.signs) == {"+"} else [right]
    error = written(nodes.pop()) if has_error else None
    if has_error and not (error and _is_error(error, nodes) and (fit or error.symbol.accent in ("", "tilde"))):
        return None
    dotted = any(isinstance(node, s.Dots) or isinstance(factors(node)[0], s.BigOperator) for node in nodes)
    nodes = [node.body if isinstance(node, s.BigOperator) else node for node in nodes if not isinstance(node, s.Dots)]
    scalar_capitals = len(nodes) > 1 and not any(found.bold for found, _ in symbols_in(right))
    terms = [_term(node, scalar_capitals, fit) for node in nodes]
    if not terms or not all(terms) or any(term.coefficient.letter == response.symbol.letter for term in terms if term):
        return None
    names = variable_name(response), variable_name(error) if error else ""
    equation = Equation(*names, tuple(filter(None, terms)), dotted, fit)
    number = error.symbol.sub if error and error.symbol.sub == response.symbol.sub else ""
    if not equation.matrix and re.fullmatch(r"[1-9]\d*|[nN]", number):
        equation = _of_any_observation(equation, number)
    return equation if equation.slopes or has_error else None


@lru_cache(maxsize=1024)
def _equation(left: s.Node, sign: str, right: s.Node) -> Equation | None:
    response, mean = _response(left)
    if sign == "~":
        call = factors(right)[-1]
        if not isinstance(call, s.Group) or len(call.items) != 2:
            return None
        right, mean = call.items[0], True
    if not response or response.symbol.letter in (COEFFICIENTS | ERRORS) - {"w"} and not response.symbol.accent:
        return None
    if mean:
        is_y = response.symbol.letter in "yY" and not response.symbol.accent
        return _read(response, right, has_error=False, fit=False) if is_y else None
    if response.symbol.accent in ("", "tilde") and (model := _read(response, right, has_error=True, fit=False)):
        return model
    if response.symbol.letter in (COEFFICIENTS - {"mu"}) | {"b"} or response.symbol.accent == "bar":
        return None
    if (with_residual := _read(response, right, has_error=True, fit=True)) or not response.symbol.accent:
        return with_residual
    return _read(response, right, has_error=False, fit=True)


def equation_in(statement: s.Statement) -> Equation | None:
    signed = statement.relations and statement.relations[0].sign in ("=", "~")
    return _equation(statement.sides[0], statement.relations[0].sign, statement.sides[1]) if signed else None


def is_layout(statement: s.Statement) -> bool:
    """Whether it gives an observation with two indices, as in a panel or a one-way layout, as terms and an error."""
    if len(statement.sides) < 2 or not isinstance(right := statement.sides[1], s.Sum):
        return False
    left, last = written(statement.sides[0]), written(right.terms[-1])
    if not (left and last and last.symbol.letter in ERRORS) or left.symbol.accent or last.symbol.accent:
        return False
    return len(index_letters(left)) == 2 and index_letters(left) == index_letters(last)
