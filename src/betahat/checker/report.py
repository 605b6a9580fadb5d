"""What a check answers: the verdict, the reading that was used, and every step in source order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from betahat.hooks import hook
from betahat.model import Assumption, Expr, LinearModel, text
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG, Counterexample
from betahat.reader.converting.converted import unit_of
from betahat.reader.syntax import Node

CARRIED, GIVEN, UNREADABLE = "carried", "given", "unreadable"
CORRECT, INCOMPLETE = "correct", "incomplete"

# The kinds of step: what its relation sign does.
IDENTITY, DEFINITION, ASSUMPTION, EQUATION, ARITHMETIC = (
    "identity",
    "definition",
    "assumption",
    "equation",
    "arithmetic",
)
DISTRIBUTION = "distribution"

LONGEST_SOURCE = 1500


@dataclass(frozen=True)
class Step:
    """One relation sign with its two sides, a formula that could not be read, or a sentence that assumes `facts`.

    `line` and `column` count from 1 and point at the sign. `mark` is the offending slice of `source`. A side is None
    where it could not be built. A law has a `family` and `parameters`, of which `rhs` is the first. `subject` is the
    first member of the chain. `problem` is the heading that the step stands under, and `assumptions` are all those in
    force. A step that is not accepted says what it `needs`, and its `fix` is a comment that would supply that.
    """

    line: int
    source: str
    status: str
    message: str = ""
    file: str = ""
    column: int = 1
    mark: tuple[int, int] | None = None
    mistake: str | None = None
    repair: Step | None = field(default=None, repr=False)
    counterexample: Counterexample | None = None
    facts: tuple[str, ...] = ()
    kind: str = IDENTITY
    relation: str = "="
    problem: str = ""
    lhs: Expr | None = field(default=None, repr=False)
    rhs: Expr | None = field(default=None, repr=False)
    family: str | None = None
    parameters: tuple[Expr, ...] = field(default=(), repr=False)
    subject: Expr | None = field(default=None, repr=False)
    assumptions: tuple[Assumption, ...] = field(default=(), repr=False)
    used: tuple[Assumption, ...] = field(default=(), repr=False)
    model: LinearModel | None = field(default=None, repr=False)
    syntax: tuple[Node, Node] | None = field(default=None, repr=False, compare=False)
    needs: str | None = None
    fix: str | None = None
    states_model: bool = field(default=False, repr=False)  # It is the equation of its problem's model.

    @property
    def where(self) -> str:
        """Such as "line 3". In a Word, Typst or HTML file, `line` counts paragraphs."""
        return f"{unit_of(self.file)} {self.line}"

    @property
    def variance(self) -> Expr | None:
        """Of a law that is given by two moments."""
        return self.parameters[1] if self.family in ("N", "") else None

    @property
    def in_words(self) -> bool:
        """Whether it is a sentence or a declaration that was taken as it stands, and no formula."""
        return self.status == GIVEN and self.syntax is None

    def right_side(self, spell: Callable[[Expr], str] = text) -> str:
        if self.family is not None:
            return f"{'χ²' if self.family == 'chi2' else self.family}({', '.join(map(spell, self.parameters))})"
        return "" if self.rhs is None else spell(self.rhs)

    @property
    def read_as(self) -> str:
        """How we read the step, in plain text; empty where a side could not be built."""
        if self.lhs is None or self.rhs is None:
            return ""
        return f"{text(self.lhs)} {self.relation} {self.right_side()}"

    @property
    def repaired(self) -> str | None:
        """The step with its mistake put right, in plain text."""
        return self.repair.read_as if self.repair else None

    def to_json(self) -> dict[str, Any]:
        return {
            "line": self.line,
            unit_of(self.file): self.line,
            "column": self.column,
            "source": self.source,
            "status": self.status,
            "mistake": self.mistake,
            "message": self.message,
            "kind": self.kind,
            "problem": self.problem,
            "read_as": self.read_as,
            "repaired": self.repaired,
            "counterexample": self.counterexample and str(self.counterexample),
            "facts": list(self.facts),
            "needs": self.needs,
            "fix": self.fix,
        }


@dataclass(frozen=True)
class Reading:
    """The model and the convention under which one problem, starting at `line`, was judged.

    `choices` maps each question (design, intercept, errors, ...) to its answer, and `summary` says it all in words.
    """

    summary: str
    choices: Mapping[str, str] = field(default_factory=dict)
    problem: str = ""
    line: int = 1

    def __str__(self) -> str:
        return self.summary

    def to_json(self) -> dict[str, Any]:
        return {"summary": self.summary, **self.choices, "problem": self.problem, "line": self.line}


@dataclass(frozen=True)
class Hypothesis:
    """Something that accepted steps rest on. One that is `stated` with no `line` was pinned by an option."""

    text: str
    stated: bool = False
    line: int | None = None
    file: str | None = None


@dataclass(frozen=True, repr=False)
class Report:
    """`readings` has the reading of the first problem, and one more wherever it changes.

    `error` says why the file could not be checked at all.
    """

    steps: tuple[Step, ...]
    readings: tuple[Reading, ...] = ()
    file: str = "<text>"
    notation: Any = field(default=None, compare=False)  # The one that was pinned, in which it is shown.
    assumes: tuple[Hypothesis, ...] = ()
    error: str = ""

    @property
    def verdict(self) -> str:
        counts = self.counts
        if counts[WRONG]:
            return WRONG
        unchecked = counts[UNDECIDED] or counts[UNREADABLE] or not (counts[PROVED] or counts[TESTED])
        return INCOMPLETE if unchecked else CORRECT

    @property
    def counts(self) -> Counter[str]:
        return Counter(step.status for step in self.steps)

    @property
    def reading(self) -> Reading:
        return self.readings[0] if self.readings else Reading("nothing to read")

    def __str__(self) -> str:
        return hook("report text")(self)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return hook("report html")(self, self.notation)

    def to_json(self) -> dict[str, Any]:
        reading = self.reading.to_json()
        if len(self.readings) > 1:
            reading["later"] = [later.to_json() for later in self.readings[1:]]
        steps = [step.to_json() for step in self.steps]
        head = {"file": self.file, "verdict": self.verdict, **({"error": self.error} if self.error else {})}
        return {**head, "assumes": list(map(asdict, self.assumes)), "reading": reading, "steps": steps}
