"""The helpers that look alike, each beside the one that it differs from."""

import pytest
import sympy as sp

from betahat.model import Named, Negated, Over, Plus, Times, Transposed, Variable, nodes_of
from betahat.model import terms as t
from betahat.model.walk import shown_nodes_of

A, B, C = (Variable(name, 3, 3) for name in "ABC")
c, zero, two = sp.Symbol("c"), sp.S.Zero, sp.Integer(2)
DIFFERENCE = Plus(A, Negated(Plus(B, C)))
FRACTION = Negated(Over(Times(two, A), c))


@pytest.mark.parametrize(
    ("helper", "expr", "expected"),
    [
        (t.terms, DIFFERENCE, (A, Negated(Plus(B, C)))),
        (t.flat_terms, DIFFERENCE, [A, Negated(B), Negated(C)]),
        (t.factors, FRACTION, (FRACTION,)),
        (t.flat_factors, FRACTION, [-1, 2, A, Over(1, c)]),
        (t.from_factors, t.flat_factors(FRACTION), FRACTION),
        (t.negative, zero, zero),
        (t.sign_toggled, zero, Negated(zero)),
        (t.transposed, A * c * B, Transposed(A * c * B)),
        (t.tidy_transpose, A * c * B, Times(c, B.T, A.T)),
        (t.termwise_transpose, A * c * B, Times(B.T, c, A.T)),
        (t.tidy_transpose, A + B, Transposed(A + B)),
        (t.termwise_transpose, A + B, A.T + B.T),
        (t.is_square, A, True),
        (t.is_squared, A, False),
        (t.is_square, t.square(c), False),
        (t.is_squared, t.square(c), True),
    ],
)
def test_each_helper(helper, expr, expected):
    assert helper(expr) == expected


def test_what_a_name_stands_for_is_not_shown():
    expr = Named(A * B, "P") + C
    assert nodes_of(Variable, expr) == [A, B, C]
    assert shown_nodes_of(Variable, expr, None) == [C]
