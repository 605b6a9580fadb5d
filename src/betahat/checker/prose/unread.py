"""Failing closed. A sentence that sets something up, in words that nothing here has read, is declared unread.

The subjects of a set-up are few, and the ways to describe them endless. So the tables list the subjects and the words
that change nothing; any other word in what is said of a subject is one that we do not understand.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib.resources import files

from betahat.checker.declarations.forms import Subject
from betahat.checker.prose import settings
from betahat.checker.prose.descriptions import ALL_CENTRED
from betahat.checker.prose.sentences import Sentence
from betahat.checker.prose.words import DESIGN, ERRORS, phrase

_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|'?s|ly|e)$")


def _stems(name: str) -> frozenset[str]:
    return frozenset(_ENDING.sub("", word) for word in files(__package__).joinpath(name).read_text("utf-8").split())


_HARMLESS = _stems("harmless.txt")  # They say nothing unusual of a subject.
_FAMILIAR = _HARMLESS | _stems("working.txt")  # With the words in which any derivation is worked.
_COPULA = r"(?:is|are|was|were|be|been|ha(?:s|ve|d))"
_DERIVED = r"(?<!when )(?<!function of the )(?<!sum of the )(?<!combination of the )"
_SUBJECTS = {
    Subject.ERRORS: phrase(
        rf"(?:(?!the |an? )[a-z-]+ ){{0,2}}{_DERIVED}{ERRORS}(?! (?:we|piece|correction))|(?<!un)correlated with|"
        r"(?:auto|serial(?:ly)? |equi)correlat\w+|(?:as|more|less) noisy|noisier|"
        r"true (?:relationship|mean|curve|function)|all (?:the )?variables have|"
        rf"(?:each|every) (?:⟦S\d+:[yY]_i⟧|response|observation|reading) {_COPULA} "
        r"(?:the |an? )?(?:average|mean|sum|total)|"
        r"(?:variance|spread|variability|scatter) [^,;]*\b(?:grows?|increas\w+|ris\w+|depends?|varies|proportional)"
    ),
    Subject.COLUMNS: phrase(
        r"(?:we|design|⟦S\d+:X⟧|model(?! (?:\w+ )?holds)) (?:\w+ )?(?:includes?|contains?|holds?|consists? of)|"
        rf"{DESIGN} (?:are|is) (?:perfectly |exactly )?(?:collinear|rank.deficient|linearly dependent)"
    ),
    Subject.INTERCEPT: phrase(r"(?:forc|constrain|pin)\w+ the (?:line|fit|plane)|(?:line|fit) (?:is )?forced"),
    Subject.REGRESSORS: phrase(
        rf"(?<!in )(?<!whose )(?<!on )(?<!when )(?<!to )(?<!space of )(?:{DESIGN}|blocks)"
        rf"(?: of \S+)?(?: and \S+)? (?:{_COPULA}|takes?|runs?|comes?)|"
        r"(?:were|are|is|was|been) (?:coded|standardi[sz]ed)|in deviations? (?:form|from)"
    ),
    Subject.SAMPLE: phrase(
        rf"^(?:the (?:response|slope|coefficients)|both variables) (?:{_COPULA}|happens)|"
        rf"(?<!of )(?:data(?: set| points)?|points|observations|responses|sample) (?:\w+ )?(?:{_COPULA}|lie|happens?)|"
        r"(?:with|for|in) (?:only|just|exactly|as many|this data|an? perfect)"
    ),
}
_OTHER_MODEL = phrase(
    r"logistic|logit|probit|poisson|glms?|lasso|mixed.(?:effects?|models?)|perceptron|discriminant|"
    r"(?:total|non.?linear) least.squares|least absolute|absolute (?:deviations|residuals)|"
    r"generali[sz]ed inverse|softmax|sigmoid"
)
_CONCLUDED = phrase(
    r"so|thus|hence|therefore|which (?:is why|shows|means)|that is why|"
    r"moral|note that|notice|in other words|even (?:if|when)|whether or not"
)
_TASK = re.compile(
    r"\W*(?:\w\W+)?(?:show|prove|find|derive|compute|give|verify|explain|calculate|what|why|how|next|tomorrow|later)\b"
)
_CLAUSE_END = re.compile(
    r"[;:](?![^⟦]*⟧)|\b(?:then|so|thus|hence|therefore|which|where|whose|because|"
    r"but(?= (?:the|an?|we|it|they|this|that|there)\b| ⟦)|while)\b|"
    r"(?<=⟧) (?:the|we) |,(?: and)? (?:the|an?|we|let|with|⟦[SD])(?! same| common)"
)
_GENERAL = phrase(  # They narrow nothing.
    r"correlat(?:ed|ion)|not (?:all (?:the same|alike|equal)|random|orthogonal|square|zero)|"
    r"factored|among|blocks?|fitted to \S+ \w+|(?:measured|recorded|was) in (?!dev)\w+"
)
_REMARK = re.compile(r"(?<=⟧)[,.]? (?:and )?(?:so|thus|hence|which)\b(?!.*⟦[DR]).*")
_WORD = re.compile(r"⟦[^⟧]*⟧|([a-z][a-z']+|[\u0400-\u06ff\u3040-\ud7af]+)")


def _is_understood(words: str, known: frozenset[str] = _HARMLESS) -> bool:
    return all(_ENDING.sub("", word) in known for word in _WORD.findall(words) if word)


def is_unfamiliar(sentence: Sentence) -> bool:
    """It may set up anything, whatever its subject. A remark on its last formula sets up nothing."""
    text = _GENERAL.sub("", _REMARK.sub("", sentence.text))
    return not (
        sentence.heading or _is_understood(text, _FAMILIAR) or _is_understood(settings.understood(text), _FAMILIAR)
    )


def subjects(sentence: Sentence) -> Iterator[Subject]:
    text = ALL_CENTRED.sub("", sentence.text)
    if _TASK.match(text) or text.endswith("?"):
        return
    if _OTHER_MODEL.search(text) and not re.search(r"\b(?:ridge|ols|unlike|also|later)\b", text):
        yield Subject.MODEL
    premise = _CONCLUDED.split(text, maxsplit=1)[0]
    is_concession = text.startswith(("even ", "whether "), len(premise))
    in_words = premise and "⟦" not in premise and not is_concession  # What is drawn from words alone is set-up too.
    text = "" if sentence.heading else text if in_words else premise
    for subject, pattern in _SUBJECTS.items():
        clauses = (found[0] + _CLAUSE_END.split(text[found.end() :], maxsplit=1)[0] for found in pattern.finditer(text))
        clauses = (_GENERAL.sub("", each) for each in clauses) if subject is not Subject.ERRORS else clauses
        if any(
            re.search("standardi|deviations? f|variables have", each) or not _is_understood(settings.understood(each))
            for each in clauses
        ):
            yield subject
