"""What kind of document a template is: its markup, the size of its text, and whether it loads what we print with."""

from __future__ import annotations

import os
import re
from pathlib import Path

from betahat.errors import BetahatError
from betahat.typeset.formats import header

File = str | os.PathLike[str]

LATEX = "fragment"
MARKUPS = {
    **dict.fromkeys((".tex", ".ltx", ".rnw"), LATEX),
    **dict.fromkeys((".md", ".markdown", ".rmd"), "markdown"),
    ".qmd": "quarto",
}
_CLASS = re.compile(r"^[^%\r\n]*?\\documentclass\s*(?:\[([^\][]*)\])?\s*\{([^{}]*)\}", re.MULTILINE)
_STANDARD_CLASSES = ("article", "report", "book", "letter", "scrartcl", "scrreprt", "scrbook")
_MAY_LOAD_AMSMATH = re.compile(r"amsmath|mathtools|unicode-math|physics|empheq|\\input|\\include\b")


def markup_of(template: File, output: File | None = None) -> str:
    own = MARKUPS.get(Path(re.sub(r"(?i)\.(j2|jinja2?)$", "", str(template))).suffix.lower())
    suffix = Path(output).suffix.lower() if output else ""
    wanted = MARKUPS.get(suffix)
    if suffix and not wanted:
        raise BetahatError(f"cannot write {output}: a template gives .tex, .md or .qmd, for you to compile")
    if own and wanted and (own == LATEX) != (wanted == LATEX):
        raise BetahatError(f"cannot write {output}: the text of {template} is kept as it is, and not translated")
    if not (markup := wanted or own):
        raise BetahatError(f"cannot tell the format of {template}: name it like lecture.tex.j2, .md.j2 or .qmd.j2")
    return markup


def uncommented(text: str) -> str:
    return re.sub(r"(?<!\\)%[^\r\n]*", "", text)


def _class_of(text: str) -> tuple[str, str]:
    """Its options and its name."""
    return (found[1] or "", found[2]) if (found := _CLASS.search(text)) else ("", "")


def page_size(text: str, markup: str) -> tuple[float, float]:
    """In ems: what the opening comment says, or else that of the document class with its own margins."""
    options, name = _class_of(text) if markup == LATEX else ("", "")
    width, height = (32.5, 44) if markup == LATEX else (40, 60)
    if name == "beamer":
        width, height = 36 if "aspectratio=16" in options.replace(" ", "") else 28, 20
    size = {"width": 21 if "twocolumn" in options else width, "height": height} | header(text)
    if min(size["width"], size["height"]) < 15:
        raise BetahatError("width and height are in ems, and the nearest valid choice is 15")
    return size["width"], size["height"]


def has_fixed_frames(text: str) -> bool:
    """Whether what is too tall would run off the foot of a slide."""
    return _class_of(text)[1] == "beamer" and "allowframebreaks" not in text


def lacks_amsmath(text: str) -> bool:
    preamble = uncommented(text.partition(r"\begin{document}")[0])
    return _class_of(text)[1] in _STANDARD_CLASSES and not _MAY_LOAD_AMSMATH.search(preamble)
