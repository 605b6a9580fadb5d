"""A report as HTML with MathML: one page that needs no network, or a fragment for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from betahat.checker.report import Reading, Report, Step
from betahat.checker.views.presentation import (
    MEANINGS,
    NEED_ATTENTION,
    STATUSES,
    explanation,
    in_order,
    in_words,
    marked,
    one_line,
    parsed,
    place,
    rests_on,
    tally,
    wanting,
)
from betahat.model import Expr
from betahat.reader.converting.converted import unit_of
from betahat.typeset import fill, latex, mathml
from betahat.typeset.templating import Folder

_SIGNS = {"<=": r"\le", ">=": r"\ge", "≤": r"\le", "≥": r"\ge", "~": r"\sim", "≈": r"\approx", "≠": r"\ne"}
_FAMILIES = {"chi2": r"\chi^2"}


def _typeset(step: Step, notation: Any, *parts: str | Expr) -> list[Any]:
    """One piece of MathML for each expression, with the sign before it, so that a long step can wrap between them."""
    pieces, sign = [], ""
    for part in parts:
        if isinstance(part, str):
            sign = part
            continue
        written = latex(part, notation, model=step.model, web=True, width=None)
        pieces.append(mathml(r"\displaystyle " + (sign % written if sign else written)))
    return pieces


def typeset_step(step: Step, notation: Any) -> list[Any]:
    if step.lhs is None or step.rhs is None:
        return []
    sign = f"{{}} {_SIGNS.get(step.relation, step.relation)} "
    if step.family is None:
        return _typeset(step, notation, step.lhs, sign + "%s", step.rhs)
    opening, (first, *second) = sign + _FAMILIES.get(step.family, step.family) + r"\big(%s", step.parameters
    if not second:
        return _typeset(step, notation, step.lhs, opening + r"\big)", first)
    return _typeset(step, notation, step.lhs, opening + ",", first, r"\;%s\big)", *second)


def _example(step: Step, notation: Any) -> dict[str, Any] | None:
    example = step.counterexample
    if example is None:
        return None
    return {
        "values": [_typeset(step, notation, name, "{} = %s", value) for name, value in example.values.items()],
        "sides": _typeset(step, notation, example.lhs, example.rhs),
    }


def _step(step: Step, report: Report, notation: Any) -> dict[str, Any]:
    try:
        formula, example, why = typeset_step(step, notation), _example(step, notation), explanation(step)
        repair = typeset_step(step.repair, notation) if step.repair else []
    except Exception:  # What cannot be typeset is still said, in plain text, and costs no other step or file.
        formula, repair, example, why = [], [], None, one_line(f"{explanation(step)} {step.counterexample or ''}")
    return {
        "kind": "step",
        "status": step.status,
        "needs_attention": step.status in NEED_ATTENTION,
        "place": place(step, report),
        "line": step.line if step.file in ("", report.file) else place(step, report),
        "unit": unit_of(step.file),
        "source": marked(step),
        "formula": formula,
        "in_words": in_words(step),
        "read_as": step.read_as or parsed(step),
        "mistake": step.mistake,
        "why": why,
        "example": example,
        "repair": repair,
        "repaired": one_line(step.repaired or ""),
        "needs": wanting(step),
        "fix": one_line(step.fix or ""),
    }


def _report(report: Report, notation: Any) -> dict[str, Any]:
    def part(item: str | Reading | Step) -> dict[str, Any]:
        if isinstance(item, Step):
            return _step(item, report, notation)
        return {"kind": "reading" if isinstance(item, Reading) else "title", "text": one_line(str(item))}

    parts = list(map(part, in_order(report)))
    head = {"file": one_line(report.file), "verdict": report.verdict, "tally": tally(report)}
    return {**head, "assumes": rests_on(report), "parts": parts}


def template_values(reports: Sequence[Report], notation: Any) -> dict[str, Any]:
    present = {step.status for report in reports for step in report.steps}
    legend = {status: MEANINGS[status] for status in STATUSES if status in present}
    return {"reports": [_report(report, notation or "default") for report in reports], "legend": legend}


def as_page(reports: Sequence[Report], notation: Any = None, templates: Folder = None) -> str:
    return fill("report.html.j2", templates, **template_values(reports, notation))


def as_fragment(report: Report, notation: Any = None, templates: Folder = None) -> str:
    """Its style touches nothing outside it."""
    return fill("report-body.html.j2", templates, **template_values([report], notation))
