"""Adjusting random data until the assumed equations hold. Untrusted: the caller verifies the result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from math import lcm
from random import Random

from flint import fmpq, fmpq_mat, fmpq_poly

from betahat import model as m
from betahat.model import Equal, Expr
from betahat.model.operators import Moment
from betahat.model.spectra import Descending, Factored
from betahat.proof.facts import operands_of
from betahat.proof.trials import eigen
from betahat.proof.trials.antithetic import pair_outcomes
from betahat.proof.trials.columns import fill_columns
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import ZERO, Monomial, Number, Undefined, indeterminate, negligible, power, terms_of
from betahat.proof.trials.trial import MOST_UNKNOWNS, Trial
from betahat.proof.verdict import Undecided

Slots = list[tuple[dict[Expr, Grid], Expr, Grid]]  # Where each unknown is kept, and its value so far.


def settle(trial: Trial, equations: Sequence[Equal], rng: Random, turn: int) -> bool:
    """Meet the equations one by one. Changing a variable means meeting again the earlier equations that hold it."""
    factored = [equation for equation in equations if isinstance(equation, Factored)]
    if factored and turn % 4 != 3:  # The other turns draw the factors, which can then meet equations of their own.
        factors = {factor for equation in factored for factor in equation.factors}
        before = [equation for equation in equations if equation.names.isdisjoint(factors)]
        return settle(trial, before, rng, turn) and all(_decompose(trial, one, rng) for one in factored)
    if turn % 2:  # X = QR is easily met after Q'Q = I, and not before.
        equations = sorted(equations, key=lambda one: any(isinstance(side, m.Variable) for side in one.operands))
    equations = sorted(equations, key=lambda one: (_gives_a_root(one), _conditions(one)))
    for count, equation in enumerate(equations, 1):
        if not equation.name and not trial.corner and trial.satisfies(equation):
            continue  # Solving it all the same would make the data special.
        if not any(_meet(trial, equations[:count], group, rng) for group in _choices(trial, equation, turn)):
            return trial.satisfies(*equations[:count]) and settle(trial, equations[count:], rng, turn)
    return True


def _gives_a_root(equation: Equal) -> bool:
    """As Var(x) = σ² does. No linear equation can be solved once σ is inexact, so these come last."""
    return isinstance(equation.lhs, Moment) and isinstance(equation.rhs, m.Power) and equation.rhs.base.is_Symbol


def _conditions(equation: Equal) -> int:
    """Solving E(q | x) for q changes which outcomes E(y | x, q) averages, so it comes first."""
    return len(equation.lhs.given) if isinstance(equation.lhs, Moment) and len(equation.lhs.given) > 1 else 0


def _decompose(trial: Trial, equation: Factored, rng: Random) -> bool:
    """Work out the factors from the matrix, which stays as the other equations need it."""
    try:
        for outcome in range(len(trial.outcomes)):
            matrix = trial.scope(outcome).value(equation.lhs)
            trial.problem.budget.spend(matrix.shape[1] ** 3)
            values: Sequence[Grid]
            if equation.method == "Eigen":
                values = eigen.eigen(matrix, rng, Descending(equation.factors[1]) in trial.problem.facts)
            elif equation.method == "QR":
                values = eigen.qr(matrix)
            else:
                tall = m.shape(equation.factors[0]) == m.shape(equation.lhs)
                values = eigen.svd(matrix, rng) if tall else eigen.svd(matrix.T, rng)[::-1]
            for factor, value in zip(equation.factors, values, strict=True):
                homes = trial.homes(factor)
                homes[outcome % len(homes)][factor] = value
    except (Undefined, Undecided):
        return False
    return True


def _choices(trial: Trial, equation: Equal, turn: int) -> list[list[Expr]]:
    """Which variables to solve for. The choice turns with the seed, since AB = 0 has more than one kind of solution."""
    present = [variable for variable in trial.problem.symbols.variables if variable in equation.names]
    unknowns = [variable for variable in trial.problem.symbols.variables if variable in equation.unknowns]
    if not equation.names.isdisjoint(unknowns):
        return [unknowns, *([unknown] for unknown in unknowns if len(unknowns) > 1)]
    own = [variable for variable in present if variable.name not in ("X", "y", "beta")]
    own = own[turn % len(own) :] + own[: turn % len(own)] if own else own
    hidden = [variable for variable in trial.problem.symbols.variables if variable in trial.problem.laws.parameters]
    rest = [variable for variable in dict.fromkeys([*reversed(present), *hidden]) if variable not in own]
    alone = [side for side in equation.operands if side in present and turn % 2]
    unstated = [variable for variable in hidden if variable in trial.problem.laws.unstated]
    return [unstated] * bool(unstated and turn % 3 and m.nodes_of(Moment, *equation.operands)) + [
        [variable]
        for variable in dict.fromkeys(alone + own + rest)
        if variable in present or trial.problem.symbols.has_moments
    ]


def _meet(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], rng: Random) -> bool:
    names_in = trial.problem.laws.names_in
    touched = [one for one in equations[:-1] if not names_in(*one.operands).isdisjoint(group)] + [equations[-1]]
    saved = _slots(trial, group)
    for method in _METHODS:
        try:
            if any(trial.satisfies(*touched) for _ in method(trial, touched, group, rng)):
                return True
        except (Undefined, Undecided):
            pass  # The equation is not of the form that this method solves.
        for home, variable, value in saved:
            home[variable] = value
    return False


def _is_column(product: Expr) -> bool:
    return isinstance(product.args[1], m.Unit) and not m.is_scalar(product.args[0])


def _assign(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], _: Random) -> Iterator[None]:
    """A = B, A⁻¹ = B, or a column of A = B, where B does not hold A."""
    variable = group[0]
    for side, other in (equations[-1].operands, equations[-1].operands[::-1]):
        if variable in m.free(other) or m.shape(side) != m.shape(other):
            continue
        for outcome, home in enumerate(trial.homes(variable)):
            scope = trial.scope(outcome)
            if side == variable:
                home[variable] = scope.value(other)
            elif isinstance(side, m.Power) and side.args == (variable, -1):
                home[variable] = scope.value(other).inverse()
            elif isinstance(side, m.Times) and side.args[:-1] == (variable,) and _is_column(side):
                home[variable] = home[variable].with_column(scope.integer(side.args[1].index) - 1, scope.value(other))
            else:
                break
        else:
            yield


def _random_matrix(height: int, width: int, rng: Random) -> Grid:
    return Grid.build(height, width, lambda *_: fmpq(rng.randint(-4, 4)))


def _of_rank(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], rng: Random) -> Iterator[None]:
    """rank(A) = r: a product of two matrices that meet in r columns."""
    for side, count in (equations[-1].operands, equations[-1].operands[::-1]):
        if side == m.Rank(group[0]) and group[0] in trial.values:
            rank, (height, width) = trial.scope().scalar(count), trial.values[group[0]].shape
            if rank in range(1, min(height, width) + 1):
                left, right = (_random_matrix(rows, int(rank), rng) for rows in (height, width))
                for other in (right, left)[: 1 + (height == width)]:
                    trial.values[group[0]] = left * other.T
                    yield


def _eigenpair(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], rng: Random) -> Iterator[None]:
    """Av = λv: a rational eigenvalue, and then a vector that goes with it; or a unit eigenvector of a symmetric A."""
    for left, right in _sides(equations):
        if isinstance(left, m.Times) and isinstance(right, m.Times) and left.args[-1:] == right.args[1:] == (*group,):
            value, matrix = right.args[0], trial.scope().value(m.times(*left.args[:-1]))
            if value.is_Symbol and value in trial.values and matrix.exact:
                saved = trial.values[value]
                if len(equations) > 1 and matrix == matrix.T and m.shape(group[0])[1] == 1:
                    vectors, values = eigen.eigen(matrix, rng, ordered=False)
                    trial.values[group[0]], trial.values[value] = Grid(vectors.T.rows[:1]).T, Grid(values.rows[:1])
                    yield
                    trial.values[value] = saved
                else:
                    roots = [root for root, _ in fmpq_mat(matrix.rows).charpoly().roots()]
                    trial.values[value] = Grid.of(rng.choice([*roots, *roots, *saved]))
                    yield from _linear(trial, equations, group, rng)


def _sides(equations: Sequence[Equal]) -> Iterator[Sequence[Expr]]:
    return (pair for one in equations for pair in (one.operands, one.operands[::-1]))


def _rescale(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], _: Random) -> Iterator[None]:
    """‖v‖ = 1 or v'Av = c: a multiple of v, which still meets any homogeneous equations."""
    lhs, rhs = equations[-1].operands
    if m.is_scalar(lhs) and not m.is_scalar(group[0]) and group[0] in trial.values.keys() - m.free(rhs):
        value, ratio = trial.values[group[0]], trial.scope().scalar(m.Over(rhs, lhs))
        for scale in (ratio, power(ratio, fmpq(1, 2))) if ratio > 0 else ():
            trial.values[group[0]] = value * Grid.of(scale)
            yield


def _gaps(trial: Trial, equations: Sequence[Equal]) -> list[Number]:
    return [gap for eq in equations for scope in trial.cases(eq) for gap in scope.value(eq.lhs) - scope.value(eq.rhs)]


def _slots(trial: Trial, group: Sequence[Expr]) -> Slots:
    return [(home, variable, home[variable]) for variable in group for home in trial.homes(variable)]


def _shift(slots: Slots, corrections: Iterator[Number]) -> None:
    for home, variable, value in slots:
        home[variable] = value.map(lambda entry: entry + next(corrections))


def _polynomials(trial: Trial, equations: Sequence[Equal], slots: Slots) -> tuple[list[dict[Monomial, fmpq]], int]:
    """Each gap as a polynomial in the corrections to the entries, and the number of those."""
    count = sum(value.shape[0] * value.shape[1] for _, _, value in slots)
    if count > MOST_UNKNOWNS or not _could_be_linear(equations, [variable for _, variable, _ in slots]):
        raise Undecided("the equations are not small polynomials")
    _shift(slots, map(indeterminate, range(count)))
    gaps = [{key: value for key, value in terms_of(gap).items() if not value == 0} for gap in _gaps(trial, equations)]  # noqa: SIM201
    if not all(isinstance(value, fmpq) for terms in gaps for value in terms.values()):
        raise Undecided("the equations are not rational")
    return gaps, count


def _roots(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], rng: Random) -> Iterator[None]:
    """Equations that each hold one entry, as xᵢ² = xᵢ and a³ = a do: any of their rational roots."""
    if m.shape(m.Plus(*equations[-1].operands)) != (1, 1):
        return
    slots = _slots(trial, group)
    gaps, count = _polynomials(trial, equations, slots)
    corrections = {}
    for terms in gaps:
        unknowns = {unknown for monomial in terms for unknown in monomial}
        if len(unknowns) == 1 and (unknown := unknowns.pop()) not in corrections:
            powers = (terms.get((unknown,) * power, ZERO) for power in range(max(map(len, terms)) + 1))
            corrections[unknown] = rng.choice([root for root, _ in fmpq_poly(list(powers)).roots()] or [ZERO])
    _shift(slots, (corrections.get(unknown, ZERO) for unknown in range(count)))
    yield


def _linear(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], _: Random) -> Iterator[None]:
    """Read off the linear system, and correct as few entries as will do."""
    slots = _slots(trial, group)
    gaps, count = _polynomials(trial, equations, slots)
    if any(len(monomial) > 1 for terms in gaps for monomial in terms):
        return
    system = [[*(terms.get((unknown,), ZERO) for unknown in range(count)), -terms.get((), ZERO)] for terms in gaps]
    echelon, rank = fmpq_mat(system).rref()
    solution = {next(i for i, value in enumerate(row) if value): row[-1] for row in echelon.tolist()[:rank]}
    if count in solution:
        return
    _shift(slots, (solution.get(unknown, ZERO) for unknown in range(count)))
    solved = _slots(trial, group)
    common = lcm(*(int(entry.q) for _, _, value in solved for entry in value if isinstance(entry, fmpq)))
    for scale in dict.fromkeys((common, 1)):  # Whole numbers are easier to check, and a homogeneous system allows them.
        for home, variable, value in solved:
            home[variable] = value * Grid.of(fmpq(scale))
        yield


def _could_be_linear(equations: Sequence[Equal], group: Sequence[Expr]) -> bool:
    """Inverting a matrix of indeterminates is slow, and bound to fail."""
    nodes = m.subexpressions(*operands_of(equations))
    return not any(
        isinstance(node, m.Power) and node.exponent == -1 and not node.free.isdisjoint(group) for node in nodes
    )


def _binomial(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], rng: Random) -> Iterator[None]:
    """A scalar t in an equation of the form (a + btᵉ)/tᵈ = 0, as σ is in the likelihood equation."""
    if len(group) > 1 or not m.is_scalar(group[0]) or group[0] in trial.problem.opaque:
        return
    gaps = []
    for point in (1, 2, 3):
        trial.values[group[0]] = Grid.of(fmpq(point))
        gaps.append(_gaps(trial, equations[-1:])[0])
    for degree, exponent in product(range(7), (1, 2)):
        b = (gaps[1] * 2**degree - gaps[0]) / (2**exponent - 1)
        if abs(b) > 0 and negligible(gaps[0] + b * (3**exponent - 1) - gaps[2] * 3**degree):
            root = power(1 - gaps[0] / b, fmpq(1, exponent))
            for sign in (1 if group[0].is_Symbol and group[0].is_nonnegative else rng.choice((1, -1)), 1):
                trial.values[group[0]] = Grid.of(sign * root)
                yield


def _special(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], rng: Random) -> Iterator[None]:
    """The usual solutions of nonlinear equations: projections, reflections, orthonormal columns, nilpotent matrices.

    The most general come first, except in a corner, where any may.
    """
    if len(group) > 1 or group[0] in trial.problem.opaque:
        return
    height, width = trial.values[group[0]].shape
    size = max(height, width)

    def thin(rank: int) -> Grid:
        return _random_matrix(size, rank, rng)

    def projection(orthogonal: bool) -> Grid:
        left = thin(rng.randint(1, max(1, size - 1)))
        right = left if orthogonal else thin(left.shape[1])
        return left * (right.T * left).inverse() * right.T

    def reflection(orthogonal: bool = True) -> Grid:
        return Grid.identity(size) - projection(orthogonal) * Grid.of(fmpq(2))

    def nilpotent() -> Grid:
        onto = projection(False)
        return onto * thin(size) * (Grid.identity(size) - onto)

    makers: list[Callable[[], Grid]] = [partial(projection, False), partial(projection, True)]
    makers += [partial(reflection, False), lambda: reflection() * reflection(), reflection, nilpotent]
    if trial.corner:
        makers += [lambda: Grid.identity(size) * Grid.of(fmpq(rng.randint(-1, 1)))] * 3
        rng.shuffle(makers)
    for make in makers:
        trial.values[group[0]] = Grid([row[:width] for row in make().rows[:height]])
        yield


def _factorise(trial: Trial, equations: Sequence[Equal], group: Sequence[Expr], rng: Random) -> Iterator[None]:
    """X = QR or A = QΛQ' with Q'Q = I, which leaves the matrix as the other equations need it."""
    for matrix, factors in _sides(equations):
        if isinstance(factors, m.Times) and factors.args[:1] == tuple(group) and group[0] not in m.free(matrix):
            Q, middle, *rest = map(m.unfold, factors.args)
            spectral = rest == [m.Transposed(Q)] and isinstance(middle, m.Diagonal)
            R = middle.arg if spectral else middle
            if (spectral or not rest) and {Q, R} <= trial.values.keys() and m.shape(Q) == m.shape(matrix):
                value, before = trial.scope().value(matrix), trial.values[R]
                trial.values[Q], trial.values[R] = eigen.eigen(value, rng, False) if spectral else eigen.qr(value)
                yield
                trial.values[R] = before


_METHODS = (
    fill_columns,
    pair_outcomes,
    _assign,
    _of_rank,
    _eigenpair,
    _linear,
    _roots,
    _binomial,
    _special,
    _factorise,
    _rescale,
)
