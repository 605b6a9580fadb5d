"""One step as plain data. What would give the repair away is kept apart, for a front end to show when asked."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from betahat.checker.report import Step
from betahat.checker.views.presentation import MEANINGS, explanation, one_line, parsed, read_as, wanting
from betahat.errors import BetahatError
from betahat.live.mathml import element, mathml, operator
from betahat.live.places import Places, Range
from betahat.model import Expr, LinearModel
from betahat.reader import read_expression
from betahat.reader import syntax as s
from betahat.reader.trees import walk

_SIGN = re.compile(r"\\[a-zA-Z]+|[:<>!]?=|.?")


@lru_cache(maxsize=4096)
def _side(expr: Expr, notation: str | None, model: LinearModel | None) -> str:
    from betahat.typeset import latex

    node = read_expression(latex(expr, notation or "default", model=model, web=True, width=None))
    return "" if any(isinstance(each, s.Unreadable) for each in walk(node)) else mathml(node)


def typeset(step: Step, notation: str | None = None, with_left: bool = True) -> str:
    """How we read it, as MathML. Empty where only the plain text can say it."""
    if step.lhs is None or step.rhs is None or step.family is not None:
        return ""
    try:
        left, right = (_side(side, notation, step.model) for side in (step.lhs, step.rhs))
    except (BetahatError, RecursionError):
        return ""
    both = element("math", left) * with_left + element("math", element("mrow"), operator(step.relation), right)
    return both if left and right else ""


def described(step: Step, notation: str | None = None) -> dict[str, Any]:
    """All but its place and its fixes."""
    message, repair = explanation(step), None
    if step.mistake:
        plain = explanation(step.repair) if step.repair else ""
        repair = {
            "mistake": step.mistake,
            "message": message.removesuffix(plain).strip(" ;"),
            "text": one_line(read_as(step.repair, notation)) if step.repair else "",
            "html": typeset(step.repair, notation) if step.repair else "",
        }
        message = plain
    example = one_line(str(step.counterexample or ""))
    return {
        "status": step.status,
        "kind": step.kind,
        "problem": one_line(step.problem),
        "source": one_line(step.source),
        "message": message or ("the two sides differ" if example else MEANINGS[step.status]),
        "read_as": one_line(read_as(step, notation)) or parsed(step),
        "read_as_html": typeset(step, notation),
        "facts": list(map(one_line, step.facts)),
        "needs": wanting(step),
        "counterexample": example,
        "repair": repair,
    }


def placed(step: Step, places: Places, elsewhere: dict[str, Range | None]) -> dict[str, Any]:
    """A step of another file stands where `elsewhere` says that the file is read in."""
    text = places.source.text
    if step.file != places.source.name:
        site = elsewhere.get(step.file) or places.range(0, 0)
        return {"file": step.file, "line": step.line, "range": site, "sign": site, "fault": None}
    at, size = places.at(step.line, step.column), len(step.source)
    sign = _SIGN.match(text, at).end()  # type: ignore[union-attr]
    start = text.rfind(step.source, max(at - size, 0), at + size)
    whole = (start, start + size) if start >= 0 else (at, sign)
    return {
        "file": "",
        "line": step.line,
        "range": places.range(*whole),
        "sign": places.range(at, sign) if step.syntax else places.range(*whole),
        "fault": places.range(start + step.mark[0], start + step.mark[1]) if step.mark and start >= 0 else None,
    }
