"""An assignment's problems as HTML. It holds no answer and no milestone."""

from __future__ import annotations

from typing import Any

from betahat.checker.report import Step
from betahat.checker.views.page import typeset_step
from betahat.classroom.assignments.assignment import Assignment, Problem
from betahat.classroom.assignments.sheet import Line, problems_of, table_of
from betahat.classroom.pages import with_formulas
from betahat.live.mathml import as_text, element
from betahat.typeset import latex, mathml


def typeset_words(text: str) -> str:
    """With its formulas between dollar signs, as the feedback page sets them."""
    return "".join(str(own) if place % 2 else as_text(own) for place, own in enumerate(with_formulas(text)))


def typeset_line(line: Line, problem: Problem, notation: str | None) -> str:
    def html(part: Any) -> str:
        if isinstance(part, str):
            return typeset_words(part)
        if isinstance(part, Step):
            return "".join(typeset_step(part, notation or "default")) or as_text(part.read_as)
        return str(mathml(latex(part, notation or "default", model=problem.model, web=True, width=None)))

    return "".join(map(html, line))


def sheet_of(assignment: Assignment) -> dict[str, Any]:
    problems = []
    for problem, heading, lines in problems_of(assignment):
        html = "".join(element("p", typeset_line(line, problem, assignment.notation)) for line in lines)
        rows = [element("tr", *(element("td", as_text(cell)) for cell in row)) for row in table_of(problem)]
        problems.append({"name": problem.name, "heading": heading, "html": html + element("table", *rows) * bool(rows)})
    return {"title": assignment.title, "problems": problems, "rule": assignment.sentences}
