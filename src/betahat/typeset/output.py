"""The ways out: LaTeX for one thing, a document as text, and a document as a file."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy as sp

from betahat.errors import BetahatError, unknown
from betahat.files import write_file
from betahat.model import LinearModel, Variable
from betahat.model.equations import Equations
from betahat.notation import load
from betahat.typeset import document as d
from betahat.typeset import templating
from betahat.typeset.formats import formats, suffixes
from betahat.typeset.layout import displays, paging
from betahat.typeset.printing.formulas import Formulas, as_relation
from betahat.typeset.printing.latex import LatexPrinter
from betahat.typeset.printing.printer import NARROWEST
from betahat.typeset.statements import Relation
from betahat.typeset.templating import Folder

if TYPE_CHECKING:
    from betahat.typeset.layout.composing import Composition
    from betahat.typeset.layout.inline import Target

_BLOCKS = (d.Document, d.Section, d.Paragraph, d.Display, d.System, d.Steps, d.Tabular, d.Items, d.Callout, d.Exercise)


def _has_intercept(value: Any) -> bool:
    """With no model at hand, its variables tell. A bare k is taken to go with an intercept, as it does by default."""
    value = as_relation(value)
    if isinstance(value, Relation):
        return all(map(_has_intercept, value.sides))
    variables = value.atoms(Variable) if isinstance(value, sp.Basic) else ()
    return all(variable.labels.intercept for variable in variables if variable.name == "X")


def latex(
    obj: Any,
    notation: Any = "default",
    *,
    model: LinearModel | None = None,
    web: bool = False,
    width: float | None = NARROWEST,
) -> str:
    """LaTeX for an expression, a relation, a model or its equations, as mathematics with no dollar signs around it.

    A derivation, a fit or a document is prose as well, so it gives a fragment to paste into the text.
    Lines break at `width` ems, or never if it is None. `web` is for MathJax and KaTeX. `model` says whether k goes with
    an intercept, where the expression itself does not.
    """
    if isinstance(obj, (*_BLOCKS, d.Figure)) or callable(getattr(obj, "blocks", None)):
        return render(obj, "fragment", notation)
    if isinstance(obj, str):
        raise BetahatError("latex takes an expression, a model, a derivation or a fit, not text")
    model = model or (obj if isinstance(obj, LinearModel) else obj.model if isinstance(obj, Equations) else None)
    room = width or float("inf")
    printer = LatexPrinter(load(notation), model.intercept if model else _has_intercept(obj), web, room, shrinks=False)
    formulas = Formulas(printer, model)
    if isinstance(obj, (LinearModel, Equations)):
        return displays.as_aligned(displays.system(displays.overview(obj), formulas, room))
    items = obj if isinstance(obj, (list, tuple)) and obj else [obj]
    return displays.as_aligned(displays.display(d.Display(*items), formulas, room))


def composed(
    source: Any,
    markup: str,
    notation: Any,
    size: tuple[float, float],
    stem: str | None,
    known: Mapping[str, Target] | None = None,
) -> tuple[Composition, dict[str, bytes]]:
    """For a page of this size, with the pictures that must lie beside it. Without a `stem` for names there are none."""
    from betahat.typeset.layout.composing import Composition

    document = d.as_document(source)
    model = source if isinstance(source, LinearModel) else document.model
    web = formats()[markup].suffix != ".tex"
    width, height = size
    intercept = model.intercept if model else _has_intercept(source)
    printer = LatexPrinter(load(notation), intercept, web, width, float("inf") if web else height - 4, shrinks=not web)
    files: dict[str, bytes] = {}

    def figure(block: Any) -> str:
        if markup == "html" or (web and stem is None):
            return "data:image/svg+xml;base64," + b64encode(block.draw("svg")).decode()
        if stem is None:
            return ""
        kind, name = "svg" if web else "pdf", re.sub("[^A-Za-z0-9]+", "-", f"{stem}-{block.name}").strip("-")
        name += f"-{len(files) + 1}.{kind}" if f"{name}.{kind}" in files else f".{kind}"
        files[name] = block.draw(kind)
        return name

    return Composition(document, markup, Formulas(printer, model), figure, known), files


def _render(
    source: Any, format: str, notation: Any, templates: Folder, stem: str | None
) -> tuple[str, dict[str, bytes], list[str]]:
    """The text, the pictures that must lie beside it, and the folders of the files that the author's LaTeX reads."""
    if format not in formats():
        raise unknown("format", str(format), formats())
    _, template, markup = formats()[format]
    width, height = templating.page_size(template, templates)
    composition, files = composed(source, markup, notation, (width, height), stem)
    document, printer = composition.document, composition.formulas.printer
    inline, parts = composition.inline, composition.parts
    subtitle = document.subtitle or (document.blank and ("Solution" if document.solved else "Handout"))
    text = templating.fill(
        template,
        templates,
        title=inline.markup(document.title),
        plain_title=inline.plain(document.title),
        subtitle=inline.markup(subtitle),
        author=document.author,
        date=document.date,
        contents=[part for part in parts if part.kind == "heading" and part.number] if document.contents else [],
        handout=bool(document.blank),
        notation=printer.notation.title,
        parts=parts if printer.web or markup == "slides" else list(paging.pieces(parts, height / 2)),
        frames=paging.frames(parts, height) if markup == "slides" else [],
    )
    preamble = "".join(f"{line}\n" for line in dict.fromkeys(line for own in inline.own for line in own.preamble))
    macros = "".join(f"\\providecommand{{{one.command}}}{{{one.tex}}}\n" for one in printer.notation.commands)
    preamble, text = preamble + macros * (not printer.web), macros * (markup == "fragment") + text
    text = re.sub(r"(?m)^(?=\\begin\{document\})", lambda _: preamble, text, count=1) if preamble else text
    return text, files, [own.folder for own in inline.own if own.folder]


def render(source: Any, format: str = "fragment", notation: Any = "default", templates: Folder = None) -> str:
    """A document, blocks, or anything with `blocks()`, in a format such as fragment, article or html."""
    return _render(source, format, notation, templates, None)[0]


def write(
    source: Any, path: str | os.PathLike[str], notation: Any = "default", templates: Folder = None, tex: str = "article"
) -> None:
    """Write a file in the format of its suffix. `tex` is "article", "slides" or, for a .tex file, "fragment"."""
    target = Path(path)
    suffix = target.suffix.lower() or (".tex" if target.exists() and not target.is_file() else "")
    if suffix not in suffixes():
        raise BetahatError(f"cannot write {path}: {unknown('suffix', suffix, suffixes())}")
    format = tex if suffix == ".tex" or (suffix == ".pdf" and tex != "fragment") else suffixes()[suffix]
    if tex == "slides" != format:
        raise BetahatError(f"slides are written as .tex or .pdf, not {suffix}")
    if suffix in (".tex", ".pdf") and format in formats() and formats()[format].suffix != ".tex":
        raise BetahatError(f"cannot write {path}: {format} is not a LaTeX format")
    if not target.parent.is_dir():
        raise BetahatError(f"cannot write {path}: there is no folder {target.parent}")
    if templating.is_template(target, templates):
        raise BetahatError(f"cannot write {path}: in the template folder, a file of that name is a template")
    text, files, folders = _render(source, format, notation, templates, target.stem)
    if suffix == ".pdf":
        from betahat.typeset.pdf import compile_pdf

        write_file(target, compile_pdf(text, files, [*filter(None, [templates]), *folders]))
        return
    for name, content in files.items():
        write_file(target.with_name(name), content)
    write_file(target, text)
