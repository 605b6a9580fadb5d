"""What a table or a matrix that is written out shows of the data, and what a decomposition shows of its factors."""

from __future__ import annotations

import re

from betahat.checker.formulas.symbols import (
    COVARIANCES,
    factors,
    inside,
    is_literal,
    is_number,
    is_transpose,
    is_transposed,
    name_of,
    symbols_in,
)
from betahat.checker.setting.usage import HINT, IMPLIED, STATED, Usage
from betahat.reader import syntax as s
from betahat.reader.trees import walk

_COEFFICIENTS = re.compile(r"(?:beta|b|theta|w)(?:_hat)?")
_BLOCK = re.compile(r"[A-Z].*|\w_[a-h]")


def note_table(usage: Usage, table: s.Table) -> None:
    heads = {cell.text.strip().lower() for row in table.rows for cell in row}
    if heads & {"x", "x_i", "xi"} and heads & {"y", "y_i", "yi"}:
        usage.vote("design", 1, IMPLIED)
        usage.features.add("data")
    if "total" in heads and heads & {"regression", "error", "residual", "model"}:
        usage.vote("intercept", True, IMPLIED)
        usage.features.add("data")


def _has_a_row_per_coefficient(node: s.Node) -> bool:
    """β or its estimate, X'y, X'X or its inverse."""
    if _COEFFICIENTS.fullmatch(name_of(node)):
        return True
    inverted = isinstance(node, s.Sup) and isinstance(node.script, s.Sum)
    match factors(inside(node.base if isinstance(node, s.Sup) and inverted else node)):
        case (s.Sup(base=base, script=script), second):
            return name_of(base) == "X" and is_transpose(script) and name_of(second) in ("X", "y", "Y")
    return False


def _is_block(cell: s.Node) -> bool:
    """X₁'X₂ or X'Z, unlike ΣXᵢ."""
    summed = any(isinstance(node, s.BigOperator) for node in walk(cell))
    return not summed and any(found.symbol.name.startswith(("X_", "Z")) for found, _ in symbols_in(cell))


def note_array(usage: Usage, left: s.Node, right: s.Node) -> None:
    """A matrix with every entry shown gives away n or the number of columns of X."""
    name, names = name_of(left), [found.symbol.name for found, _ in symbols_in(right)]
    if name == "X" and names == ["X_1", "X_2"] and isinstance(right, (s.Group, s.Matrix)):
        usage.vectors.update(names)
    listed = inside(right.base) if is_transposed(right) else None
    entries = listed.items if isinstance(listed, s.Group) and _COEFFICIENTS.fullmatch(name) else None
    if entries is not None and all(name_of(each).startswith(f"{name}_") for each in entries):
        usage.vote("columns", len(entries), HINT)
    if (
        name in ("x", "y", "Y")
        and isinstance(right, s.Group)
        and len(right.items) > 2
        and all(isinstance(each, (s.Number, s.Sum)) for each in right.items)
        and is_literal(right)
    ):
        usage.vote("n", len(right.items), IMPLIED)
        usage.features.add("data")
    *before, matrix = factors(right)
    if not isinstance(matrix, s.Matrix) or any(isinstance(part, s.Matrix) for part in before):
        return
    cells = [cell for row in matrix.rows for cell in row]
    if any(isinstance(cell, s.Dots) for cell in cells):
        return
    numeric = all(map(is_literal, cells))
    if len(cells) == 2 and any(_BLOCK.fullmatch(name_of(cell)) for cell in cells):
        if name == "X" and is_number(cells[0], "1"):
            usage.vote("design", None, STATED)
            usage.vote("intercept", True, STATED)
    elif name == "X" and len(matrix.rows) > 1 and len(cells) > 2:
        usage.vote("n", len(matrix.rows), STATED)
        usage.vote("columns", len(matrix.rows[0]), STATED)
        usage.vote("intercept", all(is_number(row[0], "1") for row in matrix.rows), STATED)
    elif name in ("y", "Y") and (numeric or len(cells) > 2):
        usage.vote("n", len(cells), STATED)
    elif _has_a_row_per_coefficient(left) and not any(map(_is_block, cells)):
        usage.vote("columns", len(matrix.rows), STATED if numeric else HINT)


def note_factors(usage: Usage, left: s.Node, right: s.Node) -> None:
    """X = QR, X = UDV', A = TΛT', and C'C = Ω⁻¹ or CΩC' = I, which make C square."""
    for whole, product in ((left, right), (right, left)):
        names, others = ([found.symbol.name for found, _ in symbols_in(node)] for node in (product, whole))
        if len(names) not in (2, 3) or len(factors(product)) != len(names) or not names[0][0].isupper():
            continue
        closed = isinstance(last := factors(product)[-1], s.Sup) and is_transpose(last.script)
        words: tuple[str, ...] = ()
        if [name[0] for name in (*others, *names)] == ["X", "Q", "R"] and names[0][1:] == names[1][1:]:
            words = "orthonormal columns", "invertible"
        elif len(others) == 1 and closed and names[0::2] == ["U", "V"]:
            words = "orthonormal columns", "diagonal", "orthogonal"
            usage.usual.add((names[1], "positive"))
        elif closed and names[0] == names[-1] != "X" and names[1] in ("Lambda", "D") and names[0] not in others:
            words = "orthogonal", "diagonal"
        elif names[0] == names[-1] != "X" and len({*others} - {"sigma"}) == 1 and names[0] not in others:
            words = ("invertible",) if {*others, names[1]} & {*COVARIANCES, "W"} else ()
        usage.usual.update(zip(names, words, strict=False))
