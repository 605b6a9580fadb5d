"""The first job of "=": a definition. A known quantity set equal to a formula is a claim, and does not escape here."""

from __future__ import annotations

import re

from betahat import model as m
from betahat.checker.jobs.decompositions import decomposition, name_the_rest
from betahat.checker.jobs.definitions import definable, introduce, is_coefficient, key_of, standing_of
from betahat.checker.jobs.known import accepted, of_known, takes_arguments
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.jobs.record import Record
from betahat.checker.jobs.vetting import vetted
from betahat.checker.meanings import calculus
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Definition
from betahat.checker.meanings.spellings import DATA, DEFINED, FIRM, FREE, SOFT, USUAL, Standing
from betahat.checker.meanings.vocabulary import meanings
from betahat.checker.report import DEFINITION, GIVEN
from betahat.checker.text.cues import ASSUME, CLAIM, DEFINE, SUPPOSE
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import (
    COVARIANCES,
    LIKELIHOODS,
    Symbol,
    Target,
    factors,
    inside,
    is_literal,
    name_of,
    symbols_in,
    target_of,
    written,
)
from betahat.model import Expr
from betahat.reader import syntax as s

_RIVAL = re.compile(
    r"(?:[Cc]onsider|alternative|[Aa]nother|propos\w+|suggest\w*|"
    r"instead)\b.*estimat\w+(?: of the slope)?(?: is)?[,:]? *$"
)
_ANOVA = frozenset(["ss_total", "ss_regression", "ss_residual", "ms_regression", "s_squared", "r_squared"])


def _mentions(body: s.Node, target: Target) -> bool:
    """Whether a formula holds the target, or another member of its family, so that it cannot define it."""
    found, symbols = written(target.node), [each for each, _ in symbols_in(body)]
    if not found:
        return False
    family = target.indices and not target.symbol.accent and target.name not in "xy"
    return any(
        each.symbol.name == found.symbol.name or (family and each.index and each.symbol.base.name == target.name)
        for each in symbols
    )


def _logarithm(record: Record, link: Link) -> Outcome | None:
    """log L = … introduces L, if that is still to be done."""
    scope, (log, *rest) = record.scope, factors(link.left)
    if not rest or name_of(log) not in ("log", "ln"):
        return None
    target = definable(scope, s.Product(link.left.span, tuple(rest)) if len(rest) > 1 else inside(rest[0]))
    if not target or target.name not in ("L", "p", "f") or target.name in scope.state.definitions:
        return None
    firm = _function_standing(record, link, target) == FIRM
    outcome = accepted(record, link)[0] if firm else Outcome(GIVEN, kind=DEFINITION)
    span = link.right.span
    exponential = s.Product(span, (s.Name(span, "exp"), s.Group(span, "(", (link.right,))))
    made = introduce(record, link, target, exponential) if outcome else None
    scope.declared.add(target.name)
    return made if made and made.error else outcome


def _function_standing(record: Record, link: Link, target: Target) -> Standing:
    scope = record.scope
    if (known := scope.state.definitions.get(target.name)) and ("old", target.name) not in known.marks:
        return DEFINED
    letters = {found.symbol.letter for found, _ in symbols_in(link.right)}
    if letters.isdisjoint(scope.letters.responses) or not all(
        calculus.is_parameter(scope, item) for item in target.parameters
    ):
        return FREE
    plain = letters.isdisjoint(("E", "log")) and not any(
        getattr(node, "bracket", "") == "|" for node in link.line.nodes
    )
    if (
        plain
        and calculus.SUMS_OF_SQUARES.fullmatch(target.name)
        and not scope.clues.topics & {"ridge", "gls", "other", "restricted"}
    ):
        return FIRM if len(target.name) > 1 else USUAL
    likelihood = "likelihood" in scope.clues.topics and target.name in LIKELIHOODS and "other" not in scope.clues.topics
    if likelihood and "pi" in letters and "negative" not in link.line.words:
        return FIRM
    return FREE


def _new_on_the_right(record: Record, link: Link) -> Target | None:
    scope, target = record.scope, definable(record.scope, link.right)
    if not target or target.parameters or link.chain.last is None and not link.opens:
        return None
    fresh = target.name not in scope.state.variables and f"{target.name}_i" not in scope.state.variables
    standing = standing_of(scope, target)[1] if fresh and not _mentions(link.left, target) else DATA
    explicit = (
        link.relation.sign in ("=:", "≡", ":=") and standing <= USUAL and not (link.opens and target_of(link.left))
    )
    supposed = link.line.mood.kind in (ASSUME, SUPPOSE) or link.line.statement.label is not None
    numbered = (found.symbol for found, _ in symbols_in(link.left) if found.symbol.sub.isdigit())
    misnumbered = len(target.symbol.sub) == 1 and any(each.base == target.symbol.base for each in numbered)
    fresh = standing == FREE and key_of(target) not in scope.pending
    return target if explicit or (fresh and not supposed and not misnumbered) else None


def _is_just_assumed(scope: Meaning, node: s.Node) -> bool:
    """The Ω of Var(ε) = Ω = diag(…), which its chain brings in and then spells out."""
    return name_of(node) in scope.state.variables.keys() & scope.declared & set(COVARIANCES)


def define(record: Record, link: Link, solved_for: set[Expr]) -> Outcome | None:
    """None where the link is not a definition."""
    spelled_out = link.chain.length == 1 and link.chain.anchored and _is_just_assumed(record.scope, link.left)
    target = definable(record.scope, link.left) if link.opens or spelled_out else None
    if target and (outcome := _on_the_left(record, link, target, solved_for)):
        return vetted(record, link, outcome)
    if link.opens and (outcome := _logarithm(record, link)):
        return outcome
    if link.sign == "=" and (target := _new_on_the_right(record, link)):
        return vetted(record, link, introduce(record, link, target, link.left))
    return None


def _on_the_left(record: Record, link: Link, target: Target, solved_for: set[Expr]) -> Outcome | None:
    scope, mood = record.scope, link.line.mood
    name_the_rest(record, link)
    made = scope.state.definitions.get(key_of(target))
    if made and ("ahead", target.name) in made.marks:
        return introduce(record, link, target, link.right)
    if takes_arguments(scope, target):
        value, standing = None, _function_standing(record, link, target)
    else:
        value, standing = standing_of(scope, target)
    if made and ("old", target.name) in made.marks:
        standing = FREE
    if _is_example(link, target, made, value, standing) or _is_misfit(scope, link, value, standing):
        return introduce(record, link, target, link.right)
    if standing == DATA and not target.indices and (outcome := decomposition(record, link, target)):
        return outcome
    let = (mood.kind == DEFINE and (mood.direct or standing < DEFINED)) or link.relation.sign in (":=", "≡")
    standing = _in_context(scope, link, target, standing, let)
    if standing == DATA or _mentions(link.right, target):
        return None
    if standing not in (FREE, DEFINED):
        return of_known(record, link, target, value, standing, let)
    if standing == DEFINED:
        another_test = target.name in ("t", "T") and re.search(r"\btest", link.line.words)
        defines = key_of(target) in scope.state.definitions and (let or bool(another_test))
    else:
        defines = let or value is None or not _is_tied(record, link, value, solved_for)
    return introduce(record, link, target, link.right) if defines else None


def _is_example(link: Link, target: Target, made: Definition | None, value: Expr | None, standing: Standing) -> bool:
    """Numbers may replace a symbol's earlier numbers, or fill a matrix whose letter has no firm meaning."""
    if not (is_literal(link.right) and link.closes and link.sign == "=") or standing == DATA:
        return False
    if made and not m.free(made.value) and ("literal", target.name) in made.marks:
        return True
    computed = target.symbol.letter == "b" or target.name in ("e", "H")
    return value is not None and isinstance(link.right, s.Matrix) and standing < FIRM and not computed


def _is_misfit(scope: Meaning, link: Link, value: Expr | None, standing: Standing) -> bool:
    """In a text with no model, a letter that we took for a scalar and that is set to several rows is the text's own."""
    rows = isinstance(link.right, s.Matrix) and len(link.right.rows) > 1 and link.closes
    return rows and value is not None and m.is_scalar(value) and standing != DEFINED and not scope.clues.equations


def _is_rival(scope: Meaning, line: Line, target: Target) -> bool:
    """Whether the words bring in another estimator than least squares, under the usual symbol."""
    usual = is_coefficient(scope, target) and target.symbol.sub in ("", "0", "1") and not target.symbol.sup
    return usual and bool(_RIVAL.search(line.before)) and not re.search(r"least|OLS|minimi", line.before + line.after)


def _is_overall_test(scope: Meaning, symbols: list[Symbol]) -> bool:
    """Only the test of all the slopes can be made of one model's sums of squares and its sizes."""
    sizes = {scope.size(each.name) for each in symbols} - {None}
    sums = [each._replace(sup="squared") if each.name == "R" else each for each in symbols]
    roles = [set(meanings(scope, each)[0]) for each in sums if scope.size(each.name) is None]
    counted = scope.m.k.is_Integer or bool(sizes - {scope.m.n})
    return counted and len(roles) > 1 and all(each & _ANOVA for each in roles)


def _in_context(scope: Meaning, link: Link, target: Target, standing: Standing, let: bool) -> Standing:
    """The standing of a target, once the words and the right side are taken into account."""
    symbols = [found.symbol for found, _ in symbols_in(link.right)]
    raw_sum = let and target.name.startswith("S_") and "S_x" in scope.clues.assigned
    if standing in (USUAL, FIRM) and (raw_sum or _is_rival(scope, link.line, target)):
        standing = SOFT
    if standing == SOFT and target.name in ("F", "F_star") and _is_overall_test(scope, symbols):
        scope.declared.add(target.name)
        return USUAL
    if standing == SOFT and target.name in ("F", "F_star") and any(each.name in ("MSR", "MSE") for each in symbols):
        return USUAL
    if standing != DATA:
        return standing
    modelled = any(each.error == target.symbol.letter for each in scope.clues.equations)
    if target.name in ("u", "U", "E") and not modelled and target.name not in scope.seen:
        return SOFT  # Only the equation of a model makes it the errors for certain.
    if target.indices and target.name in "xy" and any(each.letter == target.name.upper() for each in symbols):
        return FREE  # xᵢ = Xᵢ − X̄.
    unused_size = let and scope.size(target.name) is not None and target.name not in scope.clues.sizes
    return SOFT if unused_size and not isinstance(link.right, (s.Number, s.Sum)) else DATA


def _is_tied(record: Record, link: Link, value: Expr, solved_for: set[Expr]) -> bool:
    """A formula for a variable that is solved for, is constrained or already has a value is a claim."""
    tied = solved_for | {name for each in record.supposed if isinstance(each.fact, m.Equal) for name in each.fact.names}
    if not is_literal(link.right) and link.line.mood.kind in (CLAIM, ""):
        tied |= {each.value[0] for each in record.supposed if each.value}
    return not m.free(value).isdisjoint(tied)
