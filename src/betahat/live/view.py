"""What every front end asks: a request in and plain JSON data out.

Invariant: every verdict and mark comes from `checker` or `classroom`. No text, however bad, raises.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from pathlib import PurePath
from typing import Any

from betahat.checker.checking import check_document
from betahat.checker.report import Report, Step
from betahat.checker.views.presentation import NEED_ATTENTION, one_line, tally
from betahat.classroom.assignments.assignment import load_assignment
from betahat.classroom.marking import mark_documents
from betahat.classroom.submissions.files import as_named
from betahat.errors import BetahatError
from betahat.live.blocks import blocks_of
from betahat.live.edits import edit_for, fixes_for
from betahat.live.places import Places
from betahat.live.steps import described, placed
from betahat.live.table import table_of
from betahat.memo import Memo
from betahat.proof.verdict import UNDECIDED
from betahat.reader import FORMATS, read_document, read_file
from betahat.reader import syntax as s
from betahat.reader.annotating import COMMENTS

Json = dict[str, Any]
_MOVING = {"blocks": ("key", "range", "steps"), "steps": ("key", "file", "line", "range", "sign", "fault", "fixes")}


class Cancelled(BaseException):
    """For a `checkpoint` to raise. It passes the handlers that turn a failure into a message."""


_assignment = lru_cache(maxsize=1)(load_assignment)


@lru_cache(maxsize=8)
def _memo(name: str) -> Memo:
    return Memo()


def _read(request: Mapping[str, Any], macros: Any, memo: Memo | None = None) -> s.Document:
    text, format, name = request["text"], request.get("format"), request.get("name") or "<text>"
    if request.get("file"):
        return read_file(name, format, macros, text, memo)
    by_suffix = FORMATS.get(PurePath(name).suffix[1:].lower())
    return read_document(text, format or (None if by_suffix == "txt" else by_suffix), name, macros, memo)


def _head(report: Report) -> Json:
    return {
        "verdict": report.verdict,
        "tally": tally(report),
        "error": one_line(report.error),
        "assumes": [{"text": one_line(each.text), "stated": each.stated} for each in report.assumes],
        **{"format": "", "blocks": [], "steps": [], "table": [], "assignment": None},
    }


def _keyed(step: Step, notation: str | None) -> Json:
    about = described(step, notation)
    return about | {"key": blake2b(ascii(about).encode(), digest_size=8).hexdigest()}


def _without(view: Json, have: Collection[str]) -> Json:
    """Of the blocks and steps whose keys the front end has, only what changes with their place."""
    for kind, moving in _MOVING.items() if have and "steps" in view else ():
        view[kind] = [{name: own[name] for name in moving} if own["key"] in have else own for own in view[kind]]
    return view


def _view(document: s.Document, report: Report, places: Places, memo: Memo, fixable: bool = True) -> Json:
    blocks, name = blocks_of(document.items, report.steps, places, memo), places.source.name
    elsewhere = {item.span.file: places.of(item.span) for item in document.items if item.span.source.site}
    declared = {number for block in blocks if block["kind"] == "declaration" for number in block["steps"]}

    def step_of(number: int, step: Step) -> Json:
        place = placed(step, places, elsewhere)
        is_open = fixable and step.status in NEED_ATTENTION and step.file == name and document.format != "ipynb"
        at = places.range(*[places.at(step.line, step.column)] * 2)[0] if is_open else 0
        fixes = fixes_for(step, at, document.format, number not in declared) if is_open else []
        return {**memo(_keyed, step, report.notation), **place, "fixes": fixes}

    steps = [step_of(*each) for each in enumerate(report.steps)]
    return _head(report) | {"format": document.format, "blocks": blocks, "steps": steps}


def _unfinished(document: s.Document, cause: str, file: str, line: int, column: int) -> Report:
    """The report of a check that was stopped at a formula."""
    fix = COMMENTS[document.format].format("skip")
    step = Step(line, "", UNDECIDED, cause.removeprefix("undecided: "), file, column, fix=fix)
    return Report((step,), error=f"{cause} at line {line}, so nothing else was checked; split that step, or skip it")


def _marked(document: s.Document, path: str, places: Places, memo: Memo) -> Json:
    """A student's declarations do not count, so none is offered. A usual meaning may be the very thing to find."""
    assignment = _assignment(path)
    marked = mark_documents(assignment, [document], memo=memo)
    steps = (step for report in marked.reports for step in report.steps)
    own = (replace(step, file=document.name) if step.file == as_named(document.name) else step for step in steps)
    report = Report(tuple(sorted(own, key=lambda step: (step.line, step.column))), notation=assignment.notation)
    hidden = {"meaning": ""} if any(problem.sought for problem in assignment.problems) else {}
    marks = [{"result": mark.result, "tone": mark.tone, "why": mark.explanation} for mark in marked.marks.problems]
    return _view(document, report, places, memo, fixable=False) | {
        "table": [row | hidden | {"declare": None} for row in table_of(memo, places)],
        "assignment": {"result": marked.marks.result, "marks": marks} if document.items else None,
    }


def _answer(request: Mapping[str, Any]) -> Json:
    options = dict(request.get("options") or {})
    macros = options.pop("macros", ())
    if (cause := request.get("gave_up")) and not request.get("place"):
        raise BetahatError(cause)
    if request.get("declare"):
        return edit_for(_read(request, macros), **request["declare"])
    with (memo := _memo(request.get("name") or "")).version():
        document = _read(request, macros, memo)
        assert document.source
        places = Places(document.source)
        if cause:
            return _view(document, _unfinished(document, cause, *request["place"]), places, memo)
        if path := request.get("assignment"):
            return _marked(document, path, places, memo)
        report = check_document(document, memo=memo, **options)
        return _view(document, report, places, memo) | {"table": table_of(memo, places, bool(request.get("uses")))}


def _failed(request: Mapping[str, Any], cause: str) -> Json:
    return {"error": one_line(cause)} if request.get("declare") else _head(Report((), error=cause))


def answer(request: Mapping[str, Any]) -> Json:
    """The view of a text, or with `declare`, an edit to it. A text is taken for an edit of the last of its name."""
    try:
        return _without(_answer(request), set(request.get("have") or ()))
    except BetahatError as error:
        return _failed(request, str(error))
    except Exception as error:
        return _failed(request, f"betahat itself failed on this text, which is no fault of the text: {error!r:.200}")
