from fractions import Fraction

import numpy as np
import pytest

import betahat as bh
from betahat.data.robust import robust_variances

TABLE = {"y": [3.5, 1, 4, 1.5, 5, 9, 2], "x": [2, 7, 1, 8, 2, 3, 6], "g": list("pqpqpqq"), "w": [1, 2, 1, 3, 0, 2, 4]}


@pytest.mark.parametrize("weights", [None, "w", "1/x"])
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 1", "y ~ 0 + x", "log(y) ~ log(x) + g"])
def test_it_is_the_sandwich(formula, weights):
    fit = bh.fit(TABLE, formula, weights)
    roots = np.sqrt([float(row.weight) for row in fit.observations(range(fit.n))])
    X, y = np.array(fit.X, float) * roots[:, None], np.array(fit.y, float) * roots
    inverse = np.linalg.pinv(X)
    expected = np.diag(inverse @ np.diag((y - X @ inverse @ y) ** 2) @ inverse.T)
    variances, errors = robust_variances(fit)
    assert np.array(variances, float) == pytest.approx(expected)
    assert np.array(errors, float) == pytest.approx(np.sqrt(expected))


def test_rational_data_give_exact_variances():
    assert robust_variances(bh.fit({"y": [1, 2, 6]}, "y ~ 1"))[0] == (Fraction(14, 9),)
