"""The one way up. A result has methods that a higher module answers: it shows itself, or SymPy asks it to simplify.

Each such call is listed here, and its module is loaded only when it is made.
"""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any

HOOKS = {
    "latex": "typeset.output:latex",
    "render": "typeset.output:render",
    "paragraph": "typeset.document:Paragraph",
    "chain blocks": "lessons.blocks:blocks_of",
    "topic title": "lessons.registry:title_of",
    "general fit": "data.general:GeneralFit",
    "fit text": "data.summary:as_text",
    "general fit text": "data.summary:general_as_text",
    "test text": "data.summary:test_as_text",
    "fit blocks": "lessons.fit_example:overview",
    "fit equation": "lessons.fit_example:equation",
    "fit example": "lessons.fit_example:document",
    "report text": "checker.views.terminal:as_text",
    "report html": "checker.views.page:as_fragment",
    "assignment text": "classroom.assignments.sheet:as_text",
    "reduced": "rewrite.closed:for_sympy",
    "explained": "rewrite.search:explained",
}


@cache
def hook(name: str) -> Callable[..., Any]:
    return resolve_name(f"betahat.{HOOKS[name]}")


class Displayed:
    """Gives an object that has `blocks()` its display in Jupyter."""

    def _repr_markdown_(self) -> str:
        return hook("render")(self, "markdown")

    def _repr_latex_(self) -> str:
        return hook("render")(self, "fragment")
