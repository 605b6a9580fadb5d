"""A syntax tree as LaTeX without macros, which reads back as the same tree. Declarations are written in it."""

from __future__ import annotations

from collections.abc import Sequence

from betahat.reader import syntax as s
from betahat.reader.symbols import GREEK

_COMMANDS = {*GREEK, *map(str.title, GREEK), "ell"}
_FONTS = {"bold": "boldsymbol", "blackboard": "mathbb", "script": "mathcal", "roman": "mathrm", "operator": "mathrm"}
_SIGNS = {
    **{"⊤": "top", "†": "dagger", "⊥": "perp", "·": "cdot", "∞": "infty", "∅": "emptyset", "×": "times"},
    **{"⊗": "otimes", "⊙": "odot", "∘": "circ", "±": "pm", "∓": "mp", "≡": "equiv", "≈": "approx", "~": "sim"},
    **{"≤": "le", "≥": "ge", "≠": "ne", "∈": "in", "→": "to", "⪯": "preceq", "⪰": "succeq", "≺": "prec", "≻": "succ"},
}
_BRACKETS = {
    "": ("", ""),
    "(": ("(", ")"),
    "[": ("[", "]"),
    "{": (r"\{", r"\}"),
    "|": (r"\lvert ", r"\rvert "),
    "‖": (r"\lVert ", r"\rVert "),
    "⟨": (r"\langle ", r"\rangle "),
    "(]": ("(", "]"),
    "[)": ("[", ")"),
}
_MATRICES = {"(": "pmatrix", "|": "vmatrix", "‖": "Vmatrix", "cases": "cases"}


def _sign(text: str) -> str:
    return f"\\{_SIGNS[text]} " if text in _SIGNS else text


def _font(text: str, font: str) -> str:
    return f"\\{_FONTS[font]}{{{text}}}" if font else text


def _script(node: s.Node) -> str:
    text = spelled(node)
    return text if len(text) == 1 and text.isalnum() else f"{{{text}}}"


def _listed(nodes: Sequence[s.Node]) -> str:
    return ", ".join(map(spelled, nodes))


def _factor(node: s.Node, following: s.Node | None) -> str:
    """Letters that stood together stay so, since they may spell a word."""
    while isinstance(following, (s.Sub, s.Sup)):
        following = following.base
    text = spelled(node)
    touches = isinstance(following, s.Group) or (getattr(following, "joined", False) and "\\" not in text)
    return text if touches or following is None else text + " "


def spelled(node: s.Node | None) -> str:
    match node:
        case s.Name(text=text, font=font):
            return _font(f"\\{text}" if text in _COMMANDS else text, font)
        case s.Number():
            return _font(node.digits, node.font)
        case s.Sign():
            return _sign(node.text).strip()
        case s.Dots():
            return {"down": r"\vdots", "diagonal": r"\ddots"}.get(node.direction, r"\dots")
        case s.Accent():
            return f"\\{'underline' if node.kind == 'under' else node.kind}{{{spelled(node.base)}}}"
        case s.Sub():
            base = spelled(node.base)
            return (
                f"{{{base}}}_{_script(node.index)}" if isinstance(node.base, s.Sub) else f"{base}_{_script(node.index)}"
            )
        case s.Sup():
            base = f"{{{spelled(node.base)}}}" if isinstance(node.base, s.Sup) else spelled(node.base)
            primes = isinstance(node.script, s.Sign) and "'" in node.script.text
            return base + (spelled(node.script) if primes else f"^{_script(node.script)}")
        case s.Postfix():
            return spelled(node.base) + node.sign.replace("%", r"\%")
        case s.Group():
            opening, closing = _BRACKETS.get(node.bracket, _BRACKETS["("])
            return opening + _listed(node.items) + (rf" \mid {_listed(node.given)}" if node.given else "") + closing
        case s.Product(factors=factors):
            return "".join(map(_factor, factors, (*factors[1:], None)))
        case s.Binary():
            return f"{spelled(node.left)} {_sign(node.operator).strip()} {spelled(node.right)}"
        case s.Fraction(slash=True):
            return f"{spelled(node.top)}/{spelled(node.bottom)}"
        case s.Fraction():
            return rf"\frac{{{spelled(node.top)}}}{{{spelled(node.bottom)}}}"
        case s.Sum():
            terms = (
                f"{_sign(sign).strip()} {spelled(term)}" for sign, term in zip(node.signs, node.terms, strict=True)
            )
            return " ".join(terms).removeprefix("+ ")
        case s.Root():
            return rf"\sqrt{f'[{spelled(node.degree)}]' if node.degree else ''}{{{spelled(node.body)}}}"
        case s.BigOperator():
            name = f"\\{node.kind}" if node.kind in ("sum", "prod", "int") else rf"\operatorname{{{node.kind}}}"
            ends = (f"_{_script(node.lower)}" if node.lower else "") + (f"^{_script(node.upper)}" if node.upper else "")
            return f"{name}{ends} {spelled(node.body)}"
        case s.Derivative(nabla=True):
            variables = f"_{{{_listed(node.variables)}}}" if node.variables else ""
            return rf"\nabla{variables}{f'^{node.order}' * (node.order > 1)} {spelled(node.body)}"
        case s.Derivative():
            power = f"^{node.order}" if node.order > 1 else ""
            below = " ".join(rf"\partial {spelled(each)}" for each in node.variables)
            return rf"\frac{{\partial{power} {spelled(node.body)}}}{{{below}{power * (len(node.variables) == 1)}}}"
        case s.At():
            return rf"\left. {spelled(node.body)} \right|_{{{spelled(node.where)}}}"
        case s.Matrix():
            kind = _MATRICES.get(node.bracket, "bmatrix")
            rows = r" \\ ".join(" & ".join(map(spelled, row)) for row in node.rows)
            return rf"\begin{{{kind}}} {rows} \end{{{kind}}}"
        case s.Chain() | s.Statement():
            signs = ["", *(f" {_sign(relation.sign).strip()} " for relation in node.relations)]
            return "".join(sign + spelled(side) for sign, side in zip(signs, node.sides, strict=True)).strip()
    return ""
