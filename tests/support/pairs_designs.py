"""Random statements about a formula's columns, judged by least squares in NumPy on columns that are built here."""

from random import Random

import numpy as np
import sympy as sp

import betahat as bh

# Each term, and its columns from the variables `v` and a logarithm.
TERMS = {
    "x": lambda v, log: [v["x"]],
    "z": lambda v, log: [v["z"]],
    "I(x^2)": lambda v, log: [v["x"] ** 2],
    "x:z": lambda v, log: [v["x"] * v["z"]],
    "log(x)": lambda v, log: [log(v["x"])],
    "I(1/z)": lambda v, log: [1 / v["z"]],
    "I((x - 2)^3)": lambda v, log: [(v["x"] - 2) ** 3],
    "g": lambda v, log: [v["g[b]"], v["g[c]"]],
}
ROWS = 30


def _statement(rng, terms, v, log, total, e, X):
    """The same draws give the same statement in symbols and in numbers."""
    columns = [column for term in terms for column in TERMS[term](v, log)]
    pool = [*columns, *columns, *v.values()]

    def function():
        first, second = rng.choice(pool), rng.choice(pool)
        return rng.choice([first, first, first * second, first + 2 * second, (first - 1) * second, first**2])

    j, l = rng.randrange(len(columns)), rng.randrange(len(columns))
    return rng.choice(
        [
            (total(e * function()), 0),
            (total(e * function()), 0),
            (total(X(j) * X(l)), total(columns[j] * rng.choice([columns[l], function()]))),
            (total(X(j) * function()), total(function())),
            (total(e * X(j)), total(e * function())),
        ]
    )


def pairs(seed):
    """A model, two sides, and whether they are equal."""
    terms = sorted(Random(seed).sample(list(TERMS), 1 + seed % 3), key=lambda term: ":" in term)
    m = bh.LinearModel(formula="y ~ " + " + ".join(terms), levels={"g": [*"abc"]} if "g" in terms else None)
    names = [name for name in m.design.names.values() if name != "y"]
    symbols = {name: m.value(name, m.i) for name in names}
    sides = _statement(Random(seed), terms, symbols, sp.log, m.sum, m.residuals.at(m.i), lambda j: m.x(m.i, j + 1))

    draw = np.random.default_rng(seed)
    g = draw.permutation(np.arange(ROWS) % 3)
    data = {"x": draw.uniform(0.5, 4, ROWS), "z": draw.uniform(0.5, 4, ROWS)}
    data |= {f"g[{level}]": 1.0 * (g == place) for place, level in enumerate("abc")}
    values = {name: data[name] for name in names}
    X = np.column_stack([np.ones(ROWS), *(column for term in terms for column in TERMS[term](values, np.log))])
    y = draw.normal(size=ROWS)
    e = y - X @ np.linalg.lstsq(X, y, rcond=None)[0]
    left, right = _statement(Random(seed), terms, values, np.log, np.sum, e, lambda j: X[:, j + 1])
    return m, *sides, abs(left - right) < 1e-8
