"""The handout for one table: its model, the derivation of the estimator, its closed form, and the numbers put in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from betahat import data
from betahat.errors import BetahatError
from betahat.lessons import fit_example
from betahat.lessons.blocks import topic_label
from betahat.lessons.derivation import Derivation, Items, Result
from betahat.lessons.fit_example.closed_form import by_closed_form
from betahat.lessons.fit_example.context import Example
from betahat.lessons.fit_example.numbers import Numbers, some
from betahat.lessons.notes_sections import sections
from betahat.lessons.registry import Lesson, find, in_order, variant
from betahat.lessons.syllabus.ols_simple import in_sums
from betahat.model import Equal, LinearModel, Variable, plus, times
from betahat.model.views import DOTS, WrittenOut
from betahat.rewrite import Chain, Dimensions, say
from betahat.rewrite import rules as r
from betahat.rewrite.words import listed
from betahat.typeset import Code, Display, Document, Paragraph, Ref, Section, Tabular, equal, expand, prose

_TO_THE_ESTIMATES = ["data", "matrices", "normal-equations", "inverse", "estimates", "sums"]
_CLASSICAL = ("error-variance", "t-test", "f-test")
_MOST_NAMED_IN_A_SENTENCE = 3
_MOST_BY_HAND = 10  # Rows. Nobody works a longer table in fractions.
_MOST_TERMS = 8
_MOST_WRITTEN_OUT = 4


def fitted(table: Any, formula: str | None) -> data.Fit:
    if isinstance(table, data.Fit) and formula is None:
        return table
    if table is None or formula is None or isinstance(table, data.Fit):
        raise BetahatError("give the data together with a formula, such as 'demand ~ price'")
    return data.fit(table, formula)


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


def _derivations(ex: Example, chosen: Sequence[str | Lesson]) -> list[Derivation]:
    m, general = ex.m, variant(ex.m, k=None)
    closed = [name for name in ("ols-simple", "ols-closed-form") if not find(name).objection(m)]
    lessons = in_order(map(find, ["ols", *(["wls"] if ex.fit.weights else closed), *chosen]))
    found = [one(general if m.k == 0 or one.name == "ols" else m) for one in lessons]
    if not closed and not ex.fit.weights:
        place = 1 + [one.name for one in found].index("ols")
        found.insert(place, Derivation.of("closed-form", "The closed form", m, _closed_form(m)))
    return found


def _numbers(ex: Example, derivations: Sequence[Derivation], whole: bool) -> list[Section]:
    found = fit_example.sections(ex.fit, _TO_THE_ESTIMATES, numbers=ex.numbers.kind)
    for one in derivations:
        if one.name == "ols-closed-form" and not ex.fit.weights and (blocks := list(by_closed_form(ex, one))):
            found.append(Section("The same estimates from the closed form", blocks))
    rest = ["residuals", *(_inference(derivations) if whole else [])]
    return found + fit_example.sections(ex.fit, rest, numbers=ex.numbers.kind)


def _inference(derivations: Sequence[Derivation]) -> list[str]:
    """Beside the sandwich, the classical tests are worked only for a topic that is about them."""
    names = {one.name for one in derivations}
    if "sandwich" not in names:
        return ["anova", "inference"]
    classical = not names.isdisjoint(_CLASSICAL)
    return [*["anova"] * (classical or "anova" in names), *["inference"] * classical, "robust"]


def _whose(ex: Example) -> Paragraph:
    """Other topics may derive other estimators, or use the same letters for the unweighted one."""
    source = Ref(topic_label("wls" if ex.fit.weights else "ols"))
    sentence = "All the numbers are those of {} least squares ({}) for {}, and of no other estimator."
    letters = " Here {} and {} are weighted; in the derivations they are not."
    kind = "weighted" if ex.fit.weights else "ordinary"
    return Paragraph(
        prose(sentence, kind, source, Code(ex.fit.formula)),
        prose(letters, ex.beta_hat, ex.residuals) if ex.fit.weights else "",
    )


def document(fit: data.Fit, chosen: Sequence[str | Lesson], brief: bool) -> Document:
    """With topics of the reader's choice, the numbers go on to the analysis of variance and the tests.

    The algebra is done in x and y and at generic n, so that it holds for any table.
    """
    ex = Example(fit, Numbers("auto" if fit.n <= _MOST_BY_HAND else "decimals"))
    m = variant(ex.m, errors=fit.model.errors)
    sized = variant(m, n=fit.n)
    opening = Derivation.of("model", "The model", sized, _statement(ex, sized))
    derivations = _derivations(ex, [one for one in chosen if one != "model"])
    numbers = [replace(part, numbered=False) for part in _numbers(ex, derivations, bool(chosen))]
    check = Section("The data, as a check", [*[_whose(ex)] * bool(chosen or fit.weights), *numbers], "data")
    title = f"{'Weighted least' if fit.weights else 'Least'} squares: from model to numbers"
    return Document(title, [*sections([opening, *derivations], ex.m, brief), check], sized, Code(fit.formula))
