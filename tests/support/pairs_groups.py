"""Random formulas about groups, spelled in two ways, and judged by NumPy on group labels with no indicator matrix.

`python tests/support/pairs_groups.py COUNT [FIRST_SEED]` runs a long batch and prints the failures and the tally.
"""

import sys
from collections import Counter
from itertools import count
from random import Random

import numpy as np
import sympy as sp

import betahat as bh
from betahat import model as b
from betahat.proof import decide

LEAVES = {"row": ("x", "y", "d", "d", "one"), "group": ("a", "c", "size")}
SHAPES = ({}, {}, {}, {"balanced": True}, {"r": 2}, {"r": 3}, {"n": 4, "r": 2})


def formula(rng, level, depth):
    """A tree with a value for each observation ("row") or for each group."""
    if not depth:
        return (rng.choice(LEAVES[level]),)
    kind = rng.choice(["+", "-", "*", "*", "across", "across", "across", "shrunk"])
    if kind == "shrunk":
        return kind, formula(rng, level, depth - 1)
    if kind != "across":
        return kind, formula(rng, level, depth - 1), formula(rng, level, rng.randrange(depth))
    if level == "row":
        return "spread", formula(rng, "group", depth - 1)
    return rng.choice(["total", "mean"]), formula(rng, "row", depth - 1)


def mutated(rng, tree, level):
    kind, *parts = tree
    if not parts or rng.random() < 0.25:
        swapped = {"total": "mean", "mean": "total", "+": "-", "*": "+"}.get(kind)
        return (swapped, *parts) if swapped else formula(rng, level, 0)
    place = rng.randrange(len(parts))
    parts[place] = mutated(rng, parts[place], {"spread": "group", "total": "row", "mean": "row"}.get(kind, level))
    return kind, *parts


def number(tree, level, data):
    kind, *parts = tree
    labels, sizes = data["labels"], np.bincount(data["labels"])
    if not parts:
        return {**data, "one": np.ones(len(labels)), "size": sizes}[kind]
    if kind == "spread":
        return number(parts[0], "group", data)[labels]
    if kind in ("total", "mean"):
        return np.bincount(labels, number(parts[0], "row", data)) / (sizes if kind == "mean" else 1)
    first, *rest = (number(part, level, data) for part in parts)
    if kind == "shrunk":
        return first / (1 + (sizes if level == "group" else sizes[labels] + data["d"]))
    return {"+": np.add, "-": np.subtract, "*": np.multiply}[kind](first, *rest)


class Speller:
    """Writes a tree with matrices or with sums, at random from node to node."""

    def __init__(self, rng, groups):
        self.rng, self.groups, self.numbers = rng, groups, count()
        self.lengths = {"row": groups.n, "group": groups.r}
        self.leaves = {name: bh.Variable(name, self.lengths[level]) for level in LEAVES for name in LEAVES[level]}
        self.leaves |= {"one": b.Ones(groups.n), "size": groups.sizes}

    def index(self):
        return sp.Symbol(f"t{next(self.numbers)}", integer=True)

    def sum(self, term, level):
        index = self.index()
        return b.SumOver(term(index), index, 1, self.lengths[level])

    def divisor(self, level):
        if level == "group":
            return b.Ones(self.groups.r) + self.groups.sizes
        return self.leaves["one"] + self.groups.D * self.groups.sizes + self.leaves["d"]

    def column(self, tree, level):
        (kind, *parts), D = tree, self.groups.D
        if not parts:
            return self.leaves[kind]
        if self.rng.random() < 0.2:
            index = self.index()
            return b.column_of(self.entry(tree, level, index), index, self.lengths[level])
        if kind == "spread":
            return D * self.column(parts[0], "group")
        if kind in ("total", "mean"):
            return (D.T if kind == "total" else (D.T * D).inv() * D.T) * self.column(parts[0], "row")
        columns = [self.column(part, level) for part in parts]
        if kind == "shrunk":
            return b.Diagonal(self.divisor(level)).inv() * columns[0]
        if kind == "*":
            self.rng.shuffle(columns)
            return b.Diagonal(columns[0]) * columns[1]
        return columns[0] + columns[1] if kind == "+" else columns[0] - columns[1]

    def entry(self, tree, level, at):
        (kind, *parts), D = tree, self.groups.D
        if not parts or self.rng.random() < 0.2:
            return self.column(tree, level).at(at) ** (self.rng.randint(1, 2) if kind == "d" else 1)
        if kind == "spread":
            return self.sum(lambda g: D.at(at, g) * self.entry(parts[0], "group", g), "group")
        if kind in ("total", "mean"):
            total = self.sum(lambda i: D.at(i, at) * self.entry(parts[0], "row", i), "row")
            return total / self.groups.size(at) if kind == "mean" else total
        first, *rest = (self.entry(part, level, at) for part in parts)
        if kind == "shrunk":
            return first / self.divisor(level).at(at)
        return first * rest[0] if kind == "*" else first + rest[0] if kind == "+" else first - rest[0]

    def side(self, tree, level, summed):
        way = self.rng.randrange(3)
        if not summed:
            return self.entry(tree, level, self.groups.i) if way else self.column(tree, level).at(self.groups.i)
        if way == 2 and level == "row":
            return self.side(("total", tree), "group", summed)
        if way:
            return self.sum(lambda index: self.entry(tree, level, index), level)
        return b.Ones(1, self.lengths[level]) * self.column(tree, level)


def drawn(random, shape):
    r = shape.get("r") or random.integers(1, 5)
    n = shape.get("n") or (3 * r if shape.get("balanced") else r + random.integers(1, 7))
    labels = np.arange(n) % r if shape.get("balanced") else np.append(np.arange(r), random.integers(r, size=n - r))
    data = {name: random.normal(size=length) for name, length in {"x": n, "y": n, "a": r, "c": r}.items()}
    return data | {"labels": random.permutation(labels), "d": random.integers(2, size=n)}


def shown(values, data):
    """The data of a counterexample. Raises `AssertionError` if they break an assumption."""
    given = {name.name: np.array(sp.Matrix([value]), dtype=float) for name, value in values.items()}
    r = given["D"].shape[1] if "D" in given else int(given.get("r", np.array(len(data["a"]))).item())
    n = next((len(given[name]) for name in "Dxyd" if name in given), int(given.get("n", np.array(2 * r)).item()))
    D = given.get("D", np.eye(r)[np.arange(n) % r])
    assert np.array_equal(D, np.eye(r)[D.argmax(axis=1)])
    assert D.any(axis=0).all()
    found = {name: given.get(name, np.zeros(n if name in "xyd" else r)).ravel() for name in "xydac"}
    assert set(found["d"]) <= {0, 1}
    return found | {"labels": D.argmax(axis=1)}


def examine(seed):
    """The kind of pair, its status, and what is amiss if anything is."""
    rng, random = Random(seed), np.random.default_rng(seed)
    shape, level, summed = rng.choice(SHAPES), rng.choice(list(LEAVES)), rng.random() < 0.6
    first = formula(rng, level, rng.randint(2, 4))
    second = first if seed % 2 else mutated(rng, first, level)
    speller = Speller(rng, bh.Groups(**shape))
    sides = [speller.side(tree, level, summed) for tree in (first, second)]
    verdict = decide(*sides, (*speller.groups.assumptions, b.Binary(speller.leaves["d"])))

    def agree(data):
        left, right = (number(tree, level, data) for tree in (first, second))
        return np.allclose(*((left.sum(), right.sum()) if summed else (left, right)), rtol=1e-10, atol=1e-9)

    amiss = verdict.status in ("proved", "tested") and not all(agree(drawn(random, shape)) for _ in range(12))
    if verdict.status == "wrong":
        amiss = first == second or agree(shown(verdict.counterexample.values, drawn(random, shape)))
    fault = f"seed {seed}: {verdict.status}: {sides[0]} = {sides[1]}" if amiss else None
    return "true rewrite" if first == second else "near miss", verdict.status, fault


if __name__ == "__main__":
    start = int(sys.argv[2]) if sys.argv[2:] else 0
    results = [examine(seed) for seed in range(start, start + int(sys.argv[1]))]
    print(*filter(None, (fault for _, _, fault in results)), sep="\n")
    print(sorted(Counter(result[:2] for result in results).items()))
