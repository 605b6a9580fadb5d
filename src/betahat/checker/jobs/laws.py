"""What a text states of the mean and the covariance of the errors, or of a random vector of its own."""

from __future__ import annotations

import re
from dataclasses import replace

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.jobs.assuming import STATING, given
from betahat.checker.jobs.links import Link, Outcome, Side
from betahat.checker.jobs.record import Record, holds, is_index
from betahat.checker.text.cues import CLAIM
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import COVARIANCES
from betahat.model import Expr
from betahat.proof.verdict import PROVED, UNDECIDED
from betahat.reader import syntax as s

_SPREAD = re.compile(r"(?:co)?variances?(?:.covariance)?(?: matrix)?(?: is| are| of| equal to| given by)?:? *$", re.I)


_OF_ERRORS = re.compile(
    r"error|noise|disturbance|shock|response|observations|mean ¤ and|⟦(?:epsilon|[yYu])(?:_i)?⟧", re.I
)


_OF_OTHERS = re.compile(r"estimat|residual|fitted|_hat|_tilde|⟦b|slope|predict|mean of", re.I)


def noise_in(record: Record, value: Expr) -> tuple[Expr, Expr | None] | None:
    """The random variable that a value is, or is the error of, and the index if it is one entry."""
    model, index = record.scope.m, None
    if isinstance(value, m.Entry) and is_index(value.row) and m.shape(value.matrix)[1] == 1:
        value, index = value.matrix, value.row
    if value in (model.y, model.epsilon):
        return model.y, index
    lawful = any(isinstance(fact, m.HasMean) and fact.variable == value for fact in record.scope.assumptions)
    return (value, index) if lawful else None


def _spread_of(record: Record, moment: Expr) -> tuple[Expr, Expr | None] | None:
    """What Var(ε), E[εε'] or E[εᵢ²] is the covariance of."""
    if isinstance(moment, m.Variance):
        return noise_in(record, moment.arg)
    if isinstance(moment, m.Expectation):
        inner = moment.arg
        outer = isinstance(inner, m.Times) and len(inner.args) == 2 and inner.args[1] == m.Transposed(inner.args[0])
        if outer or (isinstance(inner, m.Power) and inner.exponent == 2):
            error = inner.args[0].matrix if isinstance(inner.args[0], m.Entry) else inner.args[0]
            means = (fact for fact in record.scope.assumptions if isinstance(fact, m.HasMean))
            centred = error == record.scope.m.epsilon or any(f.variable == error and m.is_zero(f.mean) for f in means)
            return noise_in(record, inner.args[0]) if centred else None
    return None


def set_covariance(record: Record, variable: Expr, index: Expr | None, value: Expr) -> bool:
    scope, rows = record.scope, m.shape(variable)[0]
    if (
        variable in m.free(value)
        or has_moment(value)
        or not any(isinstance(f, m.HasMean) and f.variable == variable for f in scope.facts + list(scope.assumptions))
    ):
        return False
    if m.is_scalar(value) and rows != 1:
        index = index or next(filter(is_index, m.free(value)), None)
        value = m.Diagonal(m.column_of(value, index, rows)) if index in m.free(value) else m.times(value, m.Eye(rows))
    if m.shape(value) != (rows, rows) or not (
        record.foreign(value) or record.plausible(value, 0, ">=") or scope.m.X in m.free(value)
    ):
        return False
    record.set_law(m.HasCovariance(variable, value))
    matrices = [each for each in record.foreign(value) if m.shape(each) == (rows, rows) and rows != 1]
    factors = value.args if isinstance(value, m.Times) else (value,)
    for matrix in matrices:
        scaled = matrix in factors and len(factors) <= 2 and m.Transposed(matrix) not in factors
        if scaled or m.Power(matrix, -1) in factors:
            scope.facts.append(m.PositiveDefinite(matrix))
    scope.declared |= {each.name for each in record.foreign(value)}
    return True


def described_law(record: Record, line: Line) -> None:
    """A bare formula after "the errors have variance", or after a random vector's "mean" or "covariance"."""
    scope = record.scope
    spread, mean = _SPREAD.search(line.before), re.search(r"(?:mean|expectation)(?: vector)? *$", line.before)
    if not (spread or mean):
        return
    vectors = [
        name
        for name in re.findall(r"⟦(\w+)⟧", line.before)
        if name in scope.clues.in_moments or (name, "random") in scope.clues.properties
    ]
    own = [name for name in vectors if name not in scope.letters.responses | scope.letters.errors and "hat" not in name]
    if not own and (not _OF_ERRORS.search(line.before) or _OF_OTHERS.search(line.before)):
        return
    span = line.statement.span

    def job() -> tuple[Expr, Expr]:
        scope.observation, scope.moving = None, False
        subject = scope.build(s.Name(span, own[0])) if own else scope.m.y
        value = scope.build(line.statement.sides[0])
        if not m.is_scalar(value) or mean:
            scope.conform(m.shape(value)[0], m.shape(subject)[0])
        return subject, value

    subject, value = scope.first(job).value or (None, None)
    if value is None or not noise_in(record, subject):
        return
    if spread and (own or record.foreign(value) or scope.m.X in m.free(value)):
        set_covariance(record, subject, None, value)
    elif mean and subject == scope.m.y and isinstance(value, m.Variable) and m.shape(value) == m.shape(subject):
        record.settle(value, m.Named(m.Expectation(subject), value.name))
    elif mean and own and (value is sp.S.Zero or m.shape(value) == m.shape(subject)):
        record.set_law(m.HasMean(subject, value))
        scope.declared |= {each.name for each in record.foreign(value)}


def law(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    """A statement of the mean or the covariance of the errors, or of a random vector of the text's own."""
    if link.sign != "=":
        return None
    stated = (
        (_covariance_law(record, link, left, right) or _mean_law(record, link, left, right)) if link.opens else None
    )
    return stated or _under_implied_covariance(record, link, left, right)


def note_laws(record: Record, variable: Expr, *kinds: type[m.Assumption]) -> None:
    """The line that is being read states what is in force of a random variable."""
    record.note(
        *(fact for fact in record.scope.assumptions if isinstance(fact, kinds) and fact.operands[0] == variable)
    )


def note_restated(record: Record, link: Link, outcome: Outcome) -> None:
    """E(ε) = 0 and Var(ε) = σ²I are proved from the defaults, and are also how a text states them."""
    if not (outcome.status == PROVED and link.opens and link.closes and link.sign == "=" and outcome.left):
        return
    moment = outcome.left.value
    if isinstance(moment, m.Expectation) and (noise := noise_in(record, moment.arg)):
        note_laws(record, noise[0], m.HasMean)
    elif (noise := _spread_of(record, moment)) and noise[1] is None:  # Var(εᵢ) alone leaves the correlations open.
        note_laws(record, noise[0], m.HasCovariance)
    elif type(moment) is m.Covariance:
        one, other = (noise_in(record, each) for each in moment.args[:2])
        if one and other and one[0] == other[0]:
            note_laws(record, one[0], m.HasCovariance)


def _under_implied_covariance(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    """Where the errors are said not to be spherical, an undeclared n × n Σ is their covariance, or that over σ².

    This holds for one step only, since the text may go on to the spherical case.
    """
    scope, model = record.scope, record.scope.m
    general = scope.clues.topics & {"heteroskedastic", "gls"} or "sandwich" in link.line.words
    if not general or ("law", model.y.name) in scope.stated or not has_moment(left.value, right.value):
        return None
    own = record.foreign(left.value, right.value)
    matrices = [each for each in own if each.name in COVARIANCES and m.shape(each) == (model.n, model.n)]
    if len(matrices) != 1 or record.plausible(left.value, right.value):
        return None
    facts = scope.facts
    for covariance in (matrices[0], m.Power(model.sigma, 2) * matrices[0]):
        try:
            record.set_law(m.HasCovariance(model.y, covariance), stated=False)
            verdict = record.decide(left.value, right.value)
        finally:
            scope.facts = facts
        if holds(verdict):
            message = f"if the errors have covariance {m.text(covariance)}"
            return Outcome(verdict.status, message, left=left, right=right, verdict=verdict)
    return None


def _is_rescaled(record: Record, value: Expr) -> bool:
    """σ³I, 2σ² and a bare I say nothing new of the errors: unless the words state them, they are slips."""
    model = record.scope.m
    patterned = any(isinstance(node, (m.Ones, m.Blocks, m.Diagonal)) for node in m.subexpressions(value))
    dropped = isinstance(value, m.Eye) and "sigma" in record.scope.clues.used
    return dropped or (m.free(value) - {model.n} == {model.sigma} and not patterned)


def _may_state_covariance(record: Record, link: Link, value: Expr, of_entry: bool) -> bool:
    """The first formula for a covariance states it, unless the words or its form make it a result."""
    scope, mood = record.scope, link.line.mood.kind
    if mood in STATING or record.foreign(value):
        return True
    if _is_rescaled(record, value):
        return False
    of_predictor = of_entry and scope.m.X in m.free(value) and scope.m.hat_matrix not in m.subexpressions(value)
    likely = mood != CLAIM or of_predictor or "heteroskedastic" in scope.clues.topics
    return likely and link.closes and (of_entry or scope.m.X not in m.free(value))


def _covariance_law(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    subject, mood = _spread_of(record, left.value), link.line.mood
    if not subject:
        return None
    variable, index = subject
    first = ("law", variable.name) not in record.scope.stated
    record.scope.stated.add(("law", variable.name))
    own = ("mean", variable.name) in record.scope.stated
    if not (mood.insists or (first and (own or _may_state_covariance(record, link, right.value, index is not None)))):
        return None
    if record.plausible(left.value, right.value) or not set_covariance(record, variable, index, right.value):
        return None
    outcome = given(f"{m.text(left.value)} = {m.text(right.value)}", left, right)
    if _is_rescaled(record, right.value) and not ((mood.insists or own) and _is_variance(record, right.value)):
        return replace(outcome, status=UNDECIDED, message="we go on with this as stated, but it may be a slip for σ²I")
    return outcome


def _is_variance(record: Record, value: Expr) -> bool:
    """Whether it has no σ or is a multiple of σ², unlike σ and σ³."""
    sigma = record.scope.m.sigma
    return sigma not in m.free(value) or record.plausible(m.replace(value, {sigma: 2 * sigma}), m.times(4, value))


def _mean_law(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    """The first formula for the mean of a random vector of the text's own."""
    scope = record.scope
    subject = noise_in(record, left.value.arg) if isinstance(left.value, m.Expectation) else None
    if not subject or has_moment(right.value):
        return None
    variable, index = subject
    if variable == scope.m.y or index is not None or ("mean", variable.name) in scope.stated:
        return None
    if variable.name.endswith("_hat") and link.line.mood.kind in ("", CLAIM):  # The mean of an estimate is a result.
        return None
    scope.stated.add(("mean", variable.name))
    record.set_law(fact := m.HasMean(variable, right.value))
    scope.declared |= {each.name for each in record.foreign(right.value)}
    return given(fact, left, right)
