"""The handout for one table: its model, the derivation of the estimator, its closed form, and the numbers put in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from betahat.data.grouping import Grouping, groupings
from betahat.lessons.blocks import topic_label
from betahat.lessons.derivation import Derivation, Items
from betahat.lessons.fit_example.context import Example
from betahat.lessons.fit_example.numbers import some
from betahat.lessons.fit_example.topics import NUMBERS
from betahat.lessons.items import Result
from betahat.lessons.notes import numbers
from betahat.lessons.notes.sections import sections
from betahat.lessons.registry import find
from betahat.lessons.syllabus.ols_simple import in_sums
from betahat.lessons.topic import Lesson, variant
from betahat.model import Equal, LinearModel, Variable, plus, times
from betahat.model.views import DOTS, WrittenOut
from betahat.rewrite import Chain, Dimensions, say
from betahat.rewrite import rules as r
from betahat.rewrite.words import listed
from betahat.typeset import Code, Display, Document, Setting, Tabular, equal, expand, prose

_MOST_NAMED_IN_A_SENTENCE = 3
_MOST_TERMS = 8
_MOST_WRITTEN_OUT = 4


def _in_names(ex: Example, m: LinearModel) -> Iterator[Any]:
    fit = ex.fit
    terms = [m.beta.at(1)] * fit.intercept
    for at in some(int(m.k), _MOST_TERMS):
        terms.append(DOTS if at is ... else times(m.coefficient(at + 1), ex.terms[at + fit.intercept]))
    yield Setting("data", asserted=False)
    yield prose("We explain {} by the linear model", ex.response)
    yield Display(equal(ex.response, plus(*terms, Variable("epsilon", 1, 1, m.labels))), end=".")
    yield Setting()


def _statement(ex: Example, m: LinearModel) -> Iterator[Any]:
    """The model in symbols, at the table's size."""
    fit, i = ex.fit, m.i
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


def document(table: Any, formula: str | None, topics: Sequence[str | Lesson], brief: bool, **choices: Any) -> Document:
    """The algebra is done in x and y and at generic n, so that it holds for any table."""
    ex = numbers.example_for(table, formula, **choices)
    fit, chosen = ex.fit, list(dict.fromkeys(map(find, topics)))
    chosen += numbers.implied(ex, chosen)
    m = variant(ex.m, errors=fit.model.errors)
    sized = variant(m, n=fit.n)
    opening = Derivation.of("model", "The model", sized, _statement(ex, sized))
    derivations = _derivations(ex, [one for one in chosen if one.name != "model"])
    named = [one.name for one in chosen]
    after = named[named.index("model") + 1 :] if "model" in named[1:] else [one.name for one in derivations]
    place = next((at for at, one in enumerate(derivations) if one.name in after), len(derivations))
    title = f"{fit.method}: from model to numbers"
    body = sections([*derivations[:place], opening, *derivations[place:]], ex.m, brief)
    body = [replace(s, body=[*_in_names(ex, sized), *s.body]) if s.label == topic_label("model") else s for s in body]
    return Document(title, [*body, numbers.section(ex, derivations, bool(chosen))], sized, Code(fit.formula))
