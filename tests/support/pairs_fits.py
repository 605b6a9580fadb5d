"""Random pairs of quantities of random fits, judged by NumPy, which deletes rows and solves the first-order conditions.

The judge shares no code with betahat. A pair is two recipes, the second a change of the first that may or may not
matter. `python tests/support/pairs_fits.py COUNT [FIRST_SEED]` runs a batch and prints the failures and the tally.
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

import betahat as bh
from betahat.model import Entry, Ones, blocks

n, p, q, l = sp.symbols("n p q l", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
SIZES = {n: 14, p: 2, q: 3, l: 8, 1: 1}
WIDTHS = {"y": 1, "w": 1, "z": 1, "A": p, "B": q, "Z": l}
VARIABLES = {name: bh.Variable(name, n, width) for name, width in WIDTHS.items()} | {"1": Ones(n)}
DESIGNS = ("A", "1A", "A1", "Az", "zA", "AB", "BA", "1z", "z1", "1Az", "z1A", "1zA")
QUANTITIES = ("beta_hat", "fitted", "residuals", "ss_residual", "s_squared", "r_squared", "covariance", "entry", "se")
OPTIONS = ("weights", "penalty", "restricted", "instruments", "omitted")


@dataclass(frozen=True)
class Recipe:
    design: str
    quantity: str
    option: str
    scale: int = 1
    shift: str = ""  # A column that is added to the response.


def pair(rng):
    first = Recipe(rng.choice(DESIGNS), rng.choice(QUANTITIES), rng.choice((*OPTIONS, "", "")))
    changes = [
        {"design": "".join(rng.sample(first.design, len(first.design)))},
        {"design": first.design[::-1]},
        {"design": rng.choice(DESIGNS)},
        {"option": rng.choice((*OPTIONS, ""))},
        {"scale": -1},
        {"shift": rng.choice("1z")},
    ]
    return first, replace(first, **rng.choice(changes))


def symbolic(recipe):
    columns = [VARIABLES[name] for name in recipe.design]
    y = recipe.scale * VARIABLES["y"] + (VARIABLES[recipe.shift] if recipe.shift else 0)
    options = {
        "weights": {"weights": VARIABLES["w"]},
        "penalty": {"penalty": 3},
        "restricted": {"restrictions": (blocks([[Ones(1, column.shape[1]) for column in columns]]), 2)},
        "instruments": {"instruments": VARIABLES["Z"]},
        "omitted": {"omitted": [i]},
    }
    fit = bh.Regression(y, columns, **options.get(recipe.option, {}))
    if recipe.quantity == "entry":  # The second entry limits j to the first block.
        return Entry(fit.beta_hat, j) * Entry(columns[0], 1, j)
    if recipe.quantity == "se":
        return fit.standard_error(int(recipe.design[0] != "1"))
    return getattr(fit, recipe.quantity)


def numeric(recipe, data, row, place):
    whole = np.hstack([data[name] for name in recipe.design])
    response = recipe.scale * data["y"] + data.get(recipe.shift, 0)
    kept = [t for t in range(len(whole)) if recipe.option != "omitted" or t != row]
    X, y, width = whole[kept], response[kept], whole.shape[1]
    w = data["w"] if recipe.option == "weights" else np.ones_like(y)
    left = data["Z"] @ np.linalg.lstsq(data["Z"], X, rcond=None)[0] if recipe.option == "instruments" else w * X
    system, right = left.T @ X + 3 * (recipe.option == "penalty") * np.eye(width), left.T @ y
    if recipe.option == "restricted":
        system = np.block([[system, np.ones((width, 1))], [np.ones((1, width)), np.zeros((1, 1))]])
        right = np.vstack([right, [[2]]])
    b = np.linalg.solve(system, right)[:width]
    rss = np.sum(w * (y - X @ b) ** 2)
    tss = np.sum(w * (y - ("1" in recipe.design) * np.sum(w * y) / np.sum(w)) ** 2)
    s2 = rss / (len(y) - width + (recipe.option == "restricted"))
    covariance = s2 * np.linalg.inv(system)[:width, :width]
    first = data[recipe.design[0]]
    values = (b, whole @ b, response - whole @ b, rss, s2, 1 - rss / tss, covariance)
    values += (b[place, 0] * first[0, place], np.sqrt(abs(covariance[0, 0])))
    return np.atleast_2d(values[QUANTITIES.index(recipe.quantity)])


def equal_in_numpy(recipes, seed):
    rng = np.random.default_rng(seed)
    data = {name: rng.normal(size=(SIZES[n], SIZES[width])) for name, width in WIDTHS.items()}
    data |= {"1": np.ones((SIZES[n], 1)), "w": rng.uniform(0.5, 2, (SIZES[n], 1))}
    for place in range(min(data[recipe.design[0]].shape[1] for recipe in recipes)):
        left, right = (numeric(recipe, data, seed % SIZES[n], place) for recipe in recipes)
        if left.shape != right.shape or not np.allclose(left, right, rtol=1e-7, atol=1e-9):
            return False
    return True


def run(seeds):
    """The pairs whose verdict NumPy contradicts, and a count of each truth and status."""
    failures, tally = [], Counter()
    for seed in seeds:
        recipes = pair(random.Random(seed))
        try:
            sides = [symbolic(recipe) for recipe in recipes]
        except bh.BetahatError:
            tally["refused"] += 1
            continue
        status, true = bh.prove(*sides, None, [VARIABLES["w"] > 0]).status, equal_in_numpy(recipes, seed)
        tally[true, status] += 1
        if status in (("wrong",) if true else ("proved", "tested")):
            failures.append((seed, status, recipes))
    return failures, tally


if __name__ == "__main__":
    count, start = (*map(int, sys.argv[1:]), 0)[:2]
    failures, tally = run(range(start, start + count))
    print(*failures, tally, sep="\n")
