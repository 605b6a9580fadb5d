"""The check of a filled template: under the model and the notation that filled it, and at the template's own lines."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from typing import Any

from betahat.checker import Report, check_document
from betahat.checker.report import GIVEN, Step
from betahat.checker.views.presentation import NEED_ATTENTION
from betahat.data import Fit
from betahat.lectures.fragments import Computed, fragment, is_fragment
from betahat.lectures.pages import LATEX
from betahat.lectures.rendered import Rendered, Stretch
from betahat.lectures.stated import against_data
from betahat.lectures.template import Template
from betahat.model import LinearModel
from betahat.reader import read_file
from betahat.reader.annotating import COMMENTS


def _pinned(rendered: Rendered, fit: Any) -> dict[str, Any]:
    """What every `m` of the template fixes alike. The text may still add assumptions, such as normal errors."""

    def fixed(m: LinearModel) -> dict[str, Any]:
        sizes = {name: int(size) for name, size in (("n", m.n), ("k", m.k)) if size.is_Integer}
        defaults = {"errors": "spherical", "regressors": "fixed", "intercept": True if "k" not in sizes else None}
        chosen = {name: getattr(m, name) for name, default in defaults.items() if getattr(m, name) != default}
        is_of_fit = fit and sizes.get("k") in (None, fit.p - fit.intercept)
        return {"model": m} if m.weighted else ({"n": fit.n} if is_of_fit else {}) | sizes | chosen

    models = {stretch.piece.model for stretch in rendered.stretches if stretch.piece.model}
    first, *others = [*map(fixed, models)] or [{}]
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}


class _Origins:
    """From places in the output to places in the template."""

    def __init__(self, rendered: Rendered) -> None:
        self.template, self.stretches = rendered.template, rendered.stretches
        self.output = Template("", rendered.text)
        self.starts = [0, *accumulate(len(stretch.text) for stretch in self.stretches[:-1])]

    def find(self, line: int, column: int) -> tuple[Stretch, int]:
        offset = self.output.line_starts[line - 1] + column - 1
        index = bisect_right(self.starts, offset) - 1
        return self.stretches[index], offset - self.starts[index]

    def place(self, line: int, column: int = 1) -> tuple[int, int]:
        """All that a tag printed is at the tag."""
        stretch, inside = self.find(line, column)
        return self.template.place(stretch.piece.start + inside * stretch.piece.literal)

    def reworded(self, words: Any) -> Any:
        def moved(at: re.Match[str]) -> str:
            return str(self.place(int(at[0]))[0]) if int(at[0]) <= len(self.output.line_starts) else at[0]

        return words and re.sub(r"(?<=\bline )[1-9][0-9]*", moved, words)

    def step(self, step: Step) -> Step:
        if step.file not in ("", self.template.name):  # It is in a file that the text includes.
            return step
        value = self.find(step.line, step.column)[0].piece.value
        is_computed = isinstance(value, Computed) or (is_fragment(value) and fragment(value).computed)
        if is_computed and step.status in NEED_ATTENTION:
            step = Step(
                step.line, step.source, GIVEN, "computed from the data", step.file, step.column, problem=step.problem
            )
        line, column = self.place(step.line, step.column)
        words = {name: self.reworded(getattr(step, name)) for name in ("message", "needs")}
        return replace(step, line=line, column=column, facts=tuple(map(self.reworded, step.facts)), **words)


def checked(rendered: Rendered, markup: str, notation: Any, fit: Any) -> Report:
    name, origins = rendered.template.name, _Origins(rendered)
    document = read_file(name, "tex" if markup == LATEX else "md", text=rendered.text)
    report = check_document(document, notation=notation, **_pinned(rendered, fit))
    skip = COMMENTS[document.format].format("skip")
    steps = (against_data(step, fit, skip) if isinstance(fit, Fit) else step for step in report.steps)
    return replace(
        report,
        steps=tuple(map(origins.step, steps)),
        readings=tuple(replace(one, line=origins.place(one.line)[0]) for one in report.readings),
        assumes=tuple(
            replace(one, line=origins.place(one.line)[0]) if one.line and one.file == name else one
            for one in report.assumes
        ),
    )
