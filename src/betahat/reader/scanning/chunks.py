"""Which of the chunks of a line of plain text, between its spaces, are words and which are mathematics."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from betahat.reader import symbols
from betahat.reader.glyphs.glyph import first_word
from betahat.reader.plain import PHRASE, SPOKEN, WORDS, is_english

RELATION = re.compile("[=<>~≈≤≥≠∼≡≔≜∝∈]")
COMMENT_MARKS = ("#", "//", "<-", "<--", "←")

_INFIX = "=<>~≈≤≥≠∼≡≔≜∝+-−*/×·^"
_NOT_INFIX = {"-", "--", "->", "-->", "=>", "==>", *COMMENT_MARKS}
_SHORT_WORDS = re.compile(
    r"(?i:is|of|to|in|so|we|at|as|be|by|if|it|on|or|an|no|do|up|us|vs|i\.e|e\.g|i\.i\.d|w\.r\.t|wrt|eq)(?<![A-Z])"
    r"|my|ok|OK|QED|Q\.E\.D|I'm|I'll|kg|cm|mm|km|lbs?|hrs?|mpg|mph|USD|OLS|GLS|WLS|MLE|FOCs?|BLUE|CI"
)
_WORD = re.compile(r"[(\[\"“*_]*([^\W\d_]+(?:['’](?:s|t|re|ll|ve|m|d)|(?:[-./][^\W\d_]+)*))[)\]\"”*_.,;:?!]*")
_FOREIGN = re.compile("[à-éëìíîïñòóôöøùúüßа-я\u0590-\u0dff]", re.IGNORECASE)
_SYLLABIC = re.compile("[\u3040-\ud7ff]")  # Chinese, Japanese and Korean, where a word may be one character.
_HYPOTHESIS = re.compile(r"H(?:_?\{?[01aA]\}?|[₀₁ₐ]):")


@lru_cache(maxsize=4096)
def _is_word(chunk: str) -> bool:
    match = _WORD.fullmatch(unicodedata.normalize("NFC", chunk))
    if not match:
        return chunk in (*COMMENT_MARKS, "--", "—", "✓")
    word = match[1]
    if _SHORT_WORDS.fullmatch(word) or _SYLLABIC.search(word):
        return True
    if len(word) > 2 and _FOREIGN.search(word.replace("ß", "").replace("ê", "")):
        return True
    if re.fullmatch(r"\w+-(hat|bar|tilde)", word) or "/" in word and len(word) < 12:
        return False
    return any(part.isascii() and is_english(part) for part in re.split("[-.'’]", word))


def _is_operator(chunk: str, end: int) -> bool:
    return chunk in SPOKEN or chunk[end] in _INFIX and chunk not in _NOT_INFIX


def prose_chunks(line: str) -> list[bool]:
    """A word that an operator acts on is a name, as in `slope = Sxy / Sxx`."""
    matches = list(re.finditer(r"\S+", line))
    chunks = [match[0] for match in matches]
    spelled_out = {place for phrase in PHRASE.finditer(line) for place in range(*phrase.span())}
    words = [_is_word(match[0]) and match.start() not in spelled_out for match in matches]
    prose: list[bool] = []
    related = False  # Whether the formula so far has a relation sign.
    for index, chunk in enumerate(chunks):
        before = chunks[index - 1] if index else " "
        after = chunks[index + 1] if index + 1 < len(chunks) else " "
        acted_on = _is_operator(before, -1) and not prose[-1]
        if chunk in SPOKEN:
            is_prose = not related and not RELATION.search("".join(chunks[index : index + 3])) or not index or prose[-1]
        elif matches[index].start() in spelled_out:
            is_prose = False
        elif words[index]:
            acts = after not in SPOKEN and _is_operator(after, 0) and chunk[-1] not in ".,;:"
            is_prose = not (acted_on or acts) or first_word(chunk) in symbols.LINKING and before not in "~∼"
        elif chunk in ("a", "A", "I") or chunk.strip("(.,") in WORDS:
            opens = not prose or prose[-1] or before[-1] in ".,;:" or chunk == "a"
            is_followed = words[index + 1] if after != " " else len(chunk) > 1
            is_prose = opens and is_followed and not acted_on and after not in SPOKEN
        else:  # A label, as in "Step 2:".
            is_prose = chunk.endswith(":") and not related and bool(index) and not _HYPOTHESIS.fullmatch(chunk)
            is_prose = is_prose and (prose[-1] and len(chunk) < 3 and not chunk[0].isalpha() or after[0] in "-−")
        prose.append(is_prose)
        related = not is_prose and (related or bool(RELATION.search(chunk)))
    return prose


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the sentence's punctuation, or its brackets where they open or close among the words."""
    opened_before = "(" in text[max(0, start - 200) : start].rpartition("\n")[2]
    closed_after = ")" in text[end : end + 200].partition("\n")[0]
    for _ in range(5):
        body = text[start:end]
        excess = body.count("(") - body.count(")")
        is_stop = body.endswith(tuple('.,;:?"”')) and not body.endswith("..")
        if is_stop or body.endswith(")") and excess < 0 and opened_before:
            end -= 1
        elif body.startswith(tuple(',;:"“')) or body.startswith("(") and excess > 0 and closed_after:
            start += 1
    return start, end


def is_formula(line: str) -> bool:
    """Whether a line holds an equation and no words."""
    if "=" not in line or '"' in line:
        return False
    return not any(map(is_english, re.findall("[a-zA-Z]+", line.partition("=")[2]))) and not any(prose_chunks(line))
