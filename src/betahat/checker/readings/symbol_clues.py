"""The clues that symbols give, by their spelling and by what they stand next to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from betahat.checker.readings.clues import COEFFICIENT_LETTERS, HINT, STATED, Clues
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import (
    LIKELIHOODS,
    OBSERVATION_LETTERS,
    Written,
    factors,
    index_letters,
    index_parts,
    inside,
    is_number,
    is_transposed,
    name_of,
    size_text,
    symbols_in,
    written,
)
from betahat.reader import syntax as s
from betahat.reader.trees import spelling

_SIMPLE_NAMES = re.compile(r"(?:S|SS|SP|s)_(?:xx|xy|XX|XY)|SXX|SXY")
_INTERCEPT_NAMES = re.compile(r"[xyXY]_bar|SSTO?|TSS|SS_\w+|J|iota|M_0")
_LAST_INDEX = re.compile(r"\(?([kKpdD])(-1)?\)?")
_MATRIX = re.compile("[A-DF-UW-Z]")  # E and V may be functions.
_LOWER_CASE = re.compile(r"[a-z]+(?:_hat)?")
_MODEL_VECTOR = re.compile(r"(?:beta|b|theta|w)(?:_hat|_0)?|[yY]")
_LATER_COEFFICIENT = re.compile(r"(?:beta|b|theta|w)(?:_hat)?_[2-9]")
_PENALTIES = ("k", "c", "alpha", "gamma", "kappa", "delta")


def see_symbols(clues: Clues, line: Line) -> None:
    products = (node.factors for node in line.nodes if isinstance(node, s.Product))
    called = {id(head) for parts in products for head, group in pairwise(parts) if isinstance(group, s.Group)}
    for found, node in (pair for side in line.statement.sides for pair in symbols_in(side)):
        _symbol(clues, found)
        _entry_of_design(clues, found)
        _last_coefficient(clues, found, line)
        if id(node) not in called and line.statement.relations:
            clues.uncalled.add(found.symbol.name)
    spelled = {found.symbol.name for found in line.symbols}
    if {"pi", "sigma"} <= spelled and not spelled.isdisjoint(LIKELIHOODS):
        clues.topics.add("likelihood")
    for node in line.nodes:
        _node(clues, node)


def note_vectors(clues: Clues, nodes: Sequence[s.Node]) -> None:
    """A letter that is added or equated to a matrix times a vector is a vector."""
    if any(map(_is_matrix_times_vector, nodes)):
        clues.applied.update(name for name in map(name_of, nodes) if name.islower())


def _is_matrix_times_vector(node: s.Node) -> bool:
    parts = factors(node)
    first = parts[0].base if isinstance(parts[0], s.Sup) else parts[0]
    return len(parts) > 1 and bool(_MATRIX.fullmatch(name_of(first)) and _LOWER_CASE.fullmatch(name_of(parts[-1])))


def _symbol(clues: Clues, found: Written) -> None:
    symbol = found.symbol
    clues.used.add(symbol.name)
    if index_letters(found):
        clues.indexed.add(symbol.base.name)
    if found.bold:
        clues.vectors.add(symbol.name)
    if symbol.name in ("I", "H", "I_n"):
        clues.topics.add("matrices")
    if symbol.letter == "I" and found.index:
        clues.sizes.update(re.findall(r"[A-Za-z]", symbol.sub)[:1])
    if _SIMPLE_NAMES.fullmatch(symbol.name) and not found.bold:
        clues.vote("design", 1, STATED)
    if _INTERCEPT_NAMES.fullmatch(symbol.name):
        clues.vote("intercept", True, HINT)


def _entry_of_design(clues: Clues, found: Written) -> None:
    """xᵢⱼ shows which index comes first, and that there are several predictors."""
    parts = [spelling(part) for part in index_parts(found.index)]
    if found.symbol.letter not in "xX" or len(parts) + bool(found.upper) != 2 or "".join(parts) == "new":
        return
    clues.topics.add("entries")
    if len(parts) == 2 and (parts[0] in OBSERVATION_LETTERS) != (parts[1] in OBSERVATION_LETTERS):
        clues.vote("order", "observation" if parts[0] in OBSERVATION_LETTERS else "predictor", STATED)
    if set(parts) & set("jkKpd"):
        clues.vote("design", None, STATED)


def _last_coefficient(clues: Clues, found: Written, line: Line) -> None:
    """The end of β₀, …, βₖ shows what k counts."""
    letter, last = found.symbol.letter, _LAST_INDEX.fullmatch(found.symbol.sub)
    if letter not in COEFFICIENT_LETTERS or not last or not line.has_dots:
        return
    count, less_one = last.groups()
    clues.sizes.add(count)
    clues.vote("design", None, STATED)
    if less_one:
        clues.count_columns(count)
    elif any(other.symbol.letter == letter and other.symbol.sub == "0" for other in line.symbols):
        clues.count_columns(f"{count}+1")


def _node(clues: Clues, node: s.Node) -> None:
    if isinstance(node, s.Sup) and is_transposed(node):
        clues.topics.add("matrices")
        clues.vectors.add("1" if isinstance(node.base, s.Number) else name_of(inside(node.base)))
        _family_of_vectors(clues, inside(node.base))
    elif isinstance(node, s.Group) and node.bracket in ("‖", "⟨"):
        clues.topics.add("matrices")
        terms = (term for item in node.items for term in (item.terms if isinstance(item, s.Sum) else [item]))
        clues.vectors.update(name_of(factors(term)[-1]) for term in terms)
    elif isinstance(node, s.BigOperator) and node.upper:
        clues.sizes.update(re.findall(r"^[A-Za-z](?:_\d)?", size_text(node.upper)))
        if isinstance(node.lower, s.Chain) and spelling(node.lower.sides[0]) in OBSERVATION_LETTERS:
            clues.limits.append(size_text(node.upper))
    elif isinstance(node, s.Sum):
        _sum(clues, node)
    elif isinstance(node, s.Product):
        for part, following in pairwise(node.factors):
            _neighbours(clues, part, following)


def _family_of_vectors(clues: Clues, node: s.Node) -> None:
    """If xⱼ or x⁽ⁱ⁾ is a vector, so is xᵢ."""
    if (found := written(node)) and (found.upper or index_letters(found)):
        clues.vectors.add(found.symbol._replace(sub="i").name)


def _sum(clues: Clues, node: s.Sum) -> None:
    if len(node.terms) > 1 and any(isinstance(term, s.Product) for term in node.terms):
        note_vectors(clues, node.terms)
    elif found := re.search(r"\b([kKp])\+1$|.\b([kKp])-1$", size_text(node)):  # k + 1 or n − k − 1.
        clues.vote(f"counts {found[1] or found[2]}", "predictors", HINT)
        clues.vote("intercept", True, HINT)


def _neighbours(clues: Clues, part: s.Node, following: s.Node) -> None:
    """Two factors of a product, side by side."""
    name, after = name_of(part), name_of(following)
    if isinstance(following, s.Group) and name.lower() in ("e", "var", "cov", "v"):
        _moment(clues, following)
    if name == "X" and after in ("B", "B_hat", "W_hat"):
        clues.topics |= {"responses", "gram"}
    if name in ("X", "H") and _MODEL_VECTOR.fullmatch(after):
        clues.topics.add("matrices")
    if isinstance(part, s.Sup) and name_of(part.base) in ("X", "Phi") and after in (name_of(part.base), "y", "Y"):
        clues.topics.add("gram")
    if after in ("x", "x_i", "X_i"):
        clues.slopes.add(name.removesuffix("_hat"))
    if _LATER_COEFFICIENT.fullmatch(name) and _is_power_of_predictor(following):
        clues.topics.add("powers")
    if name in _PENALTIES and after.startswith("I") and "ridge" in clues.topics:
        clues.penalties.add(name)
    if is_transposed(part) or (len(name) == 1 and name.isupper() and name not in "EVN"):
        clues.applied.add("1" if is_number(following, "1") else after)
    if is_transposed(part):
        _family_of_vectors(clues, following)


def _is_power_of_predictor(node: s.Node) -> bool:
    return isinstance(node, s.Sup) and isinstance(node.script, s.Number) and name_of(node.base) in ("x_i", "X_i", "x_t")


def _moment(clues: Clues, call: s.Group) -> None:
    clues.in_moments.update(name for name in map(name_of, call.items) if not re.match("beta|theta|w$", name))
    for item in call.items:
        letters = {found.symbol.letter for found, _ in symbols_in(item)}
        x_times_y = letters == {"x", "y"} and isinstance(item, s.Product) and len(item.factors) == 2
        if (letters and letters <= {"x", "X"}) or (x_times_y and not call.given):
            clues.vote("regressors", "random", HINT)
    if {"X", "Z"} <= set(map(name_of, call.given)):
        clues.topics.add("given X")
