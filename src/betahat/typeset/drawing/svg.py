"""A drawing as SVG, with its mathematics in MathML. Within a page it takes the page's colours and typeface."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from typing import Any

from betahat.typeset.drawing.paths import FONT, ROW, Drawing, Path, Words

_EM = 10.5  # Points to an em of the page, so that labels are a little smaller than its text.
_MARGIN = 4
# A file cannot know the theme of the page that shows it, so it brings its own paper.
_ALONE = "background:#fff;color:#1b1b1b;font-family:'Latin Modern Roman','STIX Two Text',Cambria,Georgia,serif"


def _path(path: Path, height: float) -> str:
    colour = f"#{path.colour}" if path.colour else "currentColor"
    runs = "".join("M" + " ".join(f"{x:.2f},{height - y:.2f}" for x, y in run) for run in path.runs)
    opening = f'<path d="{runs}"' + f' opacity="{path.shade}"' * (path.shade < 1)
    if path.filled:
        return f'{opening} fill="{colour}"/>'
    dash = f' stroke-dasharray="{" ".join(map(str, path.dash))}"' * bool(path.dash)
    return f'{opening} fill="none" stroke="{colour}" stroke-width="{path.width:.2f}"{dash}/>'


def _words(words: Words, height: float, marked: str) -> str:
    place, y = int(2 * words.anchor), height - words.y
    if "<" not in marked:
        anchor = ("start", "middle", "end")[place]
        return f'<text x="{words.x:.1f}" y="{y + 2.8:.1f}" text-anchor="{anchor}">{marked}</text>'
    room = 2 * words.width + ROW  # The reader's fonts may be wider than ours.
    style = f"line-height:{2 * ROW}px;white-space:pre;text-align:{('left', 'center', 'right')[place]}"
    marked = marked.replace("<math", '<math xmlns="http://www.w3.org/1998/Math/MathML"')
    return (
        f'<foreignObject x="{words.x - words.anchor * room:.1f}" y="{y - ROW:.1f}" width="{room:.0f}" '
        f'height="{2 * ROW}"><div xmlns="http://www.w3.org/1999/xhtml" style="{style}">{marked}</div></foreignObject>'
    )


def as_svg(drawing: Drawing, markup: Callable[[Any], str], description: str, alone: bool = False) -> str:
    """`alone` is for a file of its own."""
    width, height = round(drawing.width) + 2 * _MARGIN, round(drawing.height) + 2 * _MARGIN
    size = f'width="{1.6 * width:.0f}" height="{1.6 * height:.0f}"'
    style = _ALONE if alone else f"width:{width / _EM:.1f}em;max-width:100%;height:auto;overflow:visible"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-{_MARGIN} -{_MARGIN} {width} {height}" {size} '
            f'role="img" aria-label="{escape(description)}" style="{style}">',
            f'<g fill="currentColor" stroke-linecap="round" stroke-linejoin="round" style="font-size:{FONT}px">',
            *(_path(path, drawing.height) for path in drawing.paths),
            *(_words(words, drawing.height, str(markup(words.text))) for words in drawing.words),
            "</g></svg>",
        ]
    )
