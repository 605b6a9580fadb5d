"""Where each value stands in the lecturer's text: among words, in mathematics, in code or in a comment.

The text is given with `SLOT` in place of each value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum

SLOT = "\0"
Mode = Enum("Mode", "TEXT INLINE DISPLAY CODE COMMENT HEADER")

_DISPLAYS = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|IEEEeqnarray|dmath|empheq)\*?"
_LATEX = re.compile(
    rf"""(?P<COMMENT>%[^\r\n]*+ | \\begin\{{comment\}}.*?(?:\\end\{{comment\}}|\Z))
       | (?P<CODE>\\begin\{{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted)\}}.*?(?:\\end\{{(?P=verbatim)\}}|\Z)
           | \\(?:verb\*?|lstinline)(?P<bar>[^a-zA-Z\s{{[])[^\r\n]{{,999}}?(?P=bar) | \\(?:url|href)\{{[^{{}}]*+\}}
           | <<[^<>\r\n]*+>>=[ \t]*[\r\n].*?(?:[\r\n]@|\Z))
       | (?P<DISPLAY>\\\[ | \\begin\ *\{{{_DISPLAYS}\}}) | (?P<INLINE>\\\( | \\begin\{{math\}})
       | (?P<TEXT>\\[\])] | \\end\ *\{{(?:{_DISPLAYS}|math)\}})
       | (?P<words>\\(?:text(?!style|color)[a-z]*|[mhf]box|(?:short)?intertext|tag\*?|emph)\s*\{{)
       | (?P<paragraph>\n[ \t]*+\r?\n) | (?P<maths>\\ensuremath\s*\{{) | \\[^\0] | [{{}}$\0]""",
    re.VERBOSE | re.DOTALL,
)
_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\r?\n).)"
_MARKDOWN = re.compile(
    rf"""(?P<HEADER>\A---[ \t]*\r?\n(?=\S).*?\n(?:---|\.\.\.)[ \t]*\r?$)
       | (?P<CODE>^[ \t>]*(?P<fence>```++|~~~++)[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)
           | (?<!`)(?P<ticks>`++){_IN_PARAGRAPH}{{1,999}}?(?<!`)(?P=ticks)(?!`))
       | (?P<COMMENT><!--.*?(?:-->|\Z))
       | (?P<DISPLAY>\$\$.+?\$\$ | \\begin\{{(?P<name>{_DISPLAYS})\}}.*?(?:\\end\{{(?P=name)\}}|\Z))
       | (?P<INLINE>\$(?!\s)(?:\\.|(?![$\\]){_IN_PARAGRAPH})++(?<!\s)\$(?!\d)   # As Pandoc has it: $5 is money.
           | \$\ [^$\r\n]*+(?<=\ )\$(?!\d) | \\\((?:(?!\\\()[^\r\n])*?\\\))
       | \\[^\0] | \0""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def in_latex(text: str, base: Mode = Mode.TEXT) -> Iterator[Mode]:
    """A closing brace restores the mode, so what a macro's definition opens does not stay open."""
    outer: list[Mode] = []
    mode, doubled = base, -1
    for token in _LATEX.finditer(text):
        kind, mark = token.lastgroup, token[0]
        if kind in ("COMMENT", "CODE"):
            yield from [Mode[kind]] * mark.count(SLOT)
        elif kind in ("DISPLAY", "INLINE", "TEXT"):
            mode = Mode[kind]
        elif kind == "paragraph":  # A macro may have closed the formula unseen.
            mode = base
        elif kind or mark == "{":
            outer.append(mode)
            mode = {"words": Mode.TEXT, "maths": Mode.INLINE}.get(kind or "", mode)
        elif mark == "}" and outer:
            mode = outer.pop()
        elif mark == "$" and token.start() != doubled:
            is_display = mode is not Mode.INLINE and text.startswith("$", token.end())
            doubled = token.end() if is_display else -1
            mode = Mode.TEXT if mode is not Mode.TEXT else Mode.DISPLAY if is_display else Mode.INLINE
        elif mark == SLOT:
            yield mode


def in_markdown(text: str) -> Iterator[tuple[Mode, bool]]:
    """Each mode, and whether it lies within a formula, as the words in \\text{...} do."""
    for token in _MARKDOWN.finditer(text):
        mode = Mode[token.lastgroup or "TEXT"]
        if mode in (Mode.INLINE, Mode.DISPLAY):
            yield from ((inner, True) for inner in in_latex(token[0].strip("$"), mode))
        else:
            yield from [(mode, False)] * token[0].count(SLOT)
