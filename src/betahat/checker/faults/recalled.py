"""A rule that a text recalls in general terms is judged apart from the problem, whose letters it may reuse."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from betahat.checker.jobs.links import Chain, Link, both_sides
from betahat.checker.jobs.record import Record
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.readings.clues import Clues
from betahat.checker.readings.setting import Options
from betahat.checker.readings.statement_clues import see
from betahat.checker.text.shorthand import renamed
from betahat.checker.text.symbols import spelled_in, written
from betahat.model import Expr
from betahat.proof import Verdict
from betahat.reader import syntax as s

_RULE = re.compile(
    r"\b(?:rules?|identity|property|for (?:any|all|scalars|(?:a|any) random)|in general|recall)\b", re.IGNORECASE
)


def general_rule(record: Record, link: Link) -> Verdict | None:
    """A rule that is recalled, as "(AB)' = B'A' for any matrices", may reuse letters that the problem has taken."""
    line, names = link.line, spelled_in(link.left, link.right)
    inverts = any(isinstance(node, s.Sup) and isinstance(node.script, s.Sum) for node in line.nodes)
    if not (link.opens and link.closes and link.sign == "=" and _RULE.search(f"{line.before} {line.after}")):
        return None
    if (
        all(map(written, link.new_sides))
        or any("_" in name for name in names)
        or (inverts and names & {"X", "Z", "Phi"})
    ):
        return None
    if not names.isdisjoint(record.scope.state.definitions) and not _RULE.search(line.words.replace("in general", "")):
        return None
    clues, sizes = Clues(), dict[Expr, Expr]()
    if "Z" not in names and re.search(r"random vector ⟦X⟧", line.words):  # X alone would be read as the design.
        line = replace(line, statement=renamed(line.statement, "X", "Z"))
        left, right = renamed(link.left, "X", "Z"), renamed(link.right, "X", "Z")
        link = replace(link, line=line, chain=Chain(left, left), left=left, right=right)
        clues.properties |= {("Z", "random"), ("Z", "vector")}
    see(clues, line)
    clues.topics = {"prose"} | clues.topics & {"matrices"}
    scope = Meaning(clues, Options(), {}, sizes)
    scope.regression = scope.observed = False
    scope.line = line
    sides = scope.first(partial(both_sides, scope, link)).value
    verdict = Record(scope).decide(sides[0].value, sides[1].value) if sides else None
    return verdict if verdict else None
