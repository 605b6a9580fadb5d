"""Arithmetic on the values of one column: integers over a common denominator or, once irrational, balls."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from math import isqrt, lcm

from flint import arb, fmpq, fmpz

from betahat.data.arithmetic.precision import Value
from betahat.formula.syntax import COMPARISONS


@dataclass(frozen=True)
class Exact:
    """Long numerators may be FLINT's integers, which enter its matrices much faster than Python's."""

    numerators: list[int]
    denominator: int = 1

    def __len__(self) -> int:
        return len(self.numerators)


Vector = Exact | list[arb]

LARGEST_BITS = 14_000
SURELY_EXACT_BITS = 512
_WORD_DIGITS = 15
_ZEROED = str.maketrans("123456789", "0" * 9)


class Undefined(ArithmeticError):
    """`Undefined(position, cause)`: an operation has no value at one row."""


def _without_exponents(block: str) -> str:
    if "e" not in block:
        return block
    return "\n".join([f"{Decimal(cell):f}" if "e" in cell else cell for cell in block.split("\n")])


def parsed(block: str) -> Vector:
    """From a block of plain numbers."""
    if "/" in block:
        values = [Fraction(cell) for cell in block.split("\n")]
        return _quotients([value.numerator for value in values], [value.denominator for value in values])
    block = _without_exponents(block)
    digits = map(int, block.replace(".", "").split("\n"))
    if "." not in block:
        return Exact(list(digits))
    shapes = block.translate(_ZEROED).split("\n")  # There are few shapes, so places are counted once for each.
    places = {shape: len(shape.partition(".")[2]) for shape in set(shapes)}
    most = max(places.values())
    ten = fmpz(10) if max(map(len, places)) > _WORD_DIGITS else 10
    scales = {shape: ten ** (most - count) for shape, count in places.items()}
    return Exact(list(map(operator.mul, digits, map(scales.__getitem__, shapes))), 10**most)


def common_denominator(denominators: Sequence[int]) -> int | None:
    """That of n unrelated numbers has some n digits, so past a size it is None, and we give up exactness for time."""
    most_bits = min(8192, max(SURELY_EXACT_BITS, 2**21 // len(denominators)))
    common = 1
    for denominator in denominators:
        if common % denominator and (common := lcm(common, denominator)).bit_length() > most_bits:
            return None
    return common


def _quotients(numerators: Sequence[int], denominators: Sequence[int]) -> Vector:
    if not (common := common_denominator(denominators)):
        return [arb(top) / bottom for top, bottom in zip(numerators, denominators, strict=True)]
    return Exact([top * (common // bottom) for top, bottom in zip(numerators, denominators, strict=True)], common)


def constant(value: Fraction | Value, size: int) -> Vector:
    return [value] * size if isinstance(value, arb) else Exact([int(value.numerator)] * size, int(value.denominator))


def merged(tests: Sequence[bool], yes: Vector, no: Vector) -> Vector:
    """The next value of `yes` for each test that holds, and the next of `no` for each that fails."""
    if isinstance(yes, Exact) and isinstance(no, Exact):
        common = lcm(yes.denominator, no.denominator)
        sources = [map(operator.mul, side.numerators, repeat(common // side.denominator)) for side in (no, yes)]
        return Exact([next(sources[test]) for test in tests], common)
    inexact = [iter(balls(no)), iter(balls(yes))]
    return [next(inexact[test]) for test in tests]


def balls(vector: Vector) -> list[arb]:
    if not isinstance(vector, Exact):
        return vector
    return list(map(operator.truediv, map(arb, vector.numerators), repeat(arb(vector.denominator))))


def values(vector: Vector) -> list[Value]:
    return [fmpq(top, vector.denominator) for top in vector.numerators] if isinstance(vector, Exact) else vector


def signs(vector: Vector) -> list[int]:
    """A ball that holds zero counts as zero."""
    return [(entry > 0) - (entry < 0) for entry in (vector.numerators if isinstance(vector, Exact) else vector)]


def _refuse(faulty: Sequence[bool], cause: str) -> None:
    if True in faulty:
        raise Undefined(faulty.index(True), cause)


def add(left: Vector, right: Vector) -> Vector:
    if isinstance(left, Exact) and isinstance(right, Exact):
        common = lcm(left.denominator, right.denominator)
        first, second = common // left.denominator, common // right.denominator
        return Exact([a * first + b * second for a, b in zip(left.numerators, right.numerators, strict=True)], common)
    return list(map(operator.add, balls(left), balls(right)))


def negative(vector: Vector) -> Vector:
    if isinstance(vector, Exact):
        return Exact([-top for top in vector.numerators], vector.denominator)
    return [-ball for ball in vector]


def subtract(left: Vector, right: Vector) -> Vector:
    return add(left, negative(right))


def multiply(left: Vector, right: Vector) -> Vector:
    if isinstance(left, Exact) and isinstance(right, Exact):
        return Exact(list(map(operator.mul, left.numerators, right.numerators)), left.denominator * right.denominator)
    return list(map(operator.mul, balls(left), balls(right)))


def divide(left: Vector, right: Vector) -> Vector:
    _refuse([sign == 0 for sign in signs(right)], "divides by zero")
    if isinstance(left, Exact) and isinstance(right, Exact):
        return multiply(left, _quotients([right.denominator] * len(right), right.numerators))
    return list(map(operator.truediv, balls(left), balls(right)))


def _power(base: Vector, exponent: Vector) -> Vector:
    if isinstance(exponent, Exact) and len(set(exponent.numerators)) == 1:
        power = Fraction(int(exponent.numerators[0]), exponent.denominator)
        if power < 0:
            return divide(constant(Fraction(1), len(exponent)), _power(base, negative(exponent)))
        if power == Fraction(1, 2):
            return _sqrt(base)
        if isinstance(base, Exact) and power.denominator == 1:
            largest = max(base.denominator, *map(abs, base.numerators))
            if (largest.bit_length() - 1) * power <= LARGEST_BITS:
                return Exact([top**power.numerator for top in base.numerators], base.denominator**power.numerator)
    found = [arb(0) if a.is_zero() and b > 0 else a**b for a, b in zip(balls(base), balls(exponent), strict=True)]
    _refuse([not ball.is_finite() for ball in found], "is not a finite real number")
    return found


def _sqrt(vector: Vector) -> Vector:
    _refuse([sign < 0 for sign in signs(vector)], "takes the root of a negative number")
    if isinstance(vector, Exact):
        squares = [top * vector.denominator for top in vector.numerators]
        if all(isqrt(square) ** 2 == square for square in squares):
            return Exact(list(map(isqrt, squares)), vector.denominator)
    return [ball.nonnegative_part().sqrt() if ball > 0 else arb(0) for ball in balls(vector)]


def _log(vector: Vector, base: int | None = None) -> Vector:
    _refuse([sign <= 0 for sign in signs(vector)], "takes the logarithm of a number that is not positive")
    logs = [ball.log() for ball in balls(vector)]
    return logs if base is None else list(map(operator.truediv, logs, repeat(arb(base).log())))


def _compare(name: str) -> Callable[[Vector, Vector], Vector]:
    return lambda left, right: Exact([int(COMPARISONS[name](sign, 0)) for sign in signs(subtract(left, right))])


_OPERATIONS: dict[str, Callable[..., Vector]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "**": _power,
    "negative": negative,
    "!": lambda vector: Exact([int(not sign) for sign in signs(vector)]),
    "abs": lambda vector: multiply(vector, Exact(signs(vector))),
    "sqrt": _sqrt,
    "exp": lambda vector: [ball.exp() for ball in balls(vector)],
    "log": _log,
    "log2": lambda vector: _log(vector, 2),
    "log10": lambda vector: _log(vector, 10),
    "log1p": lambda vector: _log(add(vector, Exact([1] * len(vector)))),
    **{name: _compare(name) for name in COMPARISONS},
}


def apply(name: str, operands: Sequence[Vector]) -> Vector:
    """An operation of a formula. Its results stay within 2^±LARGEST_BITS, which bounds all later work."""
    vector = _OPERATIONS[name](*operands)
    cause = f"is past the limit of {LARGEST_BITS * 3 // 10:,} digits"
    if isinstance(vector, Exact):
        sizes = [max(top.bit_length(), vector.denominator.bit_length()) for top in vector.numerators]
        _refuse([size > 2 * LARGEST_BITS for size in sizes], cause)
    elif name in ("exp", "**"):
        large, small = arb(2) ** LARGEST_BITS, arb(2) ** -LARGEST_BITS
        _refuse([not size < large or 0 < size < small for size in map(abs, vector)], cause)
    return vector
