import pytest

from betahat.errors import BetahatError
from betahat.formula.restrictions import read_restrictions

TERMS = ["Intercept", "x1", "heart rate", "I(x1**2)", "g[a, b]", "x1:g[a, b]", "50% & up"]


@pytest.mark.parametrize(
    "text, rows",
    [
        ("x1 = heart rate", [{1: 1, 2: -1}]),
        ("X1 == 0; `heart rate`=2", [{1: 1}, {2: 1, 7: 2}]),
        ("x1 = heart rate = 0", [{1: 1, 2: -1}, {2: 1}]),
        ("x1 = 1 and g[a, b] = 0", [{1: 1, 7: 1}, {4: 1}]),
        ("x1, I(x1^2)", [{1: 1}, {3: 1}]),
        ("2x1 + 3 heart rate = 1e1", [{1: 2, 2: 3, 7: 10}]),
        ("2(x1 - 1) = −(Intercept)/2", [{0: 0.5, 1: 2, 7: 2}]),
        ("const = x1*.5,", [{0: 1, 1: -0.5}]),
        ("g[a, b]:x1 = C(g)[T.a, b]", [{4: -1, 5: 1}]),
        ("`50% & up` = 0", [{6: 1}]),
    ],
)
def test_as_people_type_them(text, rows):
    assert [{at: value for at, value in enumerate(row) if value} for row in read_restrictions(text, TERMS)] == rows


@pytest.mark.parametrize(
    "text, cause",
    [
        ("x2 = 0", "unknown coefficient 'x2'; did you mean 'x1'"),
        ("g[c] = 0", "unknown coefficient 'g\\[c\\]'"),
        ("x1 * heart rate = 0", "not linear"),
        ("1/x1 = 2", "not linear"),
        ("x1^2 = 1", "only linear equations"),
        ("x1 >= 0", "only linear equations"),
        ("x1/0 = 1", "divides by zero"),
        ("x1 = x1", "restricts no coefficient"),
        ("x1, heart rate = 1", "expected an equation"),
        ("x1 = 0,5", "expected an equation"),
        ("x1 =", "expected an equation"),
        ("x1 + = 1", "in the restriction 'x1 \\+ = 1': cannot read"),
        ("print('x1') = 0", "unknown coefficient"),
        ("-" * 5000 + "x1", "nested too deeply"),
    ],
)
def test_refused(text, cause):
    with pytest.raises(BetahatError, match=cause):
        read_restrictions(text, TERMS)
