"""How each command that takes arguments is set: one function each, which `Typesetter` finds in `HANDLERS`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from betahat.reader import symbols
from betahat.reader.glyphs.brackets import nested
from betahat.reader.glyphs.cursor import Cursor
from betahat.reader.glyphs.glyph import SCRIPTS, WIDE_SPACE, Glyph, flat_text
from betahat.reader.glyphs.relations import annotate
from betahat.reader.glyphs.words import text_argument
from betahat.reader.source import ReadError
from betahat.reader.tex import tokens
from betahat.reader.tex.tokens import Token

_LENGTH = re.compile(r"\s*[-+]?[\d.]*\s*(?:pt|em|ex|mm|cm|in|mu|bp|px|\\[a-z]+skip|\\jot)\s*")
_NOT_SYMBOLS = {"^": "hat", r"\wedge": "hat", r"\sim": "tilde", "-": "bar", r"\rightarrow": "vec", r"\to": "vec"}


def _script(setter: Cursor, token: Token) -> None:
    def content() -> None:
        setter.lists += 1
        setter.font = "" if setter.font == "bold" else setter.font
        negative = setter.peek() == "-" and setter.ahead(2)[1:].isdigit()  # ^-1 can only mean ^{-1}.
        if negative:
            setter.step()
        single = setter.peek().isdigit()
        setter.inline(token)
        if single and setter.ahead(1).isdigit():
            raise ReadError(f"only one digit follows {token.text} unless there are braces", setter.since(token))

    font, setter.scripts = setter.font, setter.scripts + 1
    try:
        body = nested(setter.aside(content))
    finally:
        setter.font, setter.scripts = font, setter.scripts - 1
    if len(body) == 1 and body[0].kind in SCRIPTS:  # A script of nothing, as a macro such as ^\T may give.
        body = body[0].parts[0]
    if setter.row and setter.row[-1].text in "∪∩" and setter.row[-1].kind == "operator":
        setter.row[-1].kind, setter.row[-1].text = "big", "union" if setter.row[-1].text == "∪" else "intersection"
    if setter.row and setter.row[-1].kind in ("relation", "arrow") and setter.row[-1].text in ("→", "~", "implies"):
        annotate(setter.row[-1], body)
    elif body:
        setter.emit("sup" if token.text == "^" else "sub", "", setter.since(token), "", body)


def _prime(setter: Cursor, token: Token) -> None:
    if setter.row:
        setter.emit("sup", "", token.span, "", [Glyph("mark", "'", token.span)])
    else:
        setter.emit("mark", "'", token.span)


def _fraction(setter: Cursor, token: Token) -> None:
    top, bottom = setter.argument(token), setter.argument(token)
    setter.emit("fraction", "", setter.since(token), "", top, bottom)


def _binomial(setter: Cursor, token: Token) -> None:
    cells = [[setter.argument(token)], [setter.argument(token)]]
    setter.emit("matrix", "binom", setter.since(token)).cells = cells


def _root(setter: Cursor, token: Token) -> None:
    degree = setter.option()
    if setter.peek() == "(":  # As in plain text: the root of the bracket, which the grammar takes.
        setter.emit("radical", "", token.span)
    else:
        body = setter.argument(token)
        setter.emit("root", "", setter.since(token), "", body, *([degree] if degree else []))


def _accent(setter: Cursor, token: Token, kind: str = "") -> None:
    kind, body = kind or symbols.ACCENTS[token.text], setter.argument(token)
    span, scripts = setter.since(token), []
    if [glyph.kind for glyph in body] == ["relation"]:  # \dot\sim and \dot= hold roughly; \hat= defines.
        setter.emit(
            "relation", {"hat": ":=", "dot": "≈"}.get(kind, "=") if body[0].text == "=" else body[0].text, span, kind
        )
        return
    letters = sum(glyph.kind not in SCRIPTS and not glyph.joined for glyph in body)
    if kind == "under" and letters > 1:  # An underlined result, not a vector.
        setter.row += body
        return
    # The hat of \hat{\sigma^2} belongs to σ, but \overline{x^2} is a mean of squares.
    while letters == 1 and len(body) > 1 and body[-1].kind in SCRIPTS:
        if kind == "bar" and body[-1].kind == "sup" and flat_text(body[-1].parts[0]) not in ("'", "⊤", "T", "*"):
            break
        scripts.append(body.pop())
    setter.emit("accent", kind, span, "", body)
    setter.row += reversed(scripts)


def _font(setter: Cursor, token: Token) -> None:
    font = symbols.FONTS[token.text]
    if token.text.startswith(r"\operatorname"):
        setter.take("*")
    if setter.font == "bold" and font == "roman" and not token.text.startswith(r"\operatorname"):
        font = "bold"
    if font == "roman" and setter.peek() == "{" and re.match(r"\{[a-zA-Z]+(\\?[ _.-]|~)", setter.ahead(3)):
        text_argument(setter, token, font)
    else:
        first = len(setter.row)
        setter.inline(token, font)
        setter.cover(first, token)


def _switch(setter: Cursor, token: Token) -> None:
    setter.font = symbols.FONT_SWITCHES[token.text]


def _size(setter: Cursor, token: Token) -> None:
    side, text = symbols.SIZES[token.text], setter.peek()
    if text == "." and token.text.endswith(("left", "right")):
        setter.index += 1
    elif text in ("<", ">") or symbols.SIMPLE.get(text, " ")[0] in ("open", "close", "bar"):
        setter.index += 1
        setter.symbol(Token({"<": "⟨", ">": "⟩"}.get(text, text), setter.since(token)), side)


def _discard(setter: Cursor, token: Token) -> None:
    setter.take("*")
    setter.option()
    for _ in range(symbols.DISCARDED[token.text]):
        setter.skip_argument()
    if token.text in (r"\colorbox", r"\fcolorbox", r"\raisebox", r"\scalebox", r"\resizebox", r"\parbox", r"\makebox"):
        text_argument(setter, token, "roman")


def _skip_length(setter: Cursor) -> None:
    for count in range(1, 10):
        if _LENGTH.fullmatch(setter.ahead(count)):
            setter.index = min(setter.end, setter.index + count)
            return


def _space(setter: Cursor, token: Token) -> None:
    start = setter.index
    if token.text in (r"\hspace", r"\mspace"):
        setter.take("*")
        setter.skip_argument()
    else:
        _skip_length(setter)
    length = tokens.spelled(setter.tokens[start : setter.index])
    if "-" not in length and re.search(r"cm|in|\d\d ?(pt|mm)|[1-9] ?em", length):
        setter.emit("gap", "qquad", setter.since(token))
    elif "-" not in length:
        setter.space = WIDE_SPACE


def _row(setter: Cursor, token: Token) -> None:
    setter.take("*")
    end = setter.option_end()
    if end is not None and _LENGTH.fullmatch(tokens.spelled(setter.tokens[setter.index + 1 : end])):
        setter.index = end + 1
    setter.emit("row", "", token.span)
    setter.lists = 0


def _intertext(setter: Cursor, token: Token) -> None:
    setter.emit("row", "", token.span)
    setter.emit("text", "", token.span)  # So that even a single word is taken for a remark, and not for a name.
    text_argument(setter, token, "roman")
    setter.emit("row", "", token.span)


def _note(setter: Cursor, token: Token, about: list[Glyph], note: list[Glyph]) -> None:
    setter.row += about
    setter.cover(len(setter.row) - len(about), token)
    if [glyph.kind for glyph in about] == ["relation"]:
        annotate(about[0], note)
    elif note:
        setter.emit("note", "", setter.since(token), "", nested([g for g in about if g.kind != "note"]), note)


def _brace(setter: Cursor, token: Token) -> None:
    about = setter.aside(lambda: setter.inline(token))
    setter.take(r"\limits")
    labelled = setter.take("_" if token.text.startswith(r"\under") else "^")
    _note(setter, token, about, setter.argument(token) if labelled else [])


def _stack(setter: Cursor, token: Token) -> None:
    r"""`\overset{note}{base}`: a note on a relation, the limit of an operator, an accent, or a remark."""
    start = setter.index
    note = setter.argument(token)
    written = tokens.spelled(setter.tokens[start : setter.index]).strip("{} ")
    if written in _NOT_SYMBOLS and setter.ahead(3).strip("{ ")[:1] not in ("=", "<", ">"):
        _accent(setter, token, "under" if token.text == r"\underset" else _NOT_SYMBOLS[written])
        return
    base = setter.aside(lambda: setter.inline(token))
    kinds = [glyph.kind for glyph in base if glyph.kind not in SCRIPTS]
    if kinds in (["relation"], ["arrow"]):
        annotate(base[0], note)
        base[0].span = setter.since(token)
        setter.row.append(base[0])
    elif kinds == ["big"]:
        setter.row += base
        setter.emit("sub" if token.text == r"\underset" else "sup", "", setter.since(token), "", note)
    else:
        _note(setter, token, base, note)


def _long_arrow(setter: Cursor, token: Token) -> None:
    under, over = setter.option(), setter.argument(token)
    kind, text = symbols.SIMPLE[{r"\xlongequal": "="}.get(token.text, "\\" + token.text[2:])]
    sign = setter.emit(kind, text, setter.since(token))
    annotate(sign, under or [])
    annotate(sign, over)


def _build_relation(setter: Cursor, token: Token) -> None:
    r"""Plain TeX's `\buildrel note \over sign`."""
    note = setter.argument(token)
    if not setter.take(r"\over"):
        raise ReadError(r"\buildrel lacks its \over", token.span)
    setter.inline(token)
    if setter.row:
        annotate(setter.row[-1], note)


def _not(setter: Cursor, token: Token) -> None:
    relation = symbols.RELATIONS.get(setter.peek(), "")
    if relation not in symbols.NEGATED:
        raise ReadError(r"\not must be followed by a relation sign", token.span)
    setter.index += 1
    setter.emit("relation", symbols.NEGATED[relation], setter.since(token))


def _compound(setter: Cursor, token: Token) -> None:
    """Signs that are typed as several characters."""
    for typed, meaning in _COMPOUNDS[token.text]:
        if setter.ahead(len(typed)) == typed:
            setter.index += len(typed)
            kind, text = symbols.SIMPLE[meaning]
            setter.emit(kind, text, setter.since(token))
            return
    setter.symbol(token)


_COMPOUNDS = {
    ":": [("=", "≔")],
    "=": [("=>", "⇒"), (">", "⇒"), (":", "≕"), ("/=", "≠"), ("=", "=")],
    ">": [("=", "≥"), (">", "≫")],
    "<": [("==>", "⇔"), ("=>", "⇔"), ("=", "≤"), ("<", "≪")],
    "-": [("->", "→"), (">", "→")],
    "!": [("=", "≠")],
    ".": [("...", "…"), ("..", "…"), (".", "…"), (" . .", "…")],
    "+": [("/-", "±")],
}


def _derivative(setter: Cursor, token: Token) -> None:
    r"""`\pdv[2]{f}{x}`, `\pdv{f}{x}{y}` and `\pdv{x}`, of the physics package."""
    setter.take("*")
    order, parts = setter.option(), [setter.argument(token)]
    while len(parts) < 3 and setter.peek() == "{":
        parts.append(setter.argument(token))
    span = setter.since(token)
    partial, power = Glyph("partial", "∂", span), [Glyph("sup", "", span, parts=[order])] if order else []
    body, *variables = parts if len(parts) > 1 else [[], *parts]
    bottom = [glyph for variable in variables for glyph in (partial, *variable)]
    setter.emit("fraction", "", span, "", [partial, *power, *body], bottom + power)


def _bookdown_label(setter: Cursor, token: Token) -> None:
    label = re.match(r"\\#[a-z]+:[^()\s]*\)", setter.ahead(40)) if setter.ahead(1) == r"\#" else None
    if label is None:
        setter.symbol(token)
    while label and not setter.take(")"):
        setter.index += 1


def _reference(setter: Cursor, token: Token) -> None:
    name = setter.skip_argument()
    setter.emit("text", f"({name})", setter.since(token), "reference")


def _substack(setter: Cursor, token: Token) -> None:
    for glyph in setter.aside(lambda: setter.inline(token)):
        setter.row.append(Glyph("punctuation", ",", glyph.span) if glyph.kind == "row" else glyph)


def _frame(setter: Cursor, token: Token) -> None:
    first = len(setter.row)
    if token.text in symbols.DISCARDED:
        _discard(setter, token)
    elif token.text in symbols.TEXTS:
        text_argument(setter, token, "roman")
    else:
        if token.text == r"\bbox":
            setter.option()
        if setter.peek() == "{":
            setter.step()
    for glyph in setter.row[first:]:
        glyph.boxed = True


def _all(names: Iterable[str], handler: Callable[[Cursor, Token], object]) -> dict[str, Callable[..., object]]:
    return dict.fromkeys(names.split() if isinstance(names, str) else names, handler)


HANDLERS: dict[str, Callable[[Cursor, Token], object]] = {
    **_all("^ _", _script),
    **_all("'", _prime),
    **_all("(", _bookdown_label),
    **_all(_COMPOUNDS, _compound),
    **_all(symbols.FRACTIONS, _fraction),
    **_all(symbols.ACCENTS, _accent),
    **_all(symbols.FONTS, _font),
    **_all(symbols.FONT_SWITCHES, _switch),
    **_all(symbols.SIZES, _size),
    **_all(symbols.DISCARDED, _discard),
    **_all(symbols.TEXTS, lambda setter, token: text_argument(setter, token, symbols.TEXTS[token.text])),
    **_all(symbols.FUNCTIONS, lambda setter, token: setter.word(token.text[1:], token.span, "operator")),
    **_all(r"\min \max \lim", lambda setter, token: setter.word(token.text[1:], token.span)),
    **_all(r"\over \choose \atop", lambda setter, token: setter.emit("over", token.text, token.span)),
    **_all(r"\MoveEqLeft", lambda setter, token: setter.option()),
    **_all(r"\binom \dbinom \tbinom", _binomial),
    **_all(r"\sqrt", _root),
    **_all(r"\hspace \mspace \hskip \kern \mkern \mskip", _space),
    **_all(r"\\ \cr \newline \tabularnewline", _row),
    **_all(r"\intertext \shortintertext", _intertext),
    **_all(r"\underbrace \overbrace \underbracket \overbracket", _brace),
    **_all(r"\overset \underset \stackrel \cancelto", _stack),
    **_all(r"\xrightarrow \xleftarrow \xRightarrow \xLeftrightarrow \xlongequal", _long_arrow),
    **_all(r"\buildrel", _build_relation),
    **_all(r"\not", _not),
    **_all(r"\pdv \dv \odv", _derivative),
    **_all(r"\ref \eqref \cref \Cref \autoref", _reference),
    **_all(r"\substack", _substack),
    **_all(symbols.FRAMES, _frame),
}
