"""Which of a text's letters are its response, design, coefficients, errors and sizes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from betahat.checker.readings.clues import STATED, Clues
from betahat.checker.readings.inference import main_equation, numbered, partitioned
from betahat.checker.readings.model_equation import ModelEquation
from betahat.notation import Notation

# The letters of an intercept and a slope, and whether they are the truth rather than estimates.
_PAIRS = (("alpha", "beta", True), ("a", "b", False), ("b", "w", False), ("b", "m", False), ("c", "m", False))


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
    blocks: tuple[tuple[str, str], ...] = ()  # The matrix and the coefficients of each part of a partitioned model.
    single: tuple[bool, ...] = ()  # Whether each part is one column.
    fitted: tuple[str, ...] = ()  # The estimates of the two parts, where the text's residuals are those of both.
    rows: str = "n"
    counts: tuple[str, ...] = ()


def several(clues: Clues) -> bool:
    """Whether there are several responses, as in Y = XB + E."""
    return bool(_side_by_side(clues)) and {"Y", "X"} <= clues.used and "responses" in clues.topics


def _side_by_side(clues: Clues) -> str:
    """The letter of the matrix of coefficients."""
    if "B_hat" in clues.used or ("B" in clues.used and not clues.used.isdisjoint(("E", "U"))):
        return "B"
    return "W" if {"W", "W_hat"} <= clues.used else ""


def has_letter(clues: Clues, letter: str) -> bool:
    return not clues.used.isdisjoint((letter, f"{letter}_hat", f"{letter}_star"))


def _may_be_coefficients(clues: Clues, letter: str) -> bool:
    """It is used as a vector, or has numbered entries, or is in the equation of a model."""
    names = {name for name in clues.used if name.split("_")[0] == letter}
    entries = any(re.search(r"_[\dj]$", name) for name in names)
    return bool(entries or clues.equations or names & (clues.vectors | clues.applied))


def letters_of(clues: Clues, book: Notation | None) -> Letters:
    letters, equation = Letters(), main_equation(clues)
    families = {name.split("_")[0] for name in clues.used if not re.fullmatch(r"w_[ijt1n]", name)}
    families -= {equation.response} if equation else set()
    if "w" in clues.vectors and not _may_be_coefficients(clues, "beta"):  # Then β is the precision of the noise.
        families.discard("beta")
    letters.coefficient = next((letter for letter in ("beta", "theta", "w") if letter in families), "beta")
    if "Phi" in clues.used and "X" not in clues.used:
        letters.designs.add("Phi")
        letters.responses |= {"t"} if {"y", "Y"}.isdisjoint(clues.used) else set()
    if (
        clues.topics.isdisjoint(("svd", "spectral"))
        and {"epsilon", "V"}.isdisjoint(clues.used)
        and "U" not in clues.denoted
    ):
        letters.errors.add("U")
    if any(name.startswith("e_hat") for name in clues.used):
        letters.errors.add("e")
    if several(clues):
        letters.coefficient = _side_by_side(clues)
        letters.errors |= {"E", "U"}
    if book:
        letters.errors |= {book.glyph("epsilon").letter, book.entry_glyph("epsilon").letter}
    _find_blocks(letters, equation, clues)
    if equation:
        _learn(letters, equation, clues)
    elif "matrices" not in clues.topics and not numbered(clues) and clues.answers("intercept") != [False]:
        letters.coefficients = _paired_coefficients(clues) or _lone_slope(clues)
    if "alpha" in letters.coefficients and "beta" in letters.coefficients:
        letters.coefficients |= {name: (place, False) for place, name in enumerate("ab") if name in clues.used}
    letters.single = tuple(_is_one_column(clues, equation, *block) for block in letters.blocks)
    letters.rows = _rows(letters, clues, book)
    letters.counts = tuple(name for name in _counts(clues) if name != letters.rows)
    return letters


def _find_blocks(letters: Letters, equation: ModelEquation | None, clues: Clues) -> None:
    if partitioned(clues):
        letters.blocks = tuple((f"X_{part}", f"{letters.coefficient}_{part}") for part in "12")
    elif clues.fits and "matrices" in clues.topics and not (equation and len(equation.slopes) == 2):
        matrices, letters.fitted = zip(*clues.fits[0], strict=True)
        letters.blocks = tuple(zip(matrices, ("beta", "gamma"), strict=True))


def _is_one_column(clues: Clues, equation: ModelEquation | None, regressor: str, coefficient: str) -> bool:
    """A part of the model is one column if the text says so, or writes it as it would a scalar term: γz, or dτ."""
    if regressor in clues.shapes:
        return clues.shapes[regressor] in (("n", "1"), ("N", "1"))
    if coefficient in clues.shapes:
        return clues.shapes[coefficient] == ("1", "1")
    plain = any(term.regressor == regressor and not term.matrix for term in (equation.slopes if equation else ()))
    return (coefficient, "scalar") in clues.properties or (
        plain and regressor.islower() and coefficient not in clues.vectors
    )


def _paired_coefficients(clues: Clues) -> dict[str, tuple[int, bool]]:
    """Of a usual pair of letters, the slope is the one that stands before x."""
    found: dict[str, tuple[int, bool]] = {}
    for intercept, slope, true in _PAIRS:
        if intercept in clues.slopes and slope not in clues.slopes:
            intercept, slope = slope, intercept
        if has_letter(clues, intercept) and has_letter(clues, slope) and slope not in found:
            found = {intercept: (0, true), slope: (1, true)} | found
    return found


def _lone_slope(clues: Clues) -> dict[str, tuple[int, bool]]:
    """Beside centred sums, a bare β or b is the slope of a line that has an intercept."""
    centred = not clues.used.isdisjoint(("S_xx", "S_xy", "s_x", "S_XX")) or {"x_bar", "y_bar"} <= clues.used
    return {name: (1, name != "b") for name in ("beta", "b") if centred and has_letter(clues, name)}


def _rows(letters: Letters, clues: Clues, book: Notation | None) -> str:
    """The letter for the number of observations."""
    if book and book.observations in clues.used | clues.sizes:
        return book.observations
    possible = (clues.uncalled - clues.vectors - ({"m"} & clues.assigned)) | clues.sizes
    names = [*clues.answers("rows"), *clues.limits, *(name for name in "nNm" if name in possible)]
    return next((name for name in names if len(name) == 1 and name.isalpha() and name not in letters.coefficients), "n")


def _counts(clues: Clues) -> list[str]:
    """The letters that may count predictors or columns, the declared ones first."""
    declared = [
        question[-1] for question in clues.votes if question.startswith("counts ") and clues.answers(question, STATED)
    ]
    others = {name for name, said in clues.properties if said == "share" or (said == "matrix" and name.isupper())}
    unexplained = clues.used - clues.vectors - clues.assigned - clues.penalties - others
    seen = [name for name in "kpKdD" if name in clues.sizes or (name in "kpK" and name in unexplained)]
    return list(dict.fromkeys(declared + seen))


def _learn(letters: Letters, equation: ModelEquation, clues: Clues) -> None:
    letters.responses.add(equation.response)
    stated = [
        other.error for other in clues.equations if other.terms == equation.terms or other.matrix != equation.matrix
    ]
    errors = {name for name in stated if name}
    letters.errors = letters.errors - {other.error for other in clues.equations} | errors
    slopes = equation.slopes
    if equation.matrix and slopes[0].regressor:
        letters.coefficient = slopes[0].coefficient.letter
        if slopes[0].coefficient.sup == "star" and not (letters.coefficient == "beta" and "beta" in clues.used):
            letters.truth = slopes[0].coefficient.name
        if len(slopes) == 2:
            letters.blocks = tuple((str(term.regressor), term.coefficient.name) for term in slopes)
        elif slopes[0].regressor[0].isupper():
            letters.designs.add(slopes[0].regressor)
    elif equation.dotted:
        letters.coefficient = slopes[0].coefficient.letter
    elif equation.plain:
        places = {str(term.regressor): place for place, term in enumerate(slopes, 1)}
        letters.predictors = {name.removesuffix("_j"): place for name, place in places.items()}  # A j is an index.
        for term in equation.terms:
            letters.coefficients[term.coefficient.name] = (places.get(str(term.regressor), 0), True)
