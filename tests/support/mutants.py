"""Small changes to the source text of one side of a step: a sign, a factor, an order, an index."""

from itertools import accumulate
from typing import NamedTuple

from betahat.checker.formulas.symbols import is_transpose
from betahat.reader import syntax as s
from betahat.reader.trees import children

OTHER_INDEX = {"0": "1", "1": "0", "2": "1", "i": "j", "j": "i", "t": "s", "xx": "xy", "xy": "xx", "yy": "xy"}
OTHER_INDEX |= {"ij": "ii", "ii": "ij", "XX": "XY", "XY": "XX", "₀": "₁", "₁": "₀", "ᵢ": "ⱼ"}


class Mutant(NamedTuple):
    kind: str
    start: int
    end: int
    text: str

    def applied(self, source):
        return source[: self.start] + self.text + source[self.end :]


def _put(kind, node, text):
    return Mutant(kind, node.span.start, node.span.end, text)


def _before(kind, node, text):
    return Mutant(kind, node.span.start, node.span.start, text)


def _exchanged(first, second):
    a, b = first.span, second.span
    return Mutant("order", a.start, b.end, f"{b.text} {a.source.text[a.end : b.start]}{a.text} ")


def _of_term(term):
    yield from (_before("factor", term, f"{factor} ") for factor in ("2", "3", "n") if not term.span.text[:1].isdigit())


def _of_sum(node):
    for term in node.terms:
        before = node.span.source.text[node.span.start : term.span.start].rstrip()
        if before[-1:] in ("+", "-", "−"):
            place = node.span.start + len(before) - 1
            yield Mutant("sign", place, place + 1, "-" if before[-1] == "+" else "+")
        elif not before:
            yield _before("sign", term, "-")
        yield from _of_term(term)


def _of_node(node):
    match node:
        case s.Sum():
            yield from _of_sum(node)
        case s.Product(factors=factors):
            yield from (_put("factor", factor, " ") for factor in factors)
            yield from (
                _exchanged(a, b) for a, b in zip(factors, factors[1:], strict=False) if a.span.end <= b.span.start
            )
        case s.Fraction(top=top, bottom=bottom) if top.span.end < bottom.span.start:
            yield _exchanged(top, bottom)
            yield from _of_term(bottom)
        case s.Sup(base=base, script=script) if is_transpose(script) or isinstance(script, (s.Number, s.Sum)):
            yield _put("order" if is_transpose(script) else "factor", node, base.span.text + " ")
            yield from [_put("factor", script, "3")] if script.span.text == "2" else ()
        case s.Sub(index=index) if index.span.text in OTHER_INDEX:
            yield _put("index", index, OTHER_INDEX[index.span.text])
        case s.BigOperator(lower=s.Chain(sides=(_, first))) if first.span.text == "1":
            yield _put("index", first, "2")
        case s.Number(digits=digits) if digits.isdigit() and node.span.text == digits:
            yield _put("factor", node, str(int(digits) + 1 if int(digits) < 5 else 2 * int(digits)))
        case s.Matrix(rows=rows):
            yield from (_before("sign", cell, "-") for row in rows for cell in row if not isinstance(cell, s.Dots))


def _nodes(node):
    yield node
    whole = (s.Sub, s.Sup, s.Accent)
    for child in [node.base] if isinstance(node, whole) else [node.body] if hasattr(node, "body") else children(node):
        yield from _nodes(child)


def _is_balanced(text):
    return all(depth >= 0 for depth in accumulate((char == "{") - (char == "}") for char in text))


def mutants_of(side):
    found = [] if isinstance(side, s.Sum) else [_before("sign", side, "-"), *_of_term(side)]
    found += (mutant for node in _nodes(side) for mutant in _of_node(node))
    inside = (mutant for mutant in found if side.span.start <= mutant.start <= mutant.end <= side.span.end)
    return [mutant for mutant in dict.fromkeys(inside) if _is_balanced(mutant.text)]
