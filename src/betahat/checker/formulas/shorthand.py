"""Writers' shorthand, spelled out in the syntax tree before anything is given a meaning."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from betahat.checker.formulas.symbols import index_letters, is_number, is_transpose, name_of, symbols_in, written
from betahat.reader import syntax as s
from betahat.reader.trees import join_words, product, rebuild, spelling, walk

WORD = re.compile(
    r"[Vv]ar|VAR|[Cc]ov|COV|[Cc]orr?|[Tt]r|[Tt]race|det|log|ln|exp|sqrt|diag|rank|sd|SD|se|SE|[Bb]ias|plim|df|"
    r"(?:S|s|SS|SP)(?:xx|xy|yx|yy|XX|XY|YX|YY|zx|zy|xz)|[A-Z]?(?:SS|MS)(?:[A-Z]{0,2}|[Rr]e[gs]|[Tt]ot(?:al)?)|"
    r"[A-Z]RSS|RMSE|RSE|PRESS|VIF|L[MR]|DW|[AB]IC|NLL|IQ|GPA|GDP|"
    r"(?=[A-Za-z]*[aeiou])(?![a-z]*(?:[xy]{2}|[ab][xy]$))[A-Za-z][a-z]{3,}|(?=[a-z]*[aeiou])[ac-mo-w]{3}"
)
NEW_POINT = re.compile(r"0|h|new|star|\*|n\+1|f|h\(new\)|test|p")


def spelled_out(node: s.Node) -> s.Node:
    """Letters that spell SSE, Var or wage become one name, while those of HX stay a product."""
    return _mended(join_words(node, lambda word: bool(WORD.fullmatch(word))))


def _mended(node: Any) -> Any:
    if isinstance(node, (s.Name, s.Number)):
        return node
    node = rebuild(node, _mended)
    if isinstance(node, s.Sum):
        return _widened(_parted(node))
    if isinstance(node, s.Sup) and name_of(node.base) in ("SS", "MS"):  # SS⁻¹ is no sum of squares.
        first, second = (s.Name(node.base.span, letter) for letter in name_of(node.base))
        return s.Product(node.span, (first, replace(node, base=second)))
    if isinstance(node, s.Sup) and is_number(node.base, "11") and is_transpose(node.script):
        ones = s.Number(node.base.span, "1", "bold")
        return s.Product(node.span, (ones, replace(node, base=ones)))
    if isinstance(node, s.Group):
        return replace(node, items=tuple(piece for item in node.items for piece in _listed(item)))
    if isinstance(node, s.BigOperator) and node.lower:
        return _with_index(node, node.lower)
    return _in_pairs(node) if isinstance(node, s.Product) else node


def _with_index(node: s.BigOperator, lower: s.Node) -> s.Node:
    """Σ₁ⁿ runs over the one index of its summand, and an index i′ is a letter like any other."""
    equals = (s.Relation(node.span, "="),)
    if node.upper and isinstance(lower, s.Sum) and spelling(lower) == "i-1":  # A slip of the key.
        return replace(node, lower=s.Chain(node.span, lower.terms, equals))
    if node.upper and isinstance(lower, s.Number):
        letters = {letter for found, _ in symbols_in(node.body) for letter in index_letters(found)} or {"i"}
        if len(letters) == 1:
            return replace(node, lower=s.Chain(node.span, (s.Name(lower.span, min(letters)), lower), equals))
    index = lower.sides[0] if isinstance(lower, s.Chain) else lower
    if isinstance(index, s.Sup) and name_of(index.base) in ("i", "j", "k") and is_transpose(index.script):
        taken = set(map(name_of, walk(node)))
        if letter := next((each for each in "ls" if each not in taken), ""):
            return _replaced(node, index, s.Name(index.span, letter))
    return node


def _replaced(node: Any, old: s.Node, new: s.Node) -> Any:
    return new if node == old else rebuild(node, lambda child: _replaced(child, old, new))


def _listed(item: s.Node) -> list[s.Node]:
    """Dots that lack their commas are an item of their own."""
    if not isinstance(item, s.Product) or len(item.factors) > 3 or s.Dots(item.span) not in item.factors:
        return [item]
    return list(item.factors)


def _parted(node: s.Sum) -> s.Sum:
    """Dots that lack their + are a term, and dots down the page, between equations, are nothing."""
    signs, terms = list[str](), list[s.Node]()
    for sign, term in zip(node.signs, node.terms, strict=True):
        parts = term.factors if isinstance(term, s.Product) else ()
        if parts and parts[0] == s.Dots(node.span):
            pieces = [parts[0], product(list(parts[1:]))]
        elif parts and isinstance(last := parts[-1], s.Dots):
            pieces = [product(list(parts[:-1]))] + ([last] if last.direction == "across" else [])
        else:
            pieces = [term]
        signs, terms = signs + [sign] * len(pieces), terms + pieces
    return replace(node, signs=tuple(signs), terms=tuple(terms))


def _widened(node: s.Sum) -> s.Node:
    """Unlike Σ, min takes in every term that follows it."""
    first, *rest = node.terms
    if node.signs[0] != "+" or not isinstance(first, s.BigOperator) or not first.kind.endswith(("min", "max")):
        return node
    if any(isinstance(term, s.BigOperator) and term.kind == first.kind for term in rest):
        return node
    return replace(first, span=node.span, body=replace(node, terms=(first.body, *rest)))


def _label(node: s.Node) -> s.Node | None:
    """The subscript of x₀, x* or xᵢ."""
    found = written(node.sides[-1] if isinstance(node, s.Chain) else node)
    if not found or found.symbol.letter not in "xX" or found.symbol.accent:
        return None
    if found.symbol.sup == "star" and not found.index:
        return s.Sign(node.span, "*")
    return found.index if NEW_POINT.fullmatch(found.symbol.sub) or found.symbol.sub == "i" else None


def _pointed(head: s.Node, call: s.Node) -> s.Node | None:
    """ŷ(x₀) and Ê(y | x₀) are ŷ₀; y(x₀) is y₀; E(y | x₀) is μ₀."""
    if not isinstance(call, s.Group) or len(call.items) != 1 or len(call.given) > 1:
        return None
    name, span, (item,) = name_of(head), head.span.to(call.span), call.items
    label = _label(call.given[0] if call.given else item)
    if not call.given:
        return s.Sub(span, head, label) if label and name in ("y", "Y", "y_hat", "Y_hat", "epsilon") else None
    if name == "E_hat" and name_of(item) in ("y", "Y"):
        fitted = s.Accent(span, "hat", item)
        return s.Sub(span, fitted, label) if label else fitted if name_of(call.given[0]) in ("x", "X") else None
    new = label and spelling(label) != "i" and name == "E" and name_of(item) in ("y", "Y")
    return s.Sub(span, s.Name(span, "mu"), label) if label and new else None


def _change(head: s.Node, part: s.Node) -> s.Node | None:
    """Δxᵢ is one name. Only with a date is Δ the difference from the period before."""
    if isinstance(part, s.Sup) and (inner := _change(head, part.base)):
        return replace(part, span=head.span.to(part.span), base=inner)
    if name_of(head) != "Delta" or not (isinstance(part, s.Sub) and isinstance(part.base, s.Name)):
        return None
    name = s.Name(head.span.to(part.base.span), f"Δ{part.base.text}")
    return replace(part, span=head.span.to(part.span), base=name) if spelling(part.index) in ("i", "j") else None


def _of_model(head: s.Node, call: s.Node) -> s.Node | None:
    """In SSE(R) and SSR(X₂ | X₁), the bracket says of which model it is."""
    if not (isinstance(call, s.Group) and call.bracket == "(" and re.fullmatch("(?:SS|MS)[ER]|RSS|df", name_of(head))):
        return None
    names = ["".join(map(name_of, items)).replace("_", "") for items in (call.items, call.given) if items]
    if not all(re.fullmatch(r"[FRU]|(?:X\d)+", name) for name in names):
        return None
    return s.Sub(head.span.to(call.span), head, s.Name(call.span, "given".join(names), "roman"))


def _in_pairs(node: s.Product) -> s.Node:
    """Two factors may be one thing. After π, e is Euler's number."""
    parts: list[s.Node] = []
    for part in node.factors:
        if parts and (whole := _pointed(parts[-1], part) or _change(parts[-1], part) or _of_model(parts[-1], part)):
            parts[-1] = whole
        elif parts and name_of(parts[-1]) == "pi" and name_of(part) == "e" and is_number(parts[0], "2"):
            parts += [s.Name(part.span, "exp"), s.Group(part.span, "(", (s.Number(part.span, "1"),))]
        else:
            parts.append(part)
    return node if len(parts) == len(node.factors) else product(parts)


def renamed(node: Any, old: str, new: str) -> Any:
    if isinstance(node, s.Name):
        return replace(node, text=new) if node.text == old else node
    return rebuild(node, lambda child: renamed(child, old, new))


def at_one_point(math: s.Math) -> s.Math:
    """Beside ŷ(x), a bare x is a new point and a bare ε its error."""
    pairs = (
        pair
        for node in walk(math)
        if isinstance(node, s.Product)
        for pair in zip(node.factors, node.factors[1:], strict=False)
    )
    if not any(
        name_of(head) == "y_hat" and isinstance(call, s.Group) and name_of(call.items[0]) == "x" for head, call in pairs
    ):
        return math

    def visit(node: s.Node) -> s.Node:
        if name_of(node) in ("x", "epsilon"):
            return s.Sub(node.span, node, s.Number(node.span, "0"))
        return node if written(node) else rebuild(node, visit)

    return rebuild(math, visit)


def index_uses(items: Sequence[s.Item]) -> set[str]:
    """What these formulas show of the letter for an observation."""
    formulas, found = [item for item in items if isinstance(item, s.Math)], set[str]()
    if any(re.search(r"_\{?i|_\{j[a-z]", formula.span.text) for formula in formulas):
        found.add("index i")
    else:
        sums = (each.sides[:2] for formula in formulas for each in formula.statements if each.relations)
        ends = ((name_of(left), name_of(right.terms[-1])) for left, right in sums if isinstance(right, s.Sum))
        found |= {"model in j" for left, last in ends if left.endswith("_j") and last in ("epsilon_j", "u_j", "e_j")}
    for formula in (formula for formula in formulas if re.search(r"[_{ ^]n\b", formula.span.text)):
        operators = (node for node in walk(formula) if isinstance(node, s.BigOperator))
        for node in (node for node in operators if node.kind in ("sum", "prod")):
            if isinstance(node.lower, s.Chain) and name_of(node.lower.sides[0]) == "n":
                found.add("sum over n")
            if node.upper and name_of(node.upper) == "n":
                found.add("sum to n")
    return found


def observation_letter(uses: set[str]) -> str:
    if "sum over n" in uses and "sum to n" not in uses:
        return "n"
    return "j" if "model in j" in uses and "index i" not in uses else "i"
