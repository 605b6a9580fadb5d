"""What the page is told when it opens, whether it is served or stands on a web host."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from betahat.checker.views.presentation import MEANINGS
from betahat.classroom.assignments.assignment import Assignment
from betahat.live.sheet import sheet_of
from betahat.reader.limits import FILE_BYTES

EXAMPLES = {
    "A slip in the residual sum of squares": "residuals.tex",
    "The slope is unbiased": "slope.md",
    "A step that needs an assumption": "assumption.md",
    "Plain text, with no LaTeX": "plain.txt",
}


def opening(assignment: Assignment | None) -> dict[str, Any]:
    """The first example is shown when there is no other text."""
    folder = Path(__file__).with_name("examples")
    examples = [
        {"title": title, "name": name, "text": (folder / name).read_text("utf-8")} for title, name in EXAMPLES.items()
    ]
    if assignment:
        headings = "\n\n".join(f"## {problem.name}\n" for problem in assignment.problems)
        examples = [{"title": "An empty answer sheet", "name": "answers.md", "text": headings + "\n"}]
    return {"examples": examples, "sheet": assignment and sheet_of(assignment), "legend": MEANINGS, "limit": FILE_BYTES}
