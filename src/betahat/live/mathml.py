"""A syntax tree as MathML Core. It shows what the reader made of a formula, and needs no compiled library.

Invariant: every character that was typed is escaped.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from html import escape

from betahat.checker.views.presentation import printable
from betahat.reader import syntax as s
from betahat.reader.symbols import CLOSING, LETTERS

THIN, QUAD = '<mspace width="0.17em"></mspace>', '<mspace width="1em"></mspace>'
_LONGEST_SOURCE = 600
_LETTERS = {name: letter for letter, name in reversed(LETTERS.items()) if len(letter) == 1}
_ALPHABETS = {"bold": "BOLD", "blackboard": "DOUBLE-STRUCK", "script": "SCRIPT"}
_ACCENTS = {"hat": "^", "bar": "‾", "tilde": "~", "check": "ˇ", "dot": "˙", "ddot": "¨", "vec": "→"}
_SIGNS = {"-": "−", "'": "′", "*": "∗", "~": "∼", ":=": "≔", "=:": "≕", "·": "⋅"}
_DOTS = {"across": "⋯", "down": "⋮", "diagonal": "⋱"}
_BIG = {"sum": "∑", "prod": "∏", "int": "∫", "union": "⋃", "intersection": "⋂", "directsum": "⨁"}
_TALL = ("<mfrac", "<mtable", "<munder", "∑", "∏", "∫")


def as_text(words: str) -> str:
    return escape(printable(words))


def source(typed: str) -> str:
    return f'<code class="source">{as_text(typed[:_LONGEST_SOURCE] + "…" * (len(typed) > _LONGEST_SOURCE))}</code>'


def element(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def row(*children: str) -> str:
    return children[0] if len(children) == 1 else element("mrow", *children)


def operator(sign: str, attributes: str = "") -> str:
    return f"<mo{attributes}>{as_text(_SIGNS.get(sign, sign))}</mo>"


def words(text: str) -> str:
    return element("mtext", as_text(text))


def relation(node: s.Relation, attributes: str = "") -> str:
    sign = operator(node.sign, ' stretchy="false"' * (node.sign in "→←↦") + attributes)
    return element("mover", sign, words(node.note)) if node.note else sign


@lru_cache(maxsize=1024)
def _styled(letter: str, font: str) -> str:
    """MathML Core has no fonts, so each is an alphabet of Unicode. Some letters stand outside their alphabet."""
    name = unicodedata.name(letter, "")
    for word in ("LATIN ", "GREEK ", "LETTER "):
        name = name.replace(word, "")
    for prefix in ("MATHEMATICAL ", "") if font in _ALPHABETS else ():
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix}{_ALPHABETS[font]} {name}")
    return letter


def _name(node: s.Name) -> str:
    text = "".join(_styled(letter, node.font) for letter in _LETTERS.get(node.text, node.text))
    upright = node.font in ("roman", "operator") or "Α" <= text <= "Ω"
    return f"""<mi{' mathvariant="normal"' * upright}>{as_text(text)}</mi>"""


def _fenced(bracket: str, inside: str) -> str:
    grows = f' stretchy="{str(any(each in inside for each in _TALL)).lower()}"'
    opening, closing = (operator(sign, grows) for sign in (bracket[:1], CLOSING.get(bracket, bracket[1:])))
    return row(opening, inside, closing) if bracket else inside


def _listed(nodes: Sequence[s.Node]) -> str:
    return element("mrow", operator(",").join(map(mathml, nodes))) if nodes[1:] else row(*map(mathml, nodes))


def _is_word(node: s.Node) -> bool:
    while isinstance(node, (s.Sub, s.Sup)):
        node = node.base
    return isinstance(node, s.Name) and node.font in ("roman", "operator") and len(node.text) > 1


def _product(factors: Sequence[s.Node]) -> str:
    parts = [mathml(factors[0])]
    for before, factor in zip(factors, factors[1:], strict=False):
        apart = _is_word(factor) or isinstance(factor, s.Number) or _is_word(before) and not isinstance(factor, s.Group)
        parts += [THIN * apart, mathml(factor)]
    return row(*parts)


def _scripted(base: str, lower: s.Node | None, upper: s.Node | None, names: str = "msub msup msubsup") -> str:
    scripts = [mathml(each) for each in (lower, upper) if each]
    return element(names.split()[bool(lower) + 2 * bool(upper) - 1], base, *scripts) if scripts else base


def _raised(node: s.Sup) -> str:
    if isinstance(node.script, s.Sign) and node.script.text == "'":  # A font's prime is raised already.
        return row(mathml(node.base), mathml(node.script))
    if isinstance(node.base, s.Sub):
        return _scripted(mathml(node.base.base), node.base.index, node.script)
    return _scripted(mathml(node.base), None, node.script)


def _derivative(node: s.Derivative) -> str:
    order = s.Number(node.span, str(node.order)) if node.order > 1 else None
    if node.nabla:
        variables = s.Group(node.span, "", node.variables) if node.variables else None
        return row(_scripted('<mi mathvariant="normal">∇</mi>', variables, order), mathml(node.body))
    d = element("mi", "d" if node.span.text.removeprefix(r"\frac{").startswith("d") else "∂")
    below = _scripted(
        row(*(row(d, mathml(each)) for each in node.variables)), None, order if not node.variables[1:] else None
    )
    top, body = _scripted(d, None, order), mathml(node.body)
    if len(node.body.span.text) < 16:
        return element("mfrac", row(top, body), below)
    return row(element("mfrac", top, below), _fenced("(" * isinstance(node.body, s.Sum), body))


def _matrix(node: s.Matrix) -> str:
    rows = (element("mtr", *(element("mtd", mathml(cell)) for cell in cells)) for cells in node.rows)
    table = element("mtable", *rows)
    return row(operator("{"), table) if node.bracket == "cases" else _fenced(node.bracket.replace("binom", "("), table)


def mathml(node: s.Node) -> str:
    """Always one element."""
    match node:
        case s.Name():
            return _name(node)
        case s.Number():
            return element("mn", as_text("".join(_styled(digit, node.font) for digit in node.digits)))
        case s.Sign():
            return operator(node.text, ' lspace="0" rspace="0"')
        case s.Dots():
            return element("mi", _DOTS[node.direction])
        case s.Accent(kind="under"):
            return f'<munder accentunder="true">{mathml(node.base)}{operator("_")}</munder>'
        case s.Accent():
            accent = '<mo stretchy="false">' if isinstance(node.base, s.Name) and node.kind != "bar" else "<mo>"
            return f'<mover accent="true">{mathml(node.base)}{accent}{_ACCENTS[node.kind]}</mo></mover>'
        case s.Sub():
            return _scripted(mathml(node.base), node.index, None)
        case s.Sup():
            return _raised(node)
        case s.Postfix():
            return row(mathml(node.base), words(node.sign))
        case s.Group():
            given = [operator("∣"), _listed(node.given)] if node.given else []
            return _fenced(node.bracket, row(_listed(node.items), *given))
        case s.Product():
            return _product(node.factors)
        case s.Binary():
            return row(mathml(node.left), operator(node.operator), mathml(node.right))
        case s.Fraction(slash=True):
            return row(mathml(node.top), operator("/", ' lspace="0" rspace="0"'), mathml(node.bottom))
        case s.Fraction():
            return element("mfrac", mathml(node.top), mathml(node.bottom))
        case s.Sum():
            parts = [
                part
                for sign, term in zip(node.signs, node.terms, strict=True)
                for part in (operator(sign), mathml(term))
            ]
            return row(*parts[node.signs[0] == "+" :])
        case s.Root(degree=degree):
            return (
                element("mroot", mathml(node.body), mathml(degree)) if degree else element("msqrt", mathml(node.body))
            )
        case s.BigOperator():
            sign = operator(_BIG.get(node.kind, node.kind), ' movablelimits="true" lspace="0.17em" rspace="0.17em"')
            return row(_scripted(sign, node.lower, node.upper, "munder mover munderover"), mathml(node.body))
        case s.Derivative():
            return _derivative(node)
        case s.At():
            return _scripted(row(mathml(node.body), operator("|", ' stretchy="true"')), node.where, node.upper)
        case s.Matrix():
            return _matrix(node)
        case s.Chain():
            links = (relation(sign) + mathml(side) for sign, side in zip(node.relations, node.sides[1:], strict=True))
            return element("mrow", mathml(node.sides[0]), *links)
        case s.Unreadable():
            return element("mtext", source(node.span.text))
    return element("mrow")
