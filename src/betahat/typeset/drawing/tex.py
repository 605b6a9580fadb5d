"""A drawing in LaTeX's own `picture` environment, with its paths as PDF operators.

So it needs no package and no second file, and goes into any document, under pdfLaTeX, LuaLaTeX or XeLaTeX.
"""

from __future__ import annotations

from collections.abc import Callable
from textwrap import wrap
from typing import Any

from betahat.typeset.drawing.paths import FONT, ROW, Drawing, Path

# No macro has a parameter, which a Beamer frame would refuse.
_LITERAL = r"""\def\literal{\special{pdf:content \paths}}
\ifdefined\pdfextension\def\literal{\pdfextension literal{\paths}}\fi
\ifdefined\pdfliteral\ifcase\pdfoutput\else\def\literal{\pdfliteral{\paths}}\fi\fi"""


def _operators(path: Path) -> str:
    """A shade is mixed with white, since transparency would need a resource of the page."""
    channels = (1 - path.shade * (1 - byte / 255) for byte in bytes.fromhex(path.colour or "000000"))
    colour = " ".join(f"{channel:.2f}" for channel in channels)
    state = f"{path.width:.2f} w [{' '.join(map(str, path.dash))}] 0 d"
    state += f" {colour} RG {colour} rg" * bool(path.colour or path.shade < 1)
    runs = (f"{x:.2f} {y:.2f} {'l' if place else 'm'}" for run in path.runs for place, (x, y) in enumerate(run))
    return f"q {state} {' '.join(runs)} {'f' if path.filled else 'S'} Q"


def as_tex(drawing: Drawing, markup: Callable[[Any], str], caption: Any) -> str:
    """The caption hangs from the environment, so that the checker passes over both, and a strut makes room for it."""
    side = {0: "[l]", 0.5: "", 1: "[r]"}
    return "\n".join(
        [
            r"\begin{center}\smallskip\setlength{\unitlength}{1bp}%",
            rf"\begin{{picture}}({drawing.width:.0f},{drawing.height:.0f})",
            r"\def\paths{q 1 J 1 j",
            *(line for path in drawing.paths for line in wrap(_operators(path), 120, break_on_hyphens=False)),
            "Q}",
            _LITERAL,
            rf"\sbox2{{\parbox[t]{{0.9\linewidth}}{{\centering\small {markup(caption)}}}}}",
            r"\global\dimen1=\dimexpr\dp2+14bp\relax",
            rf"\put(0,0){{\literal}}\put({drawing.width / 2:.1f},-14){{\makebox[0pt]{{\usebox2}}}}",
            rf"\fontsize{{{FONT}}}{{{ROW}}}\selectfont",
            *(
                rf"\put({words.x:.1f},{words.y - 2.5:.1f}){{\makebox[0pt]{side[words.anchor]}{{{markup(words.text)}}}}}"
                for words in drawing.words
            ),
            r"\end{picture}\rule[-\dimen1]{0pt}{0pt}\par\medskip",
            r"\end{center}",
        ]
    )
