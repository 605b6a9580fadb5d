"""Unicode's raised, lowered, accented and bold letters, spelled as LaTeX would have them."""

from __future__ import annotations

import unicodedata
from functools import lru_cache

from betahat.reader.symbols import SIMPLE
from betahat.reader.tex.tokens import Token, made

_ACCENTS = {
    "\u0302": r"\hat", "ˆ": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar", "¯": r"\bar",
    "\u0307": r"\dot", "\u030c": r"\check", "\u20d7": r"\vec",
}  # fmt: skip
_SPELLINGS = {"′": "'", "’": "'", "‘": "'", "ʹ": "'", "´": "'", "ʼ": "'", "″": "''", "√": r"\sqrt", "ᐟ": "^{/}"}
_FONTS = {"BOLD": r"\mathbf", "DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal"}


@lru_cache(maxsize=1024)
def _spelling(character: str) -> str:
    if character in _SPELLINGS or character in SIMPLE:
        return _SPELLINGS.get(character, character)
    form, plain = unicodedata.decomposition(character), unicodedata.normalize("NFKC", character)
    if form.startswith(("<super>", "<sub>")):
        return f"{'^' if form.startswith('<super>') else '_'}{{{plain}}}"
    if form.startswith("<fraction>"):
        return r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
    if form.startswith("<font>"):
        font = next((font for word, font in _FONTS.items() if word in unicodedata.name(character)), "")
        return f"{font}{{{plain}}}" if font else plain
    letter, *accents = list(unicodedata.normalize("NFD", plain))
    if len(accents) == 1 and accents[0] in _ACCENTS and letter.isalpha():
        return f"{_ACCENTS[accents[0]]}{{{letter}}}"
    return plain if plain not in "{}%\\#$" and len(plain) == 1 else character


def last_symbol(tokens: list[Token]) -> list[Token]:
    """Remove and return the last letter, command or `\\command{letter}`."""
    if len(tokens) >= 4 and tokens[-1].text == "}" and tokens[-3].text == "{" and tokens[-4].text.startswith("\\"):
        return [tokens.pop() for _ in range(4)][::-1]
    last = tokens.pop()
    if len(last.text) > 1 and last.text.isalpha():
        tokens.append(last.part(0, -1))
        return [last.part(len(last.text) - 1)]
    return [last]


def respelled(tokens: list[Token]) -> list[Token]:
    if "".join([token.text for token in tokens]).isascii():
        return list(tokens)
    result: list[Token] = []
    script = ""  # The kind of script that the previous character was, so that ⁻¹ is one.
    for token in tokens:
        if token.text.isascii() or len(token.text) > 1:
            result.append(token)
            script = ""
        elif token.text in _ACCENTS and result:
            base = last_symbol(result)
            span = base[0].span.to(token.span)
            result += [*made(_ACCENTS[token.text] + "{", span), *base, *made("}", span)]
            script = ""
        else:
            spelling = _spelling(token.text)
            if script and spelling.startswith(script):
                result.pop()
                result += made(spelling[2:], token.span)
            else:
                result += [token] if spelling == token.text else made(spelling, token.span)
            script = spelling[:2] if spelling[0] in "^_" else ""
    return result
