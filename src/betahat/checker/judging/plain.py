"""The first rung: a link that holds with every letter arbitrary needs no meanings, so none of ours can spoil it."""

from __future__ import annotations

from functools import partial

from betahat import model as m
from betahat.checker.formulas.lines import Role
from betahat.checker.formulas.symbols import spelled_in, written
from betahat.checker.judging.links import Chain, Link, Outcome, both_sides
from betahat.checker.judging.record import Record
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Restart
from betahat.checker.setting.models import Options
from betahat.checker.setting.survey import usage_of
from betahat.checker.setting.usage import STATED, Usage
from betahat.proof.verdict import UNDECIDED
from betahat.reader import syntax as s


def _usage(record: Record, link: Link, is_rule: bool) -> Usage:
    """What the problem shows of shapes, and nothing of meanings. A rule that is recalled has letters of its own."""
    usage, own = usage_of([link.line]), record.scope.usage
    usage.votes.clear()
    usage.vote("regression", False, STATED)
    if not is_rule:
        usage.features |= own.features & {"matrices"}
        usage.vectors, usage.applied, usage.indexed = own.vectors, own.applied, own.indexed
        usage.shapes, usage.sizes = own.shapes, own.sizes | usage.sizes
        usage.properties = {(name, "matrix") for name in own.used if len(name) == 1 and name in "XHMPZ" and own.has("matrices")}
        usage.properties |= {(name, "vector") for name in own.used if own.has("matrices") and name.partition("_")[0] in ("y", "beta", "epsilon", "e") and not any(map(str.isdigit, name))}
    return usage


def as_algebra(record: Record, link: Link, outcome: Outcome) -> Outcome | None:
    """For a link that we could not build, or that is declared a general rule."""
    is_rule, names = link.line.role is Role.RULE, spelled_in(link.left, link.right)
    unbuilt = outcome.status == UNDECIDED and len(outcome.sides) < 2
    if not (is_rule or unbuilt) or link.sign != "=" or all(map(written, (link.left, link.right))):
        return None
    inverts = any(isinstance(node, s.Sup) and isinstance(node.script, s.Sum) for node in link.line.nodes)
    if is_rule and (any("_" in name for name in names) or (inverts and names & {"X", "Z", "Phi"})):
        return None
    scope = Meaning(_usage(record, link, is_rule), Options(), {})
    scope.line, scope.opaque = link.line, True
    try:
        sides = scope.first(partial(both_sides, scope, Link(link.line, Chain(link.left, link.left), link.left, link.relation, link.right, True, True))).value
    except Restart:
        return None
    verdict = Record(scope).decide(sides[0].value, sides[1].value) if sides else None
    if not verdict or not sides or any(not isinstance(fact, m.IsRandom) for fact in verdict.used):
        return None
    return Outcome(verdict.status, verdict.message, verdict=verdict)
