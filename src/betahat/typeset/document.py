"""A document as frozen blocks that know no format. A `str` is always plain text: markup is `Verbatim`.

Wherever blocks are expected, an object with a method `blocks()` stands for the blocks that it returns.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import TYPE_CHECKING, Any

from betahat.hooks import Displayed
from betahat.typeset.statements import Math

if TYPE_CHECKING:
    from betahat.typeset.picture import Picture

Text = Any  # A str, `Math`, `Ref`, `Emphasis`, `Strong`, `Code` or `Paragraph`, or a tuple or list of these.
Block = Any  # One of the block classes below, or an object with `blocks()`.


@dataclass(frozen=True)
class Ref:
    """A link to a label: "Section 2", "(3)", "Exercise 1", or an `Item`'s tag. `otherwise` shows if it is absent.

    A `bare` one is the number alone.
    """

    label: str
    otherwise: Text = ""
    bare: bool = False


@dataclass(frozen=True)
class Emphasis:
    text: Text


@dataclass(frozen=True)
class Strong:
    text: Text


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Verbatim:
    """An author's own markup, as text or as a block: unescaped in the `formats` listed, and `otherwise` in the rest.

    LaTeX may need lines of `preamble`, and files from a `folder`.
    """

    text: str
    formats: Sequence[str]
    otherwise: Any = ()
    preamble: Sequence[str] = ()
    folder: str = ""


@dataclass(frozen=True, init=False)
class Paragraph:
    """`Paragraph("The errors ", m.epsilon, " have mean zero.")`. Parts are joined with nothing between them."""

    parts: tuple[Text, ...]

    def __init__(self, *parts: Text) -> None:
        object.__setattr__(self, "parts", parts)


def joined(separator: Text, parts: Iterable[Text]) -> tuple[Text, ...]:
    return tuple(piece for part in parts for piece in (separator, part))[1:]


def prose(template: str, /, *values: Text, **named: Text) -> Paragraph:
    """`prose("{} has {n} rows.", m.X, n=m.n)`. Pass a user's text as a value, never in the template."""
    parts: list[Text] = []
    remaining = iter(values)
    for literal, field, _, _ in Formatter().parse(template):
        parts.append(literal)
        if field is not None:
            parts.append(values[int(field)] if field.isdigit() else named[field] if field else next(remaining))
    return Paragraph(*parts)


@dataclass(frozen=True, init=False)
class Display:
    """Statements side by side, on as many lines as they need. With a `label` it is numbered. `end` is punctuation."""

    items: tuple[Math, ...]
    label: str
    end: str
    boxed: bool

    def __init__(self, *items: Math, label: str = "", end: str = "", boxed: bool = False) -> None:
        vars(self).update(items=items, label=label, end=end, boxed=boxed)


@dataclass(frozen=True)
class System:
    """Relations one below another, aligned at their first sign. `...` is a row of dots.

    `rows` may be `m.equations()`; then dots stand for the middle rows if n is generic or above `most`, and for the
    middle terms if k is generic or above `terms`.
    """

    rows: Any
    most: int | None = None
    label: str = ""
    terms: int | None = None


@dataclass(frozen=True)
class Step:
    """One line of a chain. With a `left` side it is a new equation; without, it continues the line above.

    `uses` holds `Ref`s, or the labels of `Item`s, for the assumptions that it needs. A `blank` step leaves room in
    place of its right side. A `cited` one is marked as not proved here. `setting` is what it was proved under.
    """

    right: Math
    reason: Text = ""
    relation: str = "="
    left: Math = None
    uses: Sequence[Ref | str] = ()
    blank: bool = False
    cited: bool = False
    setting: Setting | None = None


@dataclass(frozen=True)
class Steps:
    """A chain. Its first step has a `left` side. With a `label`, its last line is numbered."""

    steps: Sequence[Step]
    label: str = ""


@dataclass(frozen=True)
class Tabular:
    """`align` has one of l, c, r for each column; the default is l, then r. `footer` rows come under a rule.

    A row may be `...`.
    """

    header: Sequence[Text]
    rows: Sequence[Any]
    caption: Text = ""
    align: str = ""
    footer: Sequence[Sequence[Text]] = ()


@dataclass(frozen=True, repr=False)
class Figure(Displayed):
    """`draw` is a `Picture`; or `draw("pdf")` and `draw("svg")` give a file of about 4:3.

    `name` is a short ASCII word for its file.
    """

    name: str
    draw: Picture | Callable[[str], bytes]
    caption: Text = ""

    def __repr__(self) -> str:
        return f"<figure {self.name!r}>"


@dataclass(frozen=True)
class Item:
    """An entry of a list with its own tag, such as the assumption "A1", to which a `Ref` can point.

    In the cell of a table, it is its tag.
    """

    tag: str
    text: Text
    label: str = ""


@dataclass(frozen=True)
class Items:
    """A list of `Text`s, or of `Item`s."""

    items: Sequence[Text | Item]
    numbered: bool = False


@dataclass(frozen=True)
class Callout:
    """Blocks set off under a run-in heading, such as "Result". With the `style` "theorem", they are kept together."""

    title: Text
    body: Sequence[Block]
    style: str = ""


@dataclass(frozen=True)
class Exercise:
    """A numbered exercise, followed by its solution if it has one."""

    body: Sequence[Block]
    solution: Sequence[Block] = ()
    title: Text = ""
    label: str = ""


@dataclass(frozen=True)
class Section:
    """Sections nest. On slides, each starts a new frame."""

    title: Text
    body: Sequence[Block]
    label: str = ""
    numbered: bool = True


@dataclass(frozen=True)
class Setting:
    """Shows nothing. The blocks from here to the next setting are of this topic, and hold under `assumed`.

    Their formulas are claims, unless they are not `asserted`. A setting with no `topic` ends the last.
    """

    topic: str | None = None
    assumed: tuple[Any, ...] = ()
    asserted: bool = True


@dataclass(frozen=True)
class NewPage:
    """A page break, where there are pages."""


@dataclass(frozen=True, repr=False)
class Document(Displayed):
    """Give `model`, so that a bare k or p is counted rightly in every notation. `contents` adds a table of them.

    `blank` and `solved` make it a handout or its solution; see `handout`.
    """

    title: Text
    body: Sequence[Block]
    model: Any = None
    subtitle: Text = ""
    author: str = ""
    date: str = ""
    contents: bool = False
    blank: str = ""
    solved: bool = False

    def __repr__(self) -> str:
        return f"<document {self.title!r}>"

    def __str__(self) -> str:
        return self._repr_markdown_()


def as_document(source: Any) -> Document:
    """A document from one block, several, an object with `blocks()`, or mathematics."""
    if isinstance(source, Document):
        return source
    if isinstance(source, (list, tuple)):
        models = (block.model for block in source if getattr(block, "model", None) is not None)
        return Document("", source, next(models, None))
    title = getattr(source, "title", "") if hasattr(source, "blocks") else ""
    return Document(title, [source], getattr(source, "model", None))
