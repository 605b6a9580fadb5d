"""A part in the text's own terms: no letter has its usual meaning, and what the text sets up is taken as it stands.

This second reading is asked only about the links that the first leaves in doubt. It never takes on trust a formula
for something that the first reading knows as a statistic.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.declarations.forms import SHAPES
from betahat.checker.formulas.lines import LAID_DOWN, STATED, Line, Role
from betahat.checker.formulas.symbols import is_literal, is_transpose, name_of, spelled_in, symbols_in
from betahat.checker.judging.doubts import FUNCTIONS
from betahat.checker.judging.links import Judged
from betahat.checker.judging.moments import is_open
from betahat.checker.judging.record import Record
from betahat.checker.meanings.moments import random_in
from betahat.checker.meanings.scope import Mark
from betahat.checker.meanings.spellings import FIRM, FREE, spelled
from betahat.checker.report import CARRIED, GIVEN
from betahat.checker.setting.usage import OPTION, OWN_TERMS, Usage
from betahat.model import Expr
from betahat.model.operators import Moment
from betahat.proof.verdict import PROVED, TESTED, WRONG
from betahat.reader import syntax as s


def is_of_one_observation(line: Line) -> bool:
    """In X'β, the letter X is a column of regressors."""
    pairs = (pair for node in line.nodes if isinstance(node, s.Product) for pair in pairwise(node.factors))
    return any(
        isinstance(first, s.Sup)
        and is_transpose(first.script)
        and (name_of(first.base), name_of(second)) == ("X", "beta")
        for first, second in pairs
    )


def usage_in_own_terms(usual: Usage, lines: Sequence[Line]) -> Usage:
    """The usual letters keep their shapes, since a scalar would excuse any order of factors."""
    usage = Usage().absorb(usual)
    usage.votes["regression"] = [(OPTION, False)]
    usage.features.add(OWN_TERMS)
    if usage.has("limits") and not (usage.indexed or usage.has("matrices")):  # It is over a sample of each variable.
        modelled = ((each.response, each.error, *(term.regressor for term in each.slopes)) for each in usage.equations)
        drawn = {name for name, word in usage.properties if word in ("random", "uncorrelated", "independent")}
        usage.indexed = usage.in_moments | drawn | {name for names in modelled for name in names if name}
        usage.indexed -= usage.meant
        usage.features.add("sampled")
    shaped = {name for name, word in usage.properties if word in SHAPES}
    if "X" not in usage.shapes and any(map(is_of_one_observation, lines)):
        usage.properties |= {(name, "vector") for name in ("X", "Z", "beta")}
        usage.properties |= {(name, "scalar") for name in ("Y", "y", "e", "epsilon", "u")}
        return usage
    for name in usage.used - shaped if usage.has("matrices") else ():
        if name in ("X", "H", "M", "P", "Z"):
            usage.properties.add((name, "matrix"))
        elif name.partition("_")[0] in ("y", "beta", "epsilon", "e") and not any(map(str.isdigit, name)):
            usage.applied.add(name)
            usage.vectors.update([name] * (name.partition("_")[2] in ("", "hat", "tilde", "star")))
    return usage


def are_stated(record: Record, *values: Expr) -> bool:
    """Whether the text itself says what is random in these, and gives all the moments that they turn on."""
    random = random_in(record.scope)
    fixed = (each.name for node in m.nodes_of(Moment, *values) for each in m.free(node) - random)
    is_guessed = any(re.search("_hat|_bar|^[yY](?:_|$)", name) for name in fixed)
    plain = not (is_guessed or record.unread or record.scope.usage.has("matrices"))
    return plain and not any(is_open(record, value) for value in values)


def _status(judged: Judged | None) -> str:
    return judged.outcome.status if judged and judged.outcome else ""


def _is_firm(node: s.Node) -> bool:
    return spelled(re.sub(r"_[\dij]$", "", name_of(node)))[1] == FIRM


def is_doubtful(usual: Judged) -> bool:
    """It is undecided, or is refuted by a meaning that its letter only often has."""
    outcome = usual.outcome
    refuted = outcome and outcome.status == WRONG and not outcome.error
    return usual.is_open or bool(refuted and outcome and any(side.marked(Mark.SOFT) for side in outcome.sides))


def _may_be_premise(usual: Judged) -> bool:
    """It is laid down, or is about a letter of the text's own, or makes a statistic's letter something else."""
    link, outcome = usual.link, usual.outcome
    if not (link and outcome) or link.line.declared or not usual.is_lost:
        return _status(usual) not in (WRONG, CARRIED) and not (outcome and outcome.defines and outcome.fix)
    if link.line.role not in (Role.OPEN, *STATED) or (
        outcome.sides and outcome.sides[0].marked(Mark.ROLE) and _is_firm(link.left)
    ):
        return False
    if link.line.role in LAID_DOWN or is_literal(link.right):
        return link.line.role in LAID_DOWN or link.sign != "="
    of_data = [usual.record.scope.m.y in m.free(side.value) for side in outcome.sides]
    names = (found.symbol.base.name for side in (link.left, link.right) for found, _ in symbols_in(side))
    own = any(name not in {*FUNCTIONS, "x", "Y"} and spelled(name)[1] == FREE for name in names)
    return own or of_data == [True, False] or bool(usual.record.foreign(*(side.value for side in outcome.sides[1:])))


def _is_of_errors(usual: Judged) -> bool:
    """A law or a moment of the model's errors or responses, which the first reading alone can check."""
    if not (link := usual.link):
        return False
    names = spelled_in(link.left)
    is_law = link.relation.sign in "~∈" or not names.isdisjoint(("E", "Var", "var", "Cov", "cov"))
    return is_law and not names.isdisjoint(("epsilon", "y", "Y"))


def _is_supposed(usual: Judged) -> bool:
    """It holds only for a while, whereas the second reading would define its left side for good."""
    hypotheses = usual.outcome.hypotheses if usual.outcome else ()
    return _status(usual) in (PROVED, TESTED) and any(each.supposed for each in hypotheses)


def _takes_over(pairs: Sequence[tuple[Judged, Judged | None]]) -> bool:
    """Whether the second reading settles all that follows, or all up to a wrong step."""
    for usual, own in pairs:
        if not own or own.trouble or own.is_open or (_status(own) in ("", GIVEN) and not _may_be_premise(usual)):
            return False
        if _status(usual) in (WRONG, CARRIED) or _status(own) == WRONG:
            return _status(own) == WRONG
    return True


def _fills(usual: Judged, own: Judged | None) -> bool:
    """What is random is a guess of the second reading, so it proves nothing of moments that the text does not state."""
    if not (own and own.outcome and is_doubtful(usual)):
        return False
    values = [side.value for side in own.outcome.sides]
    is_random = own.outcome.family is not None or (has_moment(*values) and not are_stated(own.record, *values))
    return (usual.is_open and _status(own) in (WRONG, CARRIED)) or (_status(own) in (PROVED, TESTED) and not is_random)


def merged(first: Sequence[Judged], second: Sequence[Judged]) -> list[Judged]:
    """After a premise that only the second reading can take, the first no longer knows what the letters are."""
    by_place = {each.place: each for each in second}
    pairs = [(each, by_place.get(each.place)) for each in first]
    found: list[Judged] = []
    untaken: list[Judged] = []
    for number, (usual, own) in enumerate(pairs):
        if _status(own) == GIVEN and _is_supposed(usual):
            return found + list(first[number:])
        if (
            not untaken
            and usual.outcome
            and isinstance(usual.outcome.error, m.ShapeError)
            and _status(own) in (PROVED, TESTED)
        ):
            found.append(usual)  # It may hold there only because the second reading has chosen the sizes.
            continue
        if usual.is_open and not (untaken or _is_of_errors(usual)) and _takes_over(pairs[number:]):
            return found + [own or usual for usual, own in pairs[number:]]
        if _status(own) == GIVEN and _status(usual) not in (GIVEN, PROVED, TESTED):
            untaken.append(usual)
        found.append(_resting_on(own, untaken) if own and _fills(usual, own) else usual)
    return found


def _resting_on(own: Judged, untaken: Sequence[Judged]) -> Judged:
    """A proof holds only given the lines that are premises to the second reading alone."""
    outcome = own.outcome
    if not (outcome and outcome.verdict and untaken):
        return own
    if any(_status(each) in (WRONG, CARRIED) for each in untaken):
        return replace(own, outcome=replace(outcome, status=CARRIED, message="it follows from an earlier wrong line"))
    return replace(
        own, outcome=replace(outcome, premises=(*(each.entry.span for each in untaken[-3:]), *outcome.premises))
    )
