"""An assignment as the students get it: the problems, what each may use, and the rule. It holds no solutions."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from betahat.checker import Step
from betahat.checker.views.presentation import read_as
from betahat.classroom.assignment import Assignment, Problem
from betahat.classroom.marks import counted, shown
from betahat.classroom.statements import RELATIONS, is_sentence
from betahat.model import LinearModel
from betahat.typeset import Document, Items, Paragraph, Relation, Section, joined, write
from betahat.typeset.templating import Folder

Line = Sequence[str | Step]
_ERRORS = {
    "spherical": "are uncorrelated, with mean zero and one variance",
    "normal": "are independent and normal, with mean zero and one variance",
    "heteroskedastic": "are uncorrelated, with mean zero and their own variances",
    "general": "have mean zero and any covariance",
}


def _setting(model: LinearModel) -> str:
    rows = f"{counted(model.n, 'observation')}, " if model.n.is_Integer else ""
    predictors = counted(model.k, "predictor") if model.k.is_Integer else "any number of predictors"
    intercept = "an intercept" if model.intercept else "no intercept"
    errors = "may be correlated with it" if model.regressors == "endogenous" else _ERRORS[model.errors]
    return (
        f"The model has {rows}{predictors} and {intercept}. "
        f"X is {model.regressors}, with full column rank. The errors {errors}."
    )


def _statement(assignment: Assignment, problem: Problem, before: Problem | None) -> Iterator[Line]:
    """The model is stated where it changes."""
    if before is None or _setting(before.model) != _setting(problem.model):
        yield [_setting(problem.model)]
    yield from (
        [
            "Given: ",
            premise.steps[0]
            if len(premise.steps) == 1 and premise.steps[0].read_as and not is_sentence(premise.text)
            else premise.text.replace("$", ""),
        ]
        for premise in problem.premises
    )
    yield ["Show that ", *joined(" and ", problem.claims), "."]
    usable = [*problem.listed, *(other.name for other in problem.earlier)]
    if len(problem.earlier) > 3 and problem.earlier == assignment.problems[: assignment.problems.index(problem)]:
        usable = [*problem.listed, "all earlier problems"]
    if usable:
        yield ["You may use ", *joined(", ", usable), "."]
    if problem.rule != assignment.rule:
        yield [f"Here a leap is {problem.rule.leap} or more kinds of fact at once."]


def _problems(assignment: Assignment) -> Iterator[tuple[Problem, str, list[Line]]]:
    for before, problem in zip((None, *assignment.problems), assignment.problems, strict=False):
        title = f": {problem.title}" if problem.title else ""
        points = f"{shown(problem.points)} point{'s' * (problem.points != 1)}"
        yield problem, f"{problem.name}{title} ({points})", list(_statement(assignment, problem, before))


def as_text(assignment: Assignment) -> str:
    lines = [assignment.title]
    for _, heading, statement in _problems(assignment):
        lines += ["", heading]
        for line in statement:
            lines.append(
                "  " + "".join(own if isinstance(own, str) else read_as(own, assignment.notation) for own in line)
            )
    return "\n".join([*lines, "", "How it is marked", *(f"- {sentence}" for sentence in assignment.rule.sentences())])


def write_sheet(assignment: Assignment, path: str | os.PathLike[str], templates: Folder = None) -> None:
    """Typeset it, in the format of the suffix."""
    model = assignment.problems[0].model

    def typeset(part: str | Step, problem: Problem) -> str | Relation:
        if isinstance(part, str):
            return part
        if problem.model.intercept != model.intercept:  # A document has one way of counting k and p.
            return read_as(part, assignment.notation)
        return Relation(part.lhs, RELATIONS[part.relation], part.rhs)

    sections = [
        Section(heading, [Paragraph(*(typeset(part, own) for part in line)) for line in statement], numbered=False)
        for own, heading, statement in _problems(assignment)
    ]
    rule = Section("How it is marked", [Items(assignment.rule.sentences())], numbered=False)
    write(Document(assignment.title, [*sections, rule], model), path, assignment.notation or "default", templates)
