from fractions import Fraction
from math import inf, nan, nextafter

import pytest

from betahat.data.arithmetic.numbers import exact
from betahat.errors import BetahatError


@pytest.mark.parametrize("value", [0.0, -0.0, 0.1, -2.675, 1e-6, 5e-7, 999999999.999999, 1e9, 8589934592.000001, 1e303])
def test_a_float_and_its_neighbours_are_their_shortest_decimals(value):
    for near in (nextafter(value, -inf), value, nextafter(value, inf)):
        assert exact(near) == Fraction(repr(near))


@pytest.mark.parametrize("value", [nan, inf, -inf])
def test_a_float_that_is_no_number_is_refused(value):
    with pytest.raises(BetahatError, match="is not a finite number"):
        exact(value)
