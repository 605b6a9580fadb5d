"""A drawing in LaTeX's own `picture` environment, with its paths as PDF operators.

So it needs no package and no second file, and goes into any document, under pdfLaTeX, LuaLaTeX or XeLaTeX.
"""

from __future__ import annotations

from collections.abc import Callable
from textwrap import wrap
from typing import Any

from betahat.typeset.drawing import FONT, ROW, Drawing, Path

_LITERAL = (
    r"\def\paths#1{\special{pdf:content #1}}\ifdefined\pdfextension\def\paths{\pdfextension literal}\fi"
    "\n"
    r"\ifdefined\pdfliteral\ifnum\pdfoutput>0 \let\paths\pdfliteral\fi\fi"
)


def _operators(path: Path) -> str:
    """A shade is mixed with white, since transparency would need a resource of the page."""
    channels = (1 - (path.shade or 1) * (1 - byte / 255) for byte in bytes.fromhex(path.colour))
    colour = " ".join(f"{channel:.2f}" for channel in channels)
    state = f"{path.width:.2f} w [{' '.join(map(str, path.dash))}] 0 d" + f" {colour} RG {colour} rg" * bool(colour)
    runs = (f"{x:.2f} {y:.2f} {'l' if place else 'm'}" for run in path.runs for place, (x, y) in enumerate(run))
    return f"q {state} {' '.join(runs)} {'f' if path.shade else 'S'} Q"


def as_tex(drawing: Drawing, markup: Callable[[Any], str]) -> str:
    side = {0: "[l]", 0.5: "", 1: "[r]"}
    return "\n".join(
        [
            rf"{{\setlength{{\unitlength}}{{1bp}}\begin{{picture}}({drawing.width:.0f},{drawing.height:.0f})",
            _LITERAL + rf"\fontsize{{{FONT}}}{{{ROW}}}\selectfont",
            r"\put(0,0){\paths{q 1 J 1 j",
            *(line for path in drawing.paths for line in wrap(_operators(path), 120, break_on_hyphens=False)),
            "Q}}",
            *(
                rf"\put({words.x:.1f},{words.y - 2.5:.1f}){{\makebox[0pt]{side[words.anchor]}{{{markup(words.text)}}}}}"
                for words in drawing.words
            ),
            r"\end{picture}}",
        ]
    )
