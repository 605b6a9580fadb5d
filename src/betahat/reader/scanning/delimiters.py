"""Where a formula of a LaTeX file ends. One that is never closed ends where it plainly cannot go on."""

from __future__ import annotations

from betahat.reader import limits, symbols
from betahat.reader.formulas import next_token
from betahat.reader.scanning.outline import Outline
from betahat.reader.tex.stream import Stream
from betahat.reader.tex.tokens import BLANKS, PARAGRAPH, Token, environment

CLOSERS = {"$": "$", r"\(": r"\)", r"\[": r"\]"}
OUTER_DISPLAYS = symbols.DISPLAYS - {"aligned", "alignedat", "gathered", "multlined", "split"}

_INLINE = ("$", r"\(", r"\begin{math}")
_NEVER_INSIDE = {
    *symbols.commands("chapter section subsection subsubsection paragraph item question ["),
    r"\end{document}",
}
_MID_FORMULA = {"&", "=", "+", "\\\\", "$", r"\]", r"\label"}
_HOLD_TEXT = {*symbols.TEXTS, *symbols.commands("intertext shortintertext tag footnote")}
_BOXES = symbols.commands("colorbox fcolorbox parbox textcolor raisebox scalebox resizebox makebox")


def read_delimited(stream: Stream, opening: Token, outline: Outline) -> None:
    sign = "$$" if opening.text == "$" and stream.take("$", skip=False) else opening.text
    is_environment = opening.text not in CLOSERS
    closer = "\\end" + sign.removeprefix("\\begin") if is_environment else CLOSERS[opening.text]
    tokens, last = [opening] * is_environment, opening
    text_depth = nested = 0  # Only text may hold a $ of its own, so a lost brace does not hide the closing one.
    boxed = False
    while token := next_token(stream):
        text = token.text
        if text == closer and not nested and not (text == "$" and text_depth):
            if sign == "$$" and not stream.take("$", skip=False):
                break
            span = opening.span.to(stream.last if sign == "$$" else token.span)
            outline.maths(tokens + [token] * is_environment, span, display=sign not in _INLINE)
            return
        if text == "$" and not text_depth or _interrupts(stream, text, last.text, sign):
            break
        if text == "{":
            text_depth += bool(text_depth or last.text in _HOLD_TEXT or boxed)
        elif text == "}":
            text_depth -= text_depth > 0
        elif not text_depth and text.startswith("\\") and text not in (r"\linewidth", r"\textwidth"):
            boxed = text in _BOXES
        nested += (text == sign) - (text == closer) if is_environment else 0
        tokens.append(token)
        if len(tokens) > limits.DOCUMENT_SYMBOLS:
            outline.count(token.span, symbols=len(tokens))
        last = last if text in BLANKS or text == "*" and last.text == r"\tag" else token
    stream.push([token] if token else [])
    outline.lose(f"this {sign} is never closed", opening.span.to(last.span), opening.span)


def _interrupts(stream: Stream, text: str, last: str, sign: str) -> bool:
    if text == PARAGRAPH:  # TeX allows none in a formula, but one between rows does no harm.
        following = stream.peek()
        goes_on = following in _MID_FORMULA or following.startswith("\\end{")
        return sign in _INLINE or not (goes_on or last in ("\\\\", "$", r"\[") or last.startswith("\\begin{"))
    if text.startswith("\\end{"):
        return environment(text) not in symbols.DISPLAYS and environment(text) not in symbols.MATRICES
    if text.startswith("\\begin{") and sign.startswith("\\begin{"):
        return environment(text) in OUTER_DISPLAYS and last != sign
    return text in _NEVER_INSIDE
