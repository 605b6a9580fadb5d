"""What a problem's symbols stand for so far, and the search through what a formula leaves open.

There are three kinds of openness. A *question* (what does SSR mean?) is answered by the first step that turns on it,
and then stays answered. An *option* (is 1/2x a half of x?) belongs to one formula. A *flexible size* is bound by the
first use that constrains it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise
from typing import Any, Generic, TypeVar

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.lines import Line
from betahat.checker.formulas.symbols import Written
from betahat.checker.meanings.hypotheses import Hypotheses, Hypothesis
from betahat.checker.setting.inference import is_regression
from betahat.checker.setting.letters import letters_of
from betahat.checker.setting.models import Options, choices_of, model_of, size_symbol, what_it_counts
from betahat.checker.setting.usage import STATED, Usage
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, ShapeError
from betahat.model.algebra import is_literal_zero
from betahat.reader import syntax as s

T = TypeVar("T")
MOST_ATTEMPTS = 16
MOST_BINDINGS = 200


class Unknown(Exception):
    """A formula, or part of one, to which we can give no meaning. That is our limit, and nobody's mistake."""


def meaningless(node: s.Node) -> Unknown:
    return Unknown(f"we give no meaning to {node.span.text.strip()[:40] or 'an empty side'}")


class _Bound(Exception):
    """A flexible size has just been bound, so what was built with it must be built again."""


class Restart(Exception):
    """A size that earlier steps left flexible is now known."""


class Mark(Enum):
    """How a symbol came by its meaning."""

    SYMBOL = auto()  # It was met, whatever it means.
    DEFINED = auto()
    ROLE = auto()  # The name is that of a usual quantity, such as "residuals".
    GUESS = auto()  # Nothing is said of it, so it is arbitrary.
    SOFT = auto()  # It has a usual meaning, but often others too.
    VARIANT = auto()  # It has a meaning that we do not know.
    INHERITED = auto()  # An earlier problem defined it.
    AHEAD = auto()  # A later line defines it.
    DEFINING = auto()
    LITERAL = auto()  # It is defined as a number.
    PARAMETER = auto()


Marks = frozenset[tuple[Mark, str]]


@dataclass(frozen=True)
class Definition:
    """kᵢ has `indices` and S(β) has `parameters`. A function is `moving` if its parameter is written as an estimate."""

    value: Expr
    indices: tuple[Expr, ...] = ()
    parameters: tuple[Expr, ...] = ()
    moving: bool = False
    marks: Marks = frozenset()


@dataclass
class State:
    """All that an attempt may change. `implied` are the hypotheses that come with a symbol, by its name."""

    sizes: dict[Expr, Expr] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    variables: dict[str, Expr] = field(default_factory=dict)
    implied: dict[str, tuple[Hypothesis, ...]] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    marks: set[tuple[Mark, str]] = field(default_factory=set)

    def copy(self) -> State:
        return State(*(part.copy() for part in vars(self).values()))


@dataclass
class Attempt(Generic[T]):
    value: T | None
    error: Exception | None
    state: State


def index_symbol(letter: str) -> Expr:
    return sp.Symbol(letter, integer=True)


class Pending(dict[str, Callable[[], None]]):
    """Definitions that stand elsewhere, each made on demand. `asked` are the names that were looked for."""

    def __init__(self) -> None:
        self.asked: set[object] = set()

    def __contains__(self, name: object) -> bool:
        self.asked.add(name)
        return super().__contains__(name)

    def take(self, name: str) -> Callable[[], None] | None:
        return self.pop(name) if name in self else None


class Scope:
    """`observation` is the index that a bare x or y is given; `moving` makes the estimate a variable."""

    def __init__(self, usage: Usage, options: Options, sizes: dict[Expr, Expr]) -> None:
        self.usage, self.options = usage, options
        self.state = State(dict(sizes))
        self.regression = is_regression(usage)
        self.letters = letters_of(usage, options.notation)
        self.choices = choices_of(usage, self.letters, options)
        self.m = options.model or model_of(self.choices)
        self.observed = self.regression and not self.letters.columns  # x is read from the design.
        self.hypotheses = Hypotheses()
        self.properties: dict[tuple[str, str], Hypothesis] = {}  # Those in force, each with where it is declared.
        self.named: dict[str, str] = {}  # The role that a declaration gives to a name.
        self.pending = Pending()
        self.estimate: Callable[..., Expr | None] = lambda *_: None  # Where the criterion in force has its optimum.
        self.supplied: dict[str, Expr] = {}  # The caller's own variables, by name.
        self.seen: set[str] = set()
        self.introduced: set[str] = set()  # The usual symbols that have had their first formula.
        self.ahead: set[str] = set()  # The pending definitions that a later line makes.
        self.introducing = ""  # The symbol whose first formula is being read, which reopens its question.
        self.line = Line(s.Statement(None, ()))  # type: ignore[arg-type]
        self.bound: dict[str, Expr] = {}
        self.observation: Expr | None = None
        self.moving = False
        self._flexible: dict[Expr, tuple[Expr, ...]] = {}  # Each with the values that it may not take.
        self._local: dict[Hashable, Expr] = {}
        self._loose: list[Expr] = []
        self._picked: dict[Hashable, int] = {}
        self._offered: dict[Hashable, int] = {}

    def build(self, node: s.Node) -> Expr:
        raise NotImplementedError

    def resolve(self, found: Written) -> tuple[Expr, Any]:
        raise NotImplementedError

    def mark(self, kind: Mark, name: str) -> None:
        self.state.marks.add((kind, name))

    def marked(self, *kinds: Mark) -> set[str]:
        return {name for kind, name in self.state.marks if kind in kinds}

    def properties_of(self, name: str) -> set[str]:
        """All that the problem declares of a symbol, or that its use implies."""
        return {word for each, word in self.usage.properties | self.usage.usual if each == name}

    @property
    def in_force(self) -> tuple[Hypothesis, ...]:
        return self.hypotheses.beside(each for own in self.state.implied.values() for each in own)

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        return self.hypotheses.facts(self.in_force)

    def ask(self, question: str, answers: Sequence[T]) -> T:
        if len(answers) == 1:
            return answers[0]
        if self.state.answers.get(question, self) not in answers or question == self.introducing:
            self.state.answers[question] = self.option(question, answers)
        return self.state.answers[question]

    def option(self, key: Hashable, choices: Sequence[T]) -> T:
        self._offered[key] = len(choices)
        return choices[min(self._picked.get(key, 0), len(choices) - 1)]

    def size(self, letter: str) -> Expr | None:
        """What a letter counts, if it counts anything."""
        usage = self.usage
        if letter == self.letters.rows or (
            letter in "nN" and letter not in usage.sizes | usage.vectors | usage.meant | usage.assigned - {"n"}
        ):
            return self.m.n
        if letter in self.letters.counts and self.regression:
            usual = what_it_counts(usage, letter)
            is_open = self.m.intercept and self.m.k.is_Integer and not usage.answers(f"counts {letter}", STATED)
            counts = self.ask(f"counts {letter}", sorted(("predictors", "columns"), key=usual.__ne__)[: 1 + is_open])
            return self.m.k if counts == "predictors" or not self.m.intercept else self.m.p
        return size_symbol(letter) if letter in usage.sizes else None

    def flexible(self, name: str, *never: Expr) -> Expr:
        size = size_symbol(name)
        self._flexible.setdefault(size, never)
        return self.state.sizes.get(size, size)

    def local_size(self, node: s.Node, which: str = "") -> Expr:
        """The size of one I, 𝟏 or run of dots. Taking them all for n is tried first, since that is quick."""
        size = self._local.setdefault((id(node), which), size_symbol(f"size#{len(self._local)}"))
        self._loose.append(size)
        if not self.option("sizes", (False, True)):
            return self.m.n
        self._flexible.setdefault(size, () if self.m.p == 1 else (sp.S.One,))
        return self.state.sizes.get(size, size)

    def conform(self, first: Expr, second: Expr) -> bool:
        """Whether two sizes agree. Where a flexible one can make them, it is bound and the attempt starts over."""
        if first == second:
            return True
        if self._loose and not self._picked.get("sizes"):
            self._picked["sizes"] = 1
            raise _Bound
        gap = sp.expand(first - second)
        for size in sorted(
            gap.free_symbols & self._flexible.keys() - self.state.sizes.keys(),
            key=lambda size: ("#" not in size.name, size.name),
        ):
            slope = gap.coeff(size)
            value = sp.expand(size - gap / slope) if slope in (1, -1) else size
            if size not in value.free_symbols and value not in self._flexible[size] and not value.is_nonpositive:
                self._bind(size, value)
        return False

    def _bind(self, size: Expr, value: Expr) -> None:
        self.state.sizes = {key: old.xreplace({size: value}) for key, old in self.state.sizes.items()} | {size: value}
        if value in self._flexible:
            self._flexible[value] += self._flexible[size]
        raise _Bound

    def _settled(self, job: Callable[[], T], start: State) -> T:
        for _ in range(MOST_BINDINGS):
            self._loose = []
            try:
                value = job()
                for size in self._loose if self._picked.get("sizes") else ():
                    if size not in self.state.sizes:
                        self._bind(size, self.option(size, (self.m.n, self.m.p)))
                return value
            except _Bound:
                self.state = replace(start.copy(), sizes=self.state.sizes)
        raise Unknown(f"a formula with more than {MOST_BINDINGS} sizes to infer")

    def attempts(self, job: Callable[[], T]) -> Iterator[Attempt[T]]:
        """Run a job under each choice of its options, likeliest first. The state is that of the latest attempt."""
        start, queue, tried = self.state, deque[dict[Hashable, int]]([{}]), set[Hashable]()
        while queue and len(tried) < MOST_ATTEMPTS:
            picked = queue.popleft()
            if (key := frozenset(picked.items())) in tried:
                continue
            tried.add(key)
            self.state, self._picked, self._offered = start.copy(), picked, {}
            try:
                attempt = Attempt(self._settled(job, start), None, self.state)
            except (ShapeError, Unknown) as error:
                attempt = Attempt(None, error, self.state)
            except (BetahatError, RecursionError) as error:
                attempt = Attempt(None, Unknown(str(error)), self.state)
            attempt.state = self.state
            if isinstance(attempt.error, ShapeError) and len(tried) == 1:
                self.keep(attempt, start)  # The fault may lie in a definition that was made before a size was known.
            offered = [(key, count) for key, count in self._offered.items() if key not in picked]
            queue += [{**picked, key: place} for key, count in offered for place in range(1, count)]
            yield attempt

    @contextmanager
    def nested(self) -> Iterator[None]:
        """A search within an attempt leaves that attempt's options as they were."""
        outer = self._picked, self._offered, self._loose
        try:
            yield
        finally:
            self._picked, self._offered, self._loose = outer

    def first(self, job: Callable[[], T]) -> Attempt[T]:
        """The first attempt that succeeds, or else the first of all."""
        start, failures = self.state, []
        with self.nested():
            for attempt in self.attempts(job):
                if attempt.error is None:
                    self.keep(attempt, start)
                    return attempt
                failures.append(attempt)
        self.state = replace(start, marks=failures[0].state.marks)
        return failures[0]

    def keep(self, attempt: Attempt[Any], start: State) -> None:
        self.state = attempt.state
        bound = self.state.sizes.keys() - start.sizes.keys()
        if bound and any(side.free_symbols & bound for value in start.variables.values() for side in m.shape(value)):
            raise Restart

    def kept_sizes(self) -> dict[Expr, Expr]:
        return {size: value for size, value in self.state.sizes.items() if "#" not in size.name}

    def multiply(self, *factors: Expr) -> Expr:
        """A product, in which 0 stands for a block of zeros of whatever shape is needed."""
        if any(factor is sp.S.Zero for factor in factors) and not all(map(m.is_scalar, factors)):
            return sp.S.Zero
        try:
            return m.times(*factors)
        except ShapeError:
            matrices = [m.shape(factor) for factor in factors if not m.is_scalar(factor)]
            for left, right in pairwise(matrices):
                if right[0] != 1:
                    self.conform(left[1], right[0])
            for first, second in pairwise(factors):  # Only then may a size be bound to the 1 of a row.
                if not m.is_scalar(first) and not m.is_scalar(second):
                    self.conform(m.shape(first)[1], m.shape(second)[0])
            raise

    def match(self, first: Expr, second: Expr) -> None:
        """Make two shapes agree, where a flexible size allows it."""
        if not (is_literal_zero(first) or is_literal_zero(second)):
            for ours, theirs in zip(m.shape(first), m.shape(second), strict=True):
                self.conform(ours, theirs)

    def square(self, matrix: Expr) -> Expr:
        self.conform(*m.shape(matrix))
        return matrix

    def scalar(self, value: Expr) -> Expr:
        self.match(value, sp.S.One)
        return value
