"""A lecturer's LaTeX in a topic. It reaches a LaTeX document as they wrote it, and nothing in it is checked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from betahat.lessons.own.formulas import TEX
from betahat.lessons.own.references import References
from betahat.typeset import Section, Verbatim

_COMMENT = r"(?<!\\)%.*"
_IN_ARTICLES = TEX[:2]
_NOT_ON_A_SLIDE = re.compile(r"\\verb|\\begin\{(?:verbatim|lstlisting|frame)")
_OPENS = re.compile(rf"{_COMMENT}|\\verb\|[^|]*\||\\\\|\\[{{}}]|(\{{|\\begin\b|\\\[)|(\}}|\\end\b|\\\])")
_HEADING = re.compile(
    r"\s*\\(?:chapter|(?:sub)*section)\*?\s*(?:\[[^\]]*\])?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
)
_BIBLIOGRAPHY = re.compile(r"(?m)^[ \t]*\\bibliography(style)?\{([^{}]*)\}")
_CITED = re.compile(r"\\(?:no)?cite[a-z]*\*?(?:\[[^\]]*\])*\{([^{}]*)\}")
_ONLY_IN_A_PREAMBLE = re.compile(r"\s*\\(?:usepackage|DeclareMathOperator|newtheorem)\b")
_OF_THE_DOCUMENT = re.compile(r"\s*(?:%|$|\\(?:documentclass|title|author|date|maketitle|tableofcontents)\b)")
_OF_THE_TEMPLATE = r"(?:geometry|hyperref|xcolor|amsmath|graphicx|parskip)"  # Other options for these would clash.


class Latex(str):
    """Marks text as the lecturer's own LaTeX. It is an item of a topic, or a value within a sentence or a reason."""

    def blocks(self) -> list[Any]:
        return latex_blocks([self], "LaTeX", Path(), titled=False)[1]

    def inline(self) -> Verbatim:
        from betahat.lessons.own.reading import Reader

        return Verbatim(str(self), TEX, Reader("LaTeX", self).text(self), _packages(self))


def _statements(text: str) -> Iterator[str]:
    """Lines, joined where a brace or an environment is open."""
    depth, lines = 0, []
    for line in text.splitlines():
        lines.append(line)
        depth += sum(bool(opening) - bool(closing) for opening, closing in _OPENS.findall(line))
        if depth <= 0:
            yield "\n".join(lines)
            depth, lines = 0, []
    yield from ["\n".join(lines)] * bool(lines)


def _packages(text: str) -> tuple[str, ...]:
    is_wanting = re.search(r"\\cite[pt]\b", text) and not re.search("natbib|biblatex", text)
    return (r"\makeatletter\@ifundefined{citep}{\usepackage[numbers]{natbib}}{}\makeatother",) * bool(is_wanting)


def _beside_ours(statement: str) -> str:
    """A line of their preamble, so that it can follow a template's."""
    if theorem := re.match(r"\s*\\newtheorem\*?\{(\w+)\}", statement):
        return f"\\ifcsname {theorem[1]}\\endcsname\\else\n{statement}\n\\fi"
    return re.sub(rf"(?<=\\usepackage)\[[^\]]*\](?=\{{{_OF_THE_TEMPLATE}\}})", "", statement)


def _paragraphs(statements: Sequence[str]) -> Iterator[str]:
    """A heading stands alone."""
    lines: list[str] = []
    for statement in [*statements, ""]:
        heading = _HEADING.match(statement)
        if lines and (heading or not statement.strip()):
            yield "\n".join(lines)
            lines = []
        if heading:
            yield heading[0].strip()
        lines += filter(str.strip, [statement[heading.end() if heading else 0 :]])


def _split(pieces: Sequence[Any]) -> tuple[list[str], list[Any]]:
    """The statements of the preamble, and the paragraphs and blocks of the body."""
    head: list[str] = []
    body: list[Any] = []
    for piece in pieces:
        if not isinstance(piece, str):
            body.append(piece)
            continue
        if start := re.search(r"(?m)^[^%\n]*?(\\begin\{document\})", piece):
            head, piece = [*_statements(piece[: start.start(1)])], piece[start.end() :]
        text, *after = re.split(r"(?m)^[ \t]*\\end\{document\}|\\end\{document\}\s*\Z", piece, maxsplit=1)
        statements = [one for one in _statements(text) if one.strip() not in (r"\maketitle", r"\tableofcontents")]
        head += filter(_ONLY_IN_A_PREAMBLE.match, statements)
        body += _paragraphs([one for one in statements if not _ONLY_IN_A_PREAMBLE.match(one)])
        if after:
            break
    return head, body


def _references(text: str, folder: Path) -> list[References]:
    commands = dict(_BIBLIOGRAPHY.findall(text))
    files = tuple((name.strip(), folder) for name in commands.get("", "").split(",") if name.strip())
    cited = frozenset(key.strip() for keys in _CITED.findall(text) for key in keys.split(","))
    return [References(files, cited, commands.get("style", "plain"))] if files else []


def latex_blocks(pieces: Sequence[Any], name: str, folder: Path, titled: bool = True) -> tuple[str, list[Any]]:
    """The title and the blocks of a file or a whole document, given as its text and the blocks that stand within it.

    If `titled`, a heading that comes before any text is the title.
    """
    from betahat.lessons.own.reading import Reader

    whole = "\n".join(piece for piece in pieces if isinstance(piece, str))
    head, body = _split([_BIBLIOGRAPHY.sub("", piece) if isinstance(piece, str) else piece for piece in pieces])
    title = next((given[1] for line in head if (given := re.match(r"(?s)\s*\\title\{(.*)\}", line))), "")
    preamble, reader = [line for line in head if not _OF_THE_DOCUMENT.match(line)], Reader(name, whole)
    reader.blocks("\n".join(preamble))  # For its macros.
    found: list[Any] = [Verbatim("", TEX, (), (*map(_beside_ours, preamble), *_packages(whole)), str(folder))]
    for part in body:
        if not isinstance(part, str):
            found.append(part)
        elif not (heading := _HEADING.fullmatch(part)):
            found.append(Verbatim(part, _IN_ARTICLES if _NOT_ON_A_SLIDE.search(part) else TEX, reader.blocks(part)))
        elif titled and not title and not any(getattr(block, "otherwise", True) for block in found):
            title = heading[1]
        else:
            found.append(Verbatim(part, _IN_ARTICLES, Section(Latex(heading[1]).inline(), [], numbered=False)))
    return Latex(title), [*found, *_references(whole, folder)]
