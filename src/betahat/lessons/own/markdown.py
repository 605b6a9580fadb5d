"""A lecturer's Markdown in a topic. It reaches a Markdown or Quarto document as they wrote it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup

from betahat.errors import BetahatError
from betahat.lessons.own.formulas import MARKDOWN, TEX, citation, displayed, inline
from betahat.lessons.own.latex import Latex
from betahat.lessons.own.references import References
from betahat.rewrite import Words
from betahat.typeset import Code, Emphasis, Items, Paragraph, Section, Strong, Tabular, Verbatim, escaping

_FRONT = re.compile(r"---\n(.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_NOT_MARKDOWN = re.compile(
    r"""(?<!`)(?P<code>`{1,9}+)(?!`).*?(?P=code) | \\\$
      | \$\$(?P<display>.+?)\$\$(?:[ ]*\{\#[\w-]+\})?
      | \$(?=\S)(?P<inline>(?:\\.|[^$\\\n]|\n(?!\n))+?)(?<=\S)\$(?!\d)
      | \[(?P<keys>@[\w:.-]+(?:;\s*@[\w:.-]+)*)(?:,\s*(?P<note>[^\]]*))?\]""",
    re.VERBOSE | re.DOTALL,
)
_STYLES = {"em": Emphasis, "strong": Strong}


class _Reader:
    """Formulas and citations are set aside while the Markdown is parsed, each for a mark on as many lines."""

    def __init__(self, has_bibliography: bool) -> None:
        self.has_bibliography = has_bibliography
        self.aside: list[Any] = []
        self.cited: set[str] = set()

    def _mark(self, found: re.Match[str]) -> str:
        if found["keys"] and self.has_bibliography:
            keys, note = re.findall(r"@([\w:.-]+)", found["keys"]), found["note"] or ""
            self.cited.update(keys)
            option = f"[{{{escaping.tex(note)}}}]" * bool(note)
            self.aside.append(Verbatim(rf"\cite{option}{{{','.join(keys)}}}", TEX, citation(keys, note)))
        elif found["display"] or found["inline"]:
            self.aside.append(displayed(found["display"].strip()) if found["display"] else inline(found["inline"]))
        else:
            return found[0]
        return f"\ue000{len(self.aside) - 1}\ue001" + "\n\ue002" * found[0].count("\n")

    def text(self, node: SyntaxTreeNode) -> Any:
        inside = tuple(map(self.text, node.children))
        if node.type == "text":
            parts = re.split(r"\ue000(\d+)\ue001", node.content.replace("\ue002", ""))
            return tuple(self.aside[int(part)] if place % 2 else part for place, part in enumerate(parts))
        if node.type in ("code_inline", "fence", "code_block"):
            return Code(node.content)
        if node.type == "link":
            return inside, " (", Code(str(node.attrs["href"])), ")"
        if node.type == "image":
            source = str(node.attrs["src"])
            on_the_web = Verbatim(Markup('<img src="{}" alt="{}">').format(source, node.content), ("html",))
            return Verbatim(rf"\includegraphics[width=0.7\linewidth]{{{source}}}", TEX, on_the_web)
        if node.type in _STYLES:
            return _STYLES[node.type](inside)
        return (*inside, " " * (node.type in ("softbreak", "hardbreak", "paragraph")))

    def _block(self, node: SyntaxTreeNode) -> Any:
        if node.type.endswith("_list"):
            return Items([*map(self.text, node.children)], numbered=node.type == "ordered_list")
        if node.type == "table":
            header, *rows = ([*map(self.text, row.children)] for part in node.children for row in part.children)
            return Tabular(header, rows)
        return Paragraph(self.text(node))

    def blocks(self, text: str) -> list[Any]:
        lines, marked = text.split("\n"), _NOT_MARKDOWN.sub(self._mark, re.sub("[\ue000-\ue002]", "", text))
        parser = MarkdownIt("commonmark", {"html": False}).enable("table")
        found: list[Any] = []
        for node in SyntaxTreeNode(parser.parse(marked)).children:
            written = "\n".join(lines[slice(*node.map or ())]).rstrip()
            heading = Section(self.text(node), [], numbered=False)
            found.append(heading if node.type == "heading" else Verbatim(written, MARKDOWN, self._block(node)))
        return found


def markdown_blocks(pieces: Sequence[Any], name: str, folder: Path) -> tuple[str, list[Any]]:
    """The title and the blocks of a file, given as its text and the blocks that stand within it."""
    pieces, settings = list(pieces), {}
    if isinstance(pieces[0], str) and (front := _FRONT.match(pieces[0])):
        try:
            settings, pieces[0] = dict(yaml.load(front[1], yaml.BaseLoader)), pieces[0][front.end() :]
        except (yaml.YAMLError, TypeError, ValueError):
            raise BetahatError(f"{name} opens with a YAML header that cannot be read") from None
    files = settings.get("bibliography", [])
    files = [str(file).removesuffix(".bib") for file in ([files] if isinstance(files, str) else files)]
    reader = _Reader(bool(files))
    title = str(settings.get("title", ""))
    if (
        not title
        and isinstance(pieces[0], str)
        and (heading := re.match(r"\s*#+ +(.*?)(?: *\{#.*\})? *$", pieces[0], re.M))
    ):
        title, pieces[0] = heading[1], pieces[0][heading.end() :]
    found = [block for piece in pieces for block in (reader.blocks(piece) if isinstance(piece, str) else [piece])]
    if reader.cited:
        found.append(References(tuple((file, folder) for file in files), frozenset(reader.cited)))
    parts = (Latex(part) if place % 2 else part for place, part in enumerate(re.split(r"(\$\S(?:[^$]*\S)?\$)", title)))
    return Words(*parts), [Verbatim("", TEX, (), folder=str(folder)), *found]
