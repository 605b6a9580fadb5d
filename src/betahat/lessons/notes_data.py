"""The handout for one table: its model, the derivation of the estimator, its closed form, and the numbers put in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from betahat import data, pictures
from betahat.data.estimates import Estimates
from betahat.data.grouping import Grouping, groupings
from betahat.errors import BetahatError, unknown
from betahat.lessons.blocks import topic_label
from betahat.lessons.derivation import Derivation, Items, Result
from betahat.lessons.fit_example.closed_form import by_closed_form
from betahat.lessons.fit_example.context import Choices, Example
from betahat.lessons.fit_example.numbers import some
from betahat.lessons.fit_example.parts import example, of_parts
from betahat.lessons.fit_example.topics import NUMBERS, numbers_for
from betahat.lessons.notes_sections import sections
from betahat.lessons.registry import Lesson, find, variant
from betahat.lessons.syllabus.ols_simple import in_sums
from betahat.model import Equal, LinearModel, Variable, plus, times
from betahat.model.views import DOTS, WrittenOut
from betahat.rewrite import Chain, Dimensions, say
from betahat.rewrite import rules as r
from betahat.rewrite.words import listed
from betahat.typeset import Code, Display, Document, Figure, Paragraph, Ref, Section, Tabular, equal, expand, prose

_TO_THE_ESTIMATES = ["data", "matrices", "normal-equations", "inverse", "estimates", "sums"]
_CLASSICAL = ("error-variance", "t-test", "f-test")
_MOST_NAMED_IN_A_SENTENCE = 3
_MOST_BY_HAND = 10  # Rows. Nobody works a longer table in fractions.
_MOST_TERMS = 8
_MOST_WRITTEN_OUT = 4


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


def _example(table: Any, formula: str | None, instruments: Any = None, predict: Any = None, **choices: Any) -> Example:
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
    return example(fit, numbers, choices=Choices(**choices), level=level, predictions=new)


def _implied(ex: Example, chosen: Sequence[Lesson]) -> list[Lesson]:
    """The topics that the options call for."""
    given = vars(ex.choices) | {"instruments": ex.two_stage, "predict": ex.predictions or None}
    names = [one.name for one in chosen]
    for option, users in _USERS.items():
        names += [users[0]] * (given[option] is not None and set(users).isdisjoint(names))
    return list(map(find, names[len(chosen) :]))


def _statement(ex: Example, m: LinearModel) -> Iterator[Any]:
    """The model in the table's own names, then in symbols at the table's size."""
    fit, i = ex.fit, m.i
    terms = [m.beta.at(1)] * fit.intercept
    for at in some(int(m.k), _MOST_TERMS):
        terms.append(DOTS if at is ... else times(m.coefficient(at + 1), ex.terms[at + fit.intercept]))
    yield prose("We explain {} by the linear model", ex.response)
    yield Display(equal(ex.response, plus(*terms, Variable("epsilon", 1, 1, m.labels))), end=".")
    names = [(m.y.at(i), ex.response), *((m.x(i, j), term) for j, term in enumerate(ex.terms[fit.intercept :], 1))]
    opening = say(
        "There {}. For observation {},", "is one observation" if fit.n == 1 else f"are {fit.n:,} observations", i
    )
    if len(names) <= _MOST_NAMED_IN_A_SENTENCE:
        yield say("{} write {}.", opening, listed([say("{} for {}", *pair) for pair in names]))
    else:
        yield say("{} the symbols stand for these terms.", opening)
        yield Tabular(["Symbol", "Term"], names, align="ll")
    for groups in _factors(ex):
        base = fit.design.bases.get(groups.name)
        yield say(
            "The factor {} has {} groups. It enters through dummies, each one in its own group and zero elsewhere{}.",
            *(groups.name, str(len(groups.labels)), f"; the base group, {base}, has none" * (base is not None)),
        )
    yield expand(m, ["compact", "matrices", "product", "equations", "observation"], most=_MOST_TERMS)


def _closed_form(m: LinearModel) -> Items:
    """For sizes that no topic works out: the mean alone, and more predictors than Cramer's rule is any use for."""
    gram, moments = m.X.T * m.X, m.X.T * m.y
    if m.k == 0:
        yield say("With no predictor, {} is {} and holds ones, so both products are sums.", m.X, Dimensions(m.X))
        mean = (
            Chain(m.estimate(0), m)
            .becomes(m.beta_hat.definition, "The matrix formula.")
            .use(in_sums(m, gram), in_sums(m, moments), reason="Each product is a sum over the observations.")
            .apply(r.as_fraction)
            .fold(m.y_bar)
        )
        yield mean
        yield Result(mean)
        return
    yield "The data enter the estimator only through their sums of squares and products."
    out = [Equal(product, WrittenOut(product, _MOST_WRITTEN_OUT)) for product in (gram, moments)]
    yield Chain(m.beta_hat, m).unfold(m.beta_hat).use(*out, reason="Each entry is a row times a column.")
    yield say("For {} coefficients the inverse is too long to write in symbols, so it is found from the numbers.", m.p)


def _factors(ex: Example) -> list[Grouping]:
    levels = ex.fit.design.levels
    return [groups for groups in groupings(ex.fit.design) if groups.name in levels] if levels else []


def _derivations(ex: Example, chosen: Sequence[Lesson]) -> list[Derivation]:
    """The estimator comes first, and its closed form right after it, unless they are named."""
    m, general = ex.m, variant(ex.m, k=None)
    closed = [name for name in ("ols-simple", "ols-closed-form") if not find(name).objection(m)]
    lessons = [*[find("ols")] * (find("ols") not in chosen), *chosen]
    further = map(find, [*(["wls"] if ex.fit.weights else closed), *["dummies"] * bool(_factors(ex))])
    place = 1 + lessons.index(find("ols"))
    lessons[place:place] = [one for one in further if one not in lessons]
    # A topic for another number of predictors is derived for its own, if it has numbers for any.
    apart = {"ols", *(one.name for one in lessons if one.name in NUMBERS and one.objection(m))}
    found = [one(general if m.k == 0 or one.name in apart else m) for one in lessons]
    if not closed and not ex.fit.weights:
        place = 1 + [one.name for one in found].index("ols")
        found.insert(place, Derivation.of("closed-form", "The closed form", m, _closed_form(m)))
    return found


def _numbers(ex: Example, derivations: Sequence[Derivation], whole: bool) -> list[Section]:
    found, names = of_parts(ex, _TO_THE_ESTIMATES), [one.name for one in derivations]
    for one in derivations:
        if one.name == "ols-closed-form" and not ex.fit.weights and (blocks := list(by_closed_form(ex, one))):
            found.append(Section("The same estimates from the closed form", blocks))
    found += of_parts(ex, ["residuals", *(_inference(ex, set(names)) if whole else [])])
    if drawn := pictures.suitable(ex.fit, *(_PICTURES[name] for name in names if name in _PICTURES)):
        found.append(Section("The data in pictures", drawn))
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


def document(table: Any, formula: str | None, topics: Sequence[str | Lesson], brief: bool, **choices: Any) -> Document:
    """With topics of the reader's choice, the numbers go on to the analysis of variance and the tests.

    The algebra is done in x and y and at generic n, so that it holds for any table.
    """
    ex = _example(table, formula, **choices)
    fit, chosen = ex.fit, list(dict.fromkeys(map(find, topics)))
    chosen += _implied(ex, chosen)
    m = variant(ex.m, errors=fit.model.errors)
    sized = variant(m, n=fit.n)
    opening = Derivation.of("model", "The model", sized, _statement(ex, sized))
    derivations = _derivations(ex, [one for one in chosen if one.name != "model"])
    named = [one.name for one in chosen]
    after = named[named.index("model") + 1 :] if "model" in named[1:] else [one.name for one in derivations]
    place = next((at for at, one in enumerate(derivations) if one.name in after), len(derivations))
    numbers = [replace(part, numbered=False) for part in _numbers(ex, derivations, bool(chosen))]
    check = Section("The data, as a check", [*[_whose(ex)] * bool(chosen or fit.weights), *numbers], "data")
    title = f"{fit.method}: from model to numbers"
    return Document(
        title,
        [*sections([*derivations[:place], opening, *derivations[place:]], ex.m, brief), check],
        sized,
        Code(fit.formula),
    )
