"""The numbers of notes on a table: which are worked, in what order, and with which pictures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from betahat import data, pictures
from betahat.data.estimates import Estimates
from betahat.errors import BetahatError, unknown
from betahat.lessons.blocks import topic_label
from betahat.lessons.derivation import Derivation
from betahat.lessons.fit_example.closed_form import by_closed_form
from betahat.lessons.fit_example.context import Choices, Example
from betahat.lessons.fit_example.parts import example, of_parts
from betahat.lessons.fit_example.topics import NUMBERS, numbers_for
from betahat.lessons.registry import find
from betahat.lessons.topic import Lesson
from betahat.typeset import Code, Figure, Paragraph, Ref, Section, Setting, prose

_TO_THE_ESTIMATES = ["data", "matrices", "normal-equations", "inverse", "estimates", "sums"]
_CLASSICAL = ("error-variance", "t-test", "f-test")
_MOST_BY_HAND = 10  # Rows. Nobody works a longer table in fractions.
# The topics that use each option. The first is added if none of them is named.
_USERS = {
    "instruments": ("two-stage", "instrumental-variables"),
    "robust": ("sandwich", "asymptotic-normality", "two-stage", "instrumental-variables"),
    "restrict": ("restricted",),
    "compare": ("nested-f",),
    "predict": ("intervals",),
    "prior": ("bayes",),
    "penalty": ("ridge", "svd"),
    "reliability": ("measurement-error",),
}
_PICTURES = {
    "ols-projection": pictures.projection,
    "ols-scalar": pictures.fitted_line,
    "anova": pictures.sum_of_squares,
    "leverage": pictures.leverage,
}


def example_for(
    table: Any, formula: str | None, instruments: Any = None, predict: Any = None, **choices: Any
) -> Example:
    if isinstance(table, Estimates) and formula is None and instruments is None:
        fit = table
    elif table is None or formula is None or isinstance(table, Estimates):
        raise BetahatError("give the data together with a formula, such as 'demand ~ price'; or else a fit alone")
    else:
        fit = data.fit(table, formula, instruments=instruments)
    level = choices.pop("level", 0.95)
    for name in choices.keys() - _USERS.keys():
        raise unknown("option", name, [*_USERS, "level"])
    new = predict or () if isinstance(predict, tuple | None) else fit.least_squares.predict(predict, level)
    numbers = "auto" if fit.n <= _MOST_BY_HAND else "decimals"
    return example(fit, numbers, choices=Choices(**choices), level=level, predictions=new, declared=True)


def implied(ex: Example, chosen: Sequence[Lesson]) -> list[Lesson]:
    """The topics that the options call for."""
    given = vars(ex.choices) | {"instruments": ex.two_stage, "predict": ex.predictions or None}
    names = [one.name for one in chosen]
    for option, users in _USERS.items():
        names += [users[0]] * (given[option] is not None and set(users).isdisjoint(names))
    return list(map(find, names[len(chosen) :]))


def _numbers(ex: Example, derivations: Sequence[Derivation], whole: bool) -> list[Section]:
    found, names = of_parts(ex, _TO_THE_ESTIMATES), [one.name for one in derivations]
    for one in derivations:
        if one.name == "ols-closed-form" and not ex.fit.weights and (blocks := list(by_closed_form(ex, one))):
            found.append(Section("The same estimates from the closed form", blocks))
    found += of_parts(ex, ["residuals", *(_inference(ex, set(names)) if whole else [])])
    if drawn := pictures.suitable(ex.fit, *(_PICTURES[name] for name in names if name in _PICTURES)):
        found.append(Section("The data in pictures", drawn))
    found[0] = replace(found[0], body=[ex.setting, *found[0].body])
    found[-1] = replace(found[-1], body=[*found[-1].body, Setting()])
    names = ["two-stage" if name == "instrumental-variables" and ex.two_stage else name for name in names]
    return _each_picture_once(found + [numbers_for(name, ex) for name in dict.fromkeys(names) if name in NUMBERS])


def _each_picture_once(parts: Sequence[Section]) -> list[Section]:
    first = {block.name: block for part in parts[::-1] for block in part.body if isinstance(block, Figure)}
    return [
        replace(
            part, body=[block for block in part.body if not isinstance(block, Figure) or first[block.name] is block]
        )
        for part in parts
    ]


def _inference(ex: Example, names: set[str]) -> list[str]:
    """Beside the sandwich or instruments, the classical tests are worked only for a topic that is about them."""
    if "sandwich" not in names and not ex.two_stage:
        return ["anova", "inference"]
    classical = not names.isdisjoint(_CLASSICAL)
    return [
        *["anova"] * (classical or "anova" in names),
        *["inference"] * classical,
        *["robust"] * ("sandwich" in names),
    ]


def _whose(ex: Example) -> Paragraph:
    """Other topics may derive other estimators, or use the same letters for the unweighted one."""
    source = Ref(topic_label("wls" if ex.fit.weights else "ols"))
    sentence = "The numbers are those of {} least squares ({}) for {}, unless a heading names another estimator."
    letters = " Here {} and {} are weighted; in the derivations they are not."
    kind = "weighted" if ex.fit.weights else "ordinary"
    return Paragraph(
        prose(sentence, kind, source, Code(ex.fit.formula)),
        prose(letters, ex.beta_hat, ex.residuals) if ex.fit.weights else "",
    )


def section(ex: Example, derivations: Sequence[Derivation], whole: bool) -> Section:
    """If it is `whole`, the numbers go on to the analysis of variance and the tests."""
    parts = [replace(part, numbered=False) for part in _numbers(ex, derivations, whole)]
    return Section("The data, as a check", [*[_whose(ex)] * bool(whole or ex.fit.weights), *parts], "data")
