"""Blanks out what is not the text of a Markdown file: code, pictures, comments, quote marks, contents, front matter.

Every character keeps its position, so spans still point into the file.
"""

from __future__ import annotations

import re

from betahat.reader.scanning.children import blanked_chunk
from betahat.reader.source import Span

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#\"'-]+.*:|#)(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?=\n|$)")
_QUOTE = re.compile(r"^(?: {0,3}>(?!=) ?)+", re.MULTILINE)
_HIDDEN = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,}|:{3,}(?=\{(?:math|include|code[-\w]*|eval-rst)\}))"
    r"(?P<language>[ \t]*\{.*|[^`\n]*)$|(?P<comment><!--)|<(?P<tag>script|style|pre|math|svg|figure)\b"
    r"|\\begin\{(?P<picture>(?:tikz)?picture)\}"
    r"|^[ \t]*(?P<rule>:{3,}(?:\{\w[\w:-]*\}|.*)|[-*+] \[[^\n=\]]{1,200}\]\(#[\w-]+\)$|\([\w:.-]+\)=[ \t]*$)",
    re.MULTILINE,
)
_MATHS = re.compile(r"math|\{\.?math\}.*")
_TEXT = re.compile(  # Raw TeX, and the blocks of bookdown and MyST.
    r"\{=(?:la)?tex\}|\{(?:note|admonition|tip|important|warning|hint|margin|sidebar|dropdown|toggle|prf:\w+|theorem|"
    r"lemma|corollary|proposition|conjecture|definition|example|exercise|hypothesis|proof|remark|solution|asis|block2?)\b.*"
)
_CODE = re.compile(
    r"\{ ?(?:\.|=(?!html)|(?:r|python|julia|stata|sas|octave|matlab|bash|sh|sql|js|ojs|css|stan|rcpp|tikz|dot|mermaid|"
    r"code|sourcecode|literalinclude|include|eval-rst|verbatim|comment|cat|webr|pyodide)\b)|[^{]|$",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\{[\w:-]+\}(.*)")  # A directive may have text on its first line.
_DELIMITER = re.compile(r"\$|\\[\[(]|\\begin\{|\{math\}")
# A drawing, an escaped sign, or one symbol or number with its accents.
_NO_STATEMENT = re.compile(
    r"(?s)<svg.*?</svg>|\\[$\\]|\$(?:\\(?:hat|bar|math\w+|boldsymbol|lambda|times)\b|[A-Za-z\d{}^_. -]){1,60}\$"
)
_UNLABELLED = {"", "text", "txt", "plain"}


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _is_text(language: str, body: str) -> bool:
    """A kind of block that we do not know is text if it may hold a formula."""
    return bool(_TEXT.fullmatch(language) or not _CODE.match(language) and _DELIMITER.search(body))


def _may_state(figure: str) -> bool:
    """A figure's words are about its own data, and not the model's set-up. But a formula in it must be read."""
    return bool(_DELIMITER.search(_NO_STATEMENT.sub("", figure)))


def front_matter_end(text: str) -> int:
    match = _FRONT_MATTER.match(text)
    return match.end() if match else 0


def blanked(text: str, keep_unlabelled: bool, origin: Span) -> tuple[str, int | None]:
    """The text, and where a comment or a code block opens that is never closed. A `math` block becomes `$$`.

    `origin` is where the text starts in its source, which is told what is skipped.
    """

    def at(offset: int) -> Span:
        return origin._replace(start=origin.start + offset)

    position = front_matter_end(text)
    text = _blank(text[:position]) + _QUOTE.sub(lambda marks: _blank(marks[0]), text[position:])
    parts = [text[:position]]
    while match := _HIDDEN.search(text, position):
        parts.append(text[position : match.start()])
        if match["rule"]:
            parts.append(_blank(match[0]))
            position = match.end()
            continue
        fence, language = match["fence"], (match["language"] or "").strip()
        pattern = rf"^[ \t]*{fence}{fence[0]}*[ \t]*$" if fence else "-->" if match["comment"] else f"</{match['tag']}>"
        pattern = rf"\\end\{{{match['picture']}\}}" if match["picture"] else pattern
        closing = re.compile(pattern, re.MULTILINE).search(text, match.end())
        if match["tag"] == "figure" and (closing is None or _may_state(text[match.end() : closing.start()])):
            parts.append(match[0])
            position = match.end()
            continue
        if closing is None:
            at(match.start()).skip_to(at(len(text)).start - 1)
            return "".join(parts) + _blank(text[match.start() :]), match.start()
        opening, body, end = _blank(match[0]), text[match.end() : closing.start()], _blank(closing[0])
        title = _TITLE.fullmatch(match["language"] or "")
        titled = opening[: len(opening) - len(title[1])] + title[1] if title else opening
        if _MATHS.fullmatch(language):
            options = re.sub(r"(?m)\A\s*---\n(?:.*\n)*?---$|^[ \t]*:\w+:.*", lambda option: _blank(option[0]), body)
            parts += ["$$", titled[2:], options, "$$", end[2:]]
        elif _is_text(language, titled + body):
            inner, unclosed = blanked(body, keep_unlabelled, at(match.end())) if len(fence) < 9 else (body, None)
            parts += [titled, inner if unclosed is None else body, end]
        elif fence and keep_unlabelled and language in _UNLABELLED:
            at(match.start()).skip_to(at(closing.start()).start)
            parts += [opening, body, end]
        else:
            at(match.start()).skip_to(at(closing.start()).start)
            chunk = text[match.start() : closing.end()]
            parts.append(_blank(chunk) if match["comment"] or language[:1] != "{" and fence else blanked_chunk(chunk))
        position = closing.end()
    return "".join(parts) + text[position:], None
