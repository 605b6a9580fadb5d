"""An assignment as the students get it: the problems, what each may use, and the rule. It holds no solutions."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from betahat import model as m
from betahat.checker import Step
from betahat.classroom.assignments.assignment import Assignment, Problem
from betahat.classroom.assignments.copies import students_copy
from betahat.classroom.assignments.statements import RELATIONS, Premise, has_sides, is_sentence, sides_of
from betahat.classroom.marks import counted, shown
from betahat.errors import BetahatError
from betahat.files import refuse_overwriting, write_file
from betahat.lessons.own.formulas import TEX, inline
from betahat.model import Expr, LinearModel
from betahat.typeset import Document, Items, Paragraph, Relation, Section, Tabular, Verbatim, joined, unicode, write
from betahat.typeset.templating import Folder

Line = Sequence[str | Step | Expr]
MOST_ROWS_SHOWN = 40
FORMULA = re.compile(r"(?<![\\$])\$\$?(?=\S)([^$]*[^\s$\\])\$\$?(?!\d)")
_ERRORS = {
    "spherical": "are uncorrelated, with mean zero and a common variance",
    "normal": "are independent and normal, with mean zero and a common variance",
    "heteroskedastic": "are uncorrelated, with mean zero and their own variances",
    "general": "have mean zero, and may be correlated",
}


def _listed(parts: Sequence[Any]) -> tuple[Any, ...]:
    return (*joined(", ", parts[:-1]), *[" and "] * (len(parts) > 1), *parts[-1:])


def _setting(model: LinearModel) -> str:
    rows = f"{counted(int(model.n), 'observation')}, " if model.n.is_Integer else ""
    predictors = counted(int(model.k), "predictor") if model.k.is_Integer else "any number of predictors"
    intercept = "an intercept" if model.intercept else "no intercept"
    endogenous = model.regressors == "endogenous"
    errors = "may be correlated with it" if endogenous else _ERRORS[model.errors]
    return (
        f"The model has {rows}{predictors} and {intercept}. "
        f"X is {'random' if endogenous else model.regressors}, with full column rank. The errors {errors}."
    )


def _fit(problem: Problem) -> Iterator[Line]:
    assert problem.data
    fit, model = problem.data.fit, problem.model
    source = f"in {os.path.basename(problem.data.file)}" if problem.data.file and not table_of(problem) else "below"
    terms = list(fit.terms[fit.intercept :])
    on = _listed(terms or ["a constant"])
    yield [
        f"Regress {problem.data.response} on ",
        *on,
        f", with {'an' if fit.intercept else 'no'} intercept, using the data {source}.",
    ]
    if len(terms) > 1:
        yield ["The slopes are ", *_listed([model.estimate(j + 1) for j in range(len(terms))]), ", in that order."]


def _premise(premise: Premise) -> str | Step:
    """A formula as it was read, and words as they were typed."""
    (step, *rest), text = premise.steps or [None], premise.text
    if step and not rest and step.read_as and step.relation in RELATIONS and not is_sentence(text):
        return step
    if "$" in text or not re.search(r"[\\_^]", text):
        return text
    # Whatever stands between the words is a formula.
    pieces = re.split(r"((?:(?:^|(?<=[ ,]) *|(?<! ) +)(?:[A-Za-z][a-z-]+)(?=$|[ ,.])[ ,.]*)+)", text)
    return "".join(own if place % 2 or not own.strip() else f"${own.strip()}$" for place, own in enumerate(pieces))


def _question(problem: Problem) -> Iterator[Line]:
    if problem.claims:
        yield ["Show that ", *_listed(problem.claims), "."]
    elif own := problem.calculation:
        working = " Show your working." * own.working
        yield [
            "Calculate ",
            *_listed(problem.sought),
            f", to at least {counted(own.digits, 'significant digit')}.{working}",
        ]
    elif problem.finds:
        symbols = problem.finds[0].symbols
        yield ["Find ", *_listed(problem.sought), *([" in terms of ", *_listed(symbols)] if symbols else []), "."]


def _statement(assignment: Assignment, problem: Problem, stated: str) -> Iterator[Line]:
    """The model is left out if it is the one that was last `stated`."""
    if problem.data:
        yield from _fit(problem)
    elif not problem.by_hand and _setting(problem.model) != stated:
        yield [_setting(problem.model)]
    if problem.premises:
        yield ["Given: ", *joined("; ", map(_premise, problem.premises))]
    yield from ([" ".join(paragraph.split())] for paragraph in re.split(r"\n\s*\n", problem.text) if paragraph)
    yield from _question(problem)
    facts = [fact if has_sides(fact) else _premise(Premise(fact.source)) for fact in problem.listed]
    usable = [*facts, *(other.name for other in problem.earlier)]
    if len(problem.earlier) > 3 and problem.earlier == assignment.problems[: assignment.problems.index(problem)]:
        usable = [*facts, "all earlier problems"]
    if usable:
        yield ["You may use ", *joined(", ", usable), "."]
    if problem.rule != assignment.rule:
        yield [f"Here a leap is {problem.rule.leap} or more kinds of fact at once."]


def problems_of(assignment: Assignment) -> Iterator[tuple[Problem, str, list[Line]]]:
    """Each with its heading and its lines. A string may hold the teacher's own LaTeX, between dollar signs."""
    stated = ""
    for problem in assignment.problems:
        title = f": {problem.title}" if problem.title else ""
        points = f"{shown(problem.points)} point{'s' * (problem.points != 1)}"
        yield problem, f"{problem.name}{title} ({points})", list(_statement(assignment, problem, stated))
        stated = "" if problem.data or problem.by_hand else _setting(problem.model)


def table_of(problem: Problem) -> list[tuple[str, ...]]:
    """Its header and rows. A long one is left to its file."""
    if not problem.data or problem.data.file and problem.data.fit.n > MOST_ROWS_SHOWN:
        return []
    return list(zip(*problem.data.columns, strict=True))


def _formula(part: Step | Expr) -> Any:
    if not isinstance(part, Step):
        return part
    if part.family is None:
        return Relation(part.lhs, RELATIONS[part.relation], part.rhs)
    if not part.family:  # Only a mean and a variance are given.
        return part.read_as
    return Relation(part.lhs, "->d" if part.relation == "→" else "~", m.Distribution(part.family, *part.parameters))


def _plain(part: str | Step | Expr, problem: Problem, notation: str | None) -> str:
    if isinstance(part, str):
        return FORMULA.sub(r"\1", part)
    with suppress(BetahatError):
        if not isinstance(formula := _formula(part), str):
            return unicode(formula, notation or "default", problem.model)
    return part.read_as if isinstance(part, Step) else m.text(part)


def as_text(assignment: Assignment) -> str:
    lines = [assignment.title]
    for problem, heading, statement in problems_of(assignment):
        lines += ["", heading]
        lines += ["  " + "".join(_plain(part, problem, assignment.notation) for part in line) for line in statement]
        rows = table_of(problem)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["    " + "  ".join(map(str.rjust, row, widths)) for row in rows]
    return "\n".join([*lines, "", "How it is marked", *(f"- {sentence}" for sentence in assignment.sentences)])


def write_sheet(assignment: Assignment, path: str | os.PathLike[str], templates: Folder = None) -> None:
    """Typeset it, in the format of the suffix. A .toml file is the students' copy of the assignment."""
    folder = os.path.dirname(assignment.path)
    refuse_overwriting(os.fspath(path), [assignment.path, *(os.path.join(folder, own) for own in assignment.tables)])
    if os.fspath(path).lower().endswith(".toml"):
        write_file(os.fspath(path), students_copy(assignment))
        return
    model = assignment.problems[0].model

    def typeset(part: str | Step | Expr, problem: Problem) -> Any:
        if isinstance(part, str):
            return [inline(own) if place % 2 else own for place, own in enumerate(FORMULA.split(part))]
        sides = (*sides_of(part), *part.parameters) if isinstance(part, Step) else (part,)
        if problem.model.intercept != model.intercept and any(problem.model.k in m.free(own) for own in sides):
            return _plain(part, problem, assignment.notation)  # A document has one way of counting k and p.
        return _formula(part)

    body: list[Any] = [Verbatim("", TEX, (), [assignment.macros])] if assignment.macros else []
    for problem, heading, statement in problems_of(assignment):
        blocks: list[Any] = [Paragraph(*(typeset(part, problem) for part in line)) for line in statement]
        if rows := table_of(problem):
            blocks.append(Tabular(rows[0], rows[1:], align="r" * len(rows[0])))
        body.append(Section(heading, blocks, numbered=False))
    body.append(Section("How it is marked", [Items(assignment.sentences)], numbered=False))
    write(Document(assignment.title, body, model), path, assignment.notation or "default", templates)
