"""Failing closed. A sentence that sets something up, in words that nothing here has read, is declared unread.

The subjects of a set-up are few, and the ways to describe them endless. So the tables list the subjects and the words
that change nothing; any other word in such a clause is one that we do not understand.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib.resources import files

from betahat.checker.declarations.forms import Subject
from betahat.checker.prose import settings
from betahat.checker.prose.sentences import Sentence
from betahat.checker.prose.words import DESIGN, ERRORS, phrase

_HARMLESS = frozenset(files(__package__).joinpath("harmless.txt").read_text(encoding="utf-8").split())
_COPULA = r"(?:is|are|was|were|be|been|ha(?:s|ve|d))"
_SUBJECTS = {
    Subject.ERRORS: phrase(
        rf"{ERRORS}|\w*correlated with|(?:auto|serial(?:ly)? |equi)correlat\w+|true (?:relationship|mean|model|curve|function)|"
        rf"(?:each|every) (?:⟦S\d+:[yY]_i⟧|response|observation|reading) {_COPULA} (?:the |an? )?(?:average|mean|sum|total)|"
        r"(?:variance|spread|variability|scatter) [^,;]*\b(?:grows?|increas\w+|ris\w+|depends?|varies|proportional)"
    ),
    Subject.COLUMNS: phrase(r"(?:we|design|⟦S\d+:X⟧|model) (?:\w+ )?(?:includes?|contains?|holds?|consists? of)|collinear\w*|rank.deficien\w+"),
    Subject.INTERCEPT: phrase(r"(?:forc|constrain|pin)\w+ the (?:line|fit|plane)|(?:line|fit) (?:is )?forced"),
    Subject.MODEL: phrase(
        r"logistic|logit|probit|poisson|glms?|lasso|mixed.(?:effects?|models?)|splines?|neural|perceptron|discriminant|"
        r"(?:total|non.?linear) least.squares|least absolute|generali[sz]ed inverse|softmax|sigmoid"
    ),
    Subject.REGRESSORS: phrase(rf"{DESIGN}(?: of \S+)?(?: and \S+)? (?:\w+ )?(?:{_COPULA}|takes?|runs?|comes?|consists?)|blocks|(?:were|are|is|was) coded"),
    Subject.SAMPLE: phrase(
        rf"(?:data(?: set| points)?|points|observations|responses?|sample) (?:\w+ )?(?:{_COPULA}|lie|happens?)|"
        r"(?:with|for|in) (?:only|just|exactly|as many|this data|an? perfect|the (?:controls?|treated|\w+ group))|nothing but|we generate"
    ),
}
_CONCLUDED = phrase(r"so|thus|hence|therefore|which (?:is why|shows|means)|that is why|moral|note that|notice")
_TASK = re.compile(r"\W*(?:\w\W+)?(?:show|prove|find|derive|compute|give|verify|explain|calculate|what|why|how|next|tomorrow|later)\b")
_CLAUSE = re.compile(r"[;:](?![^⟦]*⟧)|, (?:so|then|which|where)\b|\bso\b|\bthen\b")


def _residue(clause: str) -> list[str]:
    words = re.findall(r"[a-z][a-z']+", re.sub(r"⟦[^⟧]*⟧", " ", settings.understood(clause)))
    return [word for word in words if _HARMLESS.isdisjoint((word, word.removesuffix("s"), word.removesuffix("'s")))]


def subjects(sentence: Sentence) -> Iterator[Subject]:
    text = sentence.text
    if _TASK.match(text) or text.endswith("?"):
        return
    if _SUBJECTS[Subject.MODEL].search(text):
        yield Subject.MODEL
    first = _CONCLUDED.search(text)
    clauses = [] if sentence.heading else _CLAUSE.split(text[: first.start()] if first else text)
    for subject, pattern in _SUBJECTS.items():
        if subject is not Subject.MODEL and any(pattern.search(clause) and _residue(clause) for clause in clauses):
            yield subject
