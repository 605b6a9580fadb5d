"""What prose says of single symbols: shapes ("X is n×p"), properties, and names ("the hat matrix H")."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from betahat.checker.text.cues import NAMES, PROPERTIES, matching

_SIZE = r"\(?(?:ell|ℓ|[A-Za-z](?:_?\d)?|\d+)(?: ?[+−-] ?\w)?\)?"
_SHAPE = re.compile(rf"(?<![\w(])({_SIZE})(?: ?× ?| x |x(?=[a-z(\d])|[ -]by[ -])({_SIZE})(?!\w)")
_ROWS_AND_COLUMNS = re.compile(rf"(?<!\w)({_SIZE}) rows and ({_SIZE}) (?:[a-z]+ ){{0,2}}columns")
_LENGTH = re.compile(rf"(?<!\w)({_SIZE})[- ](?:dimensional )?vector|of (?:length|dimension) ({_SIZE})(?![\w×])")
_MENTION = re.compile(
    r"⟦([^⟧]+)⟧§?|(?<![\w'⟦×])(SS[ERT]|[RET]SS|[B-HJ-Z]|(?<=[a-z,] )A|A(?= (?:is|be|and) ))(?![\w'×-])"
)
_LISTED = re.compile(r"(?:(?:,? and |, )(?:⟦[^⟧]+⟧|[A-Z]\b))*")
_VERB = re.compile(
    r",? ?\(?(?:is|are|be|denotes?|ha(?:s|ve)|being|the|an?|of|for the|symmetric|positive|fixed)\b|,? ?\(?\S+×"
)
_CLAUSE_END = re.compile(
    r"[;:§¤]|\b(?:where|so|then|hence|thus|if|because|since|whose|which|with (?!orthonormal|positive)|let|that)\b|"
    r"(?<!length )(?<!dimension )(?<!rank )⟦(?!\w⟧(?:-| rows| (?:\w+ )*columns| ones))|\b[B-HJ-Z] (?:is|"
    r"be)\b|, (?:the|an?) |and (?:the|an?) "
)
_ADJECTIVES = re.compile(
    r"(?:^|\b(?:an?|the|any|some|with|for|and|let|of)\b|[,;:(§¤⟧])(?!.*(?:\b(?:an?|the|any|some|with|for|"
    r"is|are|then|let|of)\b|[;:§¤⟧]))(.*)$",
    re.I,
)
_ARTICLE = r"(?:the|The|an?) (?:(?:usual|OLS|least.squares|\S+×\S+) )?"
_NAME_BEFORE = {
    role: re.compile(
        rf"(?:^|(?<!of )(?<!⟧ )(?<! [A-Z] )(?<!be )(?<!is )(?<!for )(?<!and )\b{_ARTICLE}|"
        rf"with )(?:{phrase.pattern})(?: is| are| be)?(?: given by| defined (?:as|by))?[,:]? *$",
        re.I,
    )
    for role, phrase in NAMES.items()
}
_NAME_AFTER = {
    role: re.compile(
        rf",? ?(?:is |are |be |denotes? |for )?(?:called )?{_ARTICLE}(?:{phrase.pattern})(?! (?!(?:and|with|in|"
        rf"so|of an?|of the model|for the model|as|then|we|which)\b)[\w⟦])",
        re.I,
    )
    for role, phrase in NAMES.items()
}
_NAME_IN_BRACKETS = {role: re.compile(rf" ?\((?:the )?(?:{phrase.pattern})\)", re.I) for role, phrase in NAMES.items()}
_SUM = r"(⟦\w+⟧|SS[ERT]|[RET]SS)"
_RESPECTIVELY = re.compile(rf"{_SUM} and {_SUM} (?:are|be|denote) the (\w+) and (?:the )?(\w+) sums? of squares")
_ELLIPTIC = re.compile(  # "SSE is explained, SSR is residual".
    r"(⟦?\b(?:SS[ERT]|[RET]SS)\b⟧?) (?:is|denotes|means|(?:stands )?for) (?:the )?[*_]*"
    r"(explained|regression|model|residual|error|unexplained|total)[*_]*(?: (?:one|part))?(?= *(?:[,;.)]|$)| and )"
)
_DENIED = re.compile(
    r"\b(?:not|neither|nor|never|non-(?!random|stoch|sing))(?: (?:necessarily|be|assumed|to|an?|even|"
    r"required))* ?[\w-]+(?: or \w+)?"
)
_ANY_NAME = re.compile("|".join(phrase.pattern for phrase in NAMES.values()), re.I)


class Description(NamedTuple):
    name: str
    shape: tuple[str, str] | None
    properties: set[str]
    role: str


def _size(text: str) -> str:
    return re.sub(r"[() ]", "", text).replace("−", "-").replace("ℓ", "ell")


def _shape(phrase: str) -> tuple[str, str] | None:
    phrase = re.sub("[⟦⟧]", "", phrase)
    if found := _SHAPE.search(phrase) or _ROWS_AND_COLUMNS.search(phrase):
        return _size(found[1]), _size(found[2])
    found = _LENGTH.search(phrase)
    return (_size(found[1] or found[2]), "1") if found and found[1] not in ("a", "A") else None


def _describes_earlier_symbol(before: str, role: str) -> bool:
    """In "let b denote the estimate, e = …" the comma closes what is said of b."""
    if not before.rstrip().endswith(","):
        return False
    said = (_NAME_AFTER[role].match(before, mention.end()) for mention in _MENTION.finditer(before))
    return any(found and not before[found.end() :].strip(", ") for found in said)


def _role(before: str, after: str) -> str:
    """The quantity that the words next to a symbol name it as."""
    for role in NAMES:
        leads = _NAME_BEFORE[role].search(before) and not _describes_earlier_symbol(before, role)
        if leads or _NAME_AFTER[role].match(after) or _NAME_IN_BRACKETS[role].match(after):
            return role
    return ""


def descriptions(sentence: str) -> Iterator[Description]:
    sentence = _RESPECTIVELY.sub(r"\1 is the \3 sum of squares; \2 is the \4 sum of squares", sentence)
    sentence = _ELLIPTIC.sub(r"\1 is the \2 sum of squares", sentence)
    named = _ANY_NAME.search(sentence)
    for mention in _MENTION.finditer(sentence):
        before = sentence[max(0, mention.start() - 90) : mention.start()]
        after = sentence[mention.end() : mention.end() + 160]
        rest = _LISTED.sub("", after, count=1)
        predicate = _CLAUSE_END.split(rest, maxsplit=1)[0] if _VERB.match(rest) else ""
        leading = _ADJECTIVES.search(re.sub(r"⟦(\w)⟧-", r"\1-", re.sub(r"(?:⟦\w+⟧(?:, | and ))+$", "", before)))
        adjectives = leading[1] if leading and not leading[1].rstrip().endswith((" and", ",")) else ""
        phrase = f"{adjectives} ; {predicate}"
        phrase = _DENIED.sub("", phrase)
        special = (
            {"special"}
            if PROPERTIES["special"].search(re.split(r"[;§]|, (?:then|so)|⟦\w+⟧ (?:is|be)", rest)[0])
            and _VERB.match(rest)
            else set()
        )
        name = re.sub(r"_[it]$", "", mention[1] or mention[2])
        yield Description(
            name, _shape(phrase), matching(PROPERTIES, phrase) | special, _role(before, after) if named else ""
        )
