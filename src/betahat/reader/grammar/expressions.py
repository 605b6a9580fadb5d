"""Glyphs to expression trees. From loose to tight: lists, relations, + and −, written operators, products, scripts.

Every glyph is consumed or a ReadError is raised, so nothing is dropped.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from betahat.reader import limits, syntax
from betahat.reader.glyphs.brackets import is_transpose
from betahat.reader.glyphs.glyph import OPERANDS, SCRIPTS, UNSEEN, Glyph, extent, has, split
from betahat.reader.glyphs.relations import relation
from betahat.reader.grammar.matrices import blocks, entries
from betahat.reader.grammar.operators import big_operator, derivative
from betahat.reader.grammar.subscripts import with_dots
from betahat.reader.source import ReadError, Span
from betahat.reader.syntax import Blank, Group, Matrix, Name, Node, Number, Sign, Sub, Sum, Sup
from betahat.reader.trees import height, product

_STARTS = OPERANDS | {"text", "big", "partial", "radical", "error"}
_MARKS = frozenset("'⊤*†")


class Parser:
    """A cursor over one row of glyphs. A row inside a glyph is read by `self.inner`."""

    def __init__(self) -> None:
        self.glyphs: list[Glyph] = []
        self.index = self.depth = self.wraps = 0

    def expression(self, glyphs: list[Glyph]) -> Node:
        node = self.inner(glyphs, extent(glyphs))
        if self.wraps > limits.NESTING and height(node) > limits.TREE_HEIGHT:
            raise ReadError(f"this has more operations within one another than {limits.TREE_HEIGHT}", node.span)
        return node

    def inner(self, glyphs: list[Glyph], span: Span) -> Node:
        """A row that may be a bare list."""
        if len(glyphs) == 1 and (leaf := _leaf(glyphs[0])):  # As most scripts are.
            return leaf
        items, given = self._list(glyphs, span)
        return items[0] if len(items) == 1 and not given else Group(extent(glyphs), "", items, given)

    def _list(self, glyphs: list[Glyph], span: Span, colon: bool = False) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        glyphs = [glyph for glyph in glyphs if glyph.kind not in UNSEEN]
        if not any(glyph.kind in ("bar", "punctuation", "relation") for glyph in glyphs):
            return (self._whole(glyphs, span),), ()
        for index, glyph in enumerate(glyphs):
            evaluates = index + 1 < len(glyphs) and glyphs[index + 1].kind in SCRIPTS
            if index and (glyph.kind == "bar" and glyph.text == "|" and not evaluates or colon and glyph.text == ":"):
                return self._items(glyphs[:index], glyph.span), self._items(glyphs[index + 1 :], glyph.span)
        return self._items(glyphs, span), ()

    def _items(self, glyphs: list[Glyph], span: Span) -> tuple[Node, ...]:
        runs, _ = split(glyphs, lambda glyph: glyph.kind == "punctuation" and glyph.text in ",;")
        if len(runs) > 1 and has(runs[-1][:1], "dots") and len(runs[-1]) > 1 and runs[-1][1].kind in OPERANDS:
            runs[-1:] = runs[-1][:1], runs[-1][1:]  # The last comma of 1, ..., n is often left out.
        return tuple(self._chain(run, span) for run in runs)

    def _chain(self, glyphs: list[Glyph], span: Span) -> Node:
        runs, signs = split(glyphs, lambda glyph: glyph.kind == "relation")
        if not signs:
            return self._whole(glyphs, span)
        sides = tuple(self._whole(run, signs[0].span) for run in runs)
        return syntax.Chain(extent(glyphs), sides, tuple(map(relation, signs)))

    def _whole(self, glyphs: list[Glyph], span: Span) -> Node:
        if not glyphs:
            raise ReadError("something is missing here", span)
        if len(glyphs) == 1 and glyphs[0].kind in ("sign", "operator", "punctuation", "bar"):  # As in f(·).
            return Sign(glyphs[0].span, glyphs[0].text)
        outer = self.glyphs, self.index
        self.glyphs, self.index = glyphs, 0
        try:
            node = self._sum()
            while self.kind() in ("bar", "punctuation"):
                node = self._range(node)
            if self.index < len(glyphs):
                raise self._unexpected()
            return node
        finally:
            self.glyphs, self.index = outer

    def kind(self, ahead: int = 0) -> str:
        index = self.index + ahead
        return self.glyphs[index].kind if index < len(self.glyphs) else ""

    def take(self) -> Glyph:
        self.index += 1
        return self.glyphs[self.index - 1]

    def _unexpected(self) -> ReadError:
        if self.index >= len(self.glyphs):
            last = self.glyphs[-1]
            return ReadError(f"something is missing after {last.span.text[:30]}", last.span)
        glyph = self.glyphs[self.index]
        if glyph.kind in SCRIPTS:
            return ReadError("this script is attached to nothing", glyph.span)
        if glyph.kind == "bar":
            return ReadError(f"this {glyph.text} is never closed", glyph.span)
        return ReadError(glyph.text if glyph.kind == "error" else f"unexpected {glyph.span.text[:30]}", glyph.span)

    def _range(self, left: Node) -> Node:
        """A range such as 1:n."""
        if self.glyphs[self.index].text != ":":
            raise self._unexpected()
        self.take()
        right, self.wraps = self._sum(), self.wraps + 1
        return syntax.Binary(left.span.to(right.span), ":", left, right)

    def _sum(self) -> Node:
        first, signs = self.glyphs[min(self.index, len(self.glyphs) - 1)], []
        terms: list[Node] = []
        while not terms or self.kind() == "sign":
            signs.append(self.take().text if self.kind() == "sign" else "+")
            terms.append(self.term())
            if self.kind() == "bar" and self.kind(1) in SCRIPTS:
                self.take()
                lower, upper = self.limits()
                span = terms[-1].span.to(self.glyphs[self.index - 1].span)
                terms[-1] = syntax.At(span, terms[-1], lower or Blank(span), upper)
        if len(terms) == 1 and first.kind != "sign":
            return terms[0]
        return Sum(first.span.to(terms[-1].span), tuple(signs), tuple(terms))

    def is_big(self, kinds: Container[str], ahead: int = 0) -> bool:
        return self.kind(ahead) == "big" and self.glyphs[self.index + ahead].text in kinds

    def term(self, until: Container[str] = ()) -> Node:
        """A later operator of one of the kinds `until` is left to the caller."""
        self.depth += 1
        self.wraps += 1
        try:
            if self.depth > limits.NESTING:
                raise ReadError(limits.TOO_DEEP, self.glyphs[min(self.index, len(self.glyphs) - 1)].span)
            node = self._product(until)
            while self._is_operator() and not self.is_big(until, 1):
                operator = self.take().text
                right = self._product(until)
                span, self.wraps = node.span.to(right.span), self.wraps + 1
                if operator == "/":
                    node = syntax.Fraction(span, node, right, slash=True)
                else:
                    node = syntax.Binary(span, "·" if operator in "*." else operator, node, right)
            return node
        finally:
            self.depth -= 1

    def _is_operator(self) -> bool:
        kind = self.kind()
        return kind == "operator" or kind == "punctuation" and self.glyphs[self.index].text == "."

    def _product(self, until: Container[str]) -> Node:
        if self.kind() == "sign" and self.kind(1) != "sign":
            sign, operand = self.take(), self._product(until)
            return Sum(sign.span.to(operand.span), (sign.text,), (operand,))
        factors: list[Node] = []
        while (kind := self.kind()) in _STARTS and not (factors and self.is_big(until)):
            if kind == "big":
                factors.append(big_operator(self))
            else:
                factors.append(derivative(self) or self._factor())
        if not factors:
            raise self._unexpected()
        return product(factors)

    def limits(self) -> tuple[Node | None, Node | None]:
        found: dict[str, Node] = {}
        while self.kind() in SCRIPTS and self.kind() not in found:
            script = self.take()
            found[script.kind] = self.script(script)
        return found.get("sub"), found.get("sup")

    def _factor(self) -> Node:
        return self.scripted(self._atom())

    def scripted(self, node: Node) -> Node:
        while (kind := self.kind()) in SCRIPTS or kind == "postfix" or self._is_stray_prime():
            if kind == "postfix":
                sign, self.wraps = self.take(), self.wraps + 1
                node = syntax.Postfix(node.span.to(sign.span), node, sign.text)
                continue
            scripts = []
            while self.kind() in SCRIPTS or self._is_stray_prime():
                scripts.append(self.take())
            for script in sorted(scripts, key=lambda glyph: glyph.kind != "sub"):
                span = node.span.to(script.span)
                if script.kind == "sub":
                    node, self.wraps = Sub(span, node, self.script(with_dots(script, node))), self.wraps + 1
                    continue
                for power in self._powers(script.parts[0] if script.parts else [script], script.span):
                    node, self.wraps = Sup(span, node, power), self.wraps + 1
        return node

    def _is_stray_prime(self) -> bool:
        r"""`X\prime` and `X\top`, typed without the caret."""
        return self.kind() == "mark" and self.glyphs[self.index].text in "'⊤"

    def _powers(self, glyphs: list[Glyph], span: Span) -> list[Node]:
        """One superscript may hold several things in turn, as in ^{*T} or ^{-1'}."""
        glyphs = [glyph.parts[0][0] if _is_prime(glyph) else glyph for glyph in glyphs]
        start, end = 0, len(glyphs)
        while start < end and glyphs[start].text in _MARKS:
            start += 1
        while end - 1 > start and glyphs[end - 1].text in _MARKS and glyphs[end - 2].kind != "sign":
            end -= 1
        marks: list[Node] = [Sign(glyph.span, glyph.text) for glyph in glyphs]
        middle = [self.script(Glyph("sup", "", span, parts=[glyphs[start:end]]))] if start < end else []
        return marks[:start] + middle + marks[end:]

    def script(self, script: Glyph) -> Node:
        """A script. One that is no expression, such as the `i+` of a row's total, is its signs side by side."""
        glyphs = script.parts[0]
        if any(glyph.kind == "big" for glyph in glyphs[-1:]):
            glyphs = [*glyphs[:-1], replace(glyphs[-1], kind="word", detail="roman")]
        try:
            return self.inner(glyphs, script.span)
        except ReadError:
            if not glyphs or any(glyph.parts or glyph.cells or glyph.kind == "error" for glyph in glyphs):
                raise
            if script.kind == "sup" and len(glyphs) > 1 and has(glyphs[-1:], "sign"):
                raise
        return product([_leaf(glyph) or Sign(glyph.span, glyph.text.replace(".", "·")) for glyph in glyphs])

    def _atom(self) -> Node:
        if self.kind() not in _STARTS or self.kind() in ("error", "partial", "big"):
            raise self._unexpected()
        glyph = self.take()
        span, kind = glyph.span, glyph.kind
        if leaf := _leaf(glyph):
            if kind == "number" and self.kind() == "number" and not (glyph.detail or self.glyphs[self.index].detail):
                raise ReadError("two numbers stand side by side", span.to(self.glyphs[self.index].span))
            return leaf
        if kind == "group":
            return self._group(glyph)
        if kind == "matrix":
            return self._matrix(glyph, glyph.text, span)
        if kind == "radical":
            body = self._atom()
            return syntax.Root(span.to(body.span), body)
        parts = [self.inner(part, span) for part in glyph.parts]
        if kind == "accent":
            return syntax.Accent(span, glyph.text, parts[0])
        return syntax.Fraction(span, parts[0], parts[1]) if kind == "fraction" else syntax.Root(span, *parts)

    def _group(self, glyph: Glyph) -> Node:
        body, bracket = glyph.parts[0], glyph.text
        if not body and self.index > 1:  # The name of a function, as in g().
            return Group(glyph.span, bracket, (Sign(glyph.span, "·"),))
        if len(body) == 1 and body[0].kind == "matrix" and not body[0].text:
            return self._matrix(body[0], bracket, glyph.span)
        follows_name = self.index > 1 and self.glyphs[self.index - 2].kind in ("letter", "word")
        is_vector = self.kind() == "sup" and is_transpose(self.glyphs[self.index]) and has(body[-1:], "sub")
        spaced = (bracket == "[" or is_vector) and not follows_name
        if bracket in ("(", "[") and (cells := blocks(body, spaced)):
            return self._matrix(replace(glyph, cells=cells), bracket, glyph.span)
        return Group(glyph.span, bracket, *self._list(body, glyph.span, colon=bracket == "{"))

    def _matrix(self, glyph: Glyph, bracket: str, span: Span) -> Node:
        if not glyph.cells:
            raise ReadError("this matrix is empty", span)
        rows = entries(glyph.cells, bracket == "cases")
        if bracket in ("(", "[") and len(rows) == len(rows[0]) == 1 and [g.kind for g in rows[0][0]] == ["matrix"]:
            return Group(span, bracket, (self.inner(rows[0][0], span),))  # It only serves as a pair of tall brackets.
        return Matrix(
            span, bracket, tuple(tuple(self.inner(c, span) if c else Blank(span) for c in row) for row in rows)
        )


def _leaf(glyph: Glyph) -> Node | None:
    kind = glyph.kind
    if kind in ("letter", "word"):
        return Name(glyph.span, glyph.text, glyph.detail, glyph.joined)
    if kind == "number":
        return Number(glyph.span, glyph.text, glyph.detail)
    if kind == "text":
        return Name(glyph.span, glyph.text or glyph.span.text, "roman")
    if kind == "dots":
        return syntax.Dots(glyph.span, glyph.text)
    return Sign(glyph.span, glyph.text) if kind == "mark" else None


def _is_prime(glyph: Glyph) -> bool:
    return glyph.kind == "sup" and len(glyph.parts[0]) == 1 and glyph.parts[0][0].text == "'"
