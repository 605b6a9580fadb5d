"""Symbols in one book's notation: letters and their weight, entries and their indices, names, and counts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from betahat.model.atoms import Labels
from betahat.model.base import ONE, Expr, is_scalar, shape
from betahat.model.views import DOTS
from betahat.notation import Glyph, Notation
from betahat.notation.conventions import USUAL_SYMBOLS
from betahat.notation.glyphs import GREEK, Macro, from_name
from betahat.typeset import escaping
from betahat.typeset.printing.metrics import text_width

N, K = sp.symbols("n k", integer=True, positive=True)


class _SlopeNumber(sp.Symbol):
    """Counts the slopes from 1, and is printed as the book's own number for that slope: β_j in every notation."""


SLOPE = _SlopeNumber("j", integer=True)
SLOT = "\0"  # In the name of an index, holds the place of one digit.

_COEFFICIENTS = ("beta", "candidate")
_WIDE = {"hat": "widehat", "bar": "overline"}
_WIDEST_NAME = 16


def holds_coefficients(node: Expr) -> bool:
    return node.name.partition("_")[0] in _COEFFICIENTS


def name_of(node: Expr) -> str:
    """With any letter that labels it, as R does RSS. An index that counts is no part of a name."""
    labels = [each.name for each in getattr(node, "indices", ()) if each.is_Symbol and not each.is_integer]
    return "_".join([node.name, *filter(str.isalpha, labels)])


def widely(accent: str, tex: str) -> str:
    """An accent over more than a letter."""
    return rf"\{_WIDE.get(accent, accent)}{{{tex}}}"


class Symbols:
    """`intercept` says how p and k are related. `web` is for MathJax, KaTeX and MathML rather than TeX."""

    def __init__(self, notation: Notation, intercept: bool, web: bool) -> None:
        self.notation, self.intercept, self.web = notation, intercept, web
        self.count_shift = int(intercept and notation.counts == "columns")  # The book's count, less our k.

    def words(self, text: str) -> str:
        return (escaping.web_words if self.web else escaping.tex_words)(text)

    def name(self, text: str, accent: str = "", index: str = "") -> str:
        """A user's name, as typed, except that x and x1 are symbols. One that is too long for a line is folded."""
        if letter := re.fullmatch(r"([xyzXYZ])(?:_?([0-9]+))?", text):
            return self.draw(Glyph(letter[1], accent, (letter[2],) if letter[2] else ()), index=index)
        lines = [""]
        for char in text:
            if text_width(lines[-1]) > _WIDEST_NAME - 4 * (lines[-1][-1:] in " _") and char.isalnum():
                lines.append("")
            lines[-1] += char
        body = r" \\ ".join(map(self.words, lines))
        if len(lines) > 1:
            body = rf"{{\begin{{array}}{{c}} {body} \end{{array}}}}"
        elif self.web and not re.fullmatch(r"\\text\{[^{}]*\}", body):
            body = f"{{{body}}}"
        body = widely(accent, body) if accent else body
        return body + (f"_{{{index}}}" if index else "")

    def _letter(self, letter: str) -> str:
        if letter in GREEK:
            return "\\" + letter
        if letter.isascii() and letter.isalnum():
            return letter if len(letter) == 1 or letter.isdigit() else rf"\mathrm{{{letter}}}"
        return {"*": r"\ast" if self.web else "*", "+": "+", "-": "-"}.get(letter) or self.name(letter)

    def _script(self, part: str) -> str:
        """`xx` and `ij` are letters side by side; `ridge` and `GLS` are words."""
        return (
            part
            if re.fullmatch("[A-Za-z]{2}|[0-9][a-zA-Z]", part) and part not in (*GREEK, "IV", "ML")
            else self._letter(part)
        )

    def draw(self, glyph: Glyph, vector: bool = False, index: str = "", raised: str = "") -> str:
        if glyph.macro and (tex := self._by_macro(glyph, glyph.macro, index, raised)):
            return tex
        tex = self._letter(glyph.letter)
        style = self.notation.vectors
        if vector and (style == "bold" or (style == "plain" and glyph.letter.isdigit())):
            plain = glyph.letter.isascii() and glyph.letter.isalnum() and glyph.letter not in GREEK
            tex = rf"\mathbf{{{glyph.letter}}}" if plain else rf"\boldsymbol{{{tex}}}"
        if glyph.accent:
            word = len(glyph.letter) > 1 and glyph.letter not in GREEK
            tex = widely(glyph.accent, tex) if word else rf"\{glyph.accent}{{{tex}}}"
        if vector and style == "underline":
            tex = rf"\underline{{{tex}}}"
        return self._scripted(tex, glyph, index, raised)

    def _by_macro(self, glyph: Glyph, macro: Macro, index: str, raised: str) -> str:
        """Empty where a second accent or script would have to go on it. The web knows no macros."""
        tex, inner = macro.tex if self.web else macro.command, macro.glyph
        if glyph == inner and not (index or raised):
            return tex
        if inner.sub or inner.sup or inner.accent not in ("", glyph.accent):
            return ""
        return self._scripted(
            tex if glyph.accent == inner.accent else rf"\{glyph.accent}{{{tex}}}", glyph, index, raised
        )

    def _scripted(self, tex: str, glyph: Glyph, index: str, raised: str) -> str:
        below = ",".join(filter(None, [*map(self._script, glyph.sub), index]))
        above = (self._script(glyph.sup) if glyph.sup else "") + raised
        return tex + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")

    def symbol(self, symbol: Expr) -> str:
        if SLOT in symbol.name:
            return symbol.name
        if symbol in (N, K):
            return self.notation.observations if symbol == N else self.notation.count
        if symbol == DOTS:
            return r"\cdots"
        if left_out := re.fullmatch(r"\((\w)\)", symbol.name):
            return f"({self.draw(self.notation.glyph(left_out[1]))})"
        stem = symbol.name.rstrip("'")
        plain = stem.partition("_")[0] in USUAL_SYMBOLS.keys() - {"sigma"}  # SymPy's y or beta_0 is not the model's.
        glyph = from_name(stem) if plain else self.notation.glyph(stem)
        return self.draw(glyph) + symbol.name[len(stem) :]

    def linear(self, value: Expr) -> list[tuple[Expr, Expr]] | None:
        """A size or an index in the book's count, as coefficients and symbols: n − k − 1, in that order."""
        if self.count_shift and K in value.free_symbols:
            value = value.xreplace({K: K - 1})
        if self.intercept and SLOPE in value.free_symbols:
            value = value.xreplace({SLOPE: SLOPE - self.notation.first_coefficient})
        terms = [term.as_coeff_Mul() for term in sp.Add.make_args(value)]
        if not all(factor.is_Integer and (part.is_Symbol or part is ONE) for factor, part in terms):
            return None
        return sorted(terms, key=lambda term: (bool(term[0] < 0), term[1] is ONE, str(term[1])))

    def size(self, value: Expr) -> str:
        if value.is_Integer:
            return str(value.p)
        if value.is_Symbol and value not in (K, SLOPE):
            return self.symbol(value)
        terms = self.linear(value)
        if terms is None:
            names = {symbol: self.symbol(symbol) for symbol in value.free_symbols}
            return sp.latex(sp.expand(value.xreplace({K: K - self.count_shift})), symbol_names=names)
        signed = (
            (" - " if factor < 0 else " + ")
            + (str(abs(factor)) if part is ONE or abs(factor) != 1 else "")
            + ("" if part is ONE else self.symbol(part))
            for factor, part in terms
        )
        return re.sub(r"^ (?:\+|(-)) ", r"\1", "".join(signed))

    def dimensions(self, rows: Expr, cols: Expr) -> str:
        return r" \times ".join(f"({side})" if " " in side else side for side in map(self.size, (rows, cols)))

    def indices(self, values: Sequence[Expr], crowded: bool = False) -> str:
        parts = [self.size(value).replace(" + ", "+").replace(" - ", "-") for value in values]
        apart = crowded or self.notation.index_comma or any(len(part) > 1 for part in parts)
        return ("," if apart else "").join(parts)

    def offset(self, labels: Labels) -> int:
        """What to add to a column of X, counted from 1, for the number that the book gives it."""
        return self.notation.first_coefficient - 1 if labels.intercept else 0

    def _named(self, names: Sequence[str], place: Expr, accent: str, index: Expr | None) -> str | None:
        """The name of variable number `place`, if it has one, before the index of the observation."""
        if not (self.notation.by_name and place.is_Integer and 1 <= place <= len(names)):
            return None
        return self.name(names[int(place) - 1], accent, "" if index is None else self.indices([index]))

    def quantity(self, node: Expr) -> str:
        """A `Variable` or a `Named`."""
        labels, indices = node.labels, getattr(node, "indices", ())
        if node.name in ("x_bar", "y_bar") and is_scalar(node):
            names = labels.predictors if node.name == "x_bar" else labels.responses
            if name := self._named(names, indices[0] if indices else ONE, "bar", None):
                return name
        if (name := name_of(node)) != node.name:
            return self.draw(self.notation.glyph(name), not is_scalar(node))
        glyph = self.notation.glyph(node.name, several=shape(node)[1] is not ONE)
        if node.name in ("x_bar", "S_xx", "S_xy") and indices:
            indices = [index + int(labels.intercept) + self.offset(labels) for index in indices]
            below = self.indices(indices)
            if node.name == "S_xy":
                below += "," * (len(below) > 1) + self.notation.entry_glyph("y").letter
            return self.draw(glyph if node.name == "x_bar" else replace(glyph, sub=()), index=below)
        if node.name == "residuals" and indices and is_scalar(node):
            glyph = self.notation.entry_glyph(node.name)
        return self.draw(glyph, not is_scalar(node), self.indices(indices))

    def entry_glyph(self, node: Expr) -> Glyph:
        glyph = self.notation.entry_glyph(node.name, of_matrix=shape(node)[1] is not ONE or node.name == "X")
        return replace(glyph, sub=()) if node.name in ("hat_matrix", "residual_maker") else glyph

    def entry(self, node: Expr, row: Expr, col: Expr) -> str:
        """An entry of a `Variable` or a `Named`."""
        labels, (rows, cols) = node.labels, shape(node)
        if node.name == "X":
            return self._regressor(node, row, col)
        if node.name in ("y", "fitted") and (
            name := self._named(labels.responses, col, "hat" * (node.name != "y"), row)
        ):
            return name
        glyph = self.entry_glyph(node)
        places = [row + self.offset(labels) if holds_coefficients(node) else row, col][: 1 if cols is ONE else 2]
        own = self.indices(getattr(node, "indices", ()))
        return self.draw(glyph, index=(own and own + ",") + self.indices(places, _crowded(places, (rows, cols))))

    def _regressor(self, X: Expr, row: Expr, col: Expr) -> str:
        labels = X.labels
        if labels.intercept and col is ONE:
            return "1"
        if name := self._named(labels.predictors, col - int(labels.intercept), "", row):
            return name
        glyph, order = self.entry_glyph(X), self.notation.index_order
        only = shape(X)[1] == 1 + int(labels.intercept) and col.is_Integer
        which = [] if only else [col + self.offset(labels)]
        if order == "superscript":
            return self.draw(glyph, index=self.indices(which), raised=f"({self.indices([row])})")
        places = [*which, row] if order == "predictor" else [row, *which]
        return self.draw(
            glyph, index=self.indices(places, _crowded(places, (shape(X)[0], shape(X)[1] + self.offset(labels))))
        )


def _crowded(places: Sequence[Expr], lengths: Sequence[Expr]) -> bool:
    """Where some entries need a comma between their numbers, all have one: x_{1,1} beside x_{1,11}."""
    numbers = all(place.is_Integer or SLOT in getattr(place, "name", "") for place in places)
    return any(length.is_Integer and length.p > 9 for length in (lengths if numbers else lengths[1:]))
