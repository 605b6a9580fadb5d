"""Finds the prose, headings, tables and formulas of Markdown, Quarto, R Markdown and plain text."""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from betahat.errors import BetahatError
from betahat.reader import symbols
from betahat.reader.converting import lost
from betahat.reader.directives import cut
from betahat.reader.folder import Folder
from betahat.reader.formulas import expanded
from betahat.reader.scanning import sentences
from betahat.reader.scanning.blanking import blanked, front_matter_end
from betahat.reader.scanning.children import ELSEWHERE, UNREAD, children_at
from betahat.reader.scanning.chunks import is_formula
from betahat.reader.scanning.grids import drawn
from betahat.reader.scanning.latex import INPUTS, LatexScanner, read_definitions
from betahat.reader.scanning.loose import SIGN
from betahat.reader.scanning.outline import ITEM_LEVEL, NO_WIDTH, Outline
from betahat.reader.scanning.passages import IN_MARKDOWN, Passages, passage_ends
from betahat.reader.source import ReadError, Source, Span
from betahat.reader.syntax import Cell, Heading, Item
from betahat.reader.tex.definitions import DEFINERS, define
from betahat.reader.tex.stream import Macros, Stream, UnclosedBrace
from betahat.reader.tex.tokens import Lexer

HAS_MATHS = re.compile(
    r"\$\$|(?<!\w)\$(?:[^$\s]{1,200}|(?=[^$]{0,200}[\\^_=])[^$]{1,400}|(?=[^$]{0,200}\\[a-z])[^$]+)\$(?!\d)"
    r"|\\[\[(]|\\begin\{|^```+ ?\{?math|\{math\}",
    re.MULTILINE,
)

_SPECIAL = re.compile(
    r"\$\$?|\\{1,2}[\[(]|\\begin ?\{(\w+)\*?\}|\\[a-zA-Z]+|\\.|(?:\{math\}|:math:)?`+"
    rf"|\{{\{{< *include +([^>\n]{{1,500}})>\}}\}}|\n|{ELSEWHERE}|{'|'.join(lost.CAUSES)}"
)
_ARGUMENTS = re.compile(r"(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]{1,500}\}){1,2}")
_WIKI_HEADING = re.compile(r"[ \t]{0,3}(={2,6})[ \t]+([^\W\d]{3}[^=\n]*?)[ \t]+\1[ \t]*(?=\n|$)")
_HEADING = re.compile(r"[ \t]{0,3}(#{1,6})[ \t]+(.*?)(?:\{[-#.][^{}\n]*\})?[ \t#]{0,9}(?=\n|$)")
_UNDERLINED = re.compile(r"([^\s=$\\][^\n=]*)\n(===+|---+)[ \t]*(?=\n|$)")
_LIST_ITEM = re.compile(r"([ \t]*)(?:(\d{1,3}|[a-h])[.)]|\((\d{1,2}|[a-h]|[ivx]{1,4})\)|[-*+•])[ \t]+(?![-+*/=^])")
_TABLE = re.compile(r"[^\n|]*\|.*\n(?=[^\n|]*\|)[ \t|:]*-[-|: \t+]*+(?=\n|$)(?:\n[^\n|]*\|.*)*")
_CELL = re.compile(r"(?:\$[^$\n]{1,300}\$(?!\d)|\\.|[^|\n])+|(?<=\|)(?=\|)")
_DATUM = r"[-+−]?\d*\.?\d+"
_DATA_ROW = rf"[ \t]*[^\s=,|]+(?:[ \t,|]++{_DATUM}(?![^\s,|]))++[ \t|]*+(?=\n|$)"
_COLUMNS = re.compile(rf"(?:[ \t]*\w{{1,20}}(?:[ \t,|]++\w{{1,20}}){{1,12}}[ \t]*\n)?{_DATA_ROW}(?:\n{_DATA_ROW})++")
_MARK_UP = re.compile(
    r"\*+|(?<!\w)_+|_+(?!\w)|</?[a-zA-Z][^<>\n]{0,200}>|\]\([^()\s]{0,500}\)|!?\[|\]|\{[#.][^{}\n]{0,99}\}"
)
_AROUND_WORDS = re.compile(
    r"(?<![^\s(])\*\*(?=\S)|(?<=\S)\*\*(?![\w(−-])|https?://\S+"
    r"|</?(?:a|br|p|div|span|img|font|b|i|em|strong|center|hr)(?: [^<>\n]{0,500}[\"/])?/?>"
)
_DOLLAR = re.compile(r"`\{?r\}? [^`\n]{1,300}`|\\.|\$|\n[ \t]*\n|[{}]", re.DOTALL)
_TEXT_COMMAND = re.compile(r"\\(?:text\w*|mbox|hbox|tag\*?|intertext) ?$")
_BROKEN_DISPLAY = re.compile(r"\n[ \t]*\n\s*(?:#+ |[A-Z][a-z]+,? [a-z$]|[a-z]{2,} [a-z]{2,} )")
_MATHS_AS_CODE = re.compile(r"(?!r |\{)(?=.*=)[^\"$]*(?:['^]|[^\0-~])[^\"$]*")
# Escapes that were meant for Markdown and not for TeX. Nor was a % after a number meant to start a comment.
_ESCAPED = re.compile(r"(?<!\\)\\[*_]|&(?:[a-zA-Z]\w{1,8}|#\d{1,6}|#[xX][\da-fA-F]{1,5});|(?<=\d)%")
_UNESCAPED = {r"\*": "*", r"\_": "_", "&amp;": "&", "&lt;": "<", "&gt;": ">", "&nbsp;": " ", "%": "％"}
_LONGEST_CODE = 1000
_LONGEST_WITH_TEXT = 5000  # Or each $ inside a \text would be followed to the end of the paragraph.

Action = Callable[[], int]


def _unescaped(match: re.Match[str]) -> str:
    """It keeps its length. An entity for a character of ASCII stays, since that is typed so as not to be mark-up."""
    if match[0] in _UNESCAPED:
        return _UNESCAPED[match[0]].rjust(len(match[0]))
    character = html.unescape(match[0])
    return character.ljust(len(match[0]), NO_WIDTH) if len(character) == 1 and not character.isascii() else match[0]


class MarkdownScanner:
    """If `plain`, formulas need no delimiters."""

    def __init__(self, outline: Outline, macros: Macros, folder: Folder, source: Source, plain: bool) -> None:
        self.outline, self.macros, self.folder, self.source, self.plain = outline, macros, folder, source, plain
        self.text = source.text

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, start, end)

    def scan(self, parts: list[tuple[int, int]] | None = None, passages: Passages | None = None) -> None:
        """`parts` are the cells of a notebook, which follow one another."""
        parts = parts or [(0, len(self.text))]
        cells = [blanked(self.text[start:end], self.plain, self.span(start, end)) for start, end in parts]
        self.text = "".join(text for text, _ in cells)
        self.text = _ESCAPED.sub(_unescaped, self.text)
        if self.plain:
            self.text = _AROUND_WORDS.sub(lambda mark_up: " " * len(mark_up[0]), self.text)
        self._front_matter()
        for (position, end), (_, unclosed) in zip(parts, cells, strict=True):
            start = position
            for stop in passage_ends(IN_MARKDOWN, self.text, start, end):
                read = partial(self._lines, position, stop)
                passages.scan(self.text, position, stop, self.plain, read) if passages else read()
                position = stop
            if unclosed is not None and self.source.text[start + unclosed : end].partition("\n")[2].strip():
                at = self.span(start + unclosed, start + unclosed + 3)
                self.outline.lose("this comment or code block is never closed, so the rest is not read", at)

    def _front_matter(self) -> None:
        end = front_matter_end(self.source.text)
        for name in re.findall(r"(?<![\w./-])[\w./-]+\.(?:tex|sty)\b", self.source.text[:end]):
            with suppress(BetahatError), self.folder.included(name) as source:
                read_definitions(source, self.macros, self.folder)
        read_definitions(self.source, self.macros, self.folder, 0, end)

    def _lines(self, position: int, end: int) -> bool:
        """Nothing runs on into the next passage, so the state is always the same."""
        while position < end:
            position = self._line(position, end)
        return self.plain

    def _line(self, start: int, end: int) -> int:
        """Read a line, or a block that starts on it, and return where the next line starts."""
        text, outline = self.text, self.outline
        stop = text.find("\n", start, end) % (end + 1)
        if not text[start:stop].strip(" \t-*_="):
            outline.line_break(self.span(start, stop), paragraph=True)
            return stop + 1
        opened = _HEADING.match(text, start, near := min(stop, start + 500)) or _WIKI_HEADING.match(text, start, near)
        if heading := opened or _UNDERLINED.match(text, start, end):
            hashed, mark = bool(opened), outline.mark()
            self._inline(*heading.span(2 if hashed else 1))
            level = len(heading[1]) if hashed else 1 + heading[2].startswith("-")
            outline.title(mark, self.span(*heading.span()), "section", level)
            outline.line_break(self.span(heading.end(), heading.end()), paragraph=True)
            return heading.end() + 1
        if table := _TABLE.match(text, start, end) or self.plain and _COLUMNS.match(text, start, end):
            self._table(*table.span(), _CELL if table.re is _TABLE else re.compile(r"[^\s,|:]+"))
            return table.end() + 1
        if self.plain and "[" in text[start:stop] and (grid := drawn(self.source, text, start, end)):
            outline.add(outline.formula(*grid, display=True))
            return grid[1].end + 1
        if (item := _LIST_ITEM.match(text, start, stop)) and not self._is_minus(item):
            number, start = item[2] or item[3], item.end()
            level = ITEM_LEVEL + (len(item[1]) > 1 or not (number or "").isdigit())
            if number:
                outline.add(Heading(self.span(*item.span()), item[0].strip(), "item", level, number))
            else:
                outline.line_break(self.span(*item.span()), paragraph=True)
        stop = self._inline(start, end, one_line=True)
        outline.line_break(self.span(stop, stop))
        return stop + 1

    def _is_minus(self, item: re.Match[str]) -> bool:
        """In plain text, `- 2X'y + 2X'Xb = 0` is no bullet."""
        return self.plain and item[0].strip() == "-" and self.text[item.end() : item.end() + 1].isdigit()

    def _table(self, start: int, end: int, cells: re.Pattern[str]) -> None:
        rows: list[list[Cell]] = []
        after: list[Item] = []
        for line in re.compile(r"\S(?:.*\S)?").finditer(self.text, start, end):
            if line[0].strip("-|: \t+"):
                rows.append([])
                for cell in cells.finditer(self.text, *line.span()):
                    mark = self.outline.mark()
                    self._inline(*cell.span())
                    rows[-1].append(self.outline.cell(mark, self.span(*cell.span()), after))
        self.outline.table(rows, self.span(start, end), after)

    def _prose(self, start: int, end: int, whole_line: bool = False) -> None:
        text = self.text[start:end]
        if self.plain or whole_line and is_formula(text) and not _MARK_UP.search(text.replace("*", "")):
            sentences.read_line(self.outline, self.source, self.text, start, end)
        elif text:
            self.outline.text(_MARK_UP.sub("", text), self.span(start, end))

    def _inline(self, start: int, end: int, one_line: bool = False) -> int:
        """Read up to `end`, or to the end of the line on which the last formula ends. Return where it stopped."""
        done = position = start
        while match := _SPECIAL.search(self.text, position, end):
            if match[0] == "\n" and one_line:
                end = sentences.line_end(self.text, done, end) if self.plain else match.start()
                break
            position = match.end()
            if action := self._special(match, end):
                self._prose(done, match.start())
                done = position = action()
        self._prose(done, end, whole_line=one_line and done == start)
        return end

    def _special(self, match: re.Match[str], end: int) -> Action | None:
        """What to do about the mark-up that starts here, as a function that returns where it ends; or None."""
        sign, (start, stop) = match[0], match.span()
        if sign == "$":
            return self._dollar(start, end)
        if sign == "$$" or sign[-1] in "[(" or match[1] in symbols.DISPLAYS or match[1] in symbols.MATRICES:
            return self._delimited(match, end)
        if sign in DEFINERS:
            return lambda: self._definition(start, end)
        if match[2]:
            return lambda: self._include(self.span(start, stop), [match[2].strip("\"' ")], stop)
        if sign == ELSEWHERE:
            return lambda: self._include(*children_at(self.span(start, stop)), stop)
        if sign in lost.CAUSES:
            return lambda: self._lost(start, stop)
        if sign in INPUTS and (arguments := _ARGUMENTS.match(self.text, stop, end)):
            return lambda: self._input(start, arguments.end())
        if sign[-1] == "`" and sign[0] != "\\":
            return self._quoted(start, stop, end)
        return None

    def _quoted(self, start: int, stop: int, end: int) -> Action | None:
        """Inline code, or the formula of a `math` role."""
        ticks, is_role = "`" * self.text.count("`", start, stop), self.text[start] != "`"
        closing = re.compile(rf"(?<!`){ticks}(?!`)|\n\s*\n").search(self.text, stop, min(end, stop + _LONGEST_CODE))
        if not closing or closing[0] != ticks:
            return (lambda: self._unclosed(start, stop, end)) if is_role else None
        if is_role:
            return lambda: self._maths(start, (stop, closing.start()), closing.end(), False)
        if self.text.startswith("r ", stop) and "knit_child(" in self.text[stop : closing.start()]:
            return lambda: self._include(*children_at(self.span(start, stop)), closing.end())
        return lambda: self._code(stop, *closing.span())

    def _code(self, start: int, stop: int, end: int) -> int:
        code = self.text[start:stop]
        if _MATHS_AS_CODE.fullmatch(code) and (self.plain or "~" not in code):
            self._prose(start, stop)
        else:
            self.outline.text(SIGN.sub(" ", code), self.span(start, stop))
        return end

    def _definition(self, start: int, end: int) -> int:
        is_cut, end = end > start + _LONGEST_CODE, min(end, start + _LONGEST_CODE)
        stream = Stream(Lexer(self.source, start, end, self.text), self.macros)
        command = stream.raw()
        assert command
        try:
            if command.text in DEFINERS:
                define(stream, command)
        except ReadError as error:
            stop = self.text.find("\n\n", start, end) % (end + 1)
            past_limit = is_cut and isinstance(error, UnclosedBrace)
            limit = f" within the limit of {_LONGEST_CODE:,} characters" * past_limit
            self.outline.lose(error.cause + limit, self.span(start, stop), error.span)
            return stop
        return max(command.span.end, stream.last.end)

    def _include(self, span: Span, names: list[str], end: int) -> int:
        for name in names:
            try:
                with self.folder.included(name, site=span) as whole:
                    source = cut(whole, latex=False)
                    self.outline.sources.append(source)
                    plain = not HAS_MATHS.search(source.text)
                    MarkdownScanner(self.outline, self.macros, self.folder, source, plain).scan()
            except BetahatError as error:
                self.outline.lose(str(error), span)
        if not names:
            self.outline.lose(UNREAD, span)
        return end

    def _lost(self, start: int, end: int) -> int:
        self.outline.lose(lost.CAUSES[self.text[start:end]], self.span(start, end))
        return end

    def _input(self, start: int, end: int) -> int:
        scanner = LatexScanner(self.outline, self.macros, self.folder)
        scanner.scan(self.source, start, end)
        scanner.finish()
        return end

    def _maths(self, start: int, inside: tuple[int, int], end: int, display: bool) -> int:
        tokens = expanded(Lexer(self.source, *inside, self.text), self.macros)
        self.outline.maths(tokens, self.span(start, end), display)
        return end

    def _unclosed(self, start: int, stop: int, end: int) -> int:
        line_end = self.text.find("\n", stop, min(end, stop + 200))
        span = self.span(start, max(stop, line_end))
        self.outline.lose(f"this {self.text[start:stop]} is never closed", span, self.span(start, stop))
        return stop

    def _delimited(self, match: re.Match[str], end: int) -> Action | None:
        sign, (start, stop) = match[0], match.span()
        if match[1]:
            pattern = rf"(\\end ?\{{{match[1]}\*?\}})|\\begin ?\{{{match[1]}\*?\}}"
        else:
            closer = sign.replace("[", "]").replace("(", ")")
            pattern = rf"(?<!\\)(?:\\\\)*?(?:({re.escape(closer)})|{re.escape(sign)})"
        closing = re.compile(pattern).search(self.text, stop, end)
        if not closing or not closing[1] or _BROKEN_DISPLAY.search(self.text, stop, closing.start()):
            is_bracket = sign[-1] in "[(" and not re.compile(r"[^\n]{0,200}[=\\]|\s*\n").match(self.text, stop, end)
            return None if is_bracket else lambda: self._unclosed(start, stop, end)
        inside = (start, closing.end()) if match[1] else (stop, closing.start(1))
        return lambda: self._maths(start, inside, closing.end(), sign[-1] != "(")

    def _closing_dollar(self, start: int, end: int) -> int | None:
        depth = 0
        for match in _DOLLAR.finditer(self.text, start, end):
            if match[0] == "{":
                depth += bool(depth or _TEXT_COMMAND.search(self.text, max(start, match.start() - 12), match.start()))
            elif match[0] == "}":
                depth -= depth > 0
            elif match[0] == "$" and not depth:
                return match.start()
            elif match[0][0] == "\n" or match[0] == "$" and match.start() > start + _LONGEST_WITH_TEXT:
                break
        return None

    def _dollar(self, start: int, end: int) -> Action | None:
        """A lone $ may also be a price, or R's `data$x`."""
        text, stop = self.text, start + 1
        closing = self._closing_dollar(stop, end)
        body = text[stop:closing] if closing else text[stop : min(end, stop + 200)].partition("\n")[0]
        after = text[closing + 1 : closing + 2] if closing else ""
        is_tex, is_worded = bool(re.search(r"[\\^_=]", body)), bool(re.search(r"(?<![^\s])[a-z]{2,}[\s,.]", body))
        is_amount = body[:1].isdigit() and "\\" not in body and not re.match(r"[\d.,]+[a-zA-Z(^_].*=", body)
        if is_amount and (not closing or after.isdigit() or is_worded):
            return None
        if text[start - 1 : start].isalnum() and body[:1].isalpha() and (after.isalpha() or not closing):
            return None
        reopens = body[-1:].isspace() and not body[:1].isspace() and (after.isalnum() or after == "\\")
        if closing is None or reopens:
            return (lambda: self._unclosed(start, stop, end)) if is_tex else None
        ticks = len(body) > 2 and body[0] == body[-1] == "`" and not body.startswith("`r ")  # GitHub's $`…`$.
        return lambda: self._maths(start, (stop + ticks, closing - ticks), closing + 1, False)
