"""Random claims about laws and independence, judged by a seeded simulation that shares no code with the core.

Each claim is written once, as a function of a world: that of symbols, or that of 40,000 samples.
`python tests/support/pairs_laws.py 2000` prints a table of the verdicts, and any that the simulation contradicts.
"""

import sys
from collections import Counter
from functools import cache
from random import Random

import numpy as np
import sympy as sp

import betahat as bh
from betahat import model as e

DRAWS = 40_000
SIZES = ((4, 1), (5, 2), (6, 1))
LEVELS = np.array([0, 0.002, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.998, 1])
MISFIT, ASSOCIATION = (
    70,
    90,
)  # Pearson's statistics on 9 and 16 degrees of freedom pass these less than once in 10⁹ times.
COVARIANCES = ("I", "I", "I", "C", "Omega")  # C is singular.
TRACES = {
    "I": lambda w: w.n,
    "H": lambda w: w.k + 1,
    "M": lambda w: w.n - w.k - 1,
    "C": lambda w: w.n - 1,
    "J": lambda w: 1,
    "R": lambda w: w.k,
}


class Symbols:
    sqrt = staticmethod(e.sqrt)

    def __init__(self, covariance):
        m = bh.LinearModel(errors="general" if covariance == "Omega" else "spherical")
        if covariance == "C":
            m = bh.LinearModel(covariance=m.sigma**2 * m.centering)
        self.model, self.n, self.k, self.sigma = m, m.n, m.k, m.sigma
        self.vectors, self.weights = {"y": m.y, "errors": m.epsilon}, e.Variable("a", m.n)
        self.matrices = projections(m.identity, m.hat_matrix, m.identity - m.centering)

    def quadratic(self, matrix, vector):
        return self.vectors[vector].T * self.matrices[matrix] * self.vectors[vector]

    def linear(self, matrix, vector):
        return self.weights.T * self.matrices[matrix] * self.vectors[vector]

    def length(self, matrix):
        return e.sqrt(self.weights.T * self.matrices[matrix] * self.weights)


class Samples:
    sqrt = staticmethod(np.sqrt)

    def __init__(self, covariance, n, k):
        rng = np.random.default_rng(n)
        X = np.column_stack([np.ones(n), rng.normal(size=(n, k))])
        self.n, self.k, self.sigma, self.weights = n, k, 1.7, rng.normal(size=n) + 0.7
        self.matrices = projections(np.eye(n), X @ np.linalg.pinv(X), np.full((n, n), 1 / n))
        root = rng.normal(size=(n, n)) if covariance == "Omega" else self.matrices[covariance]
        errors = self.sigma * rng.normal(size=(DRAWS, n)) @ root
        self.vectors = {"y": X @ np.full(k + 1, 2.0) + errors, "errors": errors}

    def quadratic(self, matrix, vector):
        return ((self.vectors[vector] @ self.matrices[matrix]) ** 2).sum(axis=1).round(12)

    def linear(self, matrix, vector):
        return (self.vectors[vector] @ self.matrices[matrix] @ self.weights).round(12)

    def length(self, matrix):
        return np.linalg.norm(self.matrices[matrix] @ self.weights)


def projections(identity, hat, mean):
    return {"I": identity, "H": hat, "M": identity - hat, "C": identity - mean, "J": mean, "R": hat - mean}


symbols, samples = cache(Symbols), cache(Samples)


def draw(rng):
    """A function from a world to a statistic, the name of a law or "independent", and what stands on the right."""
    a, b = rng.choice([("H", "M"), ("R", "M"), ("J", "C"), ("J", "R"), ("M", "H"), rng.choices(list(TRACES), k=2)])
    u, v = rng.choices(["errors", "y"], [4, 1], k=2)
    first, second = (TRACES[name if rng.random() < 0.85 else rng.choice(list(TRACES))] for name in (a, b))
    slip, split = rng.choices([1, 2], [7, 1])[0], rng.random() < 0.5

    def z(w):
        return slip * w.linear(a, u) / w.length(a)

    def t(w):
        return z(w) * w.sqrt(TRACES[b](w)) / w.sqrt(w.quadratic(b, v)) if split else z(w) / w.sqrt(square(w))

    def square(w):
        return w.quadratic(b, v) / TRACES[b](w)

    return rng.choice(
        [
            lambda w: (z(w), "N", (0, w.sigma**2)),
            lambda w: (slip * w.quadratic(a, u) / w.sigma**2, "chi2", (first(w),)),
            lambda w: (t(w), "t", (second(w),)),
            lambda w: (t(w) ** 2, "F", (1, second(w))),
            lambda w: (slip * w.quadratic(a, u) / TRACES[a](w) / square(w), "F", (first(w), second(w))),
            lambda w: (t(w), *(("N", (0, 1)) if split else ("chi2", (1,)))),
            lambda w: (w.linear(a, u) if split else w.quadratic(a, u), "independent", w.sqrt(w.quadratic(b, v))),
        ]
    )


@cache
def quantiles(name, parameters):
    rng = np.random.default_rng(0)
    laws = {"N": lambda mean, variance, size: rng.normal(mean, variance**0.5, size), "chi2": rng.chisquare}
    return np.quantile((laws | {"t": rng.standard_t, "F": rng.f})[name](*parameters, 10 * DRAWS), LEVELS[1:-1])


def fits(values, name, parameters):
    """Whether a sample could come from the law, by its counts between quantiles that reach into the tails."""
    counts = np.bincount(np.searchsorted(quantiles(name, parameters), values), minlength=len(LEVELS) - 1)
    expected = len(values) * np.diff(LEVELS)
    return ((counts - expected) ** 2 / expected).sum() < MISFIT


def unrelated(first, second):
    bins = [np.searchsorted(np.quantile(values, [0.1, 0.35, 0.65, 0.9]), values) for values in (first, second)]
    table = np.bincount(5 * bins[0] + bins[1], minlength=25).reshape(5, 5)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return ((table - expected) ** 2 / np.maximum(expected, 1)).sum() < ASSOCIATION


def simulated(claim, covariance):
    with np.errstate(all="ignore"):
        found = (claim(samples(covariance, *size)) for size in SIZES)
        return all(unrelated(x, rhs) if name == "independent" else fits(x, name, rhs) for x, name, rhs in found)


def decided(claim, covariance):
    world = symbols(covariance)
    lhs, name, rhs = claim(world)
    relation, rhs = (name, rhs) if name == "independent" else ("~", e.Distribution(name, *map(sp.sympify, rhs)))
    return bh.prove(lhs, rhs, world.model, [e.IsNormal(world.model.y)], relation=relation)


def run(seeds):
    """The count of each pair of a simulated truth and a status, and the verdicts that the simulation contradicts."""
    counts, faults = Counter(), []
    for seed in seeds:
        rng = Random(seed)
        claim, covariance = draw(rng), rng.choice(COVARIANCES)
        truth, verdict = simulated(claim, covariance), decided(claim, covariance)
        counts[truth, verdict.status] += 1
        if verdict.status == ("wrong" if truth else "proved"):
            faults.append((seed, covariance, verdict.statement, verdict))
    return counts, faults


if __name__ == "__main__":
    counts, faults = run(range(int(sys.argv[1])))
    print(*sorted(counts.items()), *faults, sep="\n")
