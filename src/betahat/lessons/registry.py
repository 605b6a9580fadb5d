"""How topics are found, ordered and derived. A new topic of the course is one file in `syllabus`."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from betahat.errors import BetahatError, unknown
from betahat.lessons import syllabus
from betahat.lessons.derivation import Derivation
from betahat.lessons.topic import Lesson
from betahat.model import LinearModel
from betahat.model.linear_model import model_or_generic


@cache
def _built_in() -> dict[str, Lesson]:
    modules = (import_module(f"{syllabus.__name__}.{found.name}") for found in pkgutil.iter_modules(syllabus.__path__))
    return {value.name: value for module in modules for value in vars(module).values() if isinstance(value, Lesson)}


def find(topic: str | Lesson) -> Lesson:
    if isinstance(topic, Lesson):
        return topic
    if callable(topic):
        raise BetahatError("declare a topic of your own with @lesson('name', 'Title') above its function")
    if not isinstance(topic, str) or topic not in _built_in():
        raise unknown("topic", str(topic), _built_in())
    return _built_in()[topic]


def title_of(name: str) -> str:
    """The title of a topic; a lecturer's own is known only by its name."""
    return _built_in()[name].title if name in _built_in() else name


def in_order(lessons: Iterable[Lesson]) -> list[Lesson]:
    """By place, except that each comes after those of them that it builds on."""
    waiting = sorted(dict.fromkeys(lessons), key=lambda one: one.place)
    ordered: list[Lesson] = []
    while waiting:
        names = {one.name for one in waiting}
        ready = next((one for one in waiting if names.isdisjoint(one.after)), None)
        if ready is None:
            raise BetahatError(f"these topics wait for one another: {', '.join(sorted(names))}")
        ordered.append(ready)
        waiting.remove(ready)
    return ordered


def topics() -> list[Lesson]:
    """Every topic, in the order of the course."""
    return in_order(_built_in().values())


def derive(topic: str | Lesson, m: LinearModel | None = None) -> Derivation:
    """One topic, by its name or as declared with `lesson`, for the model."""
    return find(topic)(model_or_generic(m))


def course(chosen: Iterable[str | Lesson] = (), m: LinearModel | None = None) -> list[Derivation]:
    """The chosen topics in the order given, once each; with none chosen, all that are about this model."""
    m = model_or_generic(m)
    lessons = list(dict.fromkeys(map(find, chosen))) or [one for one in topics() if not one.objection(m)]
    return [one(m) for one in lessons]
