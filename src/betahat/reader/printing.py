"""A syntax tree as one line of text, without its fonts and spacing.

Equal trees give equal texts, so the text serves as a key, as the text of a table's cell, and in the tests' tables.
"""

from __future__ import annotations

from betahat.reader import syntax
from betahat.reader.symbols import CLOSING
from betahat.reader.syntax import Accent, Name, Node, Number, Product, Sign, Sub, Sup


def show(node: Node | None) -> str:
    """Braces mark the structure."""

    def tight(part: Node | None) -> str:
        simple = isinstance(
            part, Name | Number | Sign | Accent | Sub | Sup | syntax.Group | syntax.Matrix | syntax.Dots
        )
        bare_list = isinstance(part, syntax.Group) and not part.bracket
        return show(part) if simple and not bare_list else f"{{{show(part)}}}"

    def listed(parts: tuple[Node, ...]) -> str:
        return ", ".join(map(show, parts))

    match node:
        case Name(text=text) | Sign(text=text) | Number(digits=text):
            return text
        case syntax.Dots():
            return "…"
        case Accent():
            return f"{node.kind}({show(node.base)})"
        case Sub():
            return f"{tight(node.base)}_{tight(node.index)}"
        case Sup():
            return f"{tight(node.base)}^{tight(node.script)}"
        case syntax.Postfix():
            return tight(node.base) + node.sign
        case syntax.Group(bracket=bracket):
            inside = listed(node.items) + (f" | {listed(node.given)}" if node.given else "")
            return bracket[:1] + inside + CLOSING.get(bracket, bracket[1:])
        case Product():
            return " ".join(map(tight, node.factors))
        case syntax.Binary():
            return f"{tight(node.left)} {node.operator} {tight(node.right)}"
        case syntax.Fraction():
            return f"{tight(node.top)}/{tight(node.bottom)}"
        case syntax.Sum():
            terms = (tight(term) if isinstance(term, syntax.Sum) else show(term) for term in node.terms)
            return " ".join(f"{sign} {term}" for sign, term in zip(node.signs, terms, strict=True)).removeprefix("+ ")
        case syntax.Root():
            return f"root({listed((node.body, node.degree) if node.degree else (node.body,))})"
        case syntax.BigOperator():
            ends = (f"_{tight(node.lower)}" if node.lower else "") + (f"^{tight(node.upper)}" if node.upper else "")
            return f"{node.kind}{ends}[{show(node.body)}]"
        case syntax.Derivative():
            order = f"^{node.order}" if node.order > 1 else ""
            return f"{'nabla' if node.nabla else 'D'}{order}[{show(node.body)}; {listed(node.variables)}]"
        case syntax.At():
            return f"{tight(node.body)}|_{tight(node.where)}"
        case syntax.Matrix():
            return f"matrix{node.bracket}<{'; '.join(map(listed, node.rows))}>"
        case syntax.Unreadable():
            return f"<{node.cause}>"
        case syntax.Chain() | syntax.Statement():
            signs = ["", *(f" {r.sign}{f'[{r.note}]' if r.note else ''} " for r in node.relations)]
            text = "".join(sign + show(side) for sign, side in zip(signs, node.sides, strict=True)).strip()
            if isinstance(node, syntax.Chain):
                return text
            lead = (f'"{node.words}" ' if node.words else "") + (f"{show(node.label)}: " if node.label else "")
            return lead + text + "".join(f" {show(remark)}" for remark in node.remarks)
        case syntax.Remark():
            content = " ".join(filter(None, [node.text, listed(node.statements)]))
            return f"«{node.kind}{f' {show(node.about)}' if node.about else ''}: {content}»"
        case syntax.Math():
            links = [f" ;{statement.connective} " for statement in node.statements]
            return "".join(link + show(s) for link, s in zip(["", *links[1:]], node.statements, strict=False))
    return ""
