"""Running text, with its formulas and references, in the markup of each format."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from markupsafe import Markup

from betahat.model import Assumption
from betahat.typeset import escaping
from betahat.typeset.document import Code, Emphasis, Item, Paragraph, Ref, Strong, Text, Verbatim
from betahat.typeset.printing.assumptions import phrase
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.printing.metrics import TEXT, measure, text_width
from betahat.typeset.printing.wrapping import wrap
from betahat.typeset.templating import mathml


class Target(NamedTuple):
    """What a label marks. It is cited as `before`, `number`, `after`. TeX has a counter for one that is `counted`."""

    anchor: str
    number: Text
    before: str = ""
    after: str = ""
    counted: bool = False


class Piece(NamedTuple):
    """Plain text, or LaTeX mathematics."""

    text: str
    math: bool = False

    @property
    def width(self) -> float:
        return measure(self.text, TEXT).width if self.math else text_width(self.text)


def _breakable_tex(text: str) -> str:
    """A word too long for a line may break anywhere."""
    return r"\allowbreak{}".join(map(escaping.tex, re.split(r"(?<=\S{24})(?=[^\s\u0300-\u036f])", text)))


@dataclass(frozen=True)
class Markings:
    escape: Callable[[str], str]
    math: Callable[[str], str]
    emphasis: str
    strong: str
    code: str
    link: str  # With {anchor} and {text}.
    anchor: str
    counter: str = ""  # The link to something that the format numbers itself.
    finish: Callable[[str], str] = str


def _tex(link: str, anchor: str, counter: str) -> Markings:
    return Markings(
        _breakable_tex, "${}$".format, r"\emph{{{}}}", r"\textbf{{{}}}", r"\texttt{{{}}}", link, anchor, counter
    )


def _for_github(tex: str) -> str:
    """Within a line, GitHub reads Markdown first: it takes `}_{` for emphasis, and `\\,` for an escaped comma."""
    return "$" + tex.replace("}_{", "}_ {").replace(r"\, ", r"\thinspace ") + "$"


def _markdown(math: Callable[[str], str], anchor: str, counter: str = "") -> Markings:
    styles = "*{}*", "**{}**", "<code>{}</code>"
    return Markings(escaping.markdown, math, *styles, "[{text}](#{anchor})", anchor, counter, escaping.markdown_line)


_HYPERLINK, _HYPERTARGET = r"\hyperlink{{{anchor}}}{{{text}}}", r"\hypertarget{{{anchor}}}{{{text}}}"
_HTML_ANCHOR = '<span id="{anchor}">{text}</span>'
MARKINGS = {
    "fragment": _tex("{text}", "{text}", r"\ref{{{anchor}}}"),
    "article": _tex(_HYPERLINK, _HYPERTARGET, r"\ref{{{anchor}}}"),
    "slides": _tex(_HYPERLINK, _HYPERTARGET, ""),
    "markdown": _markdown(_for_github, '<a id="{anchor}"></a>{text}'),
    "quarto": _markdown("${}$".format, "[{text}]{{#{anchor}}}", "[-@{anchor}]"),
    "html": Markings(
        html.escape,
        mathml,
        "<em>{}</em>",
        "<strong>{}</strong>",
        "<code>{}</code>",
        '<a href="#{anchor}">{text}</a>',
        _HTML_ANCHOR,
    ),
}


@dataclass(frozen=True)
class Inline:
    formulas: Formulas
    markings: Markings
    targets: Mapping[str, Target]
    own: list[Verbatim] = field(default_factory=list)  # What has been printed of the author's own markup.

    def verbatim(self, part: Verbatim) -> str:
        self.own.append(part)
        return str(part.text)

    def _parts(self, text: Text) -> Iterator[Any]:
        """Flat, with a reference that points nowhere replaced by its words."""
        if isinstance(text, (tuple, list, Paragraph)):
            for part in text.parts if isinstance(text, Paragraph) else text:
                yield from self._parts(part)
        elif isinstance(text, Ref) and text.label not in self.targets:
            yield from self._parts(text.otherwise or text.label)
        elif isinstance(text, Verbatim) and not any(MARKINGS[name] is self.markings for name in text.formats):
            yield from self._parts(text.otherwise)
        elif isinstance(text, Assumption):
            yield from self._parts(phrase(text, self.formulas.model))
        elif text is not None:
            yield text

    def _target(self, ref: Ref) -> Target:
        target = self.targets[ref.label]
        return target._replace(before="", after="") if ref.bare else target

    def markup(self, text: Text) -> Markup:
        return Markup(self.markings.finish("".join(map(self._marked, self._parts(text)))))

    def _marked(self, part: Any) -> str:
        marks = self.markings
        styles = {Emphasis: marks.emphasis, Strong: marks.strong, Code: marks.code}
        if isinstance(part, str):
            return marks.escape(part)
        if isinstance(part, Verbatim):
            return self.verbatim(part)
        if type(part) in styles:
            return styles[type(part)].format(self.markup(part.text))
        if isinstance(part, Item):
            known, tag = self.targets.get(part.label), marks.escape(part.tag)
            return marks.anchor.format(anchor=known.anchor, text=tag) if known else tag
        if isinstance(part, Ref):
            target = self._target(part)
            link = marks.counter if target.counted and marks.counter else marks.link
            number = link.format(anchor=target.anchor, text=self.markup(target.number))
            return marks.escape(target.before) + number + marks.escape(target.after)
        # In pieces, so that a long formula can break wherever the text does.
        return " ".join(str(marks.math(line)) for line in self._lines(part))

    def _lines(self, value: Any) -> list[str]:
        lines = wrap(self.formulas.tex(value), self.formulas.printer.room - 4)
        return [re.sub(r"^\\quad ", "{} ", line.replace("\n", " ")) for line in lines]

    def pieces(self, text: Text) -> Iterator[Piece]:
        """Its content, with no markup."""
        for part in self._parts(text):
            if isinstance(part, (str, Item)):
                yield Piece(part if isinstance(part, str) else part.tag)
            elif isinstance(part, (Emphasis, Strong, Code)):
                yield from self.pieces(part.text)
            elif isinstance(part, Verbatim):
                yield from self.pieces(part.otherwise)
            elif isinstance(part, Ref):
                target = self._target(part)
                yield from self.pieces((target.before, target.number, target.after))
            else:
                yield from (Piece(line, True) for line in self._lines(part))

    def extent(self, text: Text) -> tuple[float, float]:
        """Its width on one line, and that of its widest word or formula."""
        pieces = list(self.pieces(text))
        words = (piece.width if piece.math else max(map(text_width, piece.text.split(" "))) for piece in pieces)
        unresolved = 0.6 * sum(isinstance(part, Ref) for part in self._parts(text))  # TeX's first pass prints "??".
        return sum(piece.width for piece in pieces) + unresolved, max(words, default=0)

    def plain(self, text: Text) -> str:
        """For a bookmark or the title of a window."""
        return "".join(
            re.sub(r"\\(?:math\w+|text|bold\w+|hat|bar|operatorname)|[\\{}^_ ]", "", piece.text)
            if piece.math
            else piece.text
            for piece in self.pieces(text)
        )

    def as_math(self, text: Text, room: float) -> list[Markup]:
        """Lines of text to go inside a Markdown display, where nothing wraps by itself."""
        lines: list[list[Piece]] = [[]]
        for piece in self.pieces(text):
            for word in [piece] if piece.math else map(Piece, re.findall(r"\S+\s*|\s+", piece.text)):
                line = lines[-1]
                # A row that opened with a formula would read as more of the step beside it.
                may_break = line and line[-1].text.endswith(" ") and not word.math
                if may_break and sum(part.width for part in line) + word.width > room:
                    lines.append([word])
                elif line and not (line[-1].math or word.math):
                    line[-1] = Piece(line[-1].text + word.text)
                else:
                    line.append(word)
        return [Markup(" ".join(p.text if p.math else escaping.web_words(p.text) for p in line)) for line in lines]
