"""A student's feedback page and the class summary."""

from __future__ import annotations

from collections import Counter
from typing import Any
from urllib.parse import quote

from betahat.checker.mistakes import RULES
from betahat.checker.views.page import template_values, typeset_step
from betahat.checker.views.presentation import printable
from betahat.classroom.assignment import Assignment, Problem
from betahat.classroom.gradebook import FEEDBACK, Gradebook
from betahat.classroom.marking import Marked
from betahat.classroom.marks import Mark, Marks, shown
from betahat.typeset import fill
from betahat.typeset.templating import Folder

MOST_MISTAKES = 15
LONGEST_ANSWER = 20_000


def _claims(problem: Problem, assignment: Assignment) -> list[Any]:
    return [typeset_step(claim, assignment.notation or "default") for claim in problem.claims]


def _tone(mark: Mark) -> str:
    if mark.doubts:
        return "undecided"
    return "proved" if mark.suggested == mark.points else "tested" if mark.suggested else "wrong"


def feedback_page(assignment: Assignment, marked: Marked, templates: Folder = None) -> str:
    problems = [
        {
            "name": problem.name,
            "title": problem.title,
            "claims": _claims(problem, assignment),
            "mark": mark,
            "tone": _tone(mark),
            "answer": printable(marked.answers.get(problem.id, "")[:LONGEST_ANSWER]) if mark.doubts else "",
        }
        for problem, mark in zip(assignment.problems, marked.marks.problems, strict=True)
    ]
    values = template_values(marked.reports, assignment.notation)
    return fill(
        "feedback.html.j2",
        templates,
        title=assignment.title,
        marks=marked.marks,
        problems=problems,
        rule=assignment.rule.sentences(),
        **values,
    )


def _problem(book: Gradebook, place: int) -> dict[str, Any]:
    problem, marks = book.assignment.problems[place], [student.problems[place] for student in book]
    scores = [mark.suggested for mark in marks if not mark.doubts]
    tones = Counter(map(_tone, marks))
    return {
        "name": problem.name,
        "claims": _claims(problem, book.assignment),
        "points": shown(problem.points),
        "mean": shown(sum(scores[1:], scores[0]) / len(scores)) if scores else "",
        "counts": [tones[tone] for tone in ("proved", "tested", "wrong", "undecided")],
    }


def _waiting(book: Gradebook) -> list[dict[str, Any]]:
    """The review list. A student's problems that wait for one reason, such as a PDF, share a row."""
    rows = []
    for student in book:
        for doubts in dict.fromkeys(mark.doubts for mark in student.review):
            alike = Marks(student.student, tuple(mark for mark in student.review if mark.doubts == doubts))
            rows.append({"marks": alike, "why": "; ".join(doubts)})
    return rows


def summary_page(book: Gradebook, pages: dict[str, str], templates: Folder = None) -> str:
    links = {student: f"{FEEDBACK}/{quote(page)}" for student, page in pages.items()}
    commonest = sorted(book.mistakes.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_MISTAKES]
    mistakes = [
        {
            "problem": problem,
            "name": name,
            "students": students,
            "message": RULES[name].message if name in RULES else "",
        }
        for (problem, name), students in commonest
    ]
    problems = [_problem(book, place) for place in range(len(book.assignment.problems))]
    return fill(
        "summary.html.j2",
        templates,
        title=book.assignment.title,
        tally=str(book),
        book=book,
        links=links,
        waiting=_waiting(book),
        problems=problems,
        mistakes=mistakes,
        shown=shown,
    )
