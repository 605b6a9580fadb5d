"""The signs ~ and →: a law or a limit that is assumed, or one that is claimed."""

from __future__ import annotations

import re
from dataclasses import replace

from betahat import model as m
from betahat.checker.formulas.lines import LAID_DOWN, STATED, Role
from betahat.checker.formulas.symbols import factors, inside, is_number, symbols_in
from betahat.checker.judging import assuming, moments
from betahat.checker.judging.links import Link, Outcome, Side, both_sides, decided, enter, side
from betahat.checker.judging.record import Record, origin_of
from betahat.checker.judging.setting_up import whole_of
from betahat.checker.report import DISTRIBUTION
from betahat.model import Expr
from betahat.model import assumptions as names
from betahat.proof import Verdict, decide_normal
from betahat.proof.verdict import UNDECIDED, all_of
from betahat.reader import syntax as s
from betahat.reader.trees import spelling

_NORMAL = re.compile(r"(?:i\.?i\.?d\.?|ind\w*\.?)?(?:N|MVN|MN|Normal|NID|NIID|IN|Gaussian)(?:_.+)?")
_UNSPECIFIED = re.compile(r"|(?i:i\.?i\.?d\.?)|WN")
_DEGREES = {("chi2", 1): "chi2", ("t", 1): "t", ("T", 1): "t", ("F", 2): "F"}


def law_in(node: s.Node) -> tuple[str, tuple[s.Node, ...]] | None:
    """The family and the parameters. The family is "" where only two moments are given."""
    *head, last = factors(node)
    if isinstance(last, s.Group) and last.bracket in "([{":
        name = "".join(map(spelling, head)).replace("^2", "2")
        parameters = tuple(item.sides[-1] if isinstance(item, s.Chain) else item for item in last.items)  # N(μ = 0, …).
    else:
        base = last.base if isinstance(last, s.Sup) and is_number(last.script, "2") else last
        if not isinstance(base, s.Sub) or head:
            return None
        index = inside(base.index)
        name, parameters = spelling(base.base) + "2" * (base is not last), getattr(index, "items", (index,))
    if len(parameters) == 2 and (_NORMAL.fullmatch(name) or _UNSPECIFIED.fullmatch(name)):
        return "N" * bool(_NORMAL.fullmatch(name)), parameters
    return (family, parameters) if (family := _DEGREES.get((name, len(parameters)))) else None


def _subject(link: Link) -> tuple[s.Node, tuple[s.Node, ...]]:
    node = inside(link.left)
    if isinstance(node, s.Group) and (node.given or any(isinstance(item, s.Dots) for item in node.items)):
        first = node.items[0]
        if isinstance(first, s.Sub) and len(node.items) > 1:  # ε₁, …, εₙ stands for εᵢ.
            first = replace(first, index=s.Name(first.span, "i"))
        return first, node.given
    return node, ()


def _take_as_counts(record: Record, link: Link, degrees: tuple[s.Node, ...]) -> None:
    """In a law that is laid down, the letters of the degrees of freedom are counts, unless they have a meaning."""
    scope, usage = record.scope, record.scope.usage
    taken = usage.assigned | usage.meant | scope.state.variables.keys() | scope.state.definitions.keys()
    letters = {found.symbol.name for each in degrees for found, _ in symbols_in(each) if not found.symbol.capital}
    known = any(found.symbol.name in scope.state.definitions for found, _ in symbols_in(link.left))
    if link.line.role in LAID_DOWN and not (scope.regression or known):
        usage.sizes.update(letters - taken - {"n", "tr", "rank"})


def _built(
    record: Record, link: Link, family: str, parameters: tuple[s.Node, ...]
) -> tuple[Side, list[Side], list[Expr]]:
    """What has the law, its parameters, and what it is conditional on."""
    scope, (node, conditions) = record.scope, _subject(link)
    enter(scope, link)
    if family not in ("N", ""):
        _take_as_counts(record, link, parameters)
    subject, values = link.chain.last or side(scope, node), [side(scope, each) for each in parameters]
    if family not in ("N", "") and not any(size.is_Integer and size != 1 for size in m.shape(subject.value)):
        scope.scalar(subject.value)
    if family in ("N", ""):
        scope.match(subject.value, values[0].value)
        scope.match(m.Eye(m.shape(subject.value)[0]), values[1].value)
        m.minus(m.Variance(subject.value), values[1].value)
        m.minus(subject.value, values[0].value)
    given = [scope.build(item) for item in conditions if not isinstance(item, (s.Chain, s.Dots))]
    random = {fact.variable for fact in scope.assumptions if isinstance(fact, (m.IsRandom, m.IID))}
    return subject, values, [each for value in given for each in m.free(value) if each in random]


def _is_stated(record: Record, link: Link, subject: Expr, parameters: list[Expr]) -> bool:
    """The first law of a variable that data arise from is a hypothesis, unless the text concludes it."""
    model, role = record.scope.m, link.line.role
    if not (link.opens and moments.is_primitive(record, m.Expectation(subject))) or isinstance(
        subject, (m.Times, m.Over, m.Power)
    ):
        return False
    if role in LAID_DOWN:
        return True
    if record.scope.regression and subject == model.beta:  # A prior.
        return role is not Role.CLAIM and not any(m.free(each) & {model.beta, model.y} for each in parameters)
    if not record.scope.regression or model.y not in m.free(subject):
        return role is not Role.CLAIM and moments.is_open(record, m.Variance(subject))
    first = bool(record.defaults(names.ERROR_COVARIANCE)) or not m.nodes_of(m.Named, subject) and role in STATED
    usual_mean = record.plausible(m.Expectation(subject, *[model.X] * (model.regressors != "fixed")), parameters[0])
    fits = usual_mean or record.foreign(parameters[0]) or model.regressors == "endogenous" or role in STATED
    return bool(fits) and first and (role is not Role.CLAIM or bool(record.foreign(*parameters)))


def _scaled_variable(record: Record, link: Link, subject: Expr) -> Expr | None:
    """S, where a law is laid down for S/σ² and nothing has said what S is."""
    if not (link.line.role in LAID_DOWN and isinstance(subject, (m.Over, m.Times)) and m.is_scalar(subject)):
        return None
    top = subject.numerator if isinstance(subject, m.Over) else subject
    top = top.args[0] if isinstance(top, m.Plus) and isinstance(top.args[1], m.Negated) else top  # (b − β)/τ.
    own = [each for each in m.free(top) if not each.is_integer]
    if len(own) != 1 or not record.foreign(top) or m.nodes_of(m.Named, top):
        return None
    return own[0] if moments.is_open(record, m.Variance(top), m.IsRandom(own[0])) else None


def _assume(
    record: Record, link: Link, family: str, subject: Expr, parameters: list[Expr], given: list[Expr]
) -> Outcome:
    scope, model, origin = record.scope, record.scope.m, origin_of(link.line)
    own = isinstance(subject, (m.Variable, m.Over, m.Times)) and m.is_scalar(subject)
    if family not in ("N", "") and not own:
        return assuming.not_understood(record, link.line, "we cannot take this law as a hypothesis")
    if family and own and not given:
        record.explain(subject, *parameters)
        scope.hypotheses.add(origin.of(m.HasLaw(subject, m.Distribution(family, *parameters))))
        return assuming.given("")
    if scope.regression and subject == model.beta:
        record.explain(*parameters)
        laws = (
            m.HasMean(subject, parameters[0]),
            m.HasCovariance(subject, parameters[1]),
            *[m.IsNormal(subject)] * bool(family),
        )
        scope.hypotheses.add(*map(origin.of, laws))
        return assuming.given("")
    of_errors = scope.regression and model.y in m.free(subject)
    given = [model.X] if of_errors and model.regressors == "random" else given
    for kind, value in zip((m.Expectation, m.Variance), parameters, strict=True):
        if not moments.state(record, kind(subject, *given), value, origin):
            return assuming.not_understood(record, link.line, f"we cannot take {m.text(value)} for its variance")
    if of_errors:
        record.restate(origin, *record.defaults(names.ERROR_COVARIANCE))
    if family:
        normal = m.IsNormal(model.y, name=names.NORMAL_ERRORS, words="the errors are normal")
        scope.hypotheses.add(origin.of(normal if of_errors else m.IsNormal(whole_of(subject))))
    return assuming.given("")


def _decided(record: Record, family: str, subject: Expr, parameters: list[Expr], given: list[Expr]) -> Verdict:
    if family == "N" and given:
        mean, variance = map(record.valued, parameters)
        return decide_normal(record.valued(subject), mean, variance, record.assumptions(), given)
    if family:
        return record.decide(subject, m.Distribution(family, *parameters), "~")
    pairs = zip((m.Expectation, m.Variance), parameters, strict=True)
    return all_of(record.decide(kind(subject, *given), value) for kind, value in pairs)


def law(record: Record, link: Link) -> Outcome:
    """Also a limit in distribution."""
    scope, found, limit = record.scope, law_in(link.right), link.relation.sign == "→"
    if not found:
        lawful = link.opens and link.line.role is not Role.CLAIM
        why = "we do not know this law"
        return assuming.not_understood(record, link.line, why) if lawful else Outcome(UNDECIDED, why, DISTRIBUTION)
    if link.relation.note == "a":
        return Outcome(UNDECIDED, "an approximate law is outside what we can decide; write it as a limit", DISTRIBUTION)
    attempt = scope.first(lambda: _built(record, link, *found))
    if attempt.value is None:
        return Outcome(UNDECIDED, str(attempt.error), DISTRIBUTION, error=attempt.error)
    (subject, values, given), family = attempt.value, found[0]
    parameters, marks = [each.value for each in values], frozenset().union(*(each.marks for each in values))

    def of_law(outcome: Outcome) -> Outcome:
        right = replace(values[0], marks=marks)
        return replace(outcome, left=subject, right=right, family=family, parameters=tuple(parameters))

    if limit and link.line.role in LAID_DOWN and family == "N":
        record.explain(subject.value, *parameters)
        scope.hypotheses.add(origin_of(link.line).of(m.Converges(subject.value, m.Normal(*parameters))))
        return of_law(assuming.given(""))
    scaled = _scaled_variable(record, link, subject.value) if family and not (limit or given) else None
    if scaled is not None:
        scope.hypotheses.add(origin_of(link.line).of(m.IsRandom(scaled)))
    if scaled is not None or (not limit and _is_stated(record, link, subject.value, parameters)):
        return of_law(_assume(record, link, family, subject.value, parameters, given))
    if scope.regression and scope.m.y not in m.free(subject.value) and not record.foreign(subject.value) and not limit:
        return of_law(Outcome(UNDECIDED, "we read nothing here as random", DISTRIBUTION))
    if limit:
        verdict = record.decide(subject.value, m.Distribution(family or "N", *parameters), "->d")
    else:
        verdict = _decided(record, family, subject.value, parameters, given)
    return of_law(Outcome(verdict.status, verdict.message, DISTRIBUTION, verdict=verdict))


def limit(record: Record, link: Link) -> Outcome:
    """An arrow with p or a.s. over it is a limit in probability. A bare one may be that, and is not refuted."""
    if (found := law_in(link.right)) and found[0]:
        return law(record, link)
    attempt = record.scope.first(lambda: both_sides(record.scope, link))
    if attempt.value is None or not link.relation.note:
        message = str(attempt.error) if link.relation.note else "we cannot tell what kind of limit this arrow is"
        return Outcome(UNDECIDED, message, error=attempt.error if link.relation.note else None)
    left, right = attempt.value
    subject = replace(left, value=m.Plim(left.value))
    if link.line.role in LAID_DOWN or (link.line.role is Role.GIVEN and record.foreign(right.value)):
        return assuming.stated_limit(record, link, subject.value, left, right)
    return decided(record.decide(subject.value, right.value), left, right)
