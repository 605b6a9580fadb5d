from fractions import Fraction

import mpmath
import pytest
from flint import fmpq
from scipy import stats

from betahat.data.arithmetic.precision import result
from betahat.data.arithmetic.tails import chi_square_quantile, f_tail


@pytest.mark.parametrize("above, below", [(1, 1), (1, 3), (2, 7), (10, 40), (3, 1001), (1, 2000), (99, 500)])
@pytest.mark.parametrize("f", [fmpq(1, 10**30), fmpq(1, 2), fmpq(4), fmpq(300), fmpq(10**5), fmpq(10**40)], ids=str)
def test_against_mpmath(f, above, below):
    with mpmath.workdps(120):
        point = below / (below + above * mpmath.mpf(int(f.p)) / int(f.q))
        true = mpmath.betainc(below / 2, above / 2, 0, point, regularized=True)
        assert abs(mpmath.mpf(str(result(f_tail(f, above, below)))) / true - 1) < 1e-39


@pytest.mark.parametrize("freedom", [1, 2, 7, 300, 100_000])
@pytest.mark.parametrize("chance", ["1e-10", "0.025", "0.975"])
def test_chi_square_quantiles(chance, freedom):
    expected = stats.chi2.ppf(float(chance), freedom)
    assert float(chi_square_quantile(Fraction(chance), freedom)) == pytest.approx(expected, rel=1e-9, abs=0)
