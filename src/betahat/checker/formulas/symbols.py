"""A symbol as it was written, taken apart: its letter, accent and scripts. Nothing here knows what it stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeGuard

from betahat.reader import syntax as s
from betahat.reader.trees import children, spelling

INDEX_LETTERS = frozenset("ijkltsmg")
OBSERVATION_LETTERS = frozenset("it")
LIKELIHOODS = frozenset(["L", "ell", "l"])
COVARIANCES = ("Omega", "Sigma", "V", "Psi")
SIGNS = {"=": "=", ":=": "=", "=:": "=", "≡": "=", "≈": "≈", "<": "<", "≤": "<=", ">": ">", "≥": ">="}
SIGNS |= {"≺": "<", "⪯": "<=", "≻": ">", "⪰": ">="}
_MARKS = {"*": "star", "†": "dagger", "⊥": "perp", "+": "plus"}
_SAME = {"vartheta": "theta", "varepsilon": "epsilon", "varphi": "phi", "varrho": "rho"}


class Symbol(NamedTuple):
    """`sub` and `sup` are flat text. A power or a transpose is never a `sup`, except the 2 of a name such as R²."""

    letter: str
    accent: str = ""
    sub: str = ""
    sup: str = ""

    @property
    def name(self) -> str:
        """A label names the same thing above the line as below it."""
        return "_".join(filter(None, self))

    @property
    def base(self) -> Symbol:
        return self._replace(sub="")

    @property
    def squared(self) -> Symbol:
        return self._replace(sup=f"{self.sup}_squared".lstrip("_"))

    @property
    def capital(self) -> bool:
        return self.letter[0].isupper()


class Written(NamedTuple):
    """`index` is the subscript's syntax, and `upper` that of a bracketed superscript such as (i)."""

    symbol: Symbol
    bold: bool = False
    index: s.Node | None = None  # type: ignore[assignment]
    upper: s.Node | None = None


def is_transpose(script: s.Node) -> bool:
    return (isinstance(script, s.Sign) and script.text in "'⊤") or (
        isinstance(script, s.Name) and script.text in ("T", "t", "tr")
    )


def is_transposed(node: s.Node) -> TypeGuard[s.Sup]:
    return isinstance(node, s.Sup) and is_transpose(node.script)


def is_number(node: s.Node, digits: str) -> bool:
    return isinstance(node, s.Number) and node.digits == digits


def inside(node: s.Node) -> s.Node:
    """What plain brackets hold."""
    while isinstance(node, s.Group) and node.bracket in "([{" and len(node.items) == 1 and not node.given:
        node = node.items[0]
    return node


def is_literal(node: s.Node) -> bool:
    """A number as it is typed, or a matrix of them."""
    if isinstance(node, (s.Matrix, s.Group)):
        return all(map(is_literal, children(node)))
    if is_transposed(node):
        return is_literal(node.base)
    if isinstance(node, s.Sum) and len(node.terms) == 1:
        return is_literal(node.terms[0])
    return isinstance(node, (s.Number, s.Dots))


def factors(node: s.Node) -> tuple[s.Node, ...]:
    if isinstance(node, s.Binary) and node.operator in "·×":
        return factors(node.left) + factors(node.right)
    return node.factors if isinstance(node, s.Product) else (node,)


def _flat(script: s.Node) -> str:
    text = re.sub(r"\s", "", spelling(script))
    return _MARKS.get(text, text)


def _label(script: s.Node) -> str:
    """The text of a superscript that names rather than raises: a star, or a word."""
    if isinstance(script, s.Sign):
        return _MARKS.get(script.text, "")
    parts = factors(inside(script))
    if isinstance(script, s.Product) and isinstance(parts[0], s.Number) and _flat(script).upper() == "2SLS":
        return "2SLS"
    if is_transpose(script) or not all(isinstance(part, s.Name) for part in parts):
        return ""
    text = _flat(inside(script))
    return text if len(parts) > 1 or text.isupper() or getattr(parts[0], "font", "") == "roman" else ""


@lru_cache(maxsize=1024)
def _letter(text: str, font: str) -> Written:
    run = re.fullmatch(r"(S|s|SS|SP|SC)([xyzXYZ]{2})", text)
    symbol = Symbol(run[1], sub=run[2]) if run else Symbol(_SAME.get(text, text))
    return Written(symbol._replace(sup="script") if font == "script" and text in "XYHDSMI" else symbol, font == "bold")


def written(node: s.Node) -> Written | None:
    """None for anything but one symbol."""
    if isinstance(node, s.Name):
        return _letter(node.text, node.font)
    if not isinstance(node, (s.Accent, s.Sub, s.Sup)) or not (found := written(node.base)):
        return None
    symbol = found.symbol
    if isinstance(node, s.Accent):
        if node.kind in ("vec", "under"):
            return found._replace(bold=True)
        return None if symbol.accent else found._replace(symbol=symbol._replace(accent=node.kind))
    if isinstance(node, s.Sub):
        if symbol.sub:
            symbol = symbol._replace(sub="", sup=symbol.sub)
        return found._replace(symbol=symbol._replace(sub=_flat(node.index)), index=node.index)
    if symbol.letter == "e" and not (symbol.sub or isinstance(node.script, s.Sign)):
        return None
    if label := _label(node.script):
        return found._replace(symbol=symbol._replace(sup=symbol.sup + label))
    if isinstance(node.script, s.Group) and node.script.bracket == "(":
        text = _flat(inside(node.script))
        if text in INDEX_LETTERS or text in ("n", "N", "1") or (text == "2" and symbol.letter in "xy"):
            return found._replace(upper=inside(node.script))
    if symbol.letter == "M" and is_number(node.script, "0"):
        return found._replace(symbol=symbol._replace(sup="0"))
    return None


def written_or_square(node: s.Node) -> Written | None:
    """Also a name that is written as a square: σ̂², s², R²."""
    if isinstance(node, s.Sup) and is_number(node.script, "2") and (found := written(node.base)):
        named = found.symbol.letter in ("sigma", "s", "S", "R", "r", "tau")
        return found._replace(symbol=found.symbol.squared) if named else None
    return written(node)


def name_of(node: s.Node) -> str:
    found = written_or_square(node)
    return found.symbol.name if found else ""


def family_name(node: s.Node) -> str:
    """The name of a symbol, with x for xᵢ and for xᵢₜ."""
    found = written_or_square(node)
    return (found.symbol.base if index_letters(found) else found.symbol).name if found else ""


def index_parts(index: s.Node | None) -> tuple[s.Node, ...]:
    """The indices that a subscript lists: i and j for both ij and i,j."""
    if index is None:
        return ()
    if isinstance(index, s.Group) and index.bracket in ("", "(") and len(index.items) > 1:
        return index.items
    return index.factors if isinstance(index, s.Product) else (index,)


def index_letters(found: Written) -> tuple[str, ...]:
    """The letters of a subscript that consists of index letters alone, with that of a bracketed superscript first."""
    parts = (*index_parts(found.upper), *index_parts(found.index))
    letters = tuple(part.text if isinstance(part, s.Name) and part.font != "roman" else "" for part in parts)
    return letters if len(letters) <= 2 and set(letters) <= INDEX_LETTERS and letters != ("l", "s") else ()


def symbols_in(node: s.Node) -> Iterator[tuple[Written, s.Node]]:
    """Every symbol, outermost only, so that neither the i of xᵢ nor the T of Xᵀ counts."""
    if found := written(node):
        yield found, node
    elif is_transposed(node):
        yield from symbols_in(node.base)
    else:
        for child in (node.body,) if isinstance(node, s.BigOperator) else children(node):
            yield from symbols_in(child)


class Target(NamedTuple):
    """What a definition can have on its left: A, kᵢ or S(β)."""

    symbol: Symbol
    indices: tuple[str, ...]
    parameters: tuple[s.Node, ...]
    node: s.Node

    @property
    def name(self) -> str:
        return self.symbol.name


def target_of(node: s.Node) -> Target | None:
    head, parameters = node, tuple[s.Node, ...]()
    if isinstance(node, s.Product) and len(node.factors) == 2:
        head, call = node.factors
        if (
            not isinstance(call, s.Group)
            or call.bracket not in "(["
            or (call.given and name_of(head) in ("E", "V"))
            or not all(written_or_square(item) or isinstance(item, s.Dots) for item in call.items)
        ):
            return None
        parameters = call.items
    found = written_or_square(head)
    if not found:
        return None
    indices = index_letters(found)
    return Target(found.symbol.base if indices else found.symbol, indices, parameters, head)


def is_list(node: s.Node) -> TypeGuard[s.Group]:
    """Items with commas between them and no bracket round them."""
    return isinstance(node, s.Group) and not node.bracket and not node.given


def size_text(node: s.Node) -> str:
    node = inside(node)
    if isinstance(node, s.Sum):
        return "".join(sign + size_text(term) for sign, term in zip(node.signs, node.terms, strict=True)).lstrip("+")
    return name_of(node) or (spelling(node) if isinstance(node, s.Number) else "?")


def spelled_in(*nodes: s.Node) -> set[str]:
    """The names of the symbols, with x for xᵢ."""
    return {
        (found.symbol.base if index_letters(found) else found.symbol).name
        for node in nodes
        for found, _ in symbols_in(node)
    }
