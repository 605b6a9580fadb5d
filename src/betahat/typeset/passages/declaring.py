"""The comments by which a passage declares to the checker its symbols and what it supposes, but never a result.

Invariant: each formula stands in a passage that assumes what it was proved under, and beyond that only what the text
has assumed. Where a name changes its meaning, or a hypothesis is dropped, a new passage begins.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import sympy as sp

from betahat import model as m
from betahat.model import assumptions as facts
from betahat.model import views
from betahat.model.assumptions import Comparison
from betahat.model.base import Expr, is_scalar, shape
from betahat.model.groups import Binary, Indicator
from betahat.model.spectra import Descending, Factored
from betahat.typeset.passages.lettering import in_usual_letters
from betahat.typeset.passages.uses import NAMES, Form, Use
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.statements import Relation, Size

Facts = tuple[m.Assumption, ...]
Declaration = Sequence[Any]  # Words, which stand as they are, and mathematics.

END = "end passage"
_OF_MODEL = ("y", "X", "beta", "epsilon", "sigma", "variances", "n", "k")
_OF_SAMPLE = ("x_bar", "y_bar", "S_xx", "S_xy", "S_yy")  # These need no introduction.
_NAMED = (*NAMES, sp.Symbol)
_LAWS = (m.HasMean, m.HasCovariance, m.IsNormal, m.IsRandom, m.IID)
_WORDS = {
    facts.FULL_RANK: "full rank",
    facts.MEAN_ZERO_ERRORS: "mean-zero errors",
    facts.NORMAL_ERRORS: "normal errors",
}
_IMPLIED = (facts.SAMPLE_SIZE, facts.INTERCEPT, facts.FIXED_X, facts.RANDOM_X)
_PROPERTIES: dict[type, str] = {
    m.PositiveDefinite: "positive definite",
    m.Nonsingular: "invertible",
    m.IsNormal: "normal",
    m.IID: "iid",
    m.IsRandom: "random",
    m.IsFixed: "fixed",
    Binary: "binary",
    Indicator: "indicator",
    Descending: "descending",
}


def design_of(assumed: Facts) -> Expr | None:
    return next((fact.operands[0] for fact in assumed if fact.name in (facts.FIXED_X, facts.RANDOM_X)), None)


def model_equation(assumed: Facts) -> Relation | None:
    y = next((each for fact in assumed for each in fact.names if each.name == "y"), None)
    if (X := design_of(assumed)) is None or y is None:
        return None
    mean = X * m.Variable("beta", X.cols, y.cols, X.labels)
    return Relation(y, "=", mean + m.Named(y - mean, "epsilon", X.labels))


def _key(node: Expr) -> tuple[Any, ...]:
    return node.name, node.is_Symbol, getattr(node, "indices", ()), getattr(node, "arguments", ())


def meanings(uses: Collection[Use]) -> dict[tuple[Any, ...], Expr]:
    """Of two for one name, the first."""
    found: dict[tuple[Any, ...], Expr] = {}
    for use in uses:
        if isinstance(use.node, _NAMED):
            found.setdefault(_key(use.node), use.node)
    return found


@dataclass
class Passage:
    """`assumed` gives each fact the place of the block from which it holds.

    `uses` are those of its statements and hypotheses. `mentioned` also has those of formulas that state nothing.
    """

    start: int
    asserted: bool = True
    assumed: dict[m.Assumption, int] = field(default_factory=dict)
    uses: dict[Use, None] = field(default_factory=dict)
    mentioned: dict[Use, None] = field(default_factory=dict)

    def admits(self, own: Facts, stated: Facts, uses: Collection[Use]) -> bool:
        """A moment that the text has stated would replace the block's own."""
        lasting = (fact for fact in stated if not isinstance(fact, (m.HasMean, m.HasCovariance)))
        names = meanings(self.uses)
        same = all(names.get(_key(use.node), use.node) == use.node for use in uses if isinstance(use.node, _NAMED))
        fresh = not (self.assumed or self.uses)
        fits = design_of(own) in (None, design_of(tuple(self.assumed))) and self.assumed.keys() <= {*own, *lasting}
        return self.asserted and (fresh or (same and fits))


def _model(passage: Passage, formulas: Formulas) -> Iterator[Declaration]:
    """With no X, it still says how the coefficients are numbered."""
    assumed, book = tuple(passage.assumed), in_usual_letters(formulas.printer).notation
    entries = [use.node for use in passage.mentioned if use.form in (Form.ENTRY, Form.LINE, Form.INDEXED)]
    numbered = [f"coefficients from {book.first_coefficient}"] * bool(entries)
    if (X := design_of(assumed)) is None:
        intercept = any(node.labels.intercept for node in entries if getattr(node, "name", "").startswith("beta"))
        yield [f"model: {', '.join(['none', *['intercept', *numbered] * intercept])}"]
        return
    names, intercept = {fact.name for fact in assumed}, X.labels.intercept
    k = X.cols - int(intercept)
    kind = "fixed" if facts.FIXED_X in names else "random" if facts.MEAN_ZERO_ERRORS in names else "endogenous"
    words = [f"{k} predictor{'s' * (k != 1)}" if k.is_Integer else f"{book.count} counts {book.counts}"]
    words += ["intercept", *numbered] if intercept else ["no intercept"]
    words += ["predictor first" if book.index_order == "predictor" else "observation first"] * (X in entries)
    if (equation := model_equation(assumed)) is not None:
        yield ["model ", equation]
    yield [X, " : ", Size(*shape(X))]
    yield [f"model: {', '.join(words)}, {kind} regressors"]


def _listed(values: Sequence[Expr]) -> list[Any]:
    return [part for each in values for part in (", ", each)][1:]


def _relation(fact: m.Assumption, given: Expr | None) -> Relation | None:
    subject, *rest = fact.operands
    if isinstance(fact, (m.HasMean, m.HasCovariance)):
        return Relation((m.E if isinstance(fact, m.HasMean) else m.Var)(subject, given), "=", *rest)
    if isinstance(fact, (m.HasLaw, m.Converges)):
        return Relation(subject, "~" if isinstance(fact, m.HasLaw) else "->d", fact.law)
    if isinstance(fact, m.Greater):
        return Relation(subject, ">" if fact.strict else ">=", *rest)
    return (
        Relation(subject, "=" if isinstance(fact, m.Equal) else "!=", *rest) if isinstance(fact, Comparison) else None
    )


def _hypotheses(fact: m.Assumption, assumed: Facts) -> Iterator[Declaration]:
    """One for which the language has no form leaves undecided whatever turns on it."""
    subject, X = fact.operands[0], design_of(assumed)
    random = next((each.operands[0] for each in assumed if each.name == facts.RANDOM_X), None)
    if X is not None and fact.name in _WORDS and {each.name for each in m.free(subject)} <= {"X", "y"}:
        yield [f"model: {_WORDS[fact.name]}"]
    elif isinstance(fact, Factored):
        yield [*_listed(fact.factors), f" : {fact.method.replace('Eigen', 'eigendecomposition')} of ", subject]
    elif isinstance(fact, m.Equal) and isinstance(subject, views.Name):  # A table's name for a quantity.
        yield ["let ", _relation(fact, None)]
    elif relation := _relation(fact, random if fact.name else None):
        unknowns = getattr(fact, "unknowns", ())
        yield [*([*_listed(unknowns), " : solves "] if unknowns else ["assume "]), relation]
    elif isinstance(fact, m.Independent):
        yield [*_listed(fact.operands), " : independent"]
    else:
        yield [subject, f" : {_PROPERTIES[type(fact)]}"] if type(fact) in _PROPERTIES else ["unread sample"]
    earlier = takewhile(lambda each: each is not fact, assumed)
    for other in (each for each in earlier if isinstance(each, m.HasMean) and isinstance(fact, m.HasMean)):
        if subject not in other.names and other.variable not in fact.names:  # As `HasMean` says.
            yield [*_listed([subject, other.variable]), " : independent"]


def _is_usual(node: Expr) -> bool:
    """It needs no introduction. The mean of a group is not that of the sample."""
    if node.name in _OF_SAMPLE:
        return all(each.name in ("X", "y", *_OF_SAMPLE) for each in m.nodes_of((m.Variable, m.Named), node))
    return node.name in _OF_MODEL and not getattr(node, "indices", ())


def _symbols(passage: Passage, formulas: Formulas) -> Iterator[Declaration]:
    """The variables, and then the names."""
    modelled, book = design_of(tuple(passage.assumed)) is not None, formulas.printer.notation
    every = meanings(passage.uses).values()
    sizes = [node for node in every if isinstance(node, m.Named) and node.name == "n" and not node.indices]
    own = [node for node in every if not (modelled and _is_usual(node) or book.spells_out(node.name) or node in sizes)]
    random = {fact.operands[0] for fact in passage.assumed if isinstance(fact, _LAWS)}
    for node in own:
        words = ", random" * (node in random) + ", indicator" * any(node in m.free(each) for each in sizes)
        if node.is_Symbol and node.is_integer:
            yield from [[f"{formulas.printer.symbols.symbol(node)} : count"]] * bool(node.is_positive)
        elif node.is_Symbol or (isinstance(node, m.Variable) and is_scalar(node)):
            yield [node, " : scalar", words, ", positive" * bool(node.is_positive)]
        elif isinstance(node, m.Variable):
            yield [node, " : ", Size(*shape(node)), words]
    yield from [["let ", use.node, " be matrix of ones"] for use in passage.uses if use.name == "all_ones"][:1]
    yield from (["let ", Relation(one, "=", one.meaning)] for one in own if isinstance(one, (m.Named, views.Applied)))


def _respellings(uses: Collection[Use], formulas: Formulas) -> Iterator[Declaration]:
    """A symbol that holds another's letters is also named, so that it is left as it is."""
    printer, usual = formulas.printer, in_usual_letters(formulas.printer)
    book = usual.notation
    order = book.index_order.replace("superscript", "observation")
    unnamed = replace(usual, notation=replace(book, by_name=False, index_order=order))
    bold = replace(usual, notation=replace(book, vectors="bold"))
    pairs = {use.tex(printer): use.tex(unnamed) for use in uses}
    if book.vectors == "plain":  # Only their weight tells these from scalars.
        lines = (use for use in uses if use.form is Form.LINE and use.name != "X")
        variances = (use for use in uses if (use.name, use.form) == ("variances", Form.WHOLE))
        pairs |= {use.tex(printer): use.tex(bold) for use in (*lines, *variances)}
    index = printer.notation.predictor_index, book.predictor_index
    pairs.pop("", None)
    pairs = ({index[0]: index[1]} if index[0] != index[1] else {}) | pairs
    stems = [re.sub(r"_\{i\}|,i(?=\}).*", "", written) for written, meant in pairs.items() if written != meant]
    within = re.compile("|".join(rf"(?<![A-Za-z])(?<!bf\{{){re.escape(stem)}(?![A-Za-z])[^$]" for stem in stems))
    for written, meant in pairs.items():
        if written != meant or (stems and re.search("[_^]", written) and within.search(written)):
            yield [f"write {written} for {meant}"]


def declarations(passage: Passage, formulas: Formulas) -> Iterator[tuple[int, str]]:
    """Each comment, with the place of the block that it stands before."""

    def comment(group: Iterable[Declaration]) -> str:
        texts = ("".join(part if isinstance(part, str) else formulas.tex(part) for part in one) for one in group)
        return "; ".join(filter(None, texts))

    if not passage.asserted:
        yield passage.start, "begin passage; skip all"
        return
    assumed = tuple(passage.assumed)
    opening = [["begin passage"]], _respellings(passage.mentioned, formulas), _model(passage, formulas)
    yield from ((passage.start, text) for one in (*opening, _symbols(passage, formulas)) if (text := comment(one)))
    for place in dict.fromkeys(passage.assumed.values()):
        new = [fact for fact, at in passage.assumed.items() if at == place and not _is_implied(fact, assumed)]
        if text := comment(one for fact in new for one in _hypotheses(fact, assumed)):
            yield place, text


def _is_implied(fact: m.Assumption, assumed: Facts) -> bool:
    return fact.name in _IMPLIED and design_of(assumed) is not None
