"""The reader's entry points: a formula, a text or a file in, syntax out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from betahat.errors import BetahatError, unknown
from betahat.memo import Memo
from betahat.reader import limits
from betahat.reader.converting.converted import converted, converter_of
from betahat.reader.directives import Cut, cut, directive_at, put_back
from betahat.reader.folder import Folder, load, source_of
from betahat.reader.formulas import expanded, free_formula
from betahat.reader.scanning.counting import refuse_too_many_symbols
from betahat.reader.scanning.latex import LatexScanner, read_definitions
from betahat.reader.scanning.markdown import HAS_MATHS, MarkdownScanner
from betahat.reader.scanning.notebook import markdown_cells
from betahat.reader.scanning.outline import Outline
from betahat.reader.scanning.passages import Passages
from betahat.reader.scanning.roots import lacks_macros, read_preamble, root_of
from betahat.reader.scanning.sentences import read_line
from betahat.reader.source import ReadError, Source, Span
from betahat.reader.syntax import Blank, Directive, Document, Math, Node, Unreadable
from betahat.reader.tex.definitions import STANDARD, InForce, standard_macros
from betahat.reader.tex.stream import Macros
from betahat.reader.tex.tokens import Lexer

Paths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]

FORMATS = {
    **dict.fromkeys(("tex", "latex", "ltx", "rnw", "sty"), "tex"),
    **dict.fromkeys(("md", "markdown", "qmd", "rmd"), "md"),
    **dict.fromkeys(("txt", "text"), "txt"),
    "ipynb": "ipynb",
}
CONVERTED_TEXT = "converted"  # Markdown, in which a declaration needs no comment sign.
_LATEX_MARKS = re.compile(
    r"\\(?:begin\{(?:document|enumerate|proof)|(?:documentclass|usepackage|chapter|(?:sub)*section|item|textbf|input|include)\b)"
)
_BARE_LATEX = re.compile(r"^(?=.*\\(?!end)[a-zA-Z]{2}).*=", re.MULTILINE)


def _format_of(source: Source) -> str:
    text = cut(source, latex=False, bare=True).text
    if re.match(r'\s*\{\s*"(?:cells|metadata|nbformat)', text):
        return "ipynb"
    return "tex" if _LATEX_MARKS.search(text) and not re.search(r"^(?:```|#+ )", text, re.MULTILINE) else "txt"


def _paths(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _macros(paths: Paths) -> Macros:
    macros = standard_macros()
    for path in _paths(paths):
        source, folder = load(path), Folder(path.parent)
        if FORMATS.get(path.suffix[1:].lower()) in ("md", "ipynb"):
            _scan(source, FORMATS[path.suffix[1:].lower()], macros, folder)
        else:
            read_definitions(source, macros, folder)
    return macros


def _scanner_for(text: str, kind: str) -> str:
    """It is "tex" or "md" where formulas have delimiters, and else "bare" for LaTeX or "plain"."""
    is_marked = bool(HAS_MATHS.search(text))
    if kind in ("tex", "txt") and not is_marked and _BARE_LATEX.search(text) and not _LATEX_MARKS.search(text):
        return "bare"
    if kind == "tex" and re.search(r"[$\\]|^%|^<<", text, re.MULTILINE):
        return "tex"
    return "md" if is_marked else "plain"


def _scan(whole: Source, kind: str, macros: Macros, folder: Folder, memo: Memo | None = None) -> Document:
    outline, parts = Outline(), None
    if kind == "ipynb":
        whole, parts = markdown_cells(whole)
    source = cut(whole, latex=kind == "tex", bare=True)
    scanner = _scanner_for(source.text, kind)
    if kind not in ("txt", CONVERTED_TEXT) and scanner in ("tex", "md") and source is not whole:
        source = cut(whole, latex=kind == "tex")
    if parts and isinstance(source, Cut):
        parts = [(source.offset_of(start), source.offset_of(end)) for start, end in parts]
    passages = Passages(memo or Memo(), source, outline, macros)
    if scanner == "bare":
        _scan_bare(source, macros, outline)
    elif scanner == "tex":
        refuse_too_many_symbols(source, macros, folder)
        latex = LatexScanner(outline, macros, folder)
        latex.scan(source, passages=passages)
        latex.finish()
    else:
        MarkdownScanner(outline, macros, folder, source, plain=kind == "txt" or scanner == "plain").scan(
            parts, passages
        )
    outline.flush()
    items = passages.with_known(put_back(outline.items, [source, *outline.sources], macros.log, whole))
    format = "md" if kind == "txt" and scanner == "md" else kind
    return Document(
        whole.name, tuple(items), tuple(folder.read), whole, format, InForce(macros.log, len(macros.log), macros.digest)
    )


def _scan_bare(source: Source, macros: Macros, outline: Outline) -> None:
    """LaTeX formulas without delimiters, one to a line, unless they are the rows of an alignment."""
    lines = r"(?s)\S.*" if "\\\\" in source.text else r"\S.*"
    for line in re.finditer(lines, source.text):
        span = Span(source, *line.span())
        if re.match(r"[^\\=]*\b[a-z]{3,}[\s,.:]", line[0][:200] + " ") and "\\\\" not in line[0]:
            read_line(outline, source, source.text, *line.span())
        else:
            outline.add(outline.formula(expanded(Lexer(source, *line.span()), macros), span, True))
        outline.line_break(Span(source, line.end(), line.end()))


def _kind(format: str | None, source: Source) -> str:
    if format is None:
        return _format_of(source)
    if format.lower().lstrip(".") not in FORMATS:
        raise unknown("format", format, FORMATS)
    return FORMATS[format.lower().lstrip(".")]


def _given(text: str, name: str) -> Source:
    if not isinstance(text, str):
        raise BetahatError(f"expected text, not {type(text).__name__}")
    if len(text) > limits.FILE_BYTES:
        raise BetahatError(f"{name} is {limits.TOO_LARGE}")
    return source_of(text, name)


def read_document(
    text: str, format: str | None = "tex", name: str = "<text>", macros: Paths = (), memo: Memo | None = None
) -> Document:
    """`format` is a file suffix, or None to tell it from the text. `macros` are files that define some.

    With the `memo` of an earlier version, the passages that have not changed keep their items.
    """
    source = _given(text, name)
    return _scan(source, _kind(format, source), _macros(macros), Folder(None), memo)


def read_file(
    path: str | os.PathLike[str],
    format: str | None = None,
    macros: Paths = (),
    text: str | None = None,
    memo: Memo | None = None,
) -> Document:
    """`-` is standard input. The format comes from the suffix, or failing that from the text.

    With `text`, the file is read as if it held that.
    """
    file = Path(path)
    if converter_of(file.name):
        return _scan(converted(os.fspath(path), text), CONVERTED_TEXT, _macros(macros), Folder(None), memo)
    if not format and (by_suffix := FORMATS.get(file.suffix[1:].lower())) != "txt":  # A .txt may hold LaTeX.
        format = by_suffix
    limit = limits.NOTEBOOK_BYTES if format == "ipynb" else limits.FILE_BYTES
    source = load(os.fspath(path), limit) if text is None else _given(text, os.fspath(path))
    folder = Folder(None if os.fspath(path) == "-" else file.parent)
    paths = _paths(macros)
    document = _scan(source, _kind(format, source), _macros(paths), folder, memo)
    if folder.path and not paths and lacks_macros(document) and (preamble := root_of(file)):
        inherited, folder = standard_macros(), Folder(folder.path)
        read_preamble(preamble, inherited, folder)
        return _scan(source_of(source.typed, source.name), "tex", inherited, folder, memo)
    return document


def read_formula(text: str, name: str = "<formula>") -> Math:
    """One formula in LaTeX or plain text, with or without its dollar signs."""
    source = _given(text, name)
    return free_formula(Span(source, 0, len(source.text)), STANDARD.scratch, latex_marks="\\")


def directive(text: str, name: str = "<declaration>", like: Document | None = None) -> Directive:
    """A declaration that stands in no file. Its formulas are read with the macros of the document `like`."""
    source = _given(text, name)
    start = len(source.text) - len(source.text.lstrip())
    return directive_at(Span(source, start, start + len(source.text.strip())), like and like.macros or STANDARD)


def read_expression(text: str, name: str = "<formula>") -> Node:
    """One expression with no relation sign. Raises ReadError."""
    math = read_formula(text, name)
    if not math.statements or isinstance(math.statements[0].sides[0], Blank) and not math.statements[0].relations:
        raise ReadError("there is no expression here", math.span)
    first, *others = math.statements
    if isinstance(first.sides[0], Unreadable):
        raise ReadError(first.sides[0].cause, first.sides[0].at)
    if first.relations:
        raise ReadError(f"expected an expression, without {first.relations[0].sign}", first.relations[0].span)
    extra = [*others, *(remark for remark in first.remarks if remark.kind != "brace")]
    if extra or first.words or first.label:
        raise ReadError("expected one expression and nothing else", extra[0].span if extra else math.span)
    return first.sides[0]
