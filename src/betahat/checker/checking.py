"""Checking a whole document: words propose declarations, and the script of lines and declarations is judged."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from heapq import merge
from pathlib import Path
from threading import get_ident
from typing import Any

from betahat import notation as notations
from betahat.checker.declarations import forms as d
from betahat.checker.declarations.parsing import declarations_in
from betahat.checker.declarations.passages import apart
from betahat.checker.declarations.script import Proposal, ScriptEntry, script_of
from betahat.checker.formulas.entries import entries_of
from betahat.checker.formulas.lines import STATED, Entry
from betahat.checker.judging.merging import in_order
from betahat.checker.judging.reporting import hypotheses_of, reading_of, steps_of
from betahat.checker.judging.run import Result, results_of
from betahat.checker.proposals import proposals_among
from betahat.checker.report import Hypothesis, Reading, Report, Step
from betahat.checker.setting.models import Options
from betahat.errors import BetahatError, unknown
from betahat.memo import Memo
from betahat.model import LinearModel
from betahat.reader import directive, read_document, read_file
from betahat.reader import syntax as s
from betahat.reader.annotating import COMMENTS

Reported = tuple[list[Step], list[Hypothesis], Reading]
_MARKS = re.compile(r"^\s*(?:(?:%|<!--)?\s*betahat:\s*|[%#].*)?|\s*(?:-->)?\s*$")  # Of a comment, or a remark.
DECLARED = "<declare>"  # The file name of the caller's declarations.
# No formula or sentence opens so.
LIKE_DECLARATION = re.compile(r"model ?:|[^=:$]+ : [^=$]*$")
_PINNED = ("n", "k", "intercept", "errors", "regressors")


def options_of(model: LinearModel | None, notation: Any, pinned: dict[str, Any]) -> Options:
    for name in pinned.keys() - _PINNED:
        raise unknown("option", name, (*_PINNED, "model", "notation", "declare", "strict"))
    given = {name: value for name, value in pinned.items() if value is not None}
    pinned_model = model or LinearModel(**given)  # It refuses what is not valid.
    if (pinned_model.n - pinned_model.p).is_Integer and pinned_model.n < pinned_model.p:
        raise BetahatError(f"with n = {pinned_model.n}, X cannot have {pinned_model.p} independent columns")
    return Options(model, None if notation is None else notations.load(notation), **given)


def declared(texts: str | Sequence[str], document: s.Document | None = None) -> list[s.Directive]:
    """The caller's declarations, one to a line. Raises `BetahatError` for one that cannot be read."""
    found = []
    for line in (line for text in ([texts] if isinstance(texts, str) else texts) for line in text.splitlines()):
        text = _MARKS.sub("", line)
        found += [directive(text, DECLARED, document)] if text else []
    for each in found:
        refuse_faulty(each)
    return found


def sets_up(comment: s.Directive) -> bool:
    """Whether it can be read, and only describes, defines or assumes: it points at no formula of a text."""
    return all(
        not after
        and (isinstance(each, (d.Described, d.Meaning, d.Model)) or isinstance(each, d.Stated) and each.role in STATED)
        for after, each in declarations_in(comment)
    )


def fault_of(comment: s.Directive) -> str:
    """Empty if it can be read."""
    return next(
        (f"{each.text}: {each.cause}" for _, each in declarations_in(comment) if isinstance(each, d.Faulty)), ""
    )


def refuse_faulty(comment: s.Directive) -> None:
    if fault := fault_of(comment):
        raise BetahatError(fault)


def read(
    document: s.Document,
    declare: str | Sequence[str] = (),
    strict: bool = False,
    every: bool = False,
    memo: Memo | None = None,
) -> tuple[list[Entry], list[Proposal]]:
    """The entries, with the caller's declarations first, and what the words add to them.

    With `every`, the words also speak of symbols that no formula uses.
    """
    memo, texts = memo or Memo(), (declare,) if isinstance(declare, str) else tuple(declare)
    digest = document.macros and document.macros.digest
    outside = memo.reading(lambda _: digest, declared, texts, document=document)
    entries: list[Entry] = [*outside, *entries_of(document, memo)]
    return entries, [] if strict else proposals_among(entries, every, memo)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Proving makes many objects and little garbage. Searching them often takes an eighth of the time."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], 200_000))
    try:
        yield
    finally:
        gc.set_threshold(*before)


@_collecting_seldom()
def check_document(
    document: s.Document,
    model: LinearModel | None = None,
    notation: Any = None,
    declare: str | Sequence[str] = (),
    strict: bool = False,
    memo: Memo | None = None,
    **pinned: Any,
) -> Report:
    """`model` pins the whole model; n, k, intercept, errors and regressors pin one thing each.

    `declare` are declarations for the whole document. With `strict`, its words are not read. `memo` is the one
    with which it was read, if it may be an edit of an earlier text.
    """
    options, memo = options_of(model, notation, pinned), memo or Memo()
    digest, comment = document.macros and document.macros.digest, COMMENTS[document.format]
    rules = memo.reading(lambda _: digest, _rules, options.notation, document=document)
    text, passages = apart(document, memo, rules)
    outer = _parts(script_of(*read(text, declare, strict, memo=memo), memo), options, comment, memo)
    scripts = (memo(_script, passage) for passage in passages)
    inner = [part for script in scripts for part in _parts(script, Options(), comment, memo)]
    steps = in_order(*([step for own, _, _ in parts for step in own] for parts in (outer, inner)))
    readings: list[Reading] = []
    assumes: dict[str, Hypothesis] = {}
    for _, hypotheses, reading in merge(outer, inner, key=lambda part: part[0][0].line):
        for each in hypotheses:
            if not assumes.setdefault(each.text, each).stated:
                assumes[each.text] = each
        readings += [reading] * (not readings or readings[-1].summary != reading.summary)
    needed = sorted(assumes.values(), key=lambda each: (not each.stated, each.line or 0))
    return Report(tuple(steps), tuple(readings), document.name, notation, tuple(needed))


def _rules(book: notations.Notation | None, document: s.Document) -> list[s.Directive]:
    """By which a notation's own letters for the model are read. A macro that the text lacks gives none."""
    if book is None or book.name in notations.PRESETS and book is notations.load(book.name):
        return []
    from betahat.typeset.passages.lettering import respellings

    return [directive(f"write {own} for {usual}", DECLARED, document) for own, usual in respellings(book).items()]


def _script(passage: list[s.Item]) -> list[ScriptEntry]:
    return script_of(entries_of(s.Document("", tuple(passage))), [])


def _parts(script: list[ScriptEntry], options: Options, comment: str, memo: Memo) -> list[Reported]:
    found = []
    for result, inherited in results_of(script, options, memo):
        spans = (each.span for each in (*inherited, *result.part.entries))
        found.append(memo(_reported, result, comment, tuple(source.place(start) for source, start, _ in spans)))
    return [*filter(None, found)]


def _reported(result: Result, comment: str, places: object) -> Reported | None:
    """None if the part has no step. It gives lines, so it holds only while the entries stay at their `places`."""
    if not (steps := list(steps_of(result, comment))):
        return None
    return steps, list(hypotheses_of(result)), replace(reading_of(result), problem=steps[0].problem, line=steps[0].line)


@lru_cache(maxsize=2)
def _memo(name: str, thread: int) -> Memo:
    return Memo()


def _next_version(name: str) -> Memo:
    """A text is taken for an edit of the last one of its name."""
    (memo := _memo(name, get_ident())).next_version()
    return memo


def check(
    text: str, format: str | None = "tex", *, name: str = "<text>", macros: Sequence[str | Path] = (), **options: Any
) -> Report:
    """Judge every step of a text. The options are those of `check_document`."""
    memo = _next_version(name)
    return check_document(read_document(text, format, name, macros, memo), memo=memo, **options)


def check_file(
    path: str | Path, format: str | None = None, *, macros: Sequence[str | Path] = (), **options: Any
) -> Report:
    """Judge every step of a file, or of standard input for "-"."""
    memo = _next_version(str(path))
    return check_document(read_file(path, format, macros, memo=memo), memo=memo, **options)
