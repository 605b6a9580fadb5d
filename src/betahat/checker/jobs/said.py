"""Assumptions that are made in words: "the data are centred", "under the null", "the errors are heteroskedastic"."""

from __future__ import annotations

import re
from collections.abc import Callable

from betahat import model as m
from betahat.checker.jobs.record import Record
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import COVARIANCES
from betahat.model import Assumption, LinearModel

_X = r"(?:predictors?|regressors?|covariates?|features?|inputs?|columns(?: of (?:⟦X⟧|X))?|design|⟦[xX](?:_i)?⟧(?:'s)?)"
_ALL = r"(?:data|variables|both(?: variables)?|⟦[yY](?:_i)?⟧|response)"
_CENTRED = (
    r"(?:(?:are|is|be|ha(?:ve|s) been|were) (?:both |all |already |mean.)?(?:cent(?:e?red)|demeaned|"
    r"standardi[sz]ed)|ha(?:ve|s) (?:mean zero|zero mean))"
)
_DEVIATIONS = r"in deviation|as deviations from|after subtracting (?:the|its) mean from (?:each|every) variable"
_ABOUT_THE_MEAN = (
    rf"{_X} (?:is|are) measured (?:from|about) (?:its|their) means?|"
    r"\b(?:provided|if|when|since|because|suppose|assume)(?: that)? the ⟦x(?:_i)?⟧(?:'s| values)? sum to zero"
)


def _predictors_centred(model: LinearModel) -> list[Assumption]:
    if model.k.is_Integer:
        return [m.Equal(model.x_bar(j), 0, words="the predictors are centred") for j in range(1, int(model.k) + 1)]
    return [] if model.intercept else [m.Equal(model.X.T * model.ones, 0, words="the predictors are centred")]


def _no_slopes(model: LinearModel) -> list[Assumption]:
    return [m.Equal(model.coefficient(1), 0, words="the null hypothesis holds")] if model.k == 1 else []


_FACTS: tuple[tuple[str, Callable[[LinearModel], list[Assumption]]], ...] = (
    (rf"(?:{_X}|data|variables|both)(?: and \S+)? {_CENTRED}|{_DEVIATIONS}|{_ABOUT_THE_MEAN}", _predictors_centred),
    (
        rf"{_ALL}(?: and \S+)? {_CENTRED.replace('|ha(?:ve|s) (?:mean zero|zero mean)', '')}|{_DEVIATIONS}",
        lambda model: [m.Equal(model.y_bar, 0, words="the response is centred")],
    ),
    (
        rf"{_X} (?:are|is|be) orthonormal|orthonormal design|(?:⟦X⟧|X) has orthonormal columns",
        lambda model: [m.Equal(model.X.T * model.X, m.Eye(model.p))] * (not model.intercept),
    ),
    (r"under (?:the null(?! hypothesis:? [⟦§])|⟦H_0⟧(?!:))", _no_slopes),
)
_PATTERNS = [(re.compile(phrase, re.IGNORECASE), facts) for phrase, facts in _FACTS]
_UNEQUAL = re.compile(
    r"(?:errors are|under|with|of) (?:conditional )?heteros[kc]edastic|"
    r"errors (?:have|with) (?:unequal|different|non.?constant) variances?",
    re.IGNORECASE,
)
_EQUAL = re.compile(r"(?:(?:errors|they) are|under|with|assum\w+) (?:conditional )?homos[kc]edastic", re.IGNORECASE)
_UNIT = re.compile(
    r"(?:errors|noise) (?:ha(?:ve|s)|with) unit variance|(?:error|noise) variance (?:is|to be|equals) one(?! \w)",
    re.IGNORECASE,
)
_DROPPED = re.compile(
    r"(?:drop|remov|relax)\w* (?:that|this) assumption|no longer assum|for (?:arbitrary|uncent(?:e?red)) data",
    re.IGNORECASE,
)
_DEPENDENT = re.compile(
    r"(?:errors|disturbances) are (?:(?:auto|serially |equi)?correlated(?! with)|not independent(?! of))|"
    r"variance is not constant|\b(?:[Ww]ith|[Uu]nder|has|have) (?:auto|serially |equi)?correlated "
    r"(?:errors|disturbances)|\b(?:[Ww]ith|[Uu]nder|presence of) (?:auto|serial )correlation"
)
_PASSING = re.compile(r"\b(?:if|when|under|for)\b", re.IGNORECASE)
_DENIED = re.compile(r"\b(?:not|no longer|unless|without|even|whether)\b", re.IGNORECASE)


def take_in(record: Record, sentence: str, line: Line) -> None:
    """Put in force what a sentence assumes, before the first formula that follows its start."""
    if _DROPPED.search(sentence):
        record.supposed = [each for each in record.supposed if not isinstance(each.fact, m.Equal)]
    if _DEPENDENT.search(sentence) and not _law_is_stated(record):
        _forget_covariance(record)
    if _DENIED.search(sentence):
        return
    model, paragraph = record.scope.m, line.paragraph if _PASSING.search(sentence) else None
    for pattern, facts in _PATTERNS:
        for fact in facts(model) if pattern.search(sentence) else ():
            record.suppose(fact, paragraph)
    if _UNIT.search(sentence):
        record.settle(m.Power(model.sigma, 2), m.written(1), paragraph)
    if model.regressors != "endogenous" and model.q == 1:
        _set_variances(record, sentence)


def _law_is_stated(record: Record) -> bool:
    return ("law", "y") in record.scope.stated


def _forget_covariance(record: Record) -> None:
    record.scope.facts = [fact for fact in record.scope.facts if not isinstance(fact, m.HasCovariance)]


def _set_variances(record: Record, sentence: str) -> None:
    """Where the text has a letter such as Ω for unequal variances, only a formula can say how they are scaled."""
    model = record.scope.m
    if _UNEQUAL.search(sentence) and not _law_is_stated(record):
        if record.scope.clues.used.isdisjoint(COVARIANCES):
            law = m.HasCovariance(model.y, m.Diagonal(model.variances), words="the errors are heteroskedastic")
            record.set_law(law)
            record.scope.facts.append(m.Greater(model.variances, 0, words="the error variances are positive"))
        else:
            _forget_covariance(record)
    elif _EQUAL.search(sentence):
        spherical = m.Power(model.sigma, 2) * model.identity
        record.set_law(m.HasCovariance(model.y, spherical, words="the errors are homoskedastic"))
