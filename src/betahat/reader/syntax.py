r"""What the reader gives: documents, statements and expression trees. Syntax only; nothing here has a meaning yet.

Trees say what the typeset page shows: TeX's braces, sizes, colours and boxes leave no trace, so `\mathbf{XX}'` is X
times X'. Spans take no part in equality, so the same formula typed twice gives equal, hashable trees.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING

from betahat.reader.source import Source, Span

if TYPE_CHECKING:
    from betahat.reader.tex.definitions import InForce

_LONGEST_LINE = 2000


@dataclass(frozen=True, slots=True)
class Node:
    span: Span = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Name(Node):
    r"""One letter (`x`; Greek by name: `beta`, `Sigma`, `ell`; `\varepsilon` is `epsilon`), or one marked word.

    `font` is "", "bold", "blackboard", "script", "roman" (`\text{SSE}`, `\mathrm{Var}`, `\operatorname{tr}`) or
    "operator" (`\log`, `\det`). Bare `SSE` or `HX` is one Name a letter, each but the first `joined` to the one before
    it; `trees.join_words` makes words of those that the caller knows.
    """

    text: str
    font: str = ""
    joined: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Number(Node):
    r"""The digits as written, less thousands separators: "12", "1284.60", ".757", "1.2e-3". `\mathbf{1}` is bold."""

    digits: str
    font: str = ""


@dataclass(frozen=True, slots=True)
class Sign(Node):
    r"""A sign that stands alone, mostly as a script: ' (any prime), ⊤ (`\top`, `\intercal`, ᵀ), * † + - ⊥ · ∞ ∅ ?.

    `^T` and `^t` stay Names, since they may be powers. Each dot of `y_{i.}` or `y_{\cdot\cdot}` is one "·".
    """

    text: str


@dataclass(frozen=True, slots=True)
class Dots(Node):
    """`direction` is "across", "down" or "diagonal"."""

    direction: str = "across"


@dataclass(frozen=True, slots=True)
class Accent(Node):
    r"""`kind` is "hat", "bar", "tilde", "check", "dot", "ddot", "vec" or "under". `\hat{b_1}` is `\hat{b}_1`."""

    kind: str
    base: Node


@dataclass(frozen=True, slots=True)
class Sub(Node):
    """`x_{ij}` has the Product i j as its index, and `x_{i,j}` a Group without brackets. See `trees.spelling`."""

    base: Node
    index: Node


@dataclass(frozen=True, slots=True)
class Sup(Node):
    """A power, a transpose or a label. `x'_i` and `x_i'` are both Sup(Sub(x, i), '); `X'^{-1}` is a Sup of a Sup."""

    base: Node
    script: Node


@dataclass(frozen=True, slots=True)
class Postfix(Node):
    """`sign` is "!", "%" or "°"."""

    base: Node
    sign: str


@dataclass(frozen=True, slots=True)
class Group(Node):
    """Brackets round one item, or round several divided by commas or semicolons. `given` follows a conditioning bar.

    `bracket` is "(", "[", "{", "|", "‖", "⟨", "⌊", "⌈", "(]", "[)", or "" for a bare list or a bare `y | X`.
    """

    bracket: str
    items: tuple[Node, ...]
    given: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Product(Node):
    r"""Two or more things side by side, flat: `S(\beta)`, `n(n-1)`, `\log 2\pi` and `E[u]` are all Products."""

    factors: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Binary(Node):
    r"""A written operator: "·" (also `*`), "×", "⊗", "⊙", "∘", "⊕", "∪", "∩", "∖". Looser than a Product."""

    operator: str
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Fraction(Node):
    """With a `slash`, `bottom` is the whole Product that follows it: `1/2x` could also mean x/2."""

    top: Node
    bottom: Node
    slash: bool = False


@dataclass(frozen=True, slots=True)
class Sum(Node):
    """`signs` has one of "+", "-", "±", "∓" for each term. `-x` is a Sum of one term. A term may be Dots."""

    signs: tuple[str, ...]
    terms: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Root(Node):
    body: Node
    degree: Node | None = None


@dataclass(frozen=True, slots=True)
class BigOperator(Node):
    r"""`kind` is "sum", "prod", "int", "lim", "plim", "min", "max", "argmin", "argmax", "sup", "inf", ...

    It is the last factor of its Product, or is followed by another sum: `\sum x_i \sum y_i` is a Product of two. The
    second is nested in the first instead when it follows at once or uses the first's index without binding it.
    `lower` is a Chain for `i = 1` or `j \ne i`. `\sum a / \sum b` is a Fraction of two sums. A later plim
    is likewise no part of the body of a plim.
    """

    kind: str
    body: Node
    lower: Node | None = None
    upper: Node | None = None


@dataclass(frozen=True, slots=True)
class Derivative(Node):
    r"""`\frac{\partial S}{\partial b}`, `\frac{d}{db} S`, `dS/db`, or with `nabla`, `\nabla_b S`.

    `variables` has one entry for each differentiation, as written (`b`, `b'`), and none for a bare `\nabla`.
    """

    body: Node
    variables: tuple[Node, ...]
    order: int = 1
    nabla: bool = False


@dataclass(frozen=True, slots=True)
class At(Node):
    r"""`body \big|_{where}`."""

    body: Node
    where: Node
    upper: Node | None = None


@dataclass(frozen=True, slots=True)
class Matrix(Node):
    """Entries may be blocks, Dots or Blank; rows may differ in length.

    `bracket` is "(", "[", "{", "|", "‖", "", "binom", or "cases", whose rows are (value, condition).
    """

    bracket: str
    rows: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True, slots=True)
class Blank(Node):
    """Nothing: the side before a leading `=` or after a trailing one, or an empty entry of a matrix."""


@dataclass(frozen=True, slots=True)
class Unreadable(Node):
    """A side of a chain, or an item of a document. `span` is all that was lost, and `at` the place of the cause."""

    cause: str
    at: Span = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Relation(Node):
    r"""`sign` is one of = := =: ≡ ≈ ~ < ≤ > ≥ ≺ ⪯ ≻ ⪰ ≪ ≫ ≠ ∈ ∉ ⊂ ∝ → ← ↦ ⊥ ≁.

    `\triangleq` and `\overset{def}{=}` are ":=". `note` is any other text set over or under the sign: "iid", "set".
    However they are spelled, modes of convergence are "p", "d" or "a.s." on →, "asymptotically" is "a" on ~, and a
    double ⊥ is "independent".
    """

    sign: str
    note: str = ""


@dataclass(frozen=True, slots=True)
class Chain(Node):
    r"""Relations inside brackets or scripts: `P(X > 1)`, `\sum_{i=1}`. There is one more side than relations."""

    sides: tuple[Node, ...]
    relations: tuple[Relation, ...]


@dataclass(frozen=True, slots=True)
class Remark(Node):
    r"""Something said beside a statement. `text` has its words, and `statements` its mathematics. By `kind`:

    - "condition": `\text{for } i \ne j`, `\forall i`, `i = 1, \dots, n` (whose right side is a bare Group);
    - "aside": `&& \text{since $MX = 0$}`, `\qquad (MX = 0)`;
    - "brace": `\underbrace{about}_{= 0}` or `\cancelto{0}{about}`. A leading `=` gives a Blank side.
    """

    kind: str
    text: str = ""
    statements: tuple[Statement, ...] = ()
    about: Node | None = None


@dataclass(frozen=True, slots=True)
class Statement(Node):
    r"""A bare expression (one side), or a chain, over as many rows of one block as it takes.

    `connective` joins it to the statement before: "" (none), "row", "," (also `;` and `\quad`), "and", "implies" or
    "iff". `words` is the text just before it inside the maths ("where", "so"). `label` is the `H_0` of `H_0: b = 0`.
    It is `boxed` if it, or its last side, stands in a frame such as `\boxed`.
    """

    sides: tuple[Node, ...]
    relations: tuple[Relation, ...] = ()
    connective: str = ""
    words: str = ""
    label: Node | None = None
    remarks: tuple[Remark, ...] = ()
    boxed: bool = field(default=False, compare=False)

    @property
    def continues(self) -> bool:
        """It starts with a relation sign, so its first side is the last side of an earlier statement."""
        return isinstance(self.sides[0], Blank)

    @property
    def unfinished(self) -> bool:
        """It ends with a relation sign, so its last side is the first side of the next statement."""
        return isinstance(self.sides[-1], Blank)


@dataclass(frozen=True, slots=True)
class Math(Node):
    """One inline formula or one display. In plain text, one line or one formula within a line."""

    statements: tuple[Statement, ...]
    display: bool


@dataclass(frozen=True, slots=True)
class Prose(Node):
    r"""Words without their mark-up. White space is one space, or "\n\n" where a paragraph ends.

    `lines` says where in `text` each line of the source starts, and where that line is. It is `resumed` if only
    directives part it from the words before.
    """

    text: str
    lines: tuple[tuple[int, Span], ...] = field(default=(), compare=False, repr=False)
    resumed: bool = field(default=False, compare=False, repr=False)

    def _line_at(self, offset: int) -> int:
        return max(bisect_right(self.lines, offset, key=itemgetter(0)) - 1, 0)

    def _character(self, offset: int) -> Span:
        """A line's characters are found in its source one after another, which passes over its mark-up."""
        first, (source, position, end) = self.lines[self._line_at(offset)] if self.lines else (0, self.span)
        skipped = max(offset - first - _LONGEST_LINE, 0)  # Further on, a place is only near the right one.
        position = min(position + skipped, end)
        end = min(end, position + 2 * _LONGEST_LINE)
        for character in "".join(self.text[first + skipped : offset + 1].split()):
            position = source.text.find(character, position, end) + 1 or position
        return Span(source, max(position - 1, 0), position)

    def place(self, start: int, end: int) -> Span:
        """Where a slice of the text was typed, less the white space round it."""
        text = self.text[start:end]
        return self._character(end - len(text.lstrip())).to(self._character(start + len(text.rstrip()) - 1))

    def part(self, start: int, end: int) -> Prose:
        later = self.lines[self._line_at(start) + 1 : self._line_at(end) + 1]
        line = self.lines[self._line_at(start)][1] if self.lines else self.span
        rest = line._replace(start=self._character(start - 1).end) if start else line
        lines = ((0, rest), *((offset - start, span) for offset, span in later))
        return Prose(self.span, self.text[start:end], lines, self.resumed and not start)


@dataclass(frozen=True, slots=True)
class Heading(Node):
    r"""A boundary between problems; a smaller `level` is further out. By `kind`:

    - "section": `\section`, `# Title`, a frame's title (levels 0 to 6);
    - "problem": `\question`, `\begin{exercise}`, a paragraph that opens with "Problem 2." or "Q2" (level 7);
    - "item": a numbered or labelled list item, `\part` of a question, a leading "(b)" (level 8 and deeper).

    `text` is all of it ("Problem 2(a): ridge"), and `number` its number, written or counted ("2(a)", "b"), or "".
    """

    text: str
    kind: str
    level: int
    number: str = ""


@dataclass(frozen=True, slots=True)
class Cell(Node):
    """`text` has no mark-up. `value` is the cell read as one expression, where it is a number or a formula."""

    text: str
    value: Node | None = None


@dataclass(frozen=True, slots=True)
class Table(Node):
    """Formulas with a relation sign that stand in its cells also follow it, as Math."""

    rows: tuple[tuple[Cell, ...], ...]


@dataclass(frozen=True, slots=True)
class Directive(Node):
    """The TEXT of a comment `betahat: TEXT`. `read(start, end)` reads a slice of it as one formula, with its macros."""

    text: str
    read: Callable[[int, int], Math] = field(compare=False, repr=False)


Item = Prose | Heading | Table | Math | Unreadable | Directive


@dataclass(frozen=True, slots=True)
class Document:
    """`source` is the main file (of a notebook, its text cells), and `macros` are those in force at its end.

    `format` is "tex", "md", "ipynb", "txt" or "converted". Plain text that has dollar signs is "md".
    """

    name: str
    items: tuple[Item, ...]
    included: tuple[str, ...] = ()  # The paths of the files that it read in.
    source: Source | None = field(default=None, compare=False, repr=False)
    format: str = field(default="tex", compare=False, repr=False)
    macros: InForce | None = field(default=None, compare=False, repr=False)
