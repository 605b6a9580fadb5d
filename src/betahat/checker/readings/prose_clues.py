"""The clues that one sentence gives: its topics, what it declares of the model, and what it says of symbols."""

from __future__ import annotations

import re
from collections.abc import Iterator

from betahat.checker.readings.clues import HINT, STATED, Clues
from betahat.checker.text import cues
from betahat.checker.text.descriptions import descriptions
from betahat.checker.text.lines import Sentence

_COUNTED = re.compile(
    r"(?<!\w)\(?([kKpdD])([+-]1)?\)? (?:\w+ ){0,2}?(?:(predictors|slopes|regressors(?=,? (?:plus|and an?|"
    r"besides))|explanatory|covariates|features|inputs)|"
    r"columns|coefficients|parameters)"
)
_INTRODUCED = re.compile(r"\b(?:[Ff]or (?:any|every|an?(?: [a-z]+){1,3})|[Ll]et) ⟦(\w+)⟧(?! (?:be )?(?:as|the same)\b)")
_DENOTED = re.compile(r"\b(?:[Dd]enot\w+ [^⟦§]*by|[Cc]all(?:ed)? (?:[a-z]+ )*)((?: ?⟦\w+⟧(?!§)(?:,| and)?)+)")
_FROM_HERE_ON = re.compile(r"\b(?:if|when|now|special case|in addition|further|only)\b|^\W*For an? ", re.IGNORECASE)
_NUMBER_OF = re.compile(
    r"\b([kKpdD]) (?:is|be|denotes?|counts) the (?:number of )?(?:predictors|regressors|covariates|\w+ variables),? "
    r"\(?(?:(not counting|not including|excluding|apart from|besides)|counting|including) the (?:intercept|constant)"
)
_FIT_THROUGH_ORIGIN = re.compile(
    r"\b(?:fits?|[Ff]orc\w+) (?:\w+ ){0,3}(?:through the origin|without (?:an |the )?intercept)|"
    r"\b(?:omits|drops|leaves out) the (?:constant|intercept)"
)
_UNBIASED = re.compile(r"(?:another|any other|be an?) (?:linear,? )?unbiased|be linear and unbiased")
_TOPICS = {"unbiased": _UNBIASED, "fit through origin": _FIT_THROUGH_ORIGIN}
_CONDITIONAL = re.compile(r"\b[Ii]f\b|unless")
_LONG_WORD = re.compile(r"[a-z]{3,} ")


def hear(clues: Clues, sentence: Sentence) -> None:
    clues.sentences.append(sentence)
    clues.topics |= (topics := _topics(sentence.text))
    declared = list(_declarations(clues, sentence.text))
    _counts(clues, sentence.text)
    described = list(_symbols(clues, sentence.text, sentence.sentence))
    for clue in (*(("topic", topic) for topic in topics), *declared, *described):
        clues.heard.setdefault(clue, sentence)


def _topics(sentence: str) -> set[str]:
    topics = cues.matching({**cues.TOPICS, "regression": cues.REGRESSION, **_TOPICS}, sentence)
    return topics | {"prose"} if len(_LONG_WORD.findall(sentence)) > 2 else topics


def _declarations(clues: Clues, sentence: str) -> Iterator[tuple[str, object]]:
    for (question, answer), phrase in cues.DECLARATIONS.items():
        if (question, answer) == ("intercept", True):  # "With the intercept suppressed" does not affirm one.
            text = cues.DECLARATIONS["intercept", False].sub("…", sentence)
        else:
            text = sentence
        aside = question == "intercept" and _CONDITIONAL.search(sentence)
        if phrase.search(text) and not aside:
            clues.vote(question, answer, HINT if answer is None else STATED)
            yield question, answer


def _counts(clues: Clues, sentence: str) -> None:
    """Phrases such as "p columns" and "k predictors", to which the intercept adds a column."""
    sentence = re.sub("[⟦⟧]", "", sentence)
    for letter, left_out in _NUMBER_OF.findall(sentence):
        clues.sizes.add(letter)
        clues.count_columns(f"{letter}+1" if left_out else letter)
    for letter, offset, predictors in _COUNTED.findall(sentence):
        clues.sizes.add(letter)
        clues.vote("design", None, HINT)
        if not predictors:
            clues.count_columns(letter + offset)
        elif offset != "+1":
            clues.count_columns(letter if offset == "-1" else f"{letter}+1", loosely=True)


def _symbols(clues: Clues, sentence: str, number: int) -> Iterator[tuple[str, object]]:
    clues.properties |= {(name, "introduced") for name in _INTRODUCED.findall(sentence)}
    for listed in _DENOTED.findall(sentence):
        clues.denoted.update(re.findall(r"⟦(\w+)⟧", listed))
    for said in descriptions(sentence):
        clues.properties |= (described := {(said.name, word) for word in said.properties})
        yield from described
        if _FROM_HERE_ON.search(sentence):
            clues.from_sentence |= {(said.name, word, number) for word in said.properties}
        if said.shape:
            clues.set_shape(said.name, *said.shape)
        if said.role:
            clues.name(said.name, said.role)
