"""Mathematics typed as plain text, such as `(X'X)^-1 X'y` or `sum (x_i - xbar)^2`, to LaTeX's tokens."""

from __future__ import annotations

import re
from functools import lru_cache

from betahat.reader import limits, symbols
from betahat.reader.source import Source, Span
from betahat.reader.tex.tokens import SPACE, Token, made

GREEK = {
    **{spelling: f"\\{spelling}" for name in symbols.GREEK for spelling in (name, name.title()) if name != "xi"},
    **{
        "eps": r"\epsilon",
        "varepsilon": r"\epsilon",
        "ell": r"\ell",
        "Sig": r"\Sigma",
        "sig": r"\sigma",
        "lam": r"\lambda",
    },
}
WORDS = {
    **{name[1:]: name for name in symbols.FUNCTIONS},
    **{name: f"\\{name}" for name in ("sum", "prod", "min", "max", "argmin", "argmax", "lim", "plim", "sqrt")},
    **{"Sum": r"\sum", "SUM": r"\sum", "grad": r"\nabla", "nabla": r"\nabla", "partial": r"\partial", "inf": r"\infty"},
    **{
        spelling: f"\\operatorname{{{spelling}}}"
        for name in ("var", "cov", "corr", "cor", "tr", "trace", "rank", "diag", "se", "sd")
        for spelling in (name, name.title(), name.upper())
    },
}
SPOKEN = {"times": r"\times", "over": "/", "plus": "+", "minus": "-", "squared": "^2", "transposed": "'"}
_DESCRIBED = (
    *("sum", "mean", "average", "variance", "covariance", "expectation", "expected value", "trace", "rank", "root"),
    *("determinant", "transpose", "inverse", "derivative", "gradient", "error", "deviation", "square", "norm", "bias"),
)
# "sum from i=1 to n of", or "variance of" before the left side of an equation.
PHRASE = re.compile(
    r"(?:\b[Ss]um|[Σ∑])(?: from| over)? ?(?P<open>[(\[])?"
    r"(?P<index>[a-z]) ?= ?(?P<low>[01]) ?(?:to|\.\.\.?|…|, ?\.\.\., ?) ?"
    r"(?P<high>\w{1,3}(?:[-+]1)?)(?(open)[)\]])(?: of\b)?"
    rf"|\b(?P<quantity>(?i:{'|'.join(_DESCRIBED)})) of (?:the )?"
    r"(?=(?:(?![a-z]{2,} [a-z]{2}| is | [a-z]{2,} \S+ ?=)[^=,:;\n]){1,60}(?<![<>])=)"
)
_QUANTITIES = {
    "sum": (r"\sum(", ")"),
    **dict.fromkeys(("mean", "average"), (r"\bar{", "}")),
    **dict.fromkeys(("expectation", "expected value"), ("E(", ")")),
    **{
        name: (rf"\operatorname{{{short}}}(", ")")
        for name, short in (("variance", "Var"), ("trace", "tr"), ("rank",) * 2)
    },
}
_ENTRY = r"(?:(?:sum|Σ) )?\S+(?: [-+*/] \S+)*"
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
# What goes before and after the bracketed argument.
_CALLS = {
    **{name: (f"\\{name}{{", "}") for name in _ACCENTS},
    **dict.fromkeys(("inv", "solve", "inverse"), ("(", ")^{-1}")),
    **dict.fromkeys(("t", "transpose"), ("(", ")'")),
    **{"abs": (r"\lvert ", r"\rvert "), "norm": (r"\lVert ", r"\rVert "), "sqrt": (r"\sqrt{", "}")},
}
_SIGNS = {
    "%*%": r"\cdot", "@": r"\cdot", "~=": r"\approx", "=~": r"\approx", "~~": r"\approx", "~": r"\sim", "%": r"\%",
    ".T": r"^\top", "+-": r"\pm", "<-": r"\gets", "{": r"\{", "}": r"\}", "#": r"\#", "$": r"\$", "`": "'", "\n": " ",
}  # fmt: skip
_NAMES = "|".join(sorted((name for name in GREEK if len(name) > 3), key=len, reverse=True))
_SCRIPTED = rf"(?:{_NAMES}|[^\W\d_])"
_PIECE = re.compile(
    r"""(?P<space>[^\S\n]+)
      | (?P<arrow>(?:->|→)(?:[pd]|a\.s\.)(?=\ [^-−+*/^=])|(?<=\ )--?[pd]--?>)
      | (?P<accent>[_.-]?(?:hat|bar|tilde)(?![a-z(])|\ hat\b)
      | (?P<times>(?<=\d\ )x(?=\ \d)|(?<=\b[nN]\ )x(?=\ (?:[pknKN1]\b|\([pk]\ ?\+)))
      | (?P<star>(?<=[^\s*\d])\*(?=[\'ᵀ^),]|\ +[-−+=≈]\ |\ *=|$))
      | (?P<word>[a-zA-Z]+)
      | (?P<script>\^|\*\*|_)
      | (?P<digits>\d+(?:\.\d+)?(?:[eE]-?\d+\b)?)
      | (?P<command>\\[a-zA-Z]+|\\.)
      | %\*%|~=|=~|~~|\.T\b|(?<=\ )\+-(?=\ )|<-(?=\ )|.""",
    re.VERBOSE | re.DOTALL,
)
_POWER = re.compile(rf" ?[-−]?(?:[0-9]+(?:\.[0-9]+)?|{_SCRIPTED})")
_INDEX = re.compile(
    r"[a-z]=[01](?=\^)|\.{1,3}[ijkt]?|[ijkt]{1,2}\.{1,2}(?=[)^]| [-−+=])|"
    r"[0-9]+|[a-zA-Z][a-zA-Z0-9]{0,20}?(?=[a-zA-Z]_(?!hat|bar)|(?:hat|bar)\b|[^a-zA-Z0-9]|$)"
)
_SYLLABLE = re.compile(rf"{_NAMES}|(?<=.)(?:hat|bar|tilde)|.")
_INDEXED = re.compile(r"(?:[a-hk-oq-zA-HK-OQ-Z](?:i[ij]?|j))+")
_ROWS = re.compile(
    r"\[ ?(\[[^\[\]]{1,300}\](?:,?\s*\[[^\[\]]{1,300}\])+) ?\]|\[([^\[\];]{1,300}(?:;[^\[\];]{1,300})+)\]"
)
_LOST_INVERSE = re.compile(r"(?<=['′ᵀT][A-Z]\))[-−]1(?![\d.])")
_LONGEST_CALL = 300


@lru_cache(maxsize=4096)
def is_english(word: str) -> bool:
    """Whether a run of letters looks like a word, and not like a product or a symbol's name."""
    if len(word) < 3 or word in GREEK or word in WORDS or not word[1:].islower() or _INDEXED.fullmatch(word):
        return False
    if any(len(syllable) > 1 for syllable in _SYLLABLE.findall(word)) and len(_SYLLABLE.findall(word)) < 4:
        return word.lower() in ("that", "what", "chat")
    return bool(re.search("[aeiou]", word.lower())) or word.lower() in ("why", "try")


class _Translator:
    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text = source, text
        self.tokens: list[Token] = []
        self.after: dict[int, str] = {}  # What the closing bracket at each position stands for.
        self.base = 0  # Where the accent of `beta_1_hat` goes: just after the last symbol outside a script.

    def put(self, latex: str, start: int, end: int) -> None:
        self.tokens += made(latex, Span(self.source, start, end))

    def keep(self, start: int, end: int) -> None:
        self.tokens.append(Token(self.text[start:end], Span(self.source, start, end)))

    def translate(self, position: int, end: int) -> None:
        while len(self.tokens) <= limits.DOCUMENT_SYMBOLS and (match := _PIECE.match(self.text, position, end)):
            position = self._piece(match, end)

    def _piece(self, match: re.Match[str], end: int) -> int:
        text, kind, (start, stop) = match[0], match.lastgroup, match.span()
        before = self.text[start - 1 : start] if self.tokens else " "
        if start in self.after:
            self.put(self.after.pop(start), start, stop)
        elif (kind == "word" or text in "Σ∑") and (phrase := PHRASE.match(self.text, start, end)):
            return self._phrase(phrase, end)
        elif kind == "arrow":
            self.put(rf"\to^{{{text.strip('->→')}}}", start, stop)
        elif kind == "star":
            self.put("^*", start, stop)
        elif kind == "space":
            self.put(r"\qquad" if len(text) > 2 or "\t" in text else SPACE, start, stop)
        elif kind == "accent" and self.base and not before.isspace():
            self.tokens.insert(self.base, Token(_ACCENTS[text.strip("_.- ")], Span(self.source, start, stop)))
        elif kind == "times":
            self.put(r"\times", start, stop)
        elif kind == "word":
            return self._word(start, stop, end)
        elif kind == "script":
            return self._script("_" if text == "_" else "^", start, stop, end)
        elif kind == "digits" and text.isdigit() and (before.isalpha() or before in _ACCENTS.values()):
            squared = text == "2" and self.tokens[-1].text in (r"\sigma", "σ", "R", "s")
            self.put(f"{'^' if squared else '_'}{{{text}}}", start, stop)
        elif text == "[" and (rows := _ROWS.match(self.text, start, end)):
            row = re.compile(r"(?<=\[)[^\[\]]+(?=\])" if rows[1] else "[^;]+")
            self.matrix([found.span() for found in row.finditer(self.text, *rows.span(1 if rows[1] else 2))])
            return rows.end()
        elif text in "-−" and (inverse := _LOST_INVERSE.match(self.text, start, end)):  # As pasted from a typeset page.
            self.put("^{-1}", *inverse.span())
            return inverse.end()
        elif text in _SIGNS:
            self.put(_SIGNS[text], start, stop)
        elif len(text) > 1 and kind != "command":
            self.put(text, start, stop)
        else:
            self.keep(start, stop)
            if text in symbols.LETTERS:
                self.base = len(self.tokens)
        return stop

    def _partner(self, start: int, end: int) -> int | None:
        depth = 0
        for index in range(start, min(end, start + _LONGEST_CALL)):
            depth += (self.text[index] in "({") - (self.text[index] in ")}")
            if not depth:
                return index if index > start else None
        return None

    def _word(self, start: int, stop: int, end: int) -> int:
        word = self.text[start:stop]
        closing = self._partner(stop, end) if self.text[stop : stop + 1] == "(" else None
        inside = self.text[stop + 1 : closing] if closing else ""
        if closing and word in _CALLS and not (word == "t" and re.match(r"[\dnN.]|df|alpha|α", inside)):
            self.put(_CALLS[word][0], start, stop + 1)
            self.after[closing] = _CALLS[word][1]
            return stop + 1
        # In sum(x_i)^2 the brackets can only be those of a call. In sum(x_i - xbar)^2 they hold the summand.
        is_call = word.lower() == "sum" and not re.search("[-+−]", re.sub(r"\(.*\)", "", inside))
        if closing and is_call and self.text.startswith(("^", "**", "²"), closing + 1):
            self.put("(", start, stop)
            self.after[closing] = "))"
        if word in WORDS or word in SPOKEN:
            self.put(WORDS.get(word) or SPOKEN[word], start, stop)
        elif word == "p" and self.text.startswith("-value", stop, end):
            self.put(r"\text{p-value}", start, stop := stop + len("-value"))
        elif re.fullmatch("X[tT][XYye]", word):
            self.put(f"(X'{word[2]})", start, stop)
        elif is_english(word):
            self.put(f"\\text{{{word}}}", start, stop)
        elif _INDEXED.fullmatch(word):
            for pair in re.finditer(r"(.)(i[ij]?|j)", word):
                self.keep(start + pair.start(), start + pair.start() + 1)
                self.base = len(self.tokens)
                self.put(f"_{{{pair[2]}}}", start + pair.start(2), start + pair.end())
        else:
            self._syllables(start, [word] if word in GREEK else _SYLLABLE.findall(word))
        return stop

    def _syllables(self, start: int, syllables: list[str]) -> None:
        if all(len(syllable) == 1 for syllable in syllables):
            syllables = ["".join(syllables)]
        for syllable in syllables:
            stop = start + len(syllable)
            if syllable in GREEK or syllable in _ACCENTS:
                self.put(GREEK.get(syllable) or _ACCENTS[syllable], start, stop)
            else:
                self.keep(start, stop)
            start, self.base = stop, len(self.tokens)

    def _script(self, sign: str, start: int, stop: int, end: int) -> int:
        """A script ends where a reader would end it, with or without brackets."""
        self.put(sign, start, stop)
        closing = self._partner(stop, end)
        if closing:
            is_label = self.text[stop] == "(" and closing == stop + 2 and self.text[stop + 1] in "ijk"
            self.put("{(" if is_label else "{", stop, stop + 1)
            self.after[closing] = ")}" if is_label else "}"
            return stop + 1
        match = (_POWER if sign == "^" else _INDEX).match(self.text, stop, end)
        if not match:
            return stop
        self.put(f"{{{GREEK.get(match[0], match[0])}}}", *match.span())
        return match.end()

    def _phrase(self, match: re.Match[str], end: int) -> int:
        if match["index"]:
            self.put(rf"\sum_{{{match['index']}={match['low']}}}^{{", match.start(), match.start("high"))
            self.translate(*match.span("high"))
            self.put("}", *match.span("high"))
        else:
            name = match["quantity"].lower()
            opening, closing = _QUANTITIES.get(name, (f"\\text{{{name} of}}(", ")"))
            self.put(opening, *match.span())
            sign = self.text.index("=", match.end(), end)
            self.after[sign - self.text[sign - 1].isspace()] = closing + "=" * (not self.text[sign - 1].isspace())
        return match.end()

    def matrix(self, rows: list[tuple[int, int]]) -> None:
        self.put(r"\begin{bmatrix}", rows[0][0] - 1, rows[0][0])
        for start, end in rows:
            row = self.text[start:end].strip()
            pattern = (
                "[^,]+" if "," in row else r"\S+(?: \S+)*" if "  " in row and re.search(r"[^\d\s.−-]", row) else _ENTRY
            )
            for column, cell in enumerate(re.compile(pattern).finditer(self.text, start, end)):
                self.put("&" * bool(column), *cell.span())
                self.translate(*cell.span())
            self.put(r"\\", end, end + 1)
        self.put(r"\end{bmatrix}", rows[-1][1], rows[-1][1] + 1)


def plain_tokens(source: Source, start: int, end: int, text: str | None = None) -> list[Token]:
    translator = _Translator(source, source.text if text is None else text)
    translator.translate(start, end)
    return translator.tokens


def matrix_tokens(source: Source, rows: list[tuple[int, int]], text: str) -> list[Token]:
    """`rows` are where the entries of each row start and end."""
    translator = _Translator(source, text)
    translator.matrix(rows)
    return translator.tokens
