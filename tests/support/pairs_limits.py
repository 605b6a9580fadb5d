"""Random statistics, each with its limit or a near miss, judged by a simulation that shares no code with the core.

A population has a few kinds of row, so a sample of any size is only a count of each kind.
`python tests/support/pairs_limits.py 2000` prints the verdicts, and every disagreement.
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import sympy as sp

import betahat as bh
from betahat import model as m

KINDS, SIZE, SAMPLES = 11, 10**10, 4000
n, p = sp.symbols("n p", integer=True, positive=True)
i = sp.Symbol("i", integer=True)
x, z, X, Z = m.Variable("x", n), m.Variable("z", n), m.Variable("A", n, p), m.Variable("B", n, p)


class Simulation:
    """Values are arrays over the samples, the kinds of row i, and two sides. `counts` has one line for each sample."""

    def __init__(self, values, chances, rng, samples=SAMPLES):
        self.values, self.chances = {n: SIZE, **values}, chances
        self.counts = rng.multinomial(SIZE, chances, samples).astype(float)

    def size(self, side):
        return len(self.chances) if side == n else int(side.subs({k: v for k, v in self.values.items() if k.is_Symbol}))

    def product(self, left, right):
        if (1, 1) in (left.shape[2:], right.shape[2:]):
            return left * right
        return (left * self.counts[:, None, None] if left.shape[3] == len(self.chances) else left) @ right

    def mean(self, value):
        return (value * self.chances[None, :, None, None]).sum(1, keepdims=True)

    def __call__(self, node):
        if node in self.values or not isinstance(node, m.Node):
            value = np.array(self.values.get(node, node), float)
            return value.reshape(1, 1, *value.shape, *(1,) * (2 - value.ndim))
        if isinstance(node, (m.Entry, m.Row)) and node.args[1].free_symbols:
            row = self(node.matrix).transpose(0, 2, 3, 1)
            return row if isinstance(node, m.Row) else row[:, :, [int(node.col) - 1]]
        if isinstance(node, m.Shorthand):
            return self(node.meaning)
        if isinstance(node, m.Eye) and node.shape[0] == n:
            return np.eye(len(self.chances)) / self.counts[:, None, None]
        first, *rest = [self(part) for part in node.operands] or [None]
        for other in rest if isinstance(node, (m.Plus, m.Times)) else ():
            first = first + other if isinstance(node, m.Plus) else self.product(first, other)
        return {
            m.Plus: lambda: first,
            m.Times: lambda: first,
            m.Negated: lambda: -first,
            m.Over: lambda: first / rest[0],
            m.Power: lambda: (
                first ** rest[0] if m.is_scalar(node) else np.linalg.matrix_power(first, int(node.exponent))
            ),
            m.Transposed: lambda: first.swapaxes(2, 3),
            m.Trace: lambda: np.trace(first, axis1=2, axis2=3)[..., None, None],
            m.Exp: lambda: np.exp(first),
            m.Log: lambda: np.log(first),
            m.Entry: lambda: first[:, :, [int(node.row) - 1]][..., [int(node.col) - 1]],
            m.Eye: lambda: np.eye(self.size(node.shape[0]))[None, None],
            m.Ones: lambda: np.ones((1, 1, *map(self.size, node.shape))),
            m.Zeros: lambda: np.zeros((1, 1, *map(self.size, node.shape))),
            m.Unit: lambda: np.eye(self.size(node.shape[0]))[None, None, :, [int(node.index) - 1]],
            m.SumOver: lambda: (first * self.counts[..., None, None]).sum(1, keepdims=True),
            m.Expectation: lambda: self.mean(first),
        }[type(node)]()

    def distance(self, statistic, limit):
        """How far the samples are from the limit: below 1 if they agree."""
        values = self(statistic)[:, 0]
        if not isinstance(limit, m.Distribution):
            return np.abs(np.median(values, 0) - self(m.written(limit))[0, 0]).max() / (
                1e-3 * (1 + np.abs(values).max())
            )
        mean, *others = (self(parameter)[0, 0] for parameter in limit.parameters)
        variance = others[0] if limit.name == "N" else 2 * mean
        spread = np.atleast_2d(np.cov(values[..., 0].T))
        scale = np.abs(spread).max() + 1e-4
        return max(
            np.abs(values.mean(0) - mean).max() / scale**0.5 / 0.1, np.abs(spread - variance).max() / scale / 0.15
        )


@dataclass
class Statistic:
    """With its limit and its influence function, by the rules of a textbook."""

    value: object
    limit: object
    influence: object


def _mean(value, term):
    return Statistic(value, bh.E(term), term)


def _scalar(rng, depth):
    if depth == 0:
        first, second = rng.choice([x, z]), rng.choice([x, z])
        a, b, divisor = first.at(i), second.at(i), rng.choice([n, n - 1, n + 2])
        bars = [m.SumOver(term, i, 1, n) / n for term in (a, b)]
        centred, apart = (a - bh.E(a)) * (b - bh.E(b)), (a - bh.E(b)) ** 2
        return rng.choice([
            _mean(m.SumOver(a, i, 1, n) / divisor, a),
            _mean(m.Ones(1, n) * first / divisor, a),
            _mean(first.T * second / divisor, a * b),
            _mean(m.SumOver(a**2 * b, i, 1, n) / divisor, a**2 * b),
            _mean(m.SumOver((a - bars[0]) * (b - bars[1]), i, 1, n) / divisor, centred),
            _mean(first.T * (m.Eye(n) - m.Ones(n, n) / n) * second / divisor, centred),
            Statistic(m.SumOver((a - bars[1]) ** 2, i, 1, n) / n, bh.E(apart), apart - 2 * bh.E(a - b) * b),
        ])  # fmt: skip
    s, t = _scalar(rng, depth - 1), _scalar(rng, 0)
    return rng.choice([
        Statistic(s.value - t.value, s.limit - t.limit, s.influence - t.influence),
        Statistic(s.value * t.value, s.limit * t.limit, s.influence * t.limit + s.limit * t.influence),
        Statistic(s.value / t.value, s.limit / t.limit, s.influence / t.limit - s.limit * t.influence / t.limit**2),
        Statistic(s.value**2, s.limit**2, 2 * s.limit * s.influence),
        Statistic(s.value + 3 / n, s.limit, s.influence),
        Statistic(m.Log(1 + s.value**2), m.Log(1 + s.limit**2), 2 * s.limit * s.influence / (1 + s.limit**2)),
    ])  # fmt: skip


def _vector(rng):
    left, right, response = rng.choice([X, Z]), rng.choice([X, Z]), rng.choice([x, z])
    a, b, y = m.Row(left, i), m.Row(right, i), response.at(i)
    gram, moment = rng.choice([left.T * right, m.SumOver(a * b.T, i, 1, n)]), bh.E(a * b.T)
    gram, moment = rng.choice([(gram, moment), (gram + 2 * m.Eye(p), moment), (gram + n * m.Eye(p), moment + m.Eye(p))])
    limit = moment.inv() * bh.E(a * y)
    return Statistic(gram.inv() * left.T * response, limit, moment.inv() * (a * y - a * (b.T * limit)))


def _missed(rng, value):
    parts = [part for part in m.subexpressions(value) if isinstance(part, m.Expectation) or part in (x, z, X, Z)]
    part = rng.choice(parts)
    return m.replace(value, {part: {x: z, z: x, X: Z, Z: X}.get(part, 2 * part)})


def pair(seed):
    """A statistic, a relation, a limit, and whether that was meant to be right."""
    rng = random.Random(seed)
    s, right = _vector(rng) if rng.random() < 0.25 else _scalar(rng, rng.choice([0, 1, 1, 2])), rng.random() < 0.5
    if rng.random() < 0.5:
        return s.value, "->p", s.limit if right else _missed(rng, s.limit), right
    rate, variance = m.sqrt(n), bh.Var(s.influence)
    if not right:
        rate, variance = rng.choice(
            [(n, variance), (1, variance), (rate, 3 * variance), (rate, _missed(rng, variance))]
        )
    return rate * (s.value - s.limit), "->d", bh.Normal(0, variance), right


def _distances(statistic, limit, seed):
    for attempt in range(5):
        rng = np.random.default_rng([seed, attempt])
        values = {name: rng.normal(0.5, 1, (KINDS, width)) for name, width in ((x, 1), (z, 1), (X, 2), (Z, 2))}
        yield Simulation({**values, p: 2}, rng.dirichlet([8] * KINDS), rng).distance(statistic, limit)


def judged(seed):
    """Whether the pair was meant to be right, the verdict, and whether the simulation bears that out."""
    statistic, relation, limit, right = pair(seed)
    status = bh.prove(statistic, limit, bh.Context(), [*map(bh.IID, (x, z, X, Z))], relation=relation).status
    agreeing = sum(distance < 1 for distance in _distances(statistic, limit, seed))
    # A population whose divisor is nearly zero is slow to reach the limit, so one of the five may disagree.
    return right, status, {"undecided": True, "wrong": not right and agreeing < 5}.get(status, agreeing >= 4)


if __name__ == "__main__":
    results = {seed: judged(seed) for seed in range(int(sys.argv[1]))}
    print(Counter(results.values()), "disagreements:", [seed for seed, result in results.items() if not result[2]])
