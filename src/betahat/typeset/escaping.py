"""Plain text made safe for each format. Whatever a user typed is shown as typed."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_TEX = {
    **{char: "\\" + char for char in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"{\ttfamily\char34}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "—": "---",
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # TeX has no commands for these Greek letters.
    "¢": r"\textcent{}",
    "¥": r"\textyen{}",
    "€": r"\texteuro{}",
    "²": r"\textsuperscript{2}",
    "³": r"\textsuperscript{3}",
    "¹": r"\textsuperscript{1}",
    "\u00a0": "~",
}
_SYMBOLS = {
    "−": "-",
    "′": "{}'",
    "¬": r"\neg",
    "∌": r"\not\ni",
    "≈": r"\approx",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "×": r"\times",
    "·": r"\cdot",
    "→": r"\to",
    "∞": r"\infty",
    "∂": r"\partial",
    "√": r"\surd",
    "‖": r"\|",
    "⋯": r"\cdots",
    "ε": r"\varepsilon",
    "⁻": "{}^{-}",
    "ᵀ": "{}^{T}",
    "𝟏": r"\mathbf{1}",
    **{char: f"{{}}_{{{unicodedata.normalize('NFKC', char)}}}" for char in "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖ"},
}
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}
# A fragment may be pasted into a document whose fonts are in OT1.
_ONLY_IN_T1 = re.compile(r"\\(?:k|textogonekcentered|th|TH|dh|DH|dj|DJ|ng|NG|guil\w+|quot\w+base)\b")
_PIECE = re.compile(r".[\u0300-\u036f]*", re.DOTALL)


def _label(text: str) -> str:
    return "".join(f"{{[}}U+{ord(char):04X}{{]}}" for char in text)


@lru_cache(maxsize=4096)
def _tex_character(piece: str) -> str:
    """A character with its combining marks."""
    if piece in _TEX or piece.isascii():
        return _TEX.get(piece, piece if piece.isprintable() else " ")
    if piece in _SYMBOLS:
        return rf"\ensuremath{{{_SYMBOLS[piece]}}}"
    if piece[-1] in _ACCENTS and len(piece) > 1:
        base = _tex_character(piece[:-1]).removeprefix(r"\ensuremath")
        return rf"\ensuremath{{\{_ACCENTS[piece[-1]]}{{{base}}}}}" if piece[0].isalpha() else _label(piece)
    if len(piece) > 1 or unicodedata.combining(piece):  # A mark with no letter that it is known to go on.
        return "".join(_label(char) if unicodedata.combining(char) else _tex_character(char) for char in piece)
    import latexcodec  # noqa: F401  (It registers the codec.)

    try:
        encoded = piece.encode("latex").decode("ascii")
    except UnicodeError:
        return " " if piece.isspace() else _label(piece)
    if _ONLY_IN_T1.match(encoded):
        return rf"{{\fontencoding{{T1}}\selectfont{encoded}}}"
    return rf"\ensuremath{{{encoded.strip('$')}}}" if encoded.startswith("$") else f"{{{encoded}}}"


def tex(text: str) -> str:
    """For running text in LaTeX. A character that pdfLaTeX lacks is labelled by its code point."""
    escaped = "".join(map(_tex_character, _PIECE.findall(unicodedata.normalize("NFC", text))))
    # Ligatures would merge these. The dashes that we made ourselves are told apart by the source.
    return re.sub(r"(?<=([-,']))(?=\1)", "{}", escaped) if re.search("--|,,|''", text) else escaped


def tex_words(text: str) -> str:
    """For text inside mathematics, in LaTeX."""
    return rf"\text{{{tex(text)}}}"


_IN_BROWSERS = {
    **{char: "\\" + char for char in "#%&_{}"},
    "$": r"\$",
    "\\": r"\backslash ",
    "^": r"{\wedge}",
    "~": r"{\sim}",
    "<": "{ < }",
    ">": "{ > }",
    "|": r"\vert ",
    "`": r"{\backprime}",
    "*": r"{\ast}",
}


def web_words(text: str) -> str:
    """For text inside mathematics, in MathJax, KaTeX and MathML. They share no escapes within `\\text`."""
    pieces = re.split(r"([#$%&_{}\\^~<>|`*])", " ".join(text.splitlines()))
    return "".join(_IN_BROWSERS.get(piece) or rf"\text{{{piece}}}" for piece in pieces if piece)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#$|&~^@{}]", r"\\\g<0>", " ".join(text.splitlines()))


def markdown_line(marked: str) -> str:
    """Text that opens a line must not read as a list, a rule or code."""
    return re.sub(r"^(\d*)([-+:]|(?<=\d)[.)])(?= |:|-|$)", r"\1\\\2", marked.lstrip())
