"""A link that holds with every letter arbitrary needs no meanings, so none of ours can spoil it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.formulas.symbols import index_letters, name_of, spelled_in, symbols_in, written
from betahat.checker.judging.links import Link, Outcome, both_sides
from betahat.checker.judging.record import Record
from betahat.checker.meanings.functions import is_defined_function, is_reserved
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Restart
from betahat.checker.setting.models import Options
from betahat.checker.setting.survey import usage_of
from betahat.checker.setting.usage import STATED, Usage
from betahat.proof.verdict import UNDECIDED
from betahat.reader import syntax as s
from betahat.reader.trees import product, rebuild, spelling, walk


def _is_call(head: s.Node, group: s.Node) -> bool:
    if not (isinstance(group, s.Group) and group.bracket == "(" and written(head)) or is_defined_function(head):
        return False
    return len(group.items) > 1 or bool(group.given) or is_reserved(head) or name_of(head).partition("_")[0] in "fgp"


def _abstracted(node: s.Node) -> s.Node:
    """With a letter of its own for each call of a function that we do not know, which keeps the call's indices."""
    if not isinstance(node, s.Product):
        return node if written(node) else rebuild(node, _abstracted)
    parts: list[s.Node] = []
    for part in node.factors:
        group = part.base if isinstance(part, s.Sup) else part
        if not (parts and _is_call(parts[-1], group)):
            parts.append(_abstracted(part))
            continue
        call, span = product([parts[-1], group]), part.span
        indices = sorted({letter for found, _ in symbols_in(call) for letter in index_letters(found)})
        letter: s.Node = s.Name(span, spelling(call).lower() + "()")
        letter = s.Sub(span, letter, product([s.Name(span, each) for each in indices])) if indices else letter
        parts[-1] = replace(part, base=letter) if isinstance(part, s.Sup) else letter
    return product(parts)


def _usage(record: Record, link: Link, is_rule: bool) -> Usage:
    """What the problem shows of shapes, and nothing of meanings. A rule that is recalled has letters of its own."""
    usage, own = usage_of([link.line]), record.scope.usage
    usage.votes.clear()
    usage.vote("regression", False, STATED)
    if not is_rule:
        usage.in_moments |= usage.used | usage.indexed  # Nothing is known to be constant.
        usage.features |= own.features & {"matrices"}
        usage.vectors, usage.applied, usage.indexed = (
            own.vectors | usage.vectors,
            own.applied | usage.applied,
            own.indexed | usage.indexed,
        )
        usage.shapes, usage.sizes = own.shapes, own.sizes | usage.sizes
        usage.properties = {
            (name, "matrix") for name in own.used if len(name) == 1 and name in "XHMPZ" and own.has("matrices")
        }
        usage.properties |= {
            (name, "vector")
            for name in own.used
            if own.has("matrices")
            and name.partition("_")[0] in ("y", "beta", "epsilon", "e")
            and not any(map(str.isdigit, name))
        }
    if usage.has("matrices"):  # Nor is a capital a scalar or a vector, which would excuse any order of factors.
        capitals = {name for name in usage.used if len(name) == 1 and name.isupper()} - {
            "E",
            "I",
            "Y",
            *usage.sizes,
            *usage.shapes,
            *(usage.in_moments if is_rule else ()),
        }
        usage.properties |= {(name, "matrix") for name in capitals}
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
    if any(isinstance(node, s.Derivative) for side in (link.left, link.right) for node in walk(side)) and not is_rule:
        return None
    left, right = (side if is_rule else _abstracted(side) for side in (link.left, link.right))
    line = Line(s.Statement(link.line.span, (left, right), (link.relation,)))
    link = Link.of(line)
    scope = Meaning(_usage(record, link, is_rule), Options(), {})
    scope.line = link.line
    try:
        sides = scope.first(partial(both_sides, scope, link)).value
    except Restart:
        return None
    verdict = Record(scope).decide(sides[0].value, sides[1].value) if sides else None
    if not verdict or not sides or any(not isinstance(fact, m.IsRandom) for fact in verdict.used):
        return None
    return Outcome(verdict.status, verdict.message, verdict=verdict)
