"""Which of a text's letters are its response, design, coefficients, errors and sizes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from betahat.checker.formulas.symbols import symbols_in
from betahat.checker.setting.equations import Equation, Term, variable_name
from betahat.checker.setting.inference import fitted_line, main_equation, numbered, partitioned
from betahat.checker.setting.usage import STATED, Usage
from betahat.notation import Notation

# The letters of an intercept and a slope, and whether they are the truth rather than estimates.
_PAIRS = (("alpha", "beta", True), ("a", "b", False), ("b", "w", False), ("b", "m", False), ("c", "m", False))


@dataclass(frozen=True)
class Block:
    """One part of a partitioned model: the names of its regressors ("" for the constant) and of their coefficients."""

    regressor: str
    coefficient: str
    single: bool = False  # It is one column.


@dataclass
class Letters:
    """Which of the text's letters play which part. `coefficients` gives each name's number, and whether it is true."""

    responses: set[str] = field(default_factory=lambda: {"y", "Y"})
    designs: set[str] = field(default_factory=lambda: {"X"})
    errors: set[str] = field(default_factory=lambda: {"epsilon", "eps", "u"})
    coefficient: str = "beta"
    truth: str = ""  # The name of the true coefficients where it is not their plain letter, as in y = Xw* + ε.
    predictors: dict[str, int] = field(default_factory=dict)
    coefficients: dict[str, tuple[int, bool]] = field(default_factory=dict)
    blocks: tuple[Block, ...] = ()
    columns: tuple[Term, ...] = ()  # The terms of a model whose regressors are formulas, such as x².
    regressors: set[str] = field(default_factory=set)  # The variables in those formulas.
    fitted: tuple[str, ...] = ()  # The estimates of the blocks, where the text's residuals are those of them all.
    rows: str = "n"
    counts: tuple[str, ...] = ()


def side_by_side(usage: Usage) -> str:
    """The letter of the matrix of coefficients, where there are several responses as in Y = XB + E."""
    if not ({"Y", "X"} <= usage.used and usage.has("responses")):
        return ""
    if "B_hat" in usage.used or ("B" in usage.used and (usage.uses("E", "U") or "Y" in usage.shapes)):
        return "B"
    return "W" if {"W", "W_hat"} <= usage.used else ""


def has_letter(usage: Usage, letter: str) -> bool:
    return usage.uses(letter, f"{letter}_hat", f"{letter}_star")


def _may_be_coefficients(usage: Usage, letter: str) -> bool:
    """It is used as a vector, or has numbered entries, or is in the equation of a model."""
    names = {name for name in usage.used if name.split("_")[0] == letter}
    modelled = any(term.coefficient.letter == letter for each in usage.equations for term in each.terms)
    return bool(
        any(re.search(r"_[\dj]$", name) for name in names) or modelled or names & (usage.vectors | usage.applied)
    )


def _coefficient_letter(usage: Usage, equation: Equation | None) -> str:
    families = {name.split("_")[0] for name in usage.used if not re.fullmatch(r"w_[ijt1n]", name)}
    if equation:
        families.discard(equation.response)
    if "w" in usage.vectors and not _may_be_coefficients(usage, "beta"):  # Then β is the precision of the noise.
        families.discard("beta")
    w_is_defined = "w" in usage.assigned | usage.meant and not (
        usage.has("gram") or "w" in usage.slopes | usage.applied
    )
    w_is_weights = "w_i" in usage.assigned or usage.shape_text("w")[0] in ("n", "N")
    if w_is_defined or w_is_weights:
        families.discard("w")
    return next((letter for letter in ("beta", "theta", "w") if letter in families), "beta")


def letters_of(usage: Usage, book: Notation | None) -> Letters:
    equation = main_equation(usage)
    letters = Letters(coefficient=_coefficient_letter(usage, equation))
    if "Phi" in usage.used and "X" not in usage.used:
        letters.designs.add("Phi")
    if "t" in usage.vectors | usage.indexed | usage.applied and not usage.uses("y", "Y", "y_i", "Y_i", "e_i", "e"):
        letters.responses.add("t")
    if not usage.uses("epsilon", "V", "D") and not any(name == "U" for name, _ in usage.properties):
        letters.errors.add("U")
    if any(name.startswith("e_hat") for name in usage.used):
        letters.errors.add("e")
    if several := side_by_side(usage):
        letters.coefficient = several
        letters.errors |= {"E", "U", "e"} if "E" in usage.used else {"E", "U"}
    if book:
        letters.errors |= {book.glyph("epsilon").letter, book.entry_glyph("epsilon").letter}
    _find_blocks(letters, equation, usage)
    if equation and not several:
        _learn(letters, equation, usage)
    elif (line := fitted_line(usage)) and line.intercept and line.terms[0].regressor is None:
        plain = [term.coefficient._replace(accent="") for term in line.terms]
        letters.coefficients = {each.name: (place, each.letter not in "abcd") for place, each in enumerate(plain)}
    elif not usage.has("matrices") and not numbered(usage) and usage.answers("intercept") != [False]:
        letters.coefficients = _paired_coefficients(usage) or _lone_slope(usage)
    dummies = [name for name, word in usage.properties if word == "binary" and name not in letters.responses]
    if not equation and len(dummies) == 1 and not any(name[0] in "xX" for name in usage.used):
        letters.predictors = {dummies[0]: 1}
    if "alpha" in letters.coefficients and "beta" in letters.coefficients:
        letters.coefficients |= {name: (place, False) for place, name in enumerate("ab") if name in usage.used}
    letters.rows = _rows(letters, usage, book)
    letters.counts = tuple(name for name in _counts(usage) if name not in (letters.rows, *letters.predictors))
    return letters


def _find_blocks(letters: Letters, equation: Equation | None, usage: Usage) -> None:
    fit = next((each for each in usage.fits if each.matrix and len(each.slopes) == 2 == len(each.terms)), None)
    if equation and equation.matrix and len(equation.terms) > 1 and equation.plain and not equation.dotted:
        terms = sorted(equation.terms, key=lambda term: term.regressor is None)
        letters.blocks = tuple(
            Block(term.regressor or "", term.coefficient.name, _is_one_column(usage, term)) for term in terms
        )
    elif partitioned(usage):
        names = [(f"X_{part}", f"{letters.coefficient}_{part}") for part in "12"]
        letters.blocks = tuple(Block(*pair, usage.shape_text(pair[0])[1] == "1") for pair in names)
    elif fit and fit.error and fit.plain and fit.response in "yY" and "_i" not in str(fit.terms[0].regressor):
        pairs = zip(fit.terms, ("beta", "gamma"), strict=True)
        letters.blocks = tuple(Block(str(term.regressor), name, _is_one_column(usage, term)) for term, name in pairs)
        letters.fitted = tuple(term.coefficient.name for term in fit.terms)


def _is_one_column(usage: Usage, term: Term) -> bool:
    """A part of the model is one column if the text says so, or writes it as it would a scalar term: γz, or dτ."""
    regressor, coefficient = term.regressor, term.coefficient.name
    if regressor is None or regressor in usage.shapes:
        return regressor is None or usage.shape_text(regressor)[1] == "1"
    if coefficient in usage.shapes:
        return usage.shape_text(coefficient) == ("1", "1")
    plain = not term.matrix and regressor.islower() and coefficient not in usage.vectors
    return plain or (coefficient, "scalar") in usage.properties or (regressor, "vector") in usage.properties


def _paired_coefficients(usage: Usage) -> dict[str, tuple[int, bool]]:
    """Of a usual pair of letters, the slope is the one that stands before x."""
    found: dict[str, tuple[int, bool]] = {}
    has_x = any(re.match("[xX]|S_", name) for name in usage.used)
    has_y = any(name[0] in "yY" for name in usage.used)
    for intercept, slope, true in (pair for pair in _PAIRS if has_x or pair[2] or (has_y and pair[1] != "m")):
        if intercept in usage.slopes and slope not in usage.slopes:
            intercept, slope = slope, intercept
        if has_letter(usage, intercept) and has_letter(usage, slope) and slope not in found:
            found = {intercept: (0, true), slope: (1, true)} | found
    return found


def _lone_slope(usage: Usage) -> dict[str, tuple[int, bool]]:
    """Beside centred sums, a bare β or b is the slope of a line that has an intercept."""
    centred = usage.uses("S_xx", "S_xy", "s_x", "S_XX") or usage.uses("x_bar", "X_bar")
    return {name: (1, name != "b") for name in ("beta", "b") if centred and has_letter(usage, name)}


def _rows(letters: Letters, usage: Usage, book: Notation | None) -> str:
    """The letter for the number of observations."""
    if book and book.observations in usage.used | usage.sizes:
        return book.observations
    taken = usage.assigned | usage.meant | {name for name, _ in usage.usual}
    possible = (usage.uncalled - usage.vectors - ({"m"} & taken)) | usage.sizes
    names = [*usage.answers("rows"), *usage.limits, *(name for name in "nNm" if name in possible)]
    others = {*letters.coefficients, "I"}  # I counts groups.
    return next((name for name in names if len(name) == 1 and name.isalpha() and name not in others), "n")


def _counts(usage: Usage) -> list[str]:
    """The letters that may count predictors or columns, the declared ones first."""
    declared = [each[-1] for each in list(usage.votes) if each.startswith("counts ") and usage.answers(each, STATED)]
    others = {name for name, word in usage.properties if word != "count"} | usage.meant | usage.penalties
    unexplained = usage.used - usage.vectors - usage.assigned - others
    seen = [name for name in "kpKdD" if name in usage.sizes or (name in "kpK" and name in unexplained)]
    return list(dict.fromkeys(declared + seen))


def _learn(letters: Letters, equation: Equation, usage: Usage) -> None:
    letters.responses.add(equation.response)
    alike = (each for each in usage.equations if each.terms == equation.terms or each.matrix != equation.matrix)
    errors = {each.error for each in alike if each.error and each.response == equation.response} | {equation.error}
    letters.errors = (letters.errors - {each.error for each in usage.equations} | errors) - {""}
    slopes = equation.slopes
    if equation.matrix and slopes[0].regressor:
        letters.coefficient = slopes[0].coefficient.letter
        if slopes[0].coefficient.sup == "star" and not (letters.coefficient == "beta" and "beta" in usage.used):
            letters.truth = slopes[0].coefficient.name
        if len(equation.terms) == 1 and slopes[0].regressor[0].isupper():
            letters.designs.add(slopes[0].regressor)
    elif equation.dotted:
        letters.coefficient = slopes[0].coefficient.letter
    elif not equation.matrix and len(equation.terms) - len(slopes) <= 1:
        for term in equation.terms:
            letters.coefficients[term.coefficient.name] = (slopes.index(term) + 1 if term in slopes else 0, True)
        is_trend = any(term.regressor == "t" for term in slopes) and f"{equation.response}_t" in usage.used
        if equation.plain and not is_trend:  # A j is an index.
            letters.predictors = {
                str(term.regressor).removesuffix("_j"): place + 1 for place, term in enumerate(slopes)
            }
        else:
            letters.columns = tuple(slopes)
            inner = (found for term in slopes for found, _ in symbols_in(term.nodes[1]))
            names = {variable_name(each) for each in inner if not each.symbol.accent}
            letters.regressors = names - {"log", "ln", "exp", *"t" * is_trend}
