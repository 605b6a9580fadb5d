"""Relations that claim nothing: x ∈ ℝⁿ, i = 1, …, n and H₀: β₁ = 0."""

from __future__ import annotations

import re

from betahat.checker.jobs import assuming, definitions
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.spellings import FIRM, USUAL
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import INDEX_LETTERS, Symbol, factors, is_list, name_of, symbols_in, target_of
from betahat.reader import syntax as s


def declaration(scope: Meaning, link: Link) -> Outcome | None:
    """None for a link that is more than a declaration. "Under H₀: …" is an assumption, and is left to that job."""
    line, label = link.line, link.line.statement.label
    if label is not None and name_of(label)[:1] == "H":
        if link.sign == "=" and re.search(r"[Uu]nder *$", line.before):
            line.mood = line.mood._replace(direct=True)
            return None
    elif not (_counts(link) or _follows_hypothesis(line) or _gives_space(scope, link)):
        return None
    return Outcome(GIVEN, "a hypothesis" if label else "a declaration", ASSUMPTION)


def _counts(link: Link) -> bool:
    """The range of an index, a condition on two indices, or a p-value."""
    name, right = name_of(link.left), link.right
    p_value = name == "p" and isinstance(right, s.Number) and not right.digits.isdigit()
    index = name_of(link.chain.first) in ("i", "j") or (is_list(right) and name in INDEX_LETTERS)
    return p_value or index or bool(assuming.index_condition(link.line))


def _follows_hypothesis(line: Line) -> bool:
    """The prose has "H₀:" just before it."""
    return bool(re.search(r"⟦H_\w⟧:[^§]*$", line.before))


def _gives_space(scope: Meaning, link: Link) -> bool:
    """Something is put in ℝⁿ, or an index in its range. Of a known quantity that is a claim."""
    if link.relation.sign != "∈":
        return False
    space = getattr(getattr(link.right, "base", link.right), "text", "")
    ranges = name_of(link.left) in INDEX_LETTERS and any(isinstance(node, s.Dots) for node in link.line.nodes)
    return ranges or space[:1] == "R" and not is_known(scope, link.left)


def is_known(scope: Meaning, node: s.Node) -> bool:
    target = target_of(node)
    return bool(target and not target.parameters and USUAL <= definitions.standing_of(scope, target)[1] <= FIRM)


def states_law(scope: Meaning, link: Link) -> bool:
    """The left side is a moment of one random symbol, so that Var(ε) = … defines no function Var."""
    head = factors(link.left)[0]
    operator = name_of(head)
    if not link.opens or operator.lower() not in ("var", "cov", "e", "v") or head is link.left:
        return False
    symbols = [found.symbol for found, _ in symbols_in(link.left)]

    def is_random(symbol: Symbol) -> bool:
        mean_response = operator == "E" and symbol.letter in "yY"
        in_moments = symbol.name in scope.clues.in_moments and not symbol.accent
        return symbol.letter in scope.letters.errors or (in_moments and not mean_response)

    return any(map(is_random, symbols)) and len({symbol.name for symbol in symbols} - {"X", operator}) == 1
