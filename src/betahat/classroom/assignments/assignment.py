"""The assignment file. An `Assignment` that exists has had every claim and every fact proved."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from betahat import notation as notations
from betahat.checker import Step
from betahat.classroom.assignments.calculations import Calculation, Data, as_asked, data_of
from betahat.classroom.assignments.finds import Find
from betahat.classroom.assignments.questions import milestones_of, sought
from betahat.classroom.assignments.rule import NUMBERS, Rule, rule_of
from betahat.classroom.assignments.statements import Premise, Setting, checking, has_sides
from betahat.classroom.forms import form
from betahat.classroom.sections import Label, label_of
from betahat.errors import BetahatError
from betahat.fields import Fields, parsed
from betahat.files import read_text, write_file
from betahat.hooks import hook
from betahat.model import Expr, LinearModel
from betahat.reader import syntax as s

FORMAT = 1
LARGEST_FILE = 200_000
MOST_PROBLEMS = 100
_MODEL = {"n": int, "k": int, "intercept": bool, "errors": str, "regressors": str}
_ANY_PROBLEM = ("id", "title", "text", "points", "by_hand", "given", "model", "data", "formula")
# The further keys of each kind of problem.
_KINDS = {
    "claim": ("claim", "facts", "leap", "milestones"),
    "find": ("find", "answer", "in_terms_of", "digits", "working", "facts", "leap", "milestones"),
    "by_hand": (),
}


@dataclass(frozen=True)
class Problem:
    """It has `claims` to show, formulas to find, or a `calculation`; or it is marked `by_hand`.

    `claims`, `milestones` and the `listed` facts are proved steps, and the claims of `earlier` problems are facts too.
    `given` is what every answer is read after, and `premises` the same for a person. `unused` are the givens that the
    checker cannot put in force. `digest` changes with what is asked, what is given, the model or the points.
    """

    id: str
    title: str
    label: Label
    points: Fraction
    model: LinearModel
    rule: Rule
    given: tuple[s.Item, ...]
    claims: tuple[Step, ...]
    listed: tuple[Step, ...]
    premises: tuple[Premise, ...] = ()
    earlier: tuple[Problem, ...] = field(default=(), repr=False, compare=False)
    digest: str = field(default="", repr=False, compare=False)
    unused: tuple[str, ...] = ()
    finds: tuple[Find, ...] = field(default=(), repr=False)
    calculation: Calculation | None = field(default=None, repr=False)
    milestones: tuple[tuple[Step, Fraction], ...] = field(default=(), repr=False)
    by_hand: bool = False
    text: str = ""
    data: Data | None = field(default=None, repr=False)

    @property
    def sought(self) -> tuple[Expr, ...]:
        """The quantities to find, as formulas or as numbers, and as they are shown."""
        own = self.calculation.quantities if self.calculation else (each.quantity for each in self.finds)
        return tuple(as_asked(each, self.model) for each in own)

    @property
    def facts(self) -> tuple[Step, ...]:
        """Those that a step can use. One without sides, such as β̂ ⊥ e, is only printed on the sheet."""
        return (*filter(has_sides, self.listed), *(claim for other in self.earlier for claim in other.claims))

    @property
    def name(self) -> str:
        return f"Problem {self.id}" if self.label[0].isdigit() and self.id[0].isdigit() else self.id


@dataclass(frozen=True)
class Assignment:
    title: str
    problems: tuple[Problem, ...]
    rule: Rule
    notation: str | None
    macros: str
    path: str
    text: str = field(repr=False)

    @property
    def points(self) -> Fraction:
        return sum((problem.points for problem in self.problems), Fraction(0))

    @property
    def tables(self) -> list[str]:
        """The names of its data files, from its own folder."""
        return list(dict.fromkeys(each.data.file for each in self.problems if each.data and each.data.file))

    @property
    def sentences(self) -> list[str]:
        """How it is marked."""
        return self.rule.sentences() + [NUMBERS] * any(own.calculation for own in self.problems)

    def __str__(self) -> str:
        return hook("assignment text")(self)

    def __reduce__(self) -> Any:
        """It travels as its text, and each worker proves it once."""
        return _loaded, (self.text, self.path, *(each.data.digest for each in self.problems if each.data))


@contextmanager
def macro_files(macros: str) -> Iterator[list[Path]]:
    if not macros:
        yield []
        return
    with TemporaryDirectory() as folder:
        write_file(path := Path(folder, "macros.tex"), macros)
        yield [path]


def _kind(own: Fields) -> str:
    own.only(*_ANY_PROBLEM, *dict.fromkeys(key for keys in _KINDS.values() for key in keys))
    kinds = ["by_hand"] * own.get("by_hand", bool, False) + [key for key in ("claim", "find") if own.texts(key)]
    if not kinds:
        raise own.missing("claim is missing: a problem has claim, find or by_hand = true")
    for key in own.values:
        if key not in (*_ANY_PROBLEM, *_KINDS[kinds[0]]):
            raise own.error(key, f"{key} does not go with {kinds[0]}; remove it, or make it another problem")
    return kinds[0]


class _Reader:
    def __init__(self, top: Fields, folder: str, notation: str | None, macros: list[Path]) -> None:
        self.top, self.folder, self.macros, self.check = top, folder, macros, checking(notation)
        self.models: dict[tuple[tuple[str, Any], ...], LinearModel] = {}

    def model(self, own: Fields, data: Data | None) -> LinearModel:
        options: dict[str, Any] = {}
        for table in (self.top.table("model"), own.table("model")):
            table.only(*_MODEL)
            options |= {key: table.get(key, _MODEL[key]) for key in table.values}
            try:
                LinearModel(**options)
            except BetahatError as error:
                raise table.error("model", error) from None
        if data:
            settled = {"n": data.fit.n, "k": data.fit.p - data.fit.intercept, "intercept": data.fit.intercept}
            if key := next((key for key in settled if table.values.get(key, settled[key]) != settled[key]), ""):
                raise table.error(key, f"the data and the formula give {key} = {str(settled[key]).lower()}")
            options = {key: value for key, value in (options | settled).items() if key != "n"}
        return self.models.setdefault(tuple(sorted(options.items())), LinearModel(**options))

    def problem(self, own: Fields, number: int, rule: Rule) -> Problem:
        id = own.values.get("id", number)
        if type(id) not in (str, int) or not (label := label_of(str(id))):
            raise own.error("id", 'id must be a label in quotes, such as "2" or "2b"')
        kind, points, data = _kind(own), own.number("points", 10_000), data_of(own, self.folder)
        model = self.model(own, data)
        setting = Setting(self.check, self.macros, model)
        for table in (self.top, own):
            for text in table.texts("given"):
                setting = setting.giving(replace(table, problem=own.problem), text)

        def proved(table: Fields, key: str) -> tuple[Step, ...]:
            return tuple(
                step for text in table.texts(key) for step in setting.proved(table, key, key.rstrip("s"), text)
            )

        claims, facts = proved(own, "claim"), proved(own, "facts")
        if kind != "by_hand" and not (own.values.get("model") or data):
            facts += proved(replace(self.top, problem=own.problem), "facts")
        for claim in claims:
            if any(_sides(fact) == _sides(claim) for fact in filter(has_sides, facts)):
                raise own.error("claim", f"the claim {claim.read_as} is also listed as a fact")
        if data and kind == "claim":
            raise own.error("data", "a claim holds for all data; to ask for numbers, use find")
        finds, calculation = sought(own, setting, data, [*filter(has_sides, facts)])
        asked = [*own.texts("claim"), "given", *self.top.texts("given"), *own.texts("given"), points]
        asked += [getattr(model, key) for key in _MODEL]
        asked += [*own.texts("find"), *own.texts("in_terms_of"), *own.texts("text"), *([data.digest] if data else [])]
        return Problem(
            id=str(id).strip(),
            title=own.get("title", str, ""),
            label=label,
            points=points,
            model=model,
            rule=rule.for_problem(own),
            given=setting.given,
            claims=claims,
            listed=facts,
            premises=setting.premises,
            digest=hashlib.sha256("\n".join("".join(str(each).split()) for each in asked).encode()).hexdigest(),
            unused=setting.unused,
            finds=finds,
            calculation=calculation,
            milestones=milestones_of(own, setting, points),
            by_hand=kind == "by_hand",
            text=own.get("text", str, "").strip(),
            data=data,
        )


def _sides(step: Step) -> tuple[str | None, set[str]]:
    return step.family, set(map(form, (step.lhs, step.rhs, *step.parameters)))


def _notation(top: Fields, path: str) -> str | None:
    name = top.get("notation", str)
    if name is not None:
        name = os.path.join(os.path.dirname(path), name) if name.lower().endswith(".toml") else name
        try:
            notations.load(name)
        except (BetahatError, ValueError) as error:
            raise top.error("notation", error) from None
    return name


def assignment_of(text: str, path: str, shown: str = "") -> Assignment:
    top = parsed(text, shown or path)
    if (version := top.get("format", int)) != FORMAT:
        cause = f"this version of betahat reads format {FORMAT}, not {version}"
        raise top.error("format", f"the file must open with format = {FORMAT}" if version is None else cause)
    top.only("format", "title", "notation", "macros", "model", "marking", "given", "facts", "problem")
    rule, tables = rule_of(top.table("marking")), top.tables("problem")
    if not 0 < len(tables) <= MOST_PROBLEMS:
        raise top.error("problem", f"an assignment has from 1 to {MOST_PROBLEMS} problems, each opened by [[problem]]")
    notation, macros = _notation(top, path), top.get("macros", str, "")
    problems: list[Problem] = []
    with macro_files(macros) as files:
        reader = _Reader(top, os.path.dirname(path), notation, files)
        for number, table in enumerate(tables, 1):
            table = replace(table, problem=" ".join(str(table.values.get("id", number)).split())[:40])
            problem = reader.problem(table, number, rule)
            if any(other.label == problem.label for other in problems):
                raise table.error("id", f"two problems have the id {problem.id}")
            earlier = (
                other
                for other in problems
                if (other.claims or other.finds) and (problem.claims or problem.finds)
                if other.model is problem.model and other.given in (problem.given, ())
            )
            problems.append(replace(problem, earlier=tuple(earlier)))
    return Assignment(top.get("title", str, Path(path).stem), tuple(problems), rule, notation, macros, path, text)


@lru_cache(maxsize=4)
def _loaded(text: str, path: str, *tables: str) -> Assignment:
    """With the digests of its `tables`, a worker that outlives a change to one reads it again."""
    return assignment_of(text, path)


def load_assignment(path: str | os.PathLike[str] | Assignment) -> Assignment:
    """Read an assignment file and prove its claims. A false or unreadable one is an error that gives its line."""
    if isinstance(path, Assignment):
        return path
    return assignment_of(read_text(os.fspath(path), LARGEST_FILE), os.path.abspath(path), os.fspath(path))
