"""The server behind `betahat grade --review`. It keeps no marks of its own: each goes through `Grading.decide`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from betahat.classroom.answers.credit import COMPLETE
from betahat.classroom.grading import Grading
from betahat.classroom.marks import BY_HAND, FAILED, Decision, Mark, shown
from betahat.classroom.records.review import score_of
from betahat.classroom.submissions.attachments import attachments_of
from betahat.errors import BetahatError
from betahat.live.answers import Shown
from betahat.live.hosting import as_json, fields_of, host
from betahat.live.sheet import sheet_of, typeset_line, typeset_words

Json = dict[str, Any]
LONGEST_COMMENT = 5000
_MEDIA = {"pdf": "application/pdf", "jpg": "image/jpeg"}


class _Likeness(NamedTuple):
    is_marked: bool
    outcome: str
    mistakes: str
    ending: str


def _mark(mark: Mark) -> Json:
    ours = mark.overruled or mark
    return {
        "score": shown(mark.score),
        "suggested": "" if ours.outcome in (BY_HAND, FAILED) else shown(ours.suggested),
        "tone": mark.tone,
        "decided": bool(mark.overruled),
        "doubted": bool(ours.doubts),
        "comment": mark.comment,
    }


class Screen:
    """Problems and students are known by their places, in the assignment and in the gradebook."""

    def __init__(self, grading: Grading) -> None:
        self.grading, self.assignment = grading, grading.assignment
        self.attachments = lru_cache(maxsize=2)(lambda student: attachments_of(grading.submissions[student]))
        self.summaries = [
            {id: own._replace(view={}) for id, own in grading.kept(marks.student)[1].answers.items()}
            for marks in grading.book
        ]

    def _waiting(self) -> list[int]:
        counts = Counter(mark.problem for _, mark in self.grading.book.review)
        return [counts[problem.id] for problem in self.assignment.problems]

    def start(self) -> Json:
        sheet, notation = sheet_of(self.assignment), self.assignment.notation
        for own, problem in zip(sheet["problems"], self.assignment.problems, strict=True):
            own["points"] = shown(problem.points)
            own["milestones"] = [
                {"html": typeset_line([step], problem, notation), "points": float(points)}
                for step, points in problem.milestones
            ]
        return sheet | {"waiting": self._waiting()}

    def _groups(self, place: int) -> Iterator[Json]:
        """Those for review first, and then by size. No mark of a person's moves an answer."""
        groups: dict[_Likeness, list[tuple[Shown, Json]]] = defaultdict(list)
        for number, marks in enumerate(self.grading.book):
            mark = marks.problems[place]
            ours, own = mark.overruled or mark, self.summaries[number][mark.problem]
            ending = "" if ours.outcome == COMPLETE else own.ending  # That has reached what was asked, in any line.
            mistakes = ", ".join(sorted(set(ours.mistakes) - {"unnamed"}))
            answer = {"student": number, "name": marks.student, "same": own.digest, **_mark(mark)}
            groups[_Likeness(not ours.doubts, ours.outcome, mistakes, ending)].append((own, answer))
        for key in sorted(groups, key=lambda key: (key.is_marked, -len(groups[key]), key)):
            members = sorted(groups[key], key=lambda pair: (not pair[0].digest, pair[0].digest))
            ending, answers = key.ending and members[0][0].ending_html, [answer for _, answer in members]
            yield {"outcome": key.outcome, "mistakes": key.mistakes, "ending": ending, "answers": answers}

    def problem(self, place: int) -> Json:
        marks = (own.problems[place] for own in self.grading.book)
        used = Counter((mark.comment, shown(mark.score)) for mark in marks if mark.comment).most_common()
        comments = [{"text": text, "html": typeset_words(text), "score": score} for (text, score), _ in used]
        return {"groups": list(self._groups(place)), "comments": comments, "waiting": self._waiting()}

    def answer(self, place: int, student: int) -> Json:
        marks = self.grading.book.students[student]
        mark, described = marks.problems[place], self.grading.kept(marks.student)[1]
        ours = mark.overruled or mark
        return {
            "view": described.answers[mark.problem].view,
            "whole": described.whole,
            "notes": ours.notes,
            "doubts": ours.doubts,
            "met": ours.met,
            "attachments": [{"name": own.name, "kind": own.suffix} for own in self.attachments(student)],
        }

    def decide(self, place: int, students: list[Any], mark: str, comment: str) -> Json:
        """An empty mark withdraws the one that was given."""
        problem, book = self.assignment.problems[place], self.grading.book
        if not all(type(own) is int and 0 <= own < len(book) for own in students):
            raise BetahatError("there is no such student")
        if len(comment := comment.strip()) > LONGEST_COMMENT:
            raise BetahatError(f"a comment may have at most {LONGEST_COMMENT:,} characters")
        if comment and not mark.strip():
            raise BetahatError("give a mark with the comment")
        decision = Decision(score_of(mark.strip(), problem), comment) if mark.strip() else None
        self.grading.decide([book.students[own].student for own in students], problem.id, decision)
        return self.problem(place)


def show(grading: Grading, port: int | None, browser: bool) -> None:
    """Every route is a coroutine that does not wait while it works, so marks are entered one at a time."""
    screen = Screen(grading)

    def places(request: Request) -> Json:
        ends = {"place": len(grading.assignment.problems), "student": len(grading.book)}
        if any(request.path_params.get(name, 0) >= end for name, end in ends.items()):
            raise HTTPException(404)
        return request.path_params

    async def start(_: Request) -> Response:
        return as_json(screen.start())

    async def problem(request: Request) -> Response:
        if request.method != "POST":
            grading.refresh()
            return as_json(screen.problem(**places(request)))
        return as_json(
            screen.decide(**places(request), **await fields_of(request, students=list, mark=str, comment=str))
        )

    async def answer(request: Request) -> Response:
        return as_json(screen.answer(**places(request)))

    async def attachment(request: Request) -> Response:
        for own in screen.attachments(places(request)["student"])[request.path_params["number"] :]:
            return Response(own.content, media_type=_MEDIA.get(own.suffix, f"image/{own.suffix}"))
        raise HTTPException(404)

    async def preview(request: Request) -> Response:
        return as_json(typeset_words((await fields_of(request, text=str))["text"][:LONGEST_COMMENT]))

    routes = [
        Route("/start.json", start),
        Route("/problem/{place:int}", problem, methods=["GET", "POST"]),
        Route("/problem/{place:int}/{student:int}", answer),
        Route("/attachment/{student:int}/{number:int}", attachment),
        Route("/preview", preview, methods=["POST"]),
    ]
    host("screen.html", routes, str(grading.output and grading.output.absolute()), port, browser)
