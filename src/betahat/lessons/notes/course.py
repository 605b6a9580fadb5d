"""Lecture notes: topics in order under a table of their assumptions, or the handout for one table of data."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from betahat.errors import BetahatError
from betahat.lessons.notes.sections import sections
from betahat.lessons.registry import course
from betahat.lessons.topic import Lesson
from betahat.model import LinearModel
from betahat.model.linear_model import model_or_generic
from betahat.typeset import Document

LONG = 4  # Notes on this many topics have a table of contents.


def notes(
    topics: Iterable[str | Lesson] | str | Lesson | LinearModel = (),
    m: LinearModel | None = None,
    *,
    data: Any = None,
    formula: str | None = None,
    brief: bool = False,
    title: str | None = None,
    author: str = "",
    date: str = "",
    jobs: int = 1,
    **choices: Any,
) -> Document:
    """A document for `write` or `render`, on the chosen topics or on all that are about the model.

    With `data` and a `formula`, or with a `Fit` as `data`, it derives the estimator of that model and puts the numbers
    in. `choices` are what some topics need for their numbers: `instruments`, `predict`, `level` and those of
    `fit_example.context.Choices`. `brief` leaves out the routine steps. The whole course is derived on `jobs`
    processes, on Linux.
    """
    if isinstance(topics, LinearModel) and m is None:
        m, topics = topics, ()
    choices = {name: value for name, value in choices.items() if value is not None}
    chosen: list[Any] = list(topics) if isinstance(topics, Iterable) and not isinstance(topics, str) else [topics]
    if data is None and formula is None:
        if choices:
            raise BetahatError(
                f"the option {min(choices)} is for the numbers of a table, so it needs data and a formula"
            )
        document = _on_topics(chosen, model_or_generic(m), brief, jobs)
    elif m is None:
        from betahat.lessons.notes import table

        document = table.document(data, formula, chosen, brief, **choices)
    else:
        raise BetahatError("the data and the formula fix the model, so leave out the model and its options")
    return replace(
        document, title=document.title if title is None else title, author=str(author or ""), date=str(date or "")
    )


def _on_topics(chosen: Sequence[str | Lesson], m: LinearModel, brief: bool, jobs: int) -> Document:
    if jobs > 1 and not chosen and sys.platform == "linux":
        from betahat.lessons.notes.parallel import whole_course

        derivations = whole_course(m, brief, jobs)
    else:
        derivations = course(chosen, m)
    if not derivations:
        raise BetahatError("notes need at least one predictor, and an observation for each coefficient")
    body = sections(derivations, m, brief)
    return Document("The algebra of linear regression", body, m, contents=len(derivations) >= LONG)
