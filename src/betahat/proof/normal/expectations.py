"""Expectations that the laws do not determine: linear, and otherwise opaque."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.calculus import Lowering
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.words import Poly, add, poly_key, scale
from betahat.proof.ratio import Ratio, variables

MOST_SQUARES = 8


def expectation(forms: Forms, poly: Poly, given: tuple[Expr, ...]) -> Poly:
    """What is constant given the conditions comes out on either side."""

    def random(tree: Expr) -> bool:
        return not forms.laws.random_in(tree) <= set(given)

    def varies(letter: str) -> bool:
        return random(forms.letters[letter].expr)

    def term(word: str, value: Ratio) -> Poly:
        varying = [place for place, letter in enumerate(word) if varies(letter)]
        start, stop = (varying[0], varying[-1] + 1) if varying else (0, 0)
        if start or stop < len(word):
            return forms.multiply({word[:start]: forms.one}, term(word[start:stop], value), {word[stop:]: forms.one})
        for variable in variables(value.num):  # A product such as x'β joins the word, so that β can come out.
            atom, rest = forms.atoms[variable], value / forms.generator(variable)
            if atom.kind == "word" and not (varies(atom.content[0]) and varies(atom.content[-1])):
                ending = forms.flip(atom.content) if varies(atom.content[-1]) else atom.content
                if not word or forms.letters[word[-1]].cols is ONE:
                    return term(word + ending, rest)
                if forms.letters[word[0]].rows is ONE:
                    return term(forms.flip(ending) + word, rest)
        return _opaque(forms, word, value, given) if word or not value.is_constant else {"": value}

    return add(
        *(
            scale(term(word, inner), outer)
            for word, value in poly.items()
            for inner, outer in forms.separate(forms.settle(value), lambda atom: random(atom.expr))
        )
    )


def _opaque(forms: Forms, word: str, value: Ratio, given: tuple[Expr, ...]) -> Poly:
    if forms.flip(word) < word:
        return forms.transpose(_opaque(forms, forms.flip(word), value, given))
    rows, cols = (forms.letters[word[0]].rows, forms.letters[word[-1]].cols) if word else (ONE, ONE)
    body = forms.scalar_tree(value)
    body = body if not word else forms.word_tree(word) if body is ONE else m.Times(body, forms.word_tree(word))
    if (known := _by_laws(forms, m.Expectation(body, *given))) is not None:
        return known
    if (known := _without_condition(forms, body, given)) is not None:
        return known
    inners = [node for node in _factors(body) if isinstance(node, m.Expectation) and set(given) < set(node.given)]
    if len(inners) <= 1 and (inner := _iterated(forms, body, given)) is not None:
        return forms.value(m.Expectation(inner, *given), {})
    for node in inners:  # Several are not undone, so one beside other variables takes those to its own conditions.
        if not forms.laws.random_in(body) <= set(node.given):
            return expectation(forms, forms.value(m.Expectation(body, *node.given), {}), given)
    if (known := _through_condition(forms, body, given)) is not None:
        return known
    key = "E", poly_key({word: value}), frozenset(given)
    dummies = forms.dummies_with({word: value}).union(*(forms.dummies_among(m.free(part)) for part in given))
    if word and word == forms.flip(word) and rows is not ONE:
        return forms.symmetric(key, rows, lambda: m.Expectation(body, *given), dummies)
    return forms.opaque(key, rows, cols, lambda: m.Expectation(body, *given), dummies)


def mean_squares(gap: Expr) -> Iterator[Expr]:
    """What cannot be negative, among the scalars that are averaged and their conditional means."""
    moments = [node for node in m.nodes_of(m.Expectation, gap) if m.free(node) <= m.free(gap)]
    conditional = [node for node in moments if node.given]
    parts = dict.fromkeys([*conditional, *(part for node in moments for part in (*_factors(node.arg), node.arg))])
    scalars = [part for part in parts if m.is_scalar(part)][:MOST_SQUARES]
    yield from map(m.Variance, scalars)
    yield from (m.Expectation(m.Power(m.minus(u, v), 2)) for u, v in combinations(scalars, 2))


def _tells_less(forms: Forms, given: tuple[Expr, ...], wider: tuple[Expr, ...]) -> bool:
    """Whether the conditions are among the wider ones, or are functions of them."""
    own = set(given) - set(wider)
    return set(given) != set(wider) and all(forms.laws.random_in(part) <= set(wider) for part in own)


def _factors(body: Expr) -> list[Expr]:
    """Of a product, each as often as it is taken."""
    if isinstance(body, m.Power) and body.exponent.is_Integer and body.exponent > 0:
        return _factors(body.base) * min(int(body.exponent), 2)
    return [f for part in body.args for f in _factors(part)] if isinstance(body, (m.Times, m.Transposed)) else [body]


def _by_laws(forms: Forms, moment: Expr) -> Poly | None:
    """The laws may determine one term of an expectation that they do not determine as a whole."""
    lower = Lowering(forms.laws)
    if forms.laws.involved(moment).isdisjoint(forms.laws.means) or (value := lower(moment)) == moment:
        return None
    for law in lower.used:
        forms.use(law)
    return forms.value(value, {})


def _without_condition(forms: Forms, body: Expr, given: tuple[Expr, ...]) -> Poly | None:
    """A condition that is independent of all else tells nothing."""
    for condition in given if forms.laws.independent else ():
        rest = tuple(other for other in given if other != condition)
        if facts := forms.laws.between([condition], frozenset().union(*map(forms.laws.random_in, (body, *rest)))):
            for fact in facts:
                forms.use(fact)
            return forms.value(m.Expectation(body, *rest), {})
    return None


def _factoring(forms: Forms, body: Expr, given: tuple[Expr, ...]) -> list[tuple[Expr, ...]]:
    """Conditions under which all is constant but one variable, which is independent of them."""
    names = sorted(forms.laws.random_in(body) - set(given), key=str) if forms.laws.independent else []
    rests = ((name, (*given, *(other for other in names if other != name))) for name in names)
    return [each for name, rest in rests if forms.laws.between([name], rest) for each in (rest, (*given, name))]


def _through_condition(forms: Forms, body: Expr, given: tuple[Expr, ...]) -> Poly | None:
    """E[Z] = E[E[Z | X]], where the assumptions settle the inner expectation."""
    for wider in (*forms.conditions, *_factoring(forms, body, given)):
        if _tells_less(forms, given, wider) and not forms.laws.random_in(body) <= set(wider):
            inner, facts = forms.apart(forms.value, m.Expectation(body, *wider), {})
            if not any(part.given for part in m.nodes_of(m.Expectation, forms.tree(inner, *m.shape(body)))):
                forms.used |= facts
                conditions, forms.conditions = forms.conditions, [c for c in forms.conditions if c != wider]
                try:  # Each condition is used once, or E(u | x) = x and E(x | u) = u would never end.
                    return expectation(forms, inner, given)
                finally:
                    forms.conditions = conditions
    return None


def _iterated(forms: Forms, body: Expr, given: tuple[Expr, ...]) -> Expr | None:
    """E[g(X)·E[Z | X]] = E[g(X)·Z]: the product without its inner expectation, if it has that form."""
    if isinstance(body, m.Expectation):
        return body.arg if set(given) == set(body.given) or _tells_less(forms, given, body.given) else None
    if isinstance(body, m.Transposed) and (inner := _iterated(forms, body.arg, given)) is not None:
        return m.Transposed(inner)
    for place, factor in enumerate(body.args) if isinstance(body, m.Times) else ():
        moment = factor.arg if isinstance(factor, m.Transposed) else factor
        if isinstance(moment, m.Expectation) and forms.laws.random_in(body) <= set(moment.given):
            inner = _iterated(forms, factor, given)
            if inner is not None:
                return m.Times(*body.args[:place], inner, *body.args[place + 1 :])
    return None
