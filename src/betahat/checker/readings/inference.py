"""What follows from the clues of a stretch taken together."""

from __future__ import annotations

import re

from betahat.checker.readings.clues import COEFFICIENT_LETTERS, EQUATION, HINT, IMPLIED, STATED, Clues
from betahat.checker.readings.model_equation import ModelEquation

_TELLTALE = re.compile(
    r"(?:beta|y|Y|w|theta)_hat.*|S_(?:xx|xy|XX|XY)|epsilon_i|SS[ERT]O?|[RTE]SS|(?:b|beta|theta)_[01]"
)


def main_equation(clues: Clues) -> ModelEquation | None:
    """The longest model of the response, which is the true one where a shorter one is fitted."""
    letters = {equation.terms[-1].coefficient.letter for equation in clues.equations if equation.matrix}
    scalar = [each for each in clues.equations if not each.matrix and each.terms[-1].coefficient.letter in letters]
    responses = [equation.response for equation in scalar or clues.equations]
    response = next((name for name in responses if name in "yY"), responses[0] if responses else "")
    found = [equation for equation in clues.equations if equation.response == response]
    return max(found, key=lambda equation: (not equation.matrix, len(equation.terms)), default=None)


def numbered(clues: Clues) -> set[int]:
    """The numbers of the single coefficients. A β₀ that X multiplies is a whole vector."""
    letters = [letter for letter in COEFFICIENT_LETTERS if letter != "w" or "w_0" in clues.used]
    pattern = re.compile(rf"(?:{'|'.join(letters)})(?:_hat|_tilde)?_(\d)")
    return {int(found[1]) for name in clues.used if (found := pattern.fullmatch(name)) and not is_whole(clues, name)}


def is_whole(clues: Clues, name: str) -> bool:
    vector = name in clues.applied or name in clues.shapes or (name, "vector") in clues.properties
    return name.endswith("_0") and vector and name[:-1] + "1" not in clues.used


def partitioned(clues: Clues) -> bool:
    return bool({"X_1", "X_2"} & clues.vectors) and not {"X_n", "X_i", "X_N"} & clues.used


def _counts_from_two(clues: Clues, scalars: bool) -> bool:
    """Whether β₁ is the intercept, since there is no first predictor for it to multiply."""
    predictors = {found[1] for name in clues.used if (found := re.fullmatch(r"[xX](?:_bar)?_[it]?,?(\d),?[it]?", name))}
    predictors = set() if {"x_n", "X_n"} & clues.used else predictors
    return None not in clues.answers("design", STATED) and "1" not in predictors and bool(scalars or predictors)


def is_regression(clues: Clues) -> bool:
    """A text without prose is taken to be about regression."""
    if clues.equations or "prose" not in clues.topics or clues.topics & {"regression", "ridge", "gls", "iv", "gram"}:
        return True
    used = clues.used
    design = "X" in clues.vectors and "matrices" in clues.topics and used & {"beta", "H", "theta", "lambda", "epsilon"}
    predictor = used & {"x_i", "X"} or "x" in used & clues.indexed
    fit = predictor and used & {"w", "theta", "beta"} and used & {"y_i", "y", "Y", "t"}
    return bool(design or fit) or any(map(_TELLTALE.fullmatch, used))


def inferred(raw: Clues) -> Clues:
    """With the votes that follow from a stretch's symbols taken together."""
    clues = Clues()
    clues.absorb(raw)
    equation = main_equation(clues)
    if equation and not equation.matrix:
        _from_scalar_equation(clues, equation)
    _from_symbols(clues, equation)
    if is_polynomial(clues) or _is_transposed_design(clues, equation):
        clues.topics.add("other")
    if equation and equation.intercept and "fit through origin" in clues.topics:
        clues.topics.add("other fit")
    for name in [name for name in clues.roles if {(name, "ml_variance"), (name, "s_squared")} <= clues.named]:
        del clues.roles[name]  # The text uses one symbol for both, so each formula's own words decide.
    for columns in clues.answers("columns"):
        intercept = clues.answers("intercept") != [False] if columns > 1 else _has_only_an_intercept(clues)
        clues.vote("design", columns - intercept, STATED if clues.answers("columns", STATED) else HINT)
        clues.vote("intercept", intercept, HINT)
    if "iv" in clues.topics:
        clues.vote("regressors", "random" if "given X" in clues.topics else "endogenous", EQUATION)
    return clues


def _has_only_an_intercept(clues: Clues) -> bool:
    """Whether the one column of X is the constant: an intercept is stated, and nothing speaks of a predictor."""
    return clues.answers("intercept", STATED) == [True] and not any(clues.answers("design", IMPLIED))


def is_polynomial(clues: Clues) -> bool:
    """β₂x² among three coefficients or more. With two, it is a term of a line's normal equations."""
    return "powers" in clues.topics and len(numbered(clues)) > 2


def _is_transposed_design(clues: Clues, equation: ModelEquation | None) -> bool:
    """The observations are the columns of X."""
    rows, columns = clues.shapes.get("X", ("", ""))
    return columns in ("n", "N") and rows in ("d", "D", "p", "k") and not (equation and equation.matrix)


def _from_scalar_equation(clues: Clues, equation: ModelEquation) -> None:
    clues.vote("design", None if equation.dotted else len(equation.slopes), EQUATION)
    first = equation.terms[0].coefficient.sub
    if equation.intercept:
        clues.vote("intercept", True, EQUATION)
    elif not equation.dotted:  # The x₀ of β₀x₀ may be the constant.
        clues.vote("intercept", False, HINT if first == "0" else EQUATION)
    clues.vote("first", int(equation.intercept and first == "1"), EQUATION)


def _from_symbols(clues: Clues, equation: ModelEquation | None) -> None:
    numbers = numbered(clues)
    rows = bool({"x_i", "X_i"} & clues.vectors)
    scalars = not rows and bool({"x", "X"} & clues.indexed or {"x_bar", "X_bar"} & clues.used)
    if partitioned(clues) or (equation and equation.matrix and len(equation.slopes) > 1):
        clues.vote("design", None, EQUATION)
    elif numbers and max(numbers) > 1 and 0 not in numbers and _counts_from_two(clues, scalars):
        clues.vote("design", max(numbers) - 1, IMPLIED)
        clues.vote("intercept", True, IMPLIED)
        clues.vote("first", 1, IMPLIED)
    elif numbers and (numbers != {0} or scalars) and None not in clues.answers("design", STATED):
        alone = not scalars and numbers != {0, 1} and max(numbers) < 2
        clues.vote("design", max(*numbers, 1), HINT if alone else IMPLIED)
        if 0 in numbers:
            clues.vote("intercept", True, IMPLIED)
    elif scalars:
        plainly = "matrices" not in clues.topics or "x_bar" in clues.used - clues.vectors
        clues.vote("design", 1, IMPLIED if plainly else HINT)
    elif rows or "matrices" in clues.topics or equation:
        clues.vote("design", None, HINT)
