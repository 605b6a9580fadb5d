"""Collects the items of a document as a scanner finds them, and notices "Problem 2." or "(b)" opening a paragraph."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate, pairwise, starmap

from betahat.errors import BetahatError
from betahat.reader import limits
from betahat.reader.formulas import formula, symbols_in
from betahat.reader.plain import plain_tokens
from betahat.reader.scanning import margins
from betahat.reader.scanning.loose import with_loose_equations
from betahat.reader.source import Source, Span
from betahat.reader.syntax import Cell, Heading, Item, Math, Prose, Table, Unreadable
from betahat.reader.tex.tokens import PARAGRAPH, Token, made

PROBLEM_LEVEL, ITEM_LEVEL = 7, 8
NO_WIDTH = "\u200b"
_LONGEST_JOINED = 120
_MOST_PIECES = 20_000  # Longer prose is cut at the end of a sentence, since each word's place takes memory.
_NUMBER = r"\d{1,3}(?:\.\d{1,3}){0,2}(?: ?\([a-z]{1,3}\)|[a-z]\b)?"
_PROBLEM = re.compile(
    rf"\s*(?:(?i:problem|question|exercise|task|ex\.|q\.?) ?(?:no\. ?|#)?(?P<problem>{_NUMBER})"
    r"(?:[.:)]|(?= *\n| *$| [A-Z(]))"
    r"|(?P<both>\d{1,2}\.? ?\([a-z]\))[.:]?"
    r"|(?:[Pp]art )?\((?P<part>[a-h]|[ivx]{1,4})\)[.:]?|(?P<short>[a-h])\)|Part (?P<named>[a-hA-H1-9])[.:])(?=\s|$)"
)
_NUMBERED = re.compile(rf"\b{_NUMBER}|(?<=\()[a-z]{{1,4}}(?=\))|^[a-z](?=[.)]|$)")
_FRAME = re.compile(r"\\(?:fbox|framebox|boxed|f?colorbox(?:\{[^{}]*\})+)\{[^{}$]*$")
_WORD = re.compile("[a-z]{3}")
_NOT_BLANK = re.compile(r"\S")
_NUMERIC = re.compile(r"[-+−]?\$?(?:\d[\d,]{0,40})?\.?\d{1,40}(?:[eE][-+]?\d+)?")


def number_in(title: str) -> str:
    match = _NUMBERED.search(title)
    return match[0] if match else ""


def _tidy(text: str) -> str:
    return re.sub(r"\s+", lambda space: PARAGRAPH if PARAGRAPH in space[0] else " ", text.replace(NO_WIDTH, ""))


class Outline:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.sources: list[Source] = []  # The texts that were read, less their directives.
        self.counts = (0, 0)  # Of symbols, and of formulas, headings and cells.
        self._pieces: list[tuple[str, Span]] = []
        self._inline: tuple[Math, list[Token], Span] | None = None  # The last inline formula, less its tail.
        self._openings = [0]  # The pieces at which a paragraph, or a sentence on a new line, starts.
        self._endings: list[int] = []  # Those that end a line.

    def count(self, span: Span, symbols: int = 0, items: int = 1) -> None:
        """One more formula, heading or cell. Past a limit the whole document is refused."""
        self.counts = symbols, items = self.counts[0] + symbols, self.counts[1] + items
        if items > limits.ITEMS:
            raise BetahatError(f"{span.file} is past the limit of {limits.ITEMS:,} formulas, headings and table cells")
        if symbols > limits.DOCUMENT_SYMBOLS:
            raise BetahatError(f"the formulas of {span.file} are past the limit of {limits.DOCUMENT_SYMBOLS:,} symbols")

    def formula(self, tokens: list[Token], span: Span, display: bool) -> Math:
        self.count(span, symbols_in(tokens))
        return formula(tokens, span, display)

    def text(self, text: str, span: Span) -> None:
        self._pieces.append((text, span))

    def line_break(self, span: Span, paragraph: bool = False) -> None:
        if paragraph or (self._pieces[-1][0].rstrip().endswith((".", ":", "?", "!")) if self._pieces else True):
            if len(self._pieces) > _MOST_PIECES:
                self.flush()
            self._openings.append(len(self._pieces))
        self._endings.append(len(self._pieces))
        self._pieces.append((PARAGRAPH if paragraph else " ", span))

    @property
    def opening(self) -> bool:
        """Whether the next word would open a paragraph, or a sentence on a new line."""
        return bool(self._openings) and not any(text.strip() for text, _ in self._pieces[self._openings[-1] :])

    def pause(self, opening: bool) -> None:
        """End the prose with its passage."""
        self.flush()
        self._openings = [0] * opening

    def flush(self) -> None:
        pieces, openings, endings = self._pieces, self._openings, self._endings
        self._pieces, self._openings, self._endings = [], [], []
        if not pieces:
            return
        text = "".join(piece for piece, _ in pieces)
        starts = [0, *accumulate(len(piece) for piece, _ in pieces)]

        def place(start: int, end: int) -> Span:
            start += len(text[start:end]) - len(text[start:end].lstrip()) if text[start:end].strip() else 0
            return pieces[bisect_right(starts, start) - 1][1].to(pieces[bisect_right(starts, end - 1) - 1][1])

        def prose(start: int, end: int) -> Prose:
            cuts = [start, *breaks[bisect_right(breaks, start) : bisect_right(breaks, end - 1)], end]
            lines = [_tidy(text[left:right]) for left, right in pairwise(cuts)]
            offsets = accumulate(map(len, lines[:-1]), initial=0)
            places = tuple(zip(offsets, starmap(place, pairwise(cuts)), strict=True))
            return Prose(place(start, end), "".join(lines), places)

        # Each line is taken from its first word, so that no run of white space is cut in two.
        breaks: list[int] = []
        for ending in endings:
            if not breaks or breaks[-1] < starts[ending]:
                word = _NOT_BLANK.search(text, starts[ending])
                breaks.append(word.start() if word else len(text))
        done = 0
        for opening in openings:
            match = _PROBLEM.match(text, starts[opening], starts[opening] + 80) if starts[opening] >= done else None
            if match:
                if match.start() > done:
                    self.items.append(prose(done, match.start()))
                self.count(pieces[opening][1])
                is_problem, done = match.lastgroup in ("problem", "both"), match.end()
                kind, level = ("problem", PROBLEM_LEVEL) if is_problem else ("item", ITEM_LEVEL)
                self.items.append(
                    Heading(place(*match.span()), match[0].strip(), kind, level, match[match.lastgroup or 0])
                )
        if done < len(text):
            self.items.append(prose(done, len(text)))

    def add(self, item: Item) -> None:
        if not isinstance(item, Math):
            self.count(item.span)
        if not isinstance(item, Math) or item.statements:
            self.flush()
            self.items.append(item)

    def maths(self, tokens: list[Token], span: Span, display: bool) -> None:
        """An inline formula takes in what belongs to its equation on either side, and so may join the one before."""
        if display:
            self.add(self.formula(tokens, span, display))
            return
        if len(tokens) > 1 and tokens[-1].text == "-" and _WORD.match(span.source.text, span.end):
            tokens = tokens[:-1]  # The hyphen of $p-$value.
        last = self._inline if self._inline and self.items and self.items[-1] is self._inline[0] else None
        gap = margins.between(last[2], span) if last else None
        if gap and last:
            self._pieces, self._openings, self._endings = [], [], []
            tokens, span = [*plain_tokens(*gap), *tokens], gap.to(span)
            if len(last[1]) < _LONGEST_JOINED:  # Each join reads the formula anew, so a long one is only continued.
                self.items.pop()
                tokens, span = [*last[1], *tokens], last[2].to(span)
        elif lead := margins.before(span):
            tokens, span = [*plain_tokens(*lead), *tokens], lead.to(span)
        tail = margins.after(span)
        math = self.formula([*tokens, *plain_tokens(*tail)] if tail else tokens, span.to(tail or span), display)
        if _FRAME.search(span.source.text, max(0, span.start - 40), span.start):
            math = replace(math, statements=tuple(replace(each, boxed=True) for each in math.statements))
        self._inline = math, tokens, span
        self.add(math)

    def lose(self, cause: str, span: Span, at: Span | None = None) -> None:
        self.add(Unreadable(span, cause, at or span))

    def mark(self) -> int:
        """A place from which `cut` can take back what follows, as the text of a title or a cell."""
        self.flush()
        return len(self.items)

    def cut(self, mark: int) -> tuple[str, list[Item]]:
        self.flush()
        items, self.items[mark:] = self.items[mark:], []
        texts = (item.text if isinstance(item, Prose | Heading) else item.span.text.strip("$") for item in items)
        kept: list[Item] = [item for item in with_loose_equations(items) if not isinstance(item, Prose | Heading)]
        return " ".join("".join(texts).split()), kept

    def title(self, mark: int, span: Span, kind: str, level: int) -> None:
        """Make a heading of what came since `mark`. Its equations follow it."""
        self.count(span)
        text, items = self.cut(mark)
        self.items += [Heading(span, text, kind, level, number_in(text)), *filter(_says_something, items)]

    def cell(self, mark: int, span: Span, after: list[Item]) -> Cell:
        """Make a cell of what came since `mark`. Its equations are added to `after`."""
        self.count(span)
        text, items = self.cut(mark)
        after += filter(_says_something, items)
        if not items and _NUMERIC.fullmatch(text):
            items = [formula(made(text.replace("$", ""), span), span, False)]
        if len(items) == 1 and isinstance(items[0], Math) and len(items[0].statements) == 1:
            value, *others = items[0].statements[0].sides
            if not others and not isinstance(value, Unreadable):
                return Cell(span, text, value)
        return Cell(span, text)

    def table(self, rows: list[list[Cell]], span: Span, after: list[Item]) -> None:
        filled = tuple(tuple(row) for row in rows if any(cell.text for cell in row))
        self.add(Table(span, filled))
        self.items += after


def _says_something(item: Item) -> bool:
    return not isinstance(item, Math) or any(statement.relations for statement in item.statements)
