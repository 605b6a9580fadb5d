"""Prepares a Word file for pandoc, which gives no places, mishandles tracked changes and drops things unannounced.

Changes are accepted, each paragraph that shows something opens with its number, and what pandoc cannot read is named.
"""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from xml.dom.minidom import Document, Element, parseString
from xml.parsers.expat import ExpatError

from betahat.errors import BetahatError
from betahat.reader import limits
from betahat.reader.converting import lost
from betahat.reader.converting.numbering import Numbering, child

MARK = re.compile("\U000f0000(\\d{1,9})\U000f0001")
_MAIN = re.compile(r"word/document\d*\.xml")
_NEEDED = re.compile(rf"{_MAIN.pattern}|word/(?:styles|numbering|footnotes|endnotes)\.xml|(?:word/)?_rels/.*")
_DELETIONS = ("w:del", "w:moveFrom")
_WRAPPERS = ("w:ins", "w:moveTo", "w:sdt", "w:sdtContent", "w:smartTag", "w:customXml")
_FORMATTING = ("w:pPrChange", "w:rPrChange", "w:sdtPr", "w:sdtEndPr")
# The first that a run holds says what it is. A chart or a plain shape is no formula.
_UNREAD = {"w:object": lost.OBJECT, "w:contentPart": lost.PICTURE, "a:blip": lost.PICTURE, "v:imagedata": lost.PICTURE}
# The font Symbol keeps its signs at the places of Latin letters.
_SYMBOL = dict(
    zip(
        "abcdefghijklmnpqrstuwxyzDFGLPQSWY-¢£³´¸¹±»×å¶¥®",
        "αβχδεφγηιϕκλμνπθρστυωξψζΔΦΓΛΠΘΣΩΨ−′≤≥×÷≠±≈·∑∂∞→",
        strict=True,
    )
)


@dataclass
class Prepared:
    """By the number of the paragraph: its automatic label, and how many equations it and its footnotes hold."""

    content: bytes = b""
    labels: dict[int, str] = field(default_factory=dict)
    equations: dict[int, int] = field(default_factory=dict)


def _all(parent: Document | Element, *tags: str) -> list[Element]:
    return [own for own in parent.getElementsByTagName("*") if own.tagName in tags]


def _above(element: Element, *tags: str) -> Element | None:
    parent = element.parentNode
    while isinstance(parent, Element) and parent.tagName not in tags:
        parent = parent.parentNode
    return parent if isinstance(parent, Element) else None


def _text(element: Element) -> str:
    return "".join(getattr(own.firstChild, "data", "") for own in _all(element, "w:t", "m:t")).strip()


def _made(part: Document, text: str, *tags: str) -> Element:
    """The text, inside each of `tags` in turn."""
    made = [part.createElement(tag) for tag in tags]
    made[0].appendChild(part.createTextNode(text))
    for inner, outer in zip(made, made[1:], strict=False):
        outer.appendChild(inner)
    return made[-1]


def _replace(element: Element, *others: Element) -> None:
    if parent := element.parentNode:
        for other in others:
            parent.insertBefore(other, element)
        parent.removeChild(element)


def _accept_changes(part: Document) -> None:
    emptied = []
    for deletion in _all(part, *_DELETIONS, *_FORMATTING):
        if deletion.tagName in _DELETIONS and (holder := _above(deletion, "m:ctrlPr", "w:trPr")):
            emptied.append(holder.parentNode if holder.tagName == "w:trPr" else holder.parentNode.parentNode)  # type: ignore[union-attr]
        _replace(deletion)
    for wrapper in _all(part, *_WRAPPERS):
        _replace(wrapper, *wrapper.childNodes)  # type: ignore[arg-type]
    for element in [*emptied, *_all(part, "m:oMath", "m:oMathPara")]:
        if isinstance(element, Element) and element.tagName != "m:e" and not _text(element):
            _replace(element)


def _name_the_unread(part: Document) -> None:
    for symbol in _all(part, "w:sym"):
        letter = chr(int(symbol.getAttribute("w:char"), 16) % 256)
        known = _SYMBOL.get(letter, letter if letter in "()[]+=<>/0123456789" else "�")
        _replace(symbol, _made(part, known if symbol.getAttribute("w:font") == "Symbol" else "�", "w:t"))
    for run in _all(part, "w:r"):
        tags = {own.tagName for own in run.getElementsByTagName("*")}
        if "w:txbxContent" in tags:
            words = _all(run, "w:txbxContent")[0]
            placeholder = lost.TEXT_BOX if tags & {"m:oMath", "w:object"} or "=" in _text(words) else ""
        else:
            placeholder = next((placeholder for tag, placeholder in _UNREAD.items() if tag in tags), "")
        if _above(run, "m:oMath"):
            _replace(run, _made(part, "�" if placeholder else _text(run), "m:t", "m:r"))
        elif placeholder:
            for drawn in _all(run, "w:object", "w:drawing", "w:pict", "w:contentPart", "mc:AlternateContent"):
                _replace(drawn)
            run.appendChild(
                _made(part, "![figure]" if placeholder == lost.PICTURE and _has_caption(run) else placeholder, "w:t")
            )
        elif "w:txbxContent" in tags:
            for box in _all(run, "w:txbxContent"):
                _replace(box)
    for chunk in _all(part, "w:altChunk"):
        _replace(chunk, _made(part, lost.OBJECT, "w:t", "w:r", "w:p"))


def _has_caption(run: Element) -> bool:
    paragraph = _above(run, "w:p")
    below = paragraph and paragraph.nextSibling
    if not isinstance(below, Element):
        return False
    style = child(below, "w:pPr", "w:pStyle")
    return bool(style and "Caption" in style.getAttribute("w:val") or re.match(r"Fig(?:ure|\.) ?\d", _text(below)))


def _number(main: Document, parts: dict[str, Document]) -> Prepared:
    prepared, numbering = Prepared(), Numbering(parts.get("word/numbering.xml"), parts.get("word/styles.xml"))
    notes = {
        (f"{note.tagName}Reference", note.getAttribute("w:id")): len(_all(note, "m:oMath"))
        for part in parts.values()
        for note in _all(part, "w:footnote", "w:endnote")
    }
    for paragraph in _all(main, "w:p"):
        label, depth = numbering.label(paragraph)
        cited = _all(paragraph, "w:footnoteReference", "w:endnoteReference")
        if label or cited or _text(paragraph):
            number = len(prepared.labels) + 1
            prepared.labels[number] = f"{'  ' * bool(depth)}{label} " if label else ""
            in_notes = sum(notes.get((own.tagName, own.getAttribute("w:id")), 0) for own in cited)
            prepared.equations[number] = len(_all(paragraph, "m:oMath")) + in_notes
            paragraph.insertBefore(_made(main, f"\U000f0000{number}\U000f0001", "w:t", "w:r"), paragraph.firstChild)
    for own in _all(main, "w:numPr"):
        _replace(own)
    for style in _all(main, "w:pStyle"):  # Pandoc takes a title out of the text, and equations out of code.
        if re.search("title|author|date|abstract|code|caption", style.getAttribute("w:val"), re.IGNORECASE):
            _replace(style)
    return prepared


def _parts(content: bytes, name: str) -> dict[str, Document]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [own for own in archive.infolist() if _NEEDED.fullmatch(own.filename) and not own.is_dir()]
        if sum(own.file_size for own in members) > limits.FILE_BYTES:
            raise BetahatError(f"the text of {name} is {limits.TOO_LARGE}")
        return {own.filename: parseString(archive.open(own).read(own.file_size)) for own in members}


def prepare(content: bytes, name: str) -> Prepared:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise BetahatError(f"{name} has a password, or is in Word's old format; save it as .docx with no password")
    try:
        parts = _parts(content, name)
        main = next(part for path, part in parts.items() if _MAIN.fullmatch(path) and _all(part, "w:body"))
        for part in (main, *(own for path, own in parts.items() if path.endswith("notes.xml"))):
            _accept_changes(part)
            _name_the_unread(part)
        prepared, packed = _number(main, parts), io.BytesIO()
        parts.pop("word/numbering.xml", None)
        with zipfile.ZipFile(packed, "w") as archive:
            for path, part in parts.items():
                archive.writestr(path, part.toxml("utf-8"))
    except (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, OSError, RuntimeError, StopIteration, ValueError):
        raise BetahatError(f"{name} is damaged, or is no Word file; save it again as .docx") from None
    prepared.content = packed.getvalue()
    return prepared
