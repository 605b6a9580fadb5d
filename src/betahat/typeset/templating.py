"""Jinja templates: strict about undefined names, escaping for their format, and sandboxed if any is the user's.

HTML templates use Jinja's own delimiters. LaTeX and Markdown, where braces are common, use `<< value >>`,
`<% statement %>` and `<# comment #>`.
"""

from __future__ import annotations

import json
import os
import re
import traceback
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.files import accessing, read_text
from betahat.typeset import escaping
from betahat.typeset.formats import built_in, formats, header, suffix_of

Folder = str | os.PathLike[str] | None
FORMAT = 1
LARGEST_TEMPLATE = 1_000_000
_STANDARD_PAGE = {"width": 32.5, "height": 44.0}  # That of LaTeX's article class, in ems.

DELIMITERS: dict[str, Any] = {
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "block_start_string": "<%",
    "block_end_string": "%>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}
_ESCAPES = {".tex": escaping.tex, ".md": escaping.markdown, ".qmd": escaping.markdown}


def is_template(path: str | os.PathLike[str], folder: Folder) -> bool:
    """Whether a file at this path is, or would be, read as a template from the folder."""
    parent, name = os.path.split(os.path.realpath(path))
    return folder is not None and parent == os.path.realpath(folder) and f"{name}.j2" in built_in()


def _overrides(folder: Folder) -> tuple[tuple[str, str, str], ...]:
    """The name, path and text of each of the user's templates. A name may leave out `.j2`."""
    if folder is None:
        return ()
    with accessing("read the template folder", folder):
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    paths = {
        name.removesuffix(".j2") + ".j2": os.path.join(folder, name)
        for name in names
        if name.endswith(".j2") or f"{name}.j2" in built_in()
    }
    if paths.keys().isdisjoint(built_in()):
        if paths or names:
            raise BetahatError(f"{folder} overrides nothing: {unknown('template', [*paths, *names][0], built_in())}")
        return ()
    found = tuple((name, path, read_text(path, LARGEST_TEMPLATE).replace("\r\n", "\n")) for name, path in paths.items())
    for _, path, text in found:
        if (version := header(text).get("format", FORMAT)) != FORMAT:
            raise BetahatError(
                f"template {path} has format {version:g}, but this version of betahat reads format {FORMAT}"
            )
    return found


def page_size(name: str, templates: Folder) -> tuple[float, float]:
    """The width and height of a template's text, in ems. One that does not say, nor extend ours, has LaTeX's own."""
    size = header(built_in()[name])
    for own, path, text in _overrides(templates):
        if own == name:
            ours = f"betahat/{name}" in text or name not in ("article.tex.j2", "fragment.tex.j2")
            size = {**(size if ours else _STANDARD_PAGE), **header(text)}
            if min(size["width"], size["height"]) < 15:
                raise BetahatError(f"template {path}: width and height are in ems, and the nearest valid choice is 15")
    return size["width"], size["height"]


@lru_cache(maxsize=16)
def _environment(suffix: str, overrides: tuple[tuple[str, str, str], ...]) -> Any:
    from jinja2 import Environment, FunctionLoader, StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment
    from markupsafe import Markup

    own = {name: (text, path, None) for name, path, text in overrides}

    def source(name: str) -> Any:
        """`betahat/NAME` is always ours, so that an override can extend the template that it replaces."""
        ours = name.removeprefix("betahat/")
        return own.get(name) or ((built_in()[ours], ours, None) if ours in built_in() else None)

    escape: Callable[[str], str] | None = _ESCAPES.get(suffix)
    options: dict[str, Any] = {}
    if escape:
        escaped = lru_cache(maxsize=256)(lambda text: Markup(escape(text)))  # Most values are "" or " ".
        options = {**DELIMITERS, "finalize": lambda it: it if isinstance(it, Markup) else escaped(str(it))}
    # The sandbox doubles the time of a long system, and our own templates need none.
    environment = (ImmutableSandboxedEnvironment if overrides else Environment)(
        loader=FunctionLoader(source),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters.update(
        mathml=mathml, markdown=escaping.markdown, quoted=lambda text: Markup(json.dumps(str(text), ensure_ascii=False))
    )
    return environment


def _place(error: Exception) -> str:
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    inside = [frame for frame in frames if frame[0].removesuffix(".j2").endswith((".tex", "md", ".html", ".css"))]
    return f"{inside[-1][0]}, line {inside[-1][1]}" if inside else ""


def fill(name: str, templates: Folder = None, /, **values: Any) -> str:
    """Render the template `name`, such as "page.html.j2". One of that name in the folder `templates` wins.

    Every value is escaped, unless it is `markupsafe.Markup`.
    """
    overrides = _overrides(templates)
    alike = (formats()[one.markup].template for one in formats().values() if one.template == name)
    environment = _environment(suffix_of(next(alike, name)), overrides)
    for own, path, text in overrides:
        if own == name and not text.strip():
            raise BetahatError(f"template {path} is empty")
    try:
        return environment.get_template(name).render(**values)
    except Exception as error:  # A user's template can raise anything.
        if not overrides or isinstance(error, BetahatError):
            raise
        cause = f"there is no template {error}" if type(error).__name__ == "TemplateNotFound" else str(error)
        raise BetahatError(f"broken template {_place(error) or name}: {' '.join(cause.split())}") from None


def show(name: str, parts: Iterable[Any], **options: Any) -> str:
    """Just the parts, by the macro of a built-in template such as "parts.tex.j2"."""
    return str(_environment(suffix_of(name), ()).get_template(name).module.show(list(parts), **options))


@cache
def _converter() -> Any:
    from math_core import LatexToMathML

    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def mathml(latex: str, display: bool = False) -> Any:
    """LaTeX mathematics as MathML `Markup`, which browsers show offline. What cannot be converted is shown as code."""
    from markupsafe import Markup
    from math_core import LatexError

    # A font's prime is raised already, so browsers would raise it twice. Words and scripts are passed over.
    source = re.sub(
        r"\\text\{[^{}]*\}|_\{[^{}]*\}'|('(?!['^_]))", lambda at: r"{\prime}" if at[1] else at[0], str(latex)
    )
    try:
        converted = _converter().convert_with_local_state(source, displaystyle=display)
    except (LatexError, UnicodeError):
        return Markup('<code class="latex">{}</code>').format(latex)
    # Spaces come as no-break ones, which Latin Modern draws too wide. Only those at the ends of a text need be.
    return Markup(re.sub(r"(?<=[^>\s])\u00a0(?=[^<\s])", " ", converted))
