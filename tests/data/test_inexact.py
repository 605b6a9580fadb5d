import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import pytest

import betahat as bh

FIT = bh.fit({"x": [1, 2, 3, 5], "y": [2, 3, 7, 8]}, "y ~ x")
ERROR = FIT.standard_errors[1]


def test_a_coefficient_over_its_standard_error_is_the_t_value():
    assert abs(FIT.coefficients[1] / ERROR - FIT.t_values[1]) < 1e-38


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"])
@pytest.mark.parametrize("other", [3, 2.5, Fraction(7, 3), Decimal("1.5"), FIT.residual_sd])
def test_results_mix_with_any_number(name, other):
    function = getattr(operator, name)
    for pair in ((ERROR, other), (other, ERROR)):
        found = function(*pair)
        assert -found * Fraction(1, 2) + 0.0 == pytest.approx(-function(*map(float, pair)) / 2)


def test_only_a_float_makes_a_float():
    assert isinstance(ERROR * 2.0, float) and isinstance(Fraction(1, 3) * ERROR, Decimal)


def test_a_result_is_still_a_decimal():
    assert (f"{ERROR:.3f}", round(ERROR, 2), hash(ERROR)) == ("0.454", Decimal("0.45"), hash(Decimal(str(ERROR))))
    assert bh.latex(ERROR) == bh.latex(Decimal(ERROR))
    assert pickle.loads(pickle.dumps(ERROR)) * Fraction(1) == ERROR
    with pytest.raises(TypeError):
        ERROR + "1"
