"""Finds the prose, headings, tables and formulas of a LaTeX file, or of a fragment of one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from betahat.errors import BetahatError
from betahat.reader import limits, symbols
from betahat.reader.directives import cut
from betahat.reader.folder import Folder
from betahat.reader.formulas import next_token
from betahat.reader.scanning.children import ELSEWHERE, UNREAD, blanked_chunk, children_at
from betahat.reader.scanning.delimiters import CLOSERS, OUTER_DISPLAYS, read_delimited
from betahat.reader.scanning.outline import ITEM_LEVEL, PROBLEM_LEVEL, Outline, number_in
from betahat.reader.scanning.passages import IN_LATEX, Passages, passage_ends
from betahat.reader.source import ReadError, Source, Span
from betahat.reader.syntax import Cell, Heading, Item
from betahat.reader.tex.stream import Macros, Stream
from betahat.reader.tex.tokens import BLANKS, SPACE, Fault, Lexer, Token, environment, spelled

_SECTIONS = {
    **{rf"\{name}": level for level, name in enumerate(("chapter", "section", "subsection", "subsubsection"))},
    **{r"\paragraph": 4, r"\subparagraph": 5, r"\frametitle": 6, r"\subheading": 6},
}
_PROBLEMS = {"problem", "exercise", "question", "prob", "homeworkProblem", "task", "exer"}
_LISTS = {"enumerate", "itemize", "description", "questions", "parts", "subparts", "compactenum", "tasks"}
_TABLES = {"tabular": 1, "tabularx": 2, "tabulary": 2, "longtable": 1, "tblr": 1}
_NOT_TEXT = {
    *("verbatim", "Verbatim", "lstlisting", "minted", "comment", "alltt", "tikzpicture", "picture", "filecontents"),
    *("Sinput", "Soutput", "Schunk", "knitrout", "Highlighting", "thebibliography", "algorithmic", "pycode"),
}
# How many arguments of each are not prose.
_DISCARDED = {
    **{name: count for name, count in symbols.DISCARDED.items() if name not in (r"\footnote", r"\href")},
    **dict.fromkeys(symbols.commands("ref eqref pageref cref Cref autoref author date"), 1),
    **dict.fromkeys(symbols.commands("includegraphics hspace pagestyle thispagestyle geometry hypersetup"), 1),
    **dict.fromkeys(symbols.commands("bibliography bibliographystyle usetheme theoremstyle graphicspath"), 1),
    **dict.fromkeys(symbols.commands("lstset lstinputlisting usetikzlibrary"), 1),
    **dict.fromkeys((r"\setcounter", r"\newtheorem", r"\numberwithin", r"\multirow"), 2),
}
_CHARACTERS = {
    **dict.fromkeys(("~", "\\ ", r"\,", r"\;", r"\quad", r"\qquad", "&"), " "),
    **{f"\\{character}": character for character in "%$&#_{}"},
    **{r"\ldots": "…", r"\dots": "…", "{": "", "}": ""},
}
_ONLY_IN_MATHS = {"^", "_", r"\sum", *symbols.LETTERS, *symbols.FRACTIONS, *symbols.FONTS, r"\hat", r"\bar"}
# The commands that read in a file, and of how many arguments its path is made.
INPUTS = {
    **dict.fromkeys(symbols.commands("input include subfile InputIfFileExists SweaveInput includepdf"), 1),
    **dict.fromkeys(symbols.commands("import subimport inputfrom subinputfrom includefrom subincludefrom"), 2),
}
_SETTINGS = re.compile(r"\[\s*[a-z][a-z,\s-]{2,200}=[^$\]]{0,999}\]")
_DEEPEST_TABLE = 3
_CHUNK = re.compile(r"^<<[^\n]*>>=[^\n]*(?:\n(?!@)[^\n]*)*+(?:\n@)?", re.MULTILINE)


@dataclass
class _Table:
    opening: Token
    mark: int
    start: Span
    rows: list[list[Cell]] = field(default_factory=lambda: [[]])
    after: list[Item] = field(default_factory=list)


class _List(NamedTuple):
    name: str
    items: int = 0


_State = tuple[tuple[_List, ...], int]


class LatexScanner:
    def __init__(self, outline: Outline, macros: Macros, folder: Folder) -> None:
        self.outline, self.macros, self.folder = outline, macros, folder
        self.stream = Stream(Lexer(Source("", "")), macros)
        self.lists: list[_List] = []
        self.tables: list[_Table] = []
        self.titles: dict[Token, Callable[[], None]] = {}  # What to do at the token that ends each title.
        self.preamble: int | None = None
        self.problems = 0
        self.loose: dict[bool, Span] = {}  # The first = (True) and other mathematics (False) in this paragraph's words.

    def scan(self, source: Source, start: int = 0, end: int | None = None, passages: Passages | None = None) -> None:
        text = source.text
        if ">>=" in text:  # The code chunks of Sweave and knitr.
            text = _CHUNK.sub(lambda chunk: blanked_chunk(chunk[0]), text)
            source.skipped.extend((chunk.start(), chunk.end() - 1) for chunk in _CHUNK.finditer(source.text))
        outer, self.stream = self.stream, Stream(Lexer(source, start, end, text), self.macros)
        lexer = self.stream.lexer
        if passages:
            for stop in passage_ends(IN_LATEX, text, start, lexer.end):
                if state := passages.scan(text, start, stop, self._state(start), partial(self._read_to, stop)):
                    self.lists, self.problems, lexer.position = list(state[0]), state[1], stop
                start = stop
        else:
            self._read_to(lexer.end)
        self.stream = outer

    def _state(self, position: int) -> _State | None:
        """None unless the text has been read just so far, and nothing is open but lists."""
        is_open = self.stream.pending or self.tables or self.titles or self.loose or self.preamble is not None
        return None if is_open or self.stream.lexer.position != position else (tuple(self.lists), self.problems)

    def _read_to(self, stop: int) -> _State | None:
        stream = self.stream
        while (stream.pending or stream.lexer.position < stop) and (token := next_token(stream)):
            try:
                self._step(token)
            except ReadError as error:
                self.outline.lose(error.cause, error.span)
        return self._state(stop)

    def finish(self) -> None:
        while self.tables:
            opening = self.tables[-1].opening
            self._end_table(self.tables[-1].start)
            self.outline.lose(f"this {opening.text} is never closed", opening.span)

    def _step(self, token: Token) -> None:
        text = token.text
        if text == SPACE and "\n" not in token.span.text or text.isalnum():
            self.outline.text(text, token.span)
        elif text in BLANKS or text == r"\par":
            self.outline.line_break(token.span, paragraph=text != SPACE)
            if text != SPACE:
                self.loose.clear()
        elif token in self.titles:
            self.titles.pop(token)()
        elif isinstance(token, Fault):
            raise ReadError(token.cause, token.span)
        elif self.tables and text in ("&", "\\\\", r"\tabularnewline"):
            self._end_cell(token.span, new_row=text != "&")
        elif text in self._COMMANDS:
            self._COMMANDS[text](self, token)
        elif text.startswith("\\begin{"):
            self._begin(token, environment(text))
        elif text.startswith("\\end{"):
            self._end(token, environment(text))
        elif text in _DISCARDED:
            self._arguments(token, _DISCARDED[text])
        else:
            if text in _CHARACTERS or not text.startswith("\\"):
                self.outline.text(_CHARACTERS.get(text, text), token.span)
            elif text[1:].isalpha():
                self._skip_settings()
            self._notice(token)

    def _skip_settings(self) -> None:
        """An option such as [width=3cm] is neither words nor an equation."""
        lexer = self.stream.lexer
        if not self.stream.pending and (settings := _SETTINGS.match(lexer.text, lexer.position, lexer.end)):
            lexer.position = settings.end()

    def _code(self, token: Token) -> None:
        code = self.stream.argument(token)
        is_maths = any(each.text in (*CLOSERS, "'", "^") for each in code)
        self.stream.push([each for each in code if is_maths or each.text not in ("=", "<", ">")])

    def _link(self, token: Token) -> None:
        """A link that ends its paragraph with no stop is a line of the contents, which states nothing."""
        self.stream.argument(token)
        words = self.stream.argument(token)
        if self.stream.peek() != r"\par" or any(each.text in CLOSERS for each in words):
            self.stream.push(words)

    def _arguments(self, token: Token, count: int) -> list[str]:
        """Any star and option before them are passed over."""
        self.stream.take("*")
        self.stream.option()
        return [spelled(self.stream.argument(token)) for _ in range(count)]

    def _maths(self, opening: Token) -> None:
        self.loose.clear()
        read_delimited(self.stream, opening, self.outline)

    def _notice(self, token: Token) -> None:
        """An equation among the words was opened by a macro that we lack, or by nothing. It must not pass unseen."""
        if token.text == "=" or token.text in _ONLY_IN_MATHS:
            self.loose.setdefault(token.text == "=", token.span)
            if len(self.loose) == 2:
                span = self.loose[True].to(self.loose[False])
                cause = "this equation is outside any formula; if a macro opens one, name its file with --macros"
                self.outline.lose(cause, span, self.loose[True])
                self.loose.clear()

    def _ensure_maths(self, token: Token) -> None:
        body = self.stream.argument(token)
        span = token.span.to(self.stream.last)
        self.stream.push([Token(r"\(", span), *body, Token(r"\)", span)])

    def _title(self, owner: Token, title: list[Token], kind: str, level: int) -> None:
        end, mark, span = Token("", owner.span), self.outline.mark(), owner.span.to(self.stream.last)
        self.titles[end] = lambda: self.outline.title(mark, span, kind, level)
        self.stream.push([*title, end])

    def _section(self, token: Token) -> None:
        self._arguments(token, 0)
        self._title(token, self.stream.argument(token), "section", _SECTIONS[token.text])

    def _problem(self, token: Token) -> None:
        self.problems += 1
        title = spelled(self.stream.option() or ())
        number = number_in(title) if token.text != r"\question" else ""
        number = number or str(self.problems)
        self.outline.add(Heading(token.span, f"Problem {number}", "problem", PROBLEM_LEVEL, number))

    def _item(self, token: Token) -> None:
        label, level = self.stream.option(), ITEM_LEVEL + max(0, len(self.lists) - 1)
        if token.text == r"\part" and not self.lists:
            self._title(token, self.stream.argument(token), "section", 0)
        elif label is not None and token.text == r"\item":
            self._title(token, label, "item", level)
        elif self.lists and self.lists[-1].name not in ("itemize", "description"):
            count = self.lists[-1].items + 1
            self.lists[-1] = self.lists[-1]._replace(items=count)
            number = chr(96 + count) if len(self.lists) > 1 and count < 27 else str(count)
            self.outline.add(Heading(token.span, f"({number})", "item", level, number))
        else:
            self.outline.line_break(token.span, paragraph=True)

    def _begin(self, token: Token, name: str) -> None:
        if name in symbols.DISPLAYS:
            self._maths(token)
        elif name in _NOT_TEXT:
            self._skip_to(rf"\\end ?\{{{name}\*?\}}", token)
        elif name == "document" and self.preamble is not None:
            self.outline.cut(self.preamble)
            self.preamble = None
        elif name in _TABLES and len(self.tables) < _DEEPEST_TABLE:
            self._arguments(token, _TABLES[name])
            self.tables.append(_Table(token, self.outline.mark(), token.span))
        elif name in _PROBLEMS:
            self._problem(token)
        elif name == "frame":
            self.stream.option()
            if self.stream.peek() == "{":
                self._title(token, self.stream.argument(token), "section", _SECTIONS[r"\frametitle"])
        else:
            if name in _LISTS and len(self.lists) < limits.NESTING:
                self.stream.option()
                self.lists.append(_List(name))
            self._skip_settings()
            self.outline.line_break(token.span, paragraph=True)

    def _end(self, token: Token, name: str) -> None:
        if name == "document":
            token.span.skip_to(len(token.span.source.text))
            self.stream.pending.clear()
            self.stream.lexer.position = self.stream.lexer.end
        elif name in _TABLES and self.tables:
            self._end_table(token.span)
        elif name in OUTER_DISPLAYS:
            self._stray(token)
        else:
            if name in _LISTS and self.lists:
                self.lists.pop()
            self.outline.line_break(token.span, paragraph=True)

    def _stray(self, token: Token) -> None:
        raise ReadError(f"this {token.text} closes nothing", token.span)

    def _end_cell(self, span: Span, new_row: bool) -> None:
        table = self.tables[-1]
        table.rows[-1].append(self.outline.cell(table.mark, table.start.to(span), table.after))
        table.start = span
        if new_row:
            self.stream.option()
            table.rows.append([])

    def _end_table(self, span: Span) -> None:
        self._end_cell(span, new_row=False)
        table = self.tables.pop()
        self.outline.table(table.rows, table.opening.span.to(span), table.after)

    def _skip_to(self, pattern: str, opening: Token) -> None:
        """Skip characters, not tokens: a % means nothing there."""
        lexer = self.stream.lexer
        match = re.compile(pattern).search(lexer.text, lexer.position, lexer.end)
        lexer.position = match.end() if match else lexer.end
        opening.span.skip_to(match.start() if match else lexer.end)
        if not match:
            raise ReadError(f"this {opening.text} is never closed", opening.span)

    def _verbatim(self, token: Token) -> None:
        lexer = self.stream.lexer
        match = re.compile(r"\*?(?:\{[^}\n]{0,999}\}|([^\s{])[^\n]{0,999}?\1)").match(
            lexer.text, lexer.position, lexer.end
        )
        if match and not self.stream.pending:
            lexer.position = match.end()

    def _class(self, token: Token) -> None:
        self.preamble = self.outline.mark()
        self._package(token)

    def _package(self, token: Token) -> None:
        for name in self._arguments(token, 1)[0].split(","):
            suffix = ".cls" if token.text == r"\documentclass" else ".sty"
            with suppress(BetahatError), self.folder.included(name.strip(), suffix) as source:
                read_definitions(source, self.macros, self.folder)

    def _input(self, token: Token) -> None:
        lexer = self.stream.lexer
        bare = re.compile(r" +([\w./-]+)").match(lexer.text, lexer.position, lexer.end)
        if bare and not self.stream.pending:
            name, lexer.position = bare[1], bare.end()
        else:
            name = os.path.join(*self._arguments(token, INPUTS[token.text]))
        self._include(name, token.span.to(self.stream.last))

    def _include(self, name: str, span: Span) -> None:
        try:
            with self.folder.included(name, ".tex", span) as source:
                self.outline.sources.append(cut(source, latex=True))
                self.scan(self.outline.sources[-1])
        except BetahatError as error:
            self.outline.lose(str(error), span)

    def _children(self, token: Token) -> None:
        span, names = children_at(token.span)
        for name in names:
            self._include(name, span)
        if not names:
            raise ReadError(UNREAD, span)

    def _line_end(self, token: Token) -> None:
        self.stream.option()
        self.outline.line_break(token.span)

    _COMMANDS: dict[str, Callable[[LatexScanner, Token], None]] = {
        **dict.fromkeys(CLOSERS, _maths),
        **dict.fromkeys(_SECTIONS, _section),
        **dict.fromkeys((r"\item", r"\part", r"\subpart", r"\task"), _item),
        **dict.fromkeys((r"\question", r"\problem", r"\exercise"), _problem),
        **dict.fromkeys((r"\verb", r"\lstinline", r"\url", r"\href", r"\Sexpr"), _verbatim),
        **dict.fromkeys((r"\usepackage", r"\RequirePackage"), _package),
        **dict.fromkeys(INPUTS, _input),
        ELSEWHERE: _children,
        r"\texttt": _code,
        r"\hyperlink": _link,
        **dict.fromkeys((r"\]", r"\)"), _stray),
        **dict.fromkeys(("\\\\", r"\newline"), _line_end),
        r"\documentclass": _class,
        r"\ensuremath": _ensure_maths,
    }


def read_definitions(source: Source, macros: Macros, folder: Folder, start: int = 0, end: int | None = None) -> None:
    """Take in the macros that a file defines, and nothing else."""
    LatexScanner(Outline(), macros, folder).scan(source, start, end)
