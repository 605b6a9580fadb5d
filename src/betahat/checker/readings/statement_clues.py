"""The clues that a whole statement or table gives: models, laws, shapes, and data that are written out."""

from __future__ import annotations

import re

from betahat.checker.readings.clues import HINT, IMPLIED, STATED, Clues
from betahat.checker.readings.model_equation import long_fit, model_equation
from betahat.checker.readings.symbol_clues import note_vectors, see_symbols
from betahat.checker.text import cues
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import (
    COVARIANCES,
    factors,
    inside,
    is_literal,
    is_number,
    is_transpose,
    name_of,
    size_text,
    symbols_in,
    target_of,
)
from betahat.reader import syntax as s
from betahat.reader.trees import children, walk

_NORMAL = frozenset(["N", "MVN", "Normal", "NID", "IN"])
_KIN_OF_NORMAL = frozenset(["t", "chi", "F"])  # Said of a statistic, they imply normal errors.
_COEFFICIENTS = re.compile(r"(?:beta|b|theta|w)(?:_hat)?")
_BLOCK = re.compile(r"[A-Z].*|\w_[a-h]")
_VARIANCE_ESTIMATE = re.compile(r"sigma_(?:hat|tilde)_squared")
_IS_UNBIASED = re.compile(r",? ?(?:which )?(?:is unbiased|has no bias)(?: for \S+)?\s*(?:$|[.;]|,? (?:because|since))")
_BY_LIKELIHOOD = re.compile(r"\bby maximum.likelihood,? (?:we \w+ )?$", re.IGNORECASE)
_CORRECTED = re.compile(
    r"\b(?:REML|(?:restricted|residual) maximum.likelihood|"
    r"correct(?:ing|ed) (?:the )?(?:maximum.likelihood|MLE?))\b[^§]*$",
    re.IGNORECASE,
)
_IN_QUESTION = re.compile(r"\b(?:if|whether|not|claim\w*|think\w*|suppose)\b", re.IGNORECASE)


def see(clues: Clues, line: Line) -> None:
    statement = line.statement
    if equation := model_equation(statement):
        clues.equations.append(equation)
    if fit := long_fit(statement):
        clues.fits.append(fit)
    see_symbols(clues, line)
    if statement.relations and (role := _variance_estimate(line)):
        clues.name(name_of(statement.sides[0]), role)
    for left, relation, right in zip(statement.sides, statement.relations, statement.sides[1:], strict=False):
        if relation.sign == "∈" and isinstance(right, (s.Sup, s.Name)):
            _member(clues, left, right)
        elif relation.sign == "~" and _leading_name(right) in _KIN_OF_NORMAL:
            clues.topics.add("unnormal" if name_of(left).partition("_")[0] in ("epsilon", "u") else "normal")
        elif relation.sign == "~" and _leading_name(right) in _NORMAL:
            clues.topics |= {"normal", "normal law"} if _letters(left) & {"epsilon", "u"} else {"normal"}
            clues.topics |= {"law of X"} if name_of(left) == "X" else set()
        elif relation.sign == "≠" and _is_moment_of_regressor_and_error(left):
            clues.vote("regressors", "endogenous", STATED)
        elif relation.sign in ("=", "≡", ":="):
            _equation(clues, line, left, right)


def read_table(clues: Clues, table: s.Table) -> None:
    words = {cell.text.strip().lower() for row in table.rows for cell in row}
    if words & {"x", "x_i", "xi"} and words & {"y", "y_i", "yi"}:
        clues.vote("design", 1, IMPLIED)
    if "total" in words and words & {"regression", "error", "residual", "model"}:
        clues.vote("intercept", True, IMPLIED)


def _variance_estimate(line: Line) -> str:
    """Which estimate the words round a formula for σ̂² say that it is. One made of the true errors is neither."""
    of_truth = any(found.symbol.base.name in ("epsilon", "u", "beta", "mu") for found in line.symbols)
    if (
        of_truth
        or _IN_QUESTION.search(line.before)
        or not _VARIANCE_ESTIMATE.fullmatch(name_of(line.statement.sides[0]))
    ):
        return ""
    if _IS_UNBIASED.match(line.after) or _CORRECTED.search(line.before):
        return "s_squared"
    return "ml_variance" if _BY_LIKELIHOOD.search(line.before) else ""


def _names(node: s.Node) -> list[str]:
    return [found.symbol.name for found, _ in symbols_in(node)]


def _letters(node: s.Node) -> set[str]:
    return {found.symbol.letter for found, _ in symbols_in(node)}


def _leading_name(node: s.Node) -> str:
    """The name that a formula opens with, less its scripts."""
    while isinstance(node, (s.Product, s.Binary, s.Sum, s.Fraction, s.Sub, s.Sup)):
        node = children(node)[0]
    return node.text if isinstance(node, s.Name) else ""


def _is_moment_of_regressor_and_error(node: s.Node) -> bool:
    letters = _letters(node)
    return _leading_name(node).lower() in ("cov", "e") and bool(
        letters & {"x", "X"} and letters & {"u", "epsilon", "e"}
    )


def _member(clues: Clues, left: s.Node, space: s.Node) -> None:
    script = inside(space.script) if isinstance(space, s.Sup) else None
    for name in map(name_of, left.items if isinstance(left, s.Group) else [left]):
        if isinstance(script, s.Binary):
            clues.set_shape(name, size_text(script.left), size_text(script.right))
        elif script and not isinstance(script, s.Sign):
            clues.set_shape(name, size_text(script), "1")
            clues.vectors.add(name)
        else:
            clues.properties.add((name, "scalar"))


def _equation(clues: Clues, line: Line, left: s.Node, right: s.Node) -> None:
    name = name_of(left)
    _written_out(clues, line.statement.sides[0], right)
    note_vectors(clues, (left, right))
    if name == "X" and (parts := _names(right)) == ["X_1", "X_2"] and isinstance(right, (s.Group, s.Matrix)):
        clues.vectors.update(parts)
    if name == "beta_0" and is_number(right, "0") and _is_laid_down(line):
        clues.vote("intercept", False, STATED)
    if not _is_count(right):
        clues.assigned.add(name)
    if (target := target_of(left)) and target.parameters and target.name.lower() not in ("e", "var", "cov"):
        clues.functions.add(target.name)
    if _counts_several_predictors(name, right):
        clues.vote("design", None, STATED)
    for product, whole in ((left, right), (right, left)):
        if _factors_a_covariance(product, whole):
            clues.properties.add((_names(product)[0], "invertible"))


def _is_laid_down(line: Line) -> bool:
    """Assumed in so many words, and not a hypothesis with a label such as H₀."""
    return line.statement.label is None and line.mood.direct and line.mood.kind != cues.CLAIM


def _is_count(node: s.Node) -> bool:
    """A trace, a rank, or arithmetic on sizes."""
    traced = any(name_of(part) in ("tr", "rank", "trace") for part in factors(node))
    return traced or set(_names(node)) <= set("nNkKpqm")


def _counts_several_predictors(name: str, value: s.Node) -> bool:
    """p = 2 may still be one predictor and an intercept, and p = 0.03 counts nothing."""
    simple = ("1",) if name == "k" else ("1", "2")
    digits = value.digits if isinstance(value, s.Number) else ""
    return name in ("k", "p", "K") and digits.isdigit() and digits not in simple


def _factors_a_covariance(product: s.Node, whole: s.Node) -> bool:
    """C'C = Ω⁻¹ or CΩC' = I, which make C square."""
    names, others = _names(product), set(_names(whole)) - {"sigma"}
    if len(names) not in (2, 3) or len(factors(product)) != len(names) or len(others) != 1:
        return False
    factor = names[0]
    on_both_sides = factor == names[-1] and factor[0].isupper() and factor not in {"X", *others}
    return on_both_sides and not {*others, names[1]}.isdisjoint((*COVARIANCES, "W"))


def _has_a_row_per_coefficient(node: s.Node) -> bool:
    """β or its estimate, X'y, X'X or its inverse."""
    if _COEFFICIENTS.fullmatch(name_of(node)):
        return True
    inverted = isinstance(node, s.Sup) and isinstance(node.script, s.Sum)
    match factors(inside(node.base if isinstance(node, s.Sup) and inverted else node)):
        case (s.Sup(base=base, script=script), second):
            return name_of(base) == "X" and is_transpose(script) and name_of(second) in ("X", "y", "Y")
    return False


def _is_block_of_partition(cell: s.Node) -> bool:
    """X₁'X₂ or X'Z, unlike ΣXᵢ."""
    summed = any(isinstance(node, s.BigOperator) for node in walk(cell))
    return not summed and any(name.startswith(("X_", "Z")) for name in _names(cell))


def _written_out(clues: Clues, left: s.Node, right: s.Node) -> None:
    """A matrix with every entry shown gives away n or the number of columns of X."""
    *before, matrix = factors(right)
    if not isinstance(matrix, s.Matrix) or any(isinstance(part, s.Matrix) for part in before):
        return
    name, cells = name_of(left), [cell for row in matrix.rows for cell in row]
    if any(isinstance(cell, s.Dots) for cell in cells):
        return
    numeric = all(map(is_literal, cells))
    if len(cells) == 2 and any(_BLOCK.fullmatch(name_of(cell)) for cell in cells):
        if name == "X" and is_number(cells[0], "1"):
            clues.vote("design", None, STATED)
            clues.vote("intercept", True, STATED)
    elif name == "X" and len(matrix.rows) > 1 and len(cells) > 2:
        clues.vote("n", len(matrix.rows), STATED)
        clues.vote("columns", len(matrix.rows[0]), STATED)
        clues.vote("intercept", all(is_number(row[0], "1") for row in matrix.rows), STATED)
    elif name in ("y", "Y") and (numeric or len(cells) > 2):
        clues.vote("n", len(cells), STATED)
    elif _has_a_row_per_coefficient(left) and not any(map(_is_block_of_partition, cells)):
        clues.vote("columns", len(matrix.rows), STATED if numeric else HINT)
