"""Recognising the equation of a model, such as yᵢ = α + βxᵢ + uᵢ, from which a text's letters get their roles."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from betahat.checker.text.symbols import (
    OBSERVATION_LETTERS,
    Symbol,
    Written,
    factors,
    index_parts,
    inside,
    is_transpose,
    is_transposed,
    name_of,
    symbols_in,
    written,
)
from betahat.reader import syntax as s
from betahat.reader.trees import spelling, walk

_COEFFICIENTS = frozenset(["beta", "alpha", "gamma", "theta", "delta", "mu", "pi", "rho", "phi", "kappa", "tau", "w"])
_ERRORS = frozenset(["epsilon", "u", "U", "e", "v", "nu", "eta", "xi", "eps"])


@dataclass(frozen=True)
class Term:
    """`regressor` is None for the constant, and "" for anything but one symbol. `matrix`: Xβ, or xᵢ'β."""

    coefficient: Symbol
    regressor: str | None
    matrix: bool = False


@dataclass(frozen=True)
class ModelEquation:
    """`error` is empty where the equation gives the mean of the response."""

    response: str
    error: str
    terms: tuple[Term, ...]
    dotted: bool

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


def _untransposed(node: s.Node) -> Written | None:
    return written(inside(node.base) if isinstance(node, s.Sup) and is_transpose(node.script) else node)


def _term(node: s.Node, scalar_capitals: bool) -> Term | None:
    parts = factors(node)
    found = [_untransposed(part) for part in parts]
    coefficients = {
        place: each
        for place, each in enumerate(found)
        if each and each.symbol.letter in _COEFFICIENTS and not each.symbol.accent
    }
    if len(coefficients) not in (1, 2):
        return None
    place, coefficient = min(coefficients.items(), key=lambda pair: pair[1].symbol.letter == "w")
    others = [each for other, each in enumerate(found) if other != place]
    if not others or (len(parts) == 2 and isinstance(parts[1 - place], s.Number)):
        return None if coefficient.symbol.sub in OBSERVATION_LETTERS else Term(coefficient.symbol, None)
    regressor = others[0] if len(others) == 1 else None
    if not regressor or regressor.symbol.accent:
        return None if any(map(is_transposed, walk(node))) else Term(coefficient.symbol, "")
    transposed = any(map(is_transposed, parts))
    whole = variable_name(regressor) == regressor.symbol.name and not regressor.upper
    if place == 0 and not transposed:  # βX, with X a matrix, is a mistake and no model.
        return (
            None
            if whole and regressor.symbol.capital and (regressor.bold or not scalar_capitals)
            else Term(coefficient.symbol, variable_name(regressor))
        )
    numbered = coefficient.symbol.sub[:1].isdigit() and not regressor.symbol.capital and not regressor.bold
    matrix = transposed or coefficient.bold or (regressor.bold and not numbered) or (whole and regressor.symbol.capital)
    return Term(coefficient.symbol, variable_name(regressor), matrix)


def _response(node: s.Node) -> tuple[Written | None, bool]:
    """The response, and whether it is its mean that stands here."""
    parts = factors(node)
    if len(parts) == 2 and isinstance(parts[1], s.Group) and spelling(parts[0]) == "E":
        return written(parts[1].items[0]), True
    return written(node.items[0] if isinstance(node, s.Group) and len(node.items) == 1 else node), False


def _is_error(last: Written, others: list[s.Node]) -> bool:
    """A bare w is the noise of y = Hθ + w, and elsewhere a coefficient."""
    if last.symbol == Symbol("w") and len(others) == 1:
        term = _term(others[0], scalar_capitals=False)
        return bool(term and term.matrix and term.coefficient.letter != "w")
    return last.symbol.letter in _ERRORS and not last.symbol.accent


def _of_one_observation(response: Written, error: Written) -> bool:
    return error.symbol.sub == response.symbol.sub and bool(re.fullmatch(r"[1-9]\d*|[nN]", error.symbol.sub))


def _of_any_observation(equation: ModelEquation, number: str) -> ModelEquation:
    """The equation of observation 2, with that 2 taken out of its names."""

    def plain(name: str) -> str:
        head, _, script = name.partition("_")
        return f"{head}_{script.replace(number, '', 1).strip(',')}".rstrip("_")

    terms = tuple(replace(term, regressor=term.regressor and plain(term.regressor)) for term in equation.terms)
    return ModelEquation(plain(equation.response), plain(equation.error), terms, equation.dotted)


def model_equation(statement: s.Statement) -> ModelEquation | None:
    if not statement.relations or statement.relations[0].sign not in ("=", "~"):
        return None
    (response, mean), right = _response(statement.sides[0]), statement.sides[1]
    if statement.relations[0].sign == "~":
        call = factors(right)[-1]
        if not isinstance(call, s.Group) or len(call.items) != 2:
            return None
        right, mean = call.items[0], True
    if not response or response.symbol.accent or response.symbol.letter in (_COEFFICIENTS | _ERRORS) - {"w"}:
        return None
    nodes = list(right.terms) if isinstance(right, s.Sum) and set(right.signs) == {"+"} else [right]
    error = None if mean else written(nodes.pop())
    if not mean and not (error and _is_error(error, nodes)):
        return None
    dotted = any(isinstance(node, s.Dots) or isinstance(factors(node)[0], s.BigOperator) for node in nodes)
    nodes = [node.body if isinstance(node, s.BigOperator) else node for node in nodes if not isinstance(node, s.Dots)]
    scalar_capitals = len(nodes) > 1 and not any(found.bold for found, _ in symbols_in(right))
    terms = [_term(node, scalar_capitals) for node in nodes]
    if not terms or not all(terms) or (mean and response.symbol.letter not in "yY"):
        return None
    if response.symbol.letter == "w" and not all(term and term.coefficient.letter != "w" for term in terms):
        return None
    equation = ModelEquation(
        variable_name(response), variable_name(error) if error else "", tuple(filter(None, terms)), dotted
    )
    if error and not equation.matrix and _of_one_observation(response, error):
        equation = _of_any_observation(equation, error.symbol.sub)
    return equation if equation.slopes or not mean else None


def long_fit(statement: s.Statement) -> tuple[tuple[str, str], ...] | None:
    """The two matrices of y = Xb + Wc + e, each with the name of its estimates."""
    right = statement.sides[1] if statement.relations and name_of(statement.sides[0]) in ("y", "Y") else None
    if (
        not isinstance(right, s.Sum)
        or right.signs != ("+",) * 3
        or name_of(right.terms[2]) not in ("e", "e_hat", "u_hat", "epsilon_hat")
    ):
        return None
    parts = tuple(tuple(map(name_of, factors(term))) for term in right.terms[:2])
    pairs = tuple(
        (part[0], part[1])
        for part in parts
        if len(part) == 2 and part[0][:1].isupper() and re.fullmatch(r"[a-d](_[12])?|[a-z]+_hat(_[12])?", part[1])
    )
    return pairs if len(pairs) == 2 and not pairs[0][1].endswith("_0") and "_i" not in pairs[0][0] else None
