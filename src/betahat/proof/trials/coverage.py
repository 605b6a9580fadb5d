"""What generic trials miss: equal indices, particular sizes, the far side of a sign, other families of solutions.

Invariant: trials that agree are evidence only if they have met every such case. The first two are gone through. For
the others we can only search, so they leave a doubt.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product
from math import prod

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.proof.calculus import degree
from betahat.proof.facts import is_evidently_positive, operands_of, solved_forms
from betahat.proof.laws import Laws, common_variance
from betahat.proof.symbols import is_index, is_size_or_index, symbols_of
from betahat.proof.trials.evaluate import whole
from betahat.proof.trials.problem import Problem
from betahat.proof.trials.sampling import SPARSE, around, draw_trial, draw_trials
from betahat.proof.trials.trial import Trial, holds, index_range
from betahat.proof.verdict import Undecided

MOST_CASES = 5000
CORNERS = 60
SIZE_ATTEMPTS = 4


def at_all_indices(trial: Trial) -> Iterator[Trial]:
    """The trial at each choice of free indices near the ends and the named places, those with most equal first."""
    problem, scope = trial.problem, trial.scope()
    symbols, own = problem.symbols, symbols_of(*problem.exprs).indices
    indices = [index for index in symbols.indices if index in own or any(index in f.names for f in problem.on_indices)]
    ranges = [index_range(scope, symbols, index) for index in indices]
    places = [index for index, _ in symbols.positions]
    places += [side for side in symbols.dimensions if m.free(side) <= {*symbols.sizes}]
    marks = [*map(scope.integer, places), *(end for r in ranges for end in (r[0], r[-1]))]
    choices = [[value for value in r if any(abs(value - mark) <= len(indices) for mark in marks)] for r in ranges]
    if prod(map(len, choices)) > MOST_CASES:
        raise Undecided(f"the free indices have more cases than the limit of {MOST_CASES:,}")
    for values in sorted(product(*choices), key=lambda values: len(set(values))):
        trial.values.update(zip(indices, map(whole, values), strict=True))
        if all(holds(fact, trial.scope()) for fact in problem.on_indices):
            yield trial


def at_special_sizes(problem: Problem) -> Iterator[Trial]:
    """Each size at and just past every number in the statement, and equal to each other size."""
    numbers = {1, *(int(number.floor()) for number in problem.numbers)}
    values = sorted({number + step for number in numbers for step in (0, 1, 2)} - {0})
    for pinned in (*product(problem.symbols.sizes, values), *combinations(problem.symbols.sizes, 2)):
        special = Problem(problem.exprs, (*problem.assumptions, m.Equal(*pinned)))
        special.budget = problem.budget
        for trial in islice(draw_trials(special, SIZE_ATTEMPTS), 1):
            yield from at_all_indices(trial)


def corners(problem: Problem) -> Iterator[Trial]:
    """Little numbers, singular matrices, and values on every side of the numbers in the statement."""
    pools = (None, SPARSE, around(problem.numbers, 4))
    found = (draw_trial(problem, seed, small=seed // 3 % 4, pool=pools[seed % 3]) for seed in range(CORNERS))
    return filter(None, found)


def _is_linear(fact: Assumption) -> bool:
    variables = [name for name in fact.names if not is_size_or_index(name)]
    try:
        return all(degree(side, *variables) <= 1 for side in fact.operands)
    except Undecided:
        return False


def _several_families(problem: Problem) -> Assumption | None:
    """Linear equations have one family of solutions, and so have definitions of other variables on top of them."""
    equations = [fact for fact in problem.on_data if isinstance(fact, m.Equal)]
    others = tuple(problem.facts)

    def defines(fact: Assumption) -> bool:
        rest = frozenset().union(*(problem.laws.names_in(*e.operands) for e in equations if e is not fact))
        return any(variable not in rest for variable, _ in solved_forms(fact, others))

    while definition := next(filter(defines, equations), None):
        equations.remove(definition)
    return next((fact for fact in equations if not _is_linear(fact) or m.nodes_of(Moment, *fact.operands)), None)


def _may_change_sign(node: Expr) -> bool:
    """A root may be that of a square, and so an absolute value; and 0ˢ jumps at s = 0."""
    if isinstance(node, m.Power) and node.exponent.is_integer and node.exponent.is_zero is None:
        return bool(m.free(node.base)) and not is_evidently_positive(node.base)
    if isinstance(node, m.Power) and not node.exponent.is_integer:
        counts = {name: sp.Dummy(positive=True) for name in node.free if is_index(name)}  # Their ends are tried.
        return bool(node.free) and not is_evidently_positive(node.base.xreplace(counts))
    return isinstance(node, (m.Abs, m.Norm)) and bool(node.free)


def _is_root_of_variances(node: Expr, laws: Laws) -> bool:
    """Of sums of one white noise with no other parameter, so that they are multiples of its variance."""
    factors = node.base.args if isinstance(node, m.Power) and isinstance(node.base, m.Times) else ()
    own = [name for name in m.free(node) if not name.is_integer]
    if not factors or len(own) != 1 or own[0] not in laws.covariances:
        return False
    each = common_variance(own[0], laws.covariances[own[0]].covariance)
    variances = all(isinstance(f, m.Covariance) and f.args[0] == f.args[-1] and not f.given for f in factors)
    return variances and each is not None and is_evidently_positive(each)


def doubt(problem: Problem) -> str:
    """Why generic trials may not speak for all data; empty if they do."""
    if fact := _several_families(problem):
        return f"the solutions of {fact} may fall into families that no trial met"
    if any(isinstance(fact, (m.Binary, m.Indicator)) for fact in problem.on_data):
        return "the observations may fall into groups in a way that no trial met"
    if any(fact.least for fact in problem.laws.unstated.values()):
        return "the stated moments leave others open"
    parts = list(m.subexpressions(*problem.exprs, *operands_of(problem.on_data)))
    ranks = (part for part in parts if isinstance(part, m.Rank) and (part.free or problem.symbols.sizes))
    if rank := next(ranks, None):
        return f"{m.text(rank)} may be lower for data that no trial met"
    squared = {part.base for part in parts if isinstance(part, m.Power) and part.exponent.is_even}
    roots = (part for part in parts if _may_change_sign(part) and part not in squared)
    if root := next((part for part in roots if not _is_root_of_variances(part, problem.laws)), None):
        return f"{m.text(root)} may turn on a sign that no trial met"
    return ""
