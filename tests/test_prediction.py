from fractions import Fraction

import pytest
import sympy as sp

import betahat as bh


@pytest.mark.parametrize(
    ("weights", "predictors", "options", "expected"),
    [
        ([2, 20], [[20], [21]], {}, [402, 422]),
        ([2, 20], [20, 21, 22], {}, [402, 422, 442]),
        ([10, 25, -3], {"Temperature": [20, 21, 22], "Rainfall": [5, 10, 2]}, {}, [495, 505, 554]),
        ([0.1, 0.2], [[1]], {}, [sp.Rational(3, 10)]),
        ([Fraction(1, 3), "1/6"], [[1]], {}, [sp.Rational(1, 2)]),
        ([2, 20], [[1, 3]], {"intercept": False}, [62]),
        ([3], [2], {"intercept": False}, [6]),
        ([0, 1, 1], [[1, 2], [2, 4]], {}, [3, 6]),
        (range(12), [[i] * 11 for i in range(30)], {}, [66 * i for i in range(30)]),
    ],
)
def test_the_values_are_exact_and_the_working_prints(weights, predictors, options, expected):
    found = bh.predict(weights=weights, predictors=predictors, **options)
    assert found == expected == list(found)
    assert found != [value + 1 for value in expected]
    assert all(value.is_Rational for value in found)
    assert sp.latex(expected[-1]) in bh.latex(found) or str(float(expected[-1])) in bh.latex(found)


def test_formula_then_numbers_then_result(compile_tex):
    found = bh.predict([10, 25, -3], [[20, 5]], names=["Temperature", "Rain & hail"], response="Sales")
    tex = bh.latex(found, notation="ml")
    places = [tex.index(part) for part in (r"w_{1}", r"10 + 20 \times 25 + 5 \times (-3)", "495")]
    assert places == sorted(places)
    assert str(found) == "ŷ_1 = 1 × 10 + 20 × 25 + 5 × (−3) = 495"
    assert compile_tex(tex).exists()


@pytest.mark.parametrize(
    ("weights", "predictors", "message"),
    [
        ([2, 20], [[20, 1]], "intercept=False"),
        ([2, 20, 3], [20, 1], r"one row as \[\["),
        ([2, 20], [[20], [21, 22]], "same number of entries"),
        ([2, 20], [], "at least one row"),
        ([], [[1]], "at least one row"),
        ([[1, 2], [3, 4]], [[1]], "one list"),
        ([2, "ten"], [[1]], "not a finite number"),
        ([2, 20], [[float("nan")]], "not a finite number"),
    ],
)
def test_bad_input_names_its_cause(weights, predictors, message):
    with pytest.raises(bh.BetahatError, match=message):
        bh.predict(weights, predictors)


@pytest.mark.parametrize("options", [{"names": ["a", "a"]}, {"names": ["a"]}, {"response": " "}])
def test_bad_names_are_refused_before_anything_is_shown(options):
    with pytest.raises(bh.BetahatError, match="name"):
        bh.predict([1, 2, 3], [[4, 5]], **options)
