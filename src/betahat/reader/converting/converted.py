"""A Word, Typst or HTML file as Markdown, whose lines know the paragraph that they came from.

Words are kept as they were typed, so a formula typed among them is read as it would be in Markdown.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from betahat.errors import BetahatError
from betahat.files import decode, read_bytes
from betahat.reader import limits
from betahat.reader.converting import lost, word
from betahat.reader.converting.numbering import spelled
from betahat.reader.converting.pandoc import blocks_of
from betahat.reader.source import Source

CONVERTED = {"docx": "docx", "typ": "typst", "html": "html", "htm": "html"}
_SPACES = {"Space": " ", "SoftBreak": " ", "LineBreak": "\n"}
_WRAPPED = {"Span": 1, "Link": 1, "Cite": 1, "Div": 1}  # Where the content is, beside the attributes.


def converter_of(name: str) -> str | None:
    """Pandoc's name for the format of a file, if it is one that is converted."""
    return CONVERTED.get(PurePath(name).suffix[1:].lower())


def unit_of(name: str) -> str:
    """What the number of a place in that file counts."""
    return "paragraph" if converter_of(name) else "line"


def _formula(latex: str, display: bool) -> str:
    latex = " ".join(latex.split())
    return "" if not latex else f"$${latex}$$" if display else rf"\({latex}\)"


def _picture(attributes: Any, description: str, address: str) -> str:
    """A platform's equation editor leaves a picture that carries its LaTeX."""
    _, classes, pairs = attributes
    latex = next((value for key, value in pairs if key.endswith("equation-content")), "")
    if not latex and ({"equation_image", "texrender"} & set(classes) or "/equation_images/" in address):
        latex = description.removeprefix("LaTeX:")
    return _formula(latex, False) or lost.PICTURE


class _Writer:
    """`written` pairs the number of each paragraph with its text. Those of a Word file carry their numbers."""

    def __init__(self, prepared: word.Prepared | None) -> None:
        self.prepared, self.number = prepared, 0
        self.written: list[tuple[int, str]] = []
        self.equations: Counter[int] = Counter()
        self.notes: list[Any] = []
        self.label = ""
        self.in_note = False

    def _marked(self, mark: re.Match[str]) -> str:
        self.number = int(mark[1])
        return self.prepared.labels.get(self.number, "") if self.prepared else ""

    def inlines(self, inlines: list[Any]) -> str:
        return "".join(self._inline(own["t"], own.get("c")) for own in inlines)

    def _inline(self, kind: str, content: Any) -> str:
        match kind:
            case "Str" | "Code":
                return word.MARK.sub(self._marked, content if kind == "Str" else content[1]).replace("\xa0", " ")
            case "Math":
                self.equations[self.number] += 1
                return _formula(content[1], content[0]["t"] == "DisplayMath")
            case "Superscript" | "Subscript":
                script = self.inlines(content)
                sign = "^" if kind == "Superscript" else "_"
                return sign + (script if script.isalnum() else f"({script})") if script.strip() else script
            case "Image":
                return _picture(content[0], self.inlines(content[1]), content[2][0])
            case "Note":
                self.notes += content
                return ""
            case "Quoted":
                quote = "'" if content[0]["t"] == "SingleQuote" else '"'
                return quote + self.inlines(content[1]) + quote
            case "RawInline":
                return ""
        return _SPACES.get(kind) or self.inlines(content[1] if kind in _WRAPPED else content)

    def _paragraph(self, text: str, opening: str = "") -> None:
        """Outside Word, a displayed formula counts as a paragraph, as it looks like one."""
        for piece in [text] if self.prepared else re.split(r"(\$\$.+?\$\$[.,]?)", text):
            if piece.strip():
                self.number += not (self.prepared or self.in_note)
                self.written.append((self.number, opening + self.label + (piece if self.prepared else piece.strip())))
                self.label = ""
        notes, self.notes = self.notes, []
        if notes:
            was, self.in_note = self.in_note, True
            self.blocks(notes)
            self.in_note = was

    def _table(self, rows: list[Any]) -> None:
        """One that lays out equations or text is read cell by cell, and any other is data."""
        start, lines = len(self.written), []
        for _, cells in rows:
            texts, first = [], len(self.written)
            for cell in cells:
                before = len(self.written)
                self.blocks(cell[-1])
                texts.append(" ".join(text for _, text in self.written[before:]))
            lines += [(self.written[first][0], f"| {' | '.join(texts)} |")] if any(texts) else []
        if len(lines) > 1 and not any(re.search(r"[=~≈≤≥<>⟦|\n]|\$\$|betahat", own) for _, own in self.written[start:]):
            lines.insert(1, (lines[0][0], "|---|---|"))
            self.written[start:] = [(lines[0][0], "\n".join(text for _, text in lines))]

    def blocks(self, blocks: list[Any], depth: int = 0) -> None:
        for block in blocks:
            content = block.get("c")
            match block["t"]:
                case "Para" | "Plain":
                    self._paragraph(self.inlines(content))
                case "Header":
                    self._paragraph(self.inlines(content[2]), "#" * min(content[0], 6) + " ")
                case "CodeBlock":
                    code = word.MARK.sub(self._marked, content[1])
                    self._paragraph(f"~~~~~~\n{code}\n~~~~~~")
                case "OrderedList":
                    (first, style, _), items = content
                    for number, item in enumerate(items, first):
                        self.label += f"{'  ' * bool(depth)}{spelled(number, style['t'])}. "
                        self._paragraph("\u200b" * (not item or item[0]["t"] not in ("Para", "Plain")))
                        self.blocks(item, depth + 1)
                case "BulletList":
                    self.blocks([own for item in content for own in item], depth)
                case "LineBlock":
                    self._paragraph("\n".join(map(self.inlines, content)))
                case "DefinitionList":
                    for term, items in content:
                        self.blocks([{"t": "Para", "c": term}, *(own for item in items for own in item)], depth)
                case "BlockQuote" | "Div":
                    self.blocks(content[1] if block["t"] == "Div" else content, depth)
                case "Figure":
                    start = len(self.written)
                    self.blocks([*content[2], *content[1][1]], depth)
                    shown = "![figure]" if content[1][1] else lost.PICTURE
                    self.written[start:] = [(n, own.replace(lost.PICTURE, shown)) for n, own in self.written[start:]]
                case "Table":
                    _, caption, _, head, bodies, foot = content
                    self.blocks(caption[1])
                    self._table([*head[1], *(row for body in bodies for row in body[2] + body[3]), *foot[1]])

    def dropped(self) -> Iterator[tuple[int, str]]:
        for number, count in self.prepared.equations.items() if self.prepared else ():
            if self.equations[number] < count:
                yield number, lost.EQUATION


def _source(name: str, paragraphs: list[tuple[int, str]]) -> Source:
    lines, stored, columns = [], [], Counter[int]()
    for number, text in sorted(paragraphs, key=lambda pair: pair[0]):
        for line in [*text.replace("\r", " ").split("\n"), ""]:
            lines.append(line)
            stored.append((max(number, 1), columns[number] + 1))
            columns[number] += len(line) + 1
    if columns.total() > limits.FILE_BYTES:
        raise BetahatError(f"the text of {name} is {limits.TOO_LARGE}")
    return Source(name, "\n".join(lines), tuple(stored))


def converted(name: str, text: str | None = None) -> Source:
    """With `text`, the file is read as if it held that."""
    format = converter_of(name)
    assert format
    if format == "docx":
        prepared = word.prepare(read_bytes(name, limits.NOTEBOOK_BYTES), name)
        writer, content = _Writer(prepared), prepared.content
    else:
        text = decode(read_bytes(name, limits.FILE_BYTES), name) if text is None else text
        writer, content = _Writer(None), re.sub("\r\n?", "\n", text).encode(errors="replace")
    try:
        writer.blocks(blocks_of(content, format, name))
    except RecursionError:
        raise BetahatError(f"{name} is nested too deeply") from None
    return _source(name, [*writer.written, *writer.dropped()])
