"""One relation sign with its two sides, the chain that it is a link of, and the building of both sides together."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from betahat import model as m
from betahat.checker.declarations.script import ScriptEntry
from betahat.checker.diagnosis import Mistake
from betahat.checker.formulas.lines import Line
from betahat.checker.formulas.symbols import (
    SIGNS,
    Target,
    Written,
    factors,
    inside,
    is_literal,
    is_transposed,
    name_of,
    symbols_in,
    target_of,
)
from betahat.checker.judging.record import Lemma, Record
from betahat.checker.meanings.calculus import SUMS_OF_SQUARES
from betahat.checker.meanings.hypotheses import Hypothesis
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.names import definition
from betahat.checker.meanings.scope import Mark, Marks
from betahat.checker.report import IDENTITY, UNREADABLE
from betahat.model import Assumption, Expr
from betahat.model.algebra import is_literal_zero
from betahat.model.base import described
from betahat.proof import Verdict
from betahat.proof.verdict import UNDECIDED
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.trees import walk


@dataclass(frozen=True)
class Side:
    """A side with its meaning, and the modes in which it was built."""

    value: Expr
    marks: Marks = frozenset()
    observation: Expr | None = None
    moving: bool = False

    def marked(self, *kinds: Mark) -> set[str]:
        return {name for kind, name in self.marks if kind in kinds}


class UnlikeSides(m.ShapeError):
    """Each side has a meaning, but their shapes differ."""

    def __init__(self, left: Side, right: Side) -> None:
        super().__init__(f"the sides have different shapes: {described(left.value)} and {described(right.value)}")
        self.sides = left, right


@dataclass
class Chain:
    """`last` is the latest side, if it could be built; `trouble` is why it could not."""

    first: s.Node
    node: s.Node
    subject: Expr | None = None
    last: Side | None = None
    trouble: Exception | None = None
    length: int = 0
    anchored: bool = False  # The link before this one holds.
    slipped: bool = False
    solving: bool = False
    assumes: bool = False
    law: s.Relation | None = None  # The ~ or → by which it has come to a law.

    @property
    def differentiates(self) -> bool:
        return any(isinstance(node, s.Derivative) for node in walk(self.first)) or (
            self.subject is not None
            and any(isinstance(node, m.Gradient) for node in m.subexpressions(self.subject, through_names=False))
        )


@dataclass(frozen=True)
class Link:
    line: Line
    chain: Chain
    left: s.Node
    relation: s.Relation
    right: s.Node
    opens: bool
    closes: bool

    @classmethod
    def of(cls, line: Line) -> Link:
        """The first relation sign of a line, as a chain of its own."""
        left, right, *_ = line.statement.sides
        return cls(line, Chain(left, left), left, line.statement.relations[0], right, True, True)

    def lemma(self, lhs: Expr, rhs: Expr) -> Lemma:
        return Lemma(lhs, rhs, self.relation.span)

    @property
    def sign(self) -> str:
        return SIGNS.get(self.relation.sign, self.relation.sign)

    @property
    def new_sides(self) -> tuple[s.Node, ...]:
        """Those that no earlier link of the chain has had."""
        return (self.left, self.right) if self.opens else (self.right,)


class Modelled(Enum):
    """Which model an equation states."""

    OWN = auto()  # That of the problem.
    OTHER = auto()  # One that we do not follow.


@dataclass
class Outcome:
    """What becomes of a link. A law has a `family` and `parameters`. `extra` are hypotheses for this link alone.

    `needs` is what would settle a step that is not accepted, and `fix` is what the declaration to add is about.
    """

    status: str
    message: str = ""
    kind: str = IDENTITY
    left: Side | None = None
    right: Side | None = None
    verdict: Verdict | None = None
    family: str | None = None
    parameters: tuple[Expr, ...] = ()
    error: Exception | None = None
    mistake: Mistake | None = None
    needs: str = ""
    fix: object = ""
    extra: tuple[Hypothesis, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    condition: Callable[[], Assumption | None] = lambda: None  # That under which it would hold.
    defines: tuple[Target, s.Node] | None = None
    modelled: Modelled | None = None
    is_usual: bool = False  # It defines a statistic by its usual formula.
    premises: tuple[Span, ...] = ()  # The undecided lines on which its proof rests.
    point: dict[Expr, Expr] = field(default_factory=dict)  # The solution on which it was judged.

    @property
    def sides(self) -> list[Side]:
        """Those that could be built."""
        return [each for each in (self.left, self.right) if each]


@dataclass
class Judged:
    """An entry with what became of it: the outcome of one link, or why a declaration could not be put in force."""

    record: Record
    entry: ScriptEntry
    link: Link | None = None
    outcome: Outcome | None = None
    trouble: str = ""

    @property
    def place(self) -> tuple[int, int]:
        """A key by which to find the same link in the second reading of its part."""
        return id(self.entry), id(self.link and self.link.right)

    @property
    def is_open(self) -> bool:
        return bool(self.trouble or (self.outcome and self.outcome.status == UNDECIDED))

    @property
    def is_lost(self) -> bool:
        unfollowed = self.outcome and self.outcome.status in (UNDECIDED, UNREADABLE) and not self.outcome.defines
        return bool(unfollowed) or isinstance(self.entry, s.Unreadable)


def decided(verdict: Verdict, left: Side, right: Side, kind: str = IDENTITY) -> Outcome:
    return Outcome(verdict.status, verdict.message, kind, left, right, verdict)


def _bare_symbols(line: Line) -> list[Written]:
    return [found for found in line.symbols if not found.index and not found.upper]


def in_matrix_notation(line: Line) -> bool:
    """It has a bold symbol, a well-known matrix, an array, a norm, a transpose or a tuple of numbers."""
    if any(found.bold or found.symbol.name in ("H", "I", "M", "P", "J") for found in _bare_symbols(line)):
        return True
    if any(isinstance(each, s.Group) and len(each.items) > 1 and is_literal(each) for each in line.statement.sides):
        return True
    if any(is_transposed(node) for node in line.nodes):
        return True
    return any(isinstance(node, s.Matrix) or getattr(node, "bracket", "") == "‖" for node in line.nodes)


def _observations(scope: Meaning, line: Line) -> tuple[Expr | None, ...]:
    """Whether a bare x or y is one observation or the whole column, likeliest first."""
    one, row = scope.m.i, any(found.symbol.name == "x" for found in _bare_symbols(line))
    if not scope.regression and not scope.usage.indexed:
        return (None,)
    if in_matrix_notation(line):
        return (None, one) if row and scope.m.k != 1 else (None,)
    numbered = any(found.symbol.sub in ("0", "1") for found in line.symbols)
    scalar = not scope.usage.has("matrices") and (scope.m.k.is_Integer or numbered)
    moments = any(found.symbol.name.lower() in ("cov", "var", "e") for found in line.symbols)
    if scalar and moments and scope.m.regressors != "fixed" and scope.regression:
        return (one,)
    return (one, None) if scalar or (numbered and row) else (None, one)


def _is_at_candidate(scope: Meaning, node: s.Node) -> bool:
    """S(b) or ∇J(b), where b has not been an estimate so far."""
    target = target_of(inside(node.body) if isinstance(node, s.Derivative) else node)
    if not target or [*map(name_of, target.parameters)] != ["b"]:
        return False
    known = isinstance(node, s.Derivative) or SUMS_OF_SQUARES.fullmatch(target.name)
    return bool(known) and "b" not in scope.state.answers and (isinstance(node, s.Derivative) or "b" not in scope.seen)


def _moves(scope: Meaning, link: Link) -> bool:
    """Whether the chain treats the estimate as a variable, as ∂S/∂β̂ and S(b) = … do."""
    head, coefficient = factors(link.left)[0], scope.letters.coefficient
    if (function := definition(scope, name_of(head))) and function.moving:
        at_parameter = any((Mark.PARAMETER, found.symbol.name) in function.marks for found, _ in symbols_in(link.left))
        return at_parameter or link.chain.differentiates or head is link.left
    if _is_at_candidate(scope, link.left):
        return True
    if name_of(head).lower() in ("e", "var") and not any(found.symbol.accent for found in link.line.symbols):
        return False
    derivatives = [node for node in walk(link.left) if isinstance(node, s.Derivative)]
    variables = (found.symbol for node in derivatives for each in node.variables for found, _ in symbols_in(each))
    letters = {coefficient, "b", *(name.split("_")[0] for name in scope.letters.coefficients)}
    functions = (scope.state.definitions.get(name_of(node.body)) for node in derivatives)
    if not (any(symbol.letter in letters for symbol in variables) or any(each and each.moving for each in functions)):
        return False
    return not any(mixes_accents(coefficient, each) for each in link.line.statement.sides[1:])


def mixes_accents(letter: str, *nodes: s.Node) -> bool:
    """Whether β and β̂ both appear, so that they cannot be one variable."""
    symbols = (found.symbol for node in nodes for found, _ in symbols_in(node))
    return len({symbol.accent for symbol in symbols if symbol.letter == letter}) > 1


def enter(scope: Meaning, link: Link) -> None:
    """Set the modes of a link: those of its chain so far, or else the likeliest."""
    last = link.chain.last
    if last:
        scope.observation, scope.moving = last.observation, last.moving
    else:
        scope.observation, scope.moving = None, False
        scope.observation, scope.moving = scope.option("bare", _observations(scope, link.line)), _moves(scope, link)


def side(scope: Meaning, node: s.Node) -> Side:
    before, scope.state.marks = scope.state.marks, set()
    try:
        value = scope.build(node)
        return Side(value, frozenset(scope.state.marks), scope.observation, scope.moving)
    finally:
        scope.state.marks |= before


def both_sides(scope: Meaning, link: Link) -> tuple[Side, Side]:
    enter(scope, link)
    left = link.chain.last or side(scope, link.left)
    scope.state.marks |= left.marks
    right = side(scope, link.right)
    if isinstance(inside(link.right), s.Matrix) and not m.is_scalar(left.value) and m.is_scalar(right.value):
        scope.square(left.value)
    scope.match(left.value, right.value)
    if not any(map(is_literal_zero, (left.value, right.value))) and m.shape(left.value) != m.shape(right.value):
        raise UnlikeSides(left, right)
    return left, right
