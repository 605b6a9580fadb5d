r"""Text inside a formula: `\text{SSE}` is a name, `\textbf{X'X}` mathematics, and `\text{since $MX = 0$}` both."""

from __future__ import annotations

import re

from betahat.reader import symbols
from betahat.reader.glyphs.cursor import Cursor
from betahat.reader.glyphs.glyph import TYPED_SPACE, WIDE_SPACE, Glyph, first_word
from betahat.reader.source import ReadError, Span
from betahat.reader.tex.tokens import BLANKS, Fault, Token

_NAME = re.compile(r"[^\W\d](?:[\w.-]*\w)?|[a-zA-Z](?:\.[a-zA-Z])+\.")
_NUMBER = re.compile(r"[0-9]{0,50}\.?[0-9]{1,50}")
_SYMBOLS = re.compile(r"[a-zA-Z0-9 '=+/()\[\]|,.-]+")
_FUNCTIONS = {
    *("Var", "var", "Cov", "cov", "Corr", "corr", "log", "exp", "det", "rank", "trace", "diag", "Sxx", "Sxy", "Syy"),
}
_SPOKEN = {"times": "×", "plus": "+", "minus": "-", "equals": "=", "divided by": "/", "if and only if": "⇔"}
_CLOSERS = {"$": "$", r"\(": r"\)"}


def _is_braced_bracket(setter: Cursor) -> bool:
    """As in g{[}a{]}, where the braces only keep it from being an optional argument."""
    return setter.closing() == setter.index + 1 and setter.tokens[setter.index].text in ("[", "]")


def text_argument(setter: Cursor, owner: Token, font: str) -> None:
    """Set an argument in text mode."""
    pieces: list[Token] = []

    def flush() -> None:
        if pieces:
            _set(setter, "".join(piece.text for piece in pieces), pieces[0].span.to(pieces[-1].span))
            pieces.clear()

    def step() -> None:
        token = setter.tokens[setter.index]
        text = token.text
        setter.index += 1
        if text in BLANKS or text in symbols.SPACES:
            pieces.append(Token(" ", token.span))
        elif text in _CLOSERS:
            flush()
            closers = (i for i in range(setter.index, setter.end) if setter.tokens[i].text == _CLOSERS[text])
            end = next(closers, None)
            if end is None:
                setter.index = setter.end
                raise ReadError(f"this {text} is never closed", token.span)
            setter.within(end, "bold" if setter.font == "bold" else "")
        elif text in (r"\ref", r"\eqref", r"\cref"):
            pieces.append(Token(f"({setter.skip_argument()})", setter.since(token)))
        elif text in (r"\hyperlink", r"\hypertarget"):
            setter.skip_argument()
        elif text == "{" and pieces and pieces[-1].text.isalnum() and _is_braced_bracket(setter):
            pieces.append(setter.tokens[setter.index])
            setter.index += 2
        elif text == "{":
            setter.within(setter.closing(), step=step)
        elif len(text) == 2 and text[0] == "\\" and text[1] in "%&_#$'\"`":
            pieces.append(Token(text[1].strip("'\"`"), token.span))
        elif text.startswith("\\") or text in ("^", "_") and token.depth or isinstance(token, Fault):
            flush()
            setter.index -= 1
            setter.step()
        else:
            pieces.append(token)
        if setter.index >= setter.end:
            flush()

    first = len(setter.row)
    setter.inline(owner, "bold" if setter.font == "bold" else font, step)
    setter.cover(first, owner)
    own = setter.row[first:]
    if first and setter.row[first - 1].kind == "gap" and own and own[0].kind != "text" and own[-1].kind == "text":
        setter.row.insert(first, Glyph("text", "", owner.span))  # A remark that opens with a formula is still one.


def _is_mathematics(text: str) -> bool:
    """Symbols that were only put in text for its font. A bracketed label, such as (A2), is not."""
    words = re.findall(r"[^\W\d_]+", text)
    if any(
        word in symbols.LINKING or len(word) > 2 and word[1:].islower() and word not in _FUNCTIONS for word in words
    ):
        return False
    is_label = text[0] in "([" and not re.search("['=+]| - ", text)
    return len(text) > 1 and not is_label and bool(re.search(r"['=+/(\[]| - ", text) and _SYMBOLS.fullmatch(text))


def _set(setter: Cursor, written: str, span: Span) -> None:
    text, bold = " ".join(written.split()), setter.font == "bold"
    if written.startswith(" "):
        setter.space = WIDE_SPACE
    if not text:
        return
    last = setter.row[-1] if setter.row else None
    if text in symbols.SIMPLE or text in _SPOKEN:
        setter.symbol(Token(_SPOKEN.get(text, text), span))
    elif last and last.kind == "letter" and re.fullmatch("-[a-z]+", written):  # p\text{-value}
        last.kind, last.text, last.detail, last.span = "word", last.text + text, "roman", last.span.to(span)
    elif _NUMBER.fullmatch(text):
        setter.emit("number", text, span, "bold" if bold else "")
    elif text.replace(" ", "") in symbols.BIG_WORDS:
        setter.word(text.replace(" ", ""), span)
    elif _is_mathematics(text):
        for piece in re.findall(r"[^\W\d_]+|[0-9]{0,50}\.?[0-9]{1,50}|.", text):
            if piece == " ":
                setter.space = TYPED_SPACE
            elif piece == "'":
                setter.emit("sup", "", span, "", [Glyph("mark", piece, span)])
            else:
                _set(setter, piece, span)
    elif not _NAME.fullmatch(text) or first_word(text) in symbols.LINKING and not text.isupper():
        setter.emit("text", text, span)
    elif bold and text.isalpha() and len(text) < 4:
        setter.letters(Token(text, span, 1))
    else:
        setter.word(text, span)
    if written.endswith(" "):
        setter.space = WIDE_SPACE
