"""What follows from the symbols of a stretch taken together."""

from __future__ import annotations

import re

from betahat.checker.setting.equations import Equation
from betahat.checker.setting.usage import COEFFICIENT_LETTERS, EQUATION, HINT, IMPLIED, OPTION, STATED, Usage

_TELLTALE = re.compile(
    r"(?:beta|y|Y|w|theta)_hat.*|S_(?:xx|xy|XX|XY)|epsilon_i|SS[ERT]O?|[RTE]SS|(?:b|beta|theta)_[01]"
)
_OF_SAMPLE = re.compile(r"\w+_(?:hat|bar|tilde).*|b(?:_.*)?|S_.*|SS[ERT]O?|[RTE]SS|[nNHM]|I(?:_n)?")


def main_equation(usage: Usage) -> Equation | None:
    """The longest model of the response, which is the true one where a shorter one is fitted."""
    letters = {equation.terms[-1].coefficient.letter for equation in usage.equations if equation.matrix}
    scalar = [each for each in usage.equations if not each.matrix and each.terms[-1].coefficient.letter in letters]
    responses = [equation.response for equation in scalar or usage.equations]
    response = next((name for name in responses if name in "yY"), responses[0] if responses else "")
    found = [equation for equation in usage.equations if equation.response == response]
    return max(found, key=lambda each: (not each.matrix, len(each.terms), bool(each.error)), default=None)


def fitted_line(usage: Usage) -> Equation | None:
    """The fit of y on x alone, where the text has no model."""
    scalar = (each for each in usage.fits if not (each.matrix or each.dotted))
    line = next((each for each in scalar if each.response in ("y", "Y", "y_hat", "Y_hat")), None)
    return line if line and not usage.equations and [term.regressor for term in line.slopes] in (["x"], ["X"]) else None


def numbered(usage: Usage) -> set[int]:
    """The numbers of the single coefficients. A β₀ that X multiplies is a whole vector."""
    letters = [letter for letter in COEFFICIENT_LETTERS if letter != "w" or "w_0" in usage.used]
    pattern = re.compile(rf"(?:{'|'.join(letters)})(?:_hat|_tilde)?_(\d)")
    return {int(found[1]) for name in usage.used if (found := pattern.fullmatch(name)) and not is_whole(usage, name)}


def is_whole(usage: Usage, name: str) -> bool:
    vector = name in usage.applied or name in usage.shapes or (name, "vector") in usage.properties
    return name.endswith("_0") and vector and name[:-1] + "1" not in usage.used


def partitioned(usage: Usage) -> bool:
    return bool({"X_1", "X_2"} & usage.vectors) and not usage.uses("X_n", "X_i", "X_N")


def is_polynomial(usage: Usage) -> bool:
    """β₂x² among three coefficients or more. With two, it is a term of a line's normal equations."""
    return usage.has("powers") and len(numbered(usage)) > 2


def is_population(usage: Usage) -> bool:
    """It takes moments of random variables, and has no sample: no index, sum, estimate or design."""
    equation = main_equation(usage)
    if not (usage.has("moments") or usage.has("law of X")) or usage.has("sum", "limits", "data") or usage.fits:
        return False
    crossed = usage.has("cross moments")
    has_design = usage.has("gram") or (equation and equation.matrix)
    if usage.answers("regressors", STATED) == ["fixed"] or (has_design and not crossed):
        return False
    own = usage.meant | usage.in_moments if not equation else usage.meant
    sampled = any(_OF_SAMPLE.fullmatch(name) for name in usage.used - own - {"I", "N"}) or usage.indexed
    about = equation or not (usage.in_moments | usage.conditions).isdisjoint("xXzZ") or crossed
    return bool(about) and not sampled


def is_regression(usage: Usage) -> bool:
    """Whether the usual letters are those of one linear model. Unless that is declared, the formulas show it."""
    declared = usage.answers("regression")
    if usage.answers("regression", OPTION):
        return True in declared
    if False in declared or usage.has("layout", "groups") and not usage.equations or is_population(usage):
        return False
    if (
        ("X", "vector") in usage.properties
        and ("X", "random") in usage.properties
        and not (usage.indexed or usage.has("gram"))
    ):
        return False
    of_a_line = usage.equations or any(
        re.match(r"[xXHbe](?:_|$)|beta|theta|y_hat|Y_hat|[A-Z]{3}", name) for name in usage.used
    )
    if usage.uses("mu", "mu_hat") and not of_a_line:  # One sample, with a mean.
        return False
    if ("beta", "scalar") in usage.properties and not usage.uses("x", "x_i", "X", "X_i", "Phi") and not usage.equations:
        return False
    if declared != [None] or usage.equations or usage.has("gram", "data", "ridge", "weights", "instruments"):
        return True
    design = "X" in usage.vectors and usage.has("matrices") and usage.uses("beta", "H", "theta", "lambda", "epsilon")
    design = design or ("H" in usage.used and "H" not in usage.assigned | usage.meant and not usage.has("moments"))
    predictor = usage.uses("x_i", "X") or "x" in usage.used & usage.indexed
    fit = predictor and usage.uses("w", "theta", "beta") and usage.uses("y_i", "y", "Y", "t")
    return bool(design or fit) or any(map(_TELLTALE.fullmatch, usage.used))


def _counts_from_two(usage: Usage, scalars: bool) -> bool:
    """Whether β₁ is the intercept, since there is no first predictor for it to multiply."""
    predictors = {found[1] for name in usage.used if (found := re.fullmatch(r"[xX](?:_bar)?_[it]?,?(\d),?[it]?", name))}
    predictors = set() if usage.uses("x_n", "X_n") else predictors
    return None not in usage.answers("design", STATED) and "1" not in predictors and bool(scalars or predictors)


def _has_scalars(usage: Usage) -> bool:
    return bool(numbered(usage)) or usage.uses("x_bar", "S_xx") or usage.has("sum")


def inferred(raw: Usage) -> Usage:
    """With the votes that follow from a stretch's symbols taken together."""
    usage = Usage().absorb(raw)
    equation = main_equation(usage)
    has_rows = "x_i" in usage.vectors and None in usage.answers("design", STATED)  # Then ŷᵢ = xᵢβ̂ is no line.
    if equation and not equation.matrix:
        _from_scalar_equation(usage, equation)
    elif (line := fitted_line(usage)) and len(usage.fits) == 1 and not has_rows:
        _from_scalar_equation(usage, line)
    elif equation and (usage.has("row times coefficients") or (usage.has("gram") and not _has_scalars(usage))):
        usage.vectors.add("x_i")
    _from_symbols(usage, equation)
    if any(name[0] == "Q" and word == "orthonormal columns" for name, word in usage.usual):  # Q₂ beside X₁ = Q₁R₁.
        usage.usual |= {(name, "orthonormal columns") for name in usage.used if re.fullmatch(r"Q_\d", name)}
    for columns in usage.answers("columns"):
        _from_columns(usage, columns)
    if usage.has("instruments", "cross moments") and "fixed" not in usage.answers("regressors", STATED):
        usage.vote("regressors", "random" if usage.has("given X") else "endogenous", EQUATION)
    elif usage.has("limits"):
        usage.vote("regressors", "random", HINT)
    return usage


def _from_columns(usage: Usage, columns: int) -> None:
    """One of several columns is the intercept, unless as many predictors are stated. A lone one must be said to be."""
    stated = usage.answers("intercept", STATED)
    if columns > 1:
        intercept = usage.answers("intercept") != [False]
    else:
        intercept = stated == [True] and not any(usage.answers("design", IMPLIED))
    intercept = intercept and (bool(stated) or columns not in usage.answers("design", STATED))
    usage.vote("design", columns - intercept, STATED if usage.answers("columns", STATED) else HINT)
    usage.vote("intercept", intercept, HINT)


def _from_scalar_equation(usage: Usage, equation: Equation) -> None:
    usage.vote("design", None if equation.dotted else len(equation.slopes), EQUATION)
    first = equation.terms[0].coefficient.sub
    if equation.intercept:
        usage.vote("intercept", True, EQUATION)
    elif not equation.dotted:  # The x₀ of β₀x₀ may be the constant.
        usage.vote("intercept", False, HINT if first == "0" else EQUATION)
    usage.vote("first", int(equation.intercept and first == "1"), EQUATION)


def _from_symbols(usage: Usage, equation: Equation | None) -> None:
    numbers = numbered(usage)
    rows = bool({"x_i", "X_i"} & usage.vectors)
    scalars = not rows and bool({"x", "X"} & usage.indexed or usage.uses("x_bar", "X_bar"))
    if partitioned(usage) or (equation and equation.matrix and len(equation.terms) > 1):
        usage.vote("design", None, EQUATION)
    elif numbers and 0 not in numbers and usage.answers("columns") == [max(numbers)] and not usage.answers("intercept"):
        usage.vote("design", max(numbers), STATED)
    elif numbers and max(numbers) > 1 and 0 not in numbers and _counts_from_two(usage, scalars):
        usage.vote("design", max(numbers) - 1, IMPLIED)
        usage.vote("intercept", True, IMPLIED)
        usage.vote("first", 1, IMPLIED)
    elif numbers and (numbers != {0} or scalars) and None not in usage.answers("design", STATED):
        alone = not scalars and numbers != {0, 1} and max(numbers) < 2
        usage.vote("design", None if alone and usage.has("matrices") else max(*numbers, 1), HINT if alone else IMPLIED)
        if 0 in numbers:
            usage.vote("intercept", True, IMPLIED)
    elif scalars:
        plainly = not usage.has("matrices") or "x_bar" in usage.used - usage.vectors
        usage.vote("design", 1, IMPLIED if plainly else HINT)
    elif rows or usage.has("matrices") or equation:
        usage.vote("design", None, HINT)
    if 0 in numbers:
        usage.vote("intercept", True, HINT)
