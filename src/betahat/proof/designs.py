"""Statements about a model whose columns come from a formula.

What holds for every X holds for this one, so the plain model is tried first. Only then are the formula's hypotheses
added, and data that refute a statement must meet them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from betahat import model as m
from betahat.formula import Indicator, Operation, Variable
from betahat.formula.syntax import COMPARISONS
from betahat.model import Assumption, Expr
from betahat.model import design_facts as facts
from betahat.model.assumptions import FULL_RANK, INTERCEPT
from betahat.model.design import inputs_of
from betahat.model.design_facts import FromFormula, OfColumns
from betahat.model.meanings import Meanings, dependents, folded, meaning, meanings, spelled, through_columns
from betahat.model.operators import Moment
from betahat.proof.facts import operands_of
from betahat.proof.restating import prepare
from betahat.proof.symbols import free_in, is_size_or_index
from betahat.proof.trials.witness import unmet
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG, Undecided, Verdict, all_of

MOST_COLUMNS, MOST_WRITTEN_OUT = 40, 5

Cited = dict[Assumption, Assumption]  # Each fact beside the one that a verdict names for it.
Attempt = Callable[[Sequence[Expr], Cited, bool], Verdict]
Decide = Callable[[Expr, Expr, str, tuple[Assumption, ...], bool], Verdict]


def total_derivatives(expr: Expr, assumptions: Sequence[Assumption]) -> Expr:
    """With each derivative by a variable taken through the columns that are made from it, inside moments too."""
    if FromFormula not in map(type, assumptions):
        return expr
    moments = (node for gradient in _by_inputs(expr) for node in m.nodes_of(Moment, gradient.arg))
    values = {moment: prepare.normal_form(moment, assumptions) for moment in moments}
    if m.nodes_of(Moment, *values.values()):
        raise Undecided("we cannot tell how an unknown moment varies with a variable of the formula")
    return through_columns(m.replace(expr, values))


def _by_inputs(*exprs: Expr) -> list[Expr]:
    return [node for node in m.nodes_of(m.Gradient, *exprs) if dependents([node.wrt])]


def _is_free(part: Operation, own: Meanings, named: frozenset[Expr]) -> bool:
    """A variable that shows nowhere else, compared with a number, can come out either way in each row."""
    match part:
        case Operation(sign, (Variable() as variable, Fraction())) if sign in COMPARISONS:
            expressions = (*own.design.fixed, own.design.formula.response.expression)
            others = (other for expression in expressions for other in inputs_of(expression) if other != part)
            is_shown = any(variable in inputs_of(other, within=True) for other in others)
            return not is_shown and own.places[variable][0] not in named
    return False


def _untold(own: Meanings, named: frozenset[Expr]) -> str:
    """An input of which the hypotheses do not say all, so that data which meet them may be none of the formula's."""
    told = facts.statistics(own)
    for part, name in own.design.names.items():
        if isinstance(part, Indicator) and Variable(part.name) in own.places:
            return name
        if isinstance(part, Operation) and part not in told and not _is_free(part, own, named):
            return name
    return ""


def _turns_on_data(gap: Expr, assumptions: Sequence[Assumption], own: Meanings) -> bool:
    data = {own.X, own.y, *own.other_variables, *(variable for variable, _ in facts.weights(own))}
    if not any(fact.names & data for fact in _stated(assumptions)):
        with suppress(Undecided):
            return not m.free(prepare.normal_form(gap, assumptions)).isdisjoint(data)
    return True


def _stated(assumptions: Iterable[Assumption]) -> list[Assumption]:
    """Those beyond the model's own."""
    return [fact for fact in assumptions if not fact.name and not isinstance(fact, m.IsRandom)]


def _is_rational(hypotheses: Sequence[Assumption]) -> bool:
    nodes = m.nodes_of((m.Log, m.Exp, m.Power), *operands_of(hypotheses))
    return all(isinstance(node, m.Power) and node.exponent.is_Integer for node in nodes)


def _with_hypotheses(given: Cited, own: Meanings, of_response: bool) -> Cited:
    """In the order in which a trial can meet them: what is said of the data alone, the columns, and then the rest."""
    hypotheses = facts.hypotheses(own, of_response)
    cited: Cited = {fact: old for fact, old in given.items() if fact.name or _is_of_data(fact, own)}
    if not _is_rational(hypotheses):  # A trial can show that such an X'X is invertible, which is to say definite.
        cited = {m.Nonsingular(*fact.operands) if fact.name == FULL_RANK else fact: old for fact, old in cited.items()}
    cited |= {fact: FromFormula(own.X, name=facts.FORMULA, words=fact.words) for fact in hypotheses}
    return cited | {fact: old for fact, old in given.items() if not fact.name}


def _is_of_data(fact: Assumption, own: Meanings) -> bool:
    names = {name for name in fact.names if not is_size_or_index(name)}
    return bool(names) and names <= {own.X, *own.other_variables} and not m.nodes_of(Moment, *fact.operands)


def _written_out(sides: Sequence[Expr], given: Cited, own: Meanings) -> tuple[Sequence[Expr], Cited]:
    """With [1, x, x²] in the place of X."""
    spell = partial(spelled, keys=[own.at(part, 1) for part in own.places], kept=lambda part: part == own.y)
    cited = {
        fact.mapped(spell): old
        for fact, old in given.items()
        if not isinstance(fact, OfColumns) or own.X not in fact.names or meaning(fact.lhs) is None
    }
    return [*map(spell, sides)], {fact: old for fact, old in given.items() if fact.name == INTERCEPT} | cited


def _attempt(core: Decide, relation: str, sides: Sequence[Expr], given: Cited, quick: bool) -> Verdict:
    verdict = core(sides[0], sides[1], relation, tuple(given), quick)
    return replace(verdict, used=tuple(dict.fromkeys(given.get(fact, fact) for fact in verdict.used)))


def _require_data(plain: Sequence[Assumption], own: Meanings) -> None:
    """What is assumed of the columns may conflict with their meaning, which the plain model would not notice."""
    if stated := [fact for fact in _stated(plain) if _is_of_data(fact, own)]:
        given = {fact: fact for fact in plain if fact.name or fact in stated}
        if unmet(tuple(_with_hypotheses(given, own, False))):
            raise Undecided(f"we found no data that the formula can give and that satisfy {stated[0]}")


def _by_hypotheses(attempt: Attempt, sides: Sequence[Expr], given: Cited, own: Meanings, quick: bool) -> Verdict:
    said = [*sides, *operands_of(_stated(given))]
    named, has_moments = free_in(said), bool(m.nodes_of(Moment, *said))
    if has_moments and (drawn := [variable for variable in own.drawn if variable in named]):
        raise Undecided(f"the model gives the moments of its response, not of {m.text(drawn[0])}")
    untold, wide = _untold(own, named), own.X.cols > MOST_COLUMNS
    if (untold or wide) and not quick and not _turns_on_data(m.minus(*sides), tuple(given), own):
        verdict = attempt(sides, given, False)  # Its data may be none that the formula can give.
        return Verdict(WRONG, reason="it fails whatever the columns are") if verdict.status == WRONG else verdict
    if wide:
        raise Undecided(f"it turns on the meaning of the columns, which are more than the limit of {MOST_COLUMNS}")
    given = _with_hypotheses(given, own, not has_moments and not named.isdisjoint([own.y, *own.drawn]))
    verdict = attempt(sides, given, quick)
    if verdict.status == WRONG and untold:
        raise Undecided(f"it may turn on what {untold} is, which we have no formula for")
    if quick or verdict.status in (PROVED, WRONG) or own.X.cols > MOST_WRITTEN_OUT:
        return verdict
    proof, X = attempt(*_written_out(sides, given, own), True), m.text(own.written_out(own.X))
    return replace(proof, conditions=tuple(line.replace(X, "X") for line in proof.conditions)) if proof else verdict


def decide(
    lhs: Expr, rhs: Expr, relation: str, assumptions: tuple[Assumption, ...], quick: bool, core: Decide
) -> Verdict:
    """`core` decides a statement; if `quick`, it only looks for a proof. Raises `Undecided` at a limit."""
    formula = next(fact for fact in assumptions if isinstance(fact, FromFormula))
    own, plain = meanings(formula.X.labels, formula.X.rows), tuple(fact for fact in assumptions if fact != formula)
    _require_data(plain, own)
    grounds = []
    if gradients := _by_inputs(lhs, rhs):
        moments = m.nodes_of(Moment, *gradients)
        grounds = [core(moment, prepare.normal_form(moment, plain), "=", plain, True) for moment in moments]
        lhs, rhs = (total_derivatives(side, assumptions) for side in (lhs, rhs))
    elif verdict := core(lhs, rhs, relation, plain, True):
        return verdict
    attempt, fold = partial(_attempt, core, relation), partial(folded, own=own)
    sides, given = [fold(lhs), fold(rhs)], {fact if fact.name else fact.mapped(fold): fact for fact in plain}
    if not (verdict := attempt(sides, given, True)):
        general = core(lhs, rhs, relation, plain, quick)
        if general and not gradients:
            return general
        verdict = general or _by_hypotheses(attempt, sides, given, own, quick)
        verdict = general if (general.status, verdict.status) == (TESTED, UNDECIDED) else verdict
    return all_of([verdict, *grounds], formula)
