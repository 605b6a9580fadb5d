"""A false claim does not pass as a definition, an assumption or data, and the true one beside it stands."""

import pytest

import betahat as bh

FIT = r"$\hat y = Hy$. "
SLOPE = r"$\hat\beta_1 = S_{xy}/S_{xx}$. "
NUMBERS = r"$\hat\beta_1 = 0.5$ and $se(\hat\beta_1) = 0.1$, and $SST = SSR + SSE$. "
CASE = r"The fitted value is $\hat y_4 = 7$ and $y_4 = 9$, so the residual is "
SANDWICH = r"Under heteroskedasticity $Var(\hat\beta) = "

# The text before, then an ending that is right, one that is not, and the verdict on the latter.
PAIRS = [
    ("$F^* = ", r"\frac{SSR/k}{SSE/(n-k-1)}$", r"3\frac{SSR/k}{SSE/(n-k-1)}$", "wrong"),
    ("$F = ", r"\frac{R^2/k}{(1-R^2)/(n-k-1)}$", r"\frac{R^2/k}{(1+R^2)/(n-k-1)}$", "wrong"),
    (SLOPE + "$F = ", r"\frac{SSR/1}{SSE/(n-2)}$", r"\frac{SSR/(n-2)}{SSE/1}$", "wrong"),
    (FIT + "$F = ", r"\frac{(SSE_r - SSE)/q}{SSE/(n-p)}$", r"\frac{SSR}{SSE/(n-p)}$", "wrong"),
    (NUMBERS + "So $t = ", "0.5/0.1 = 5$", "0.1/0.5 = 0.2$", "wrong"),
    (NUMBERS + "The statistic is $t = ", "5$", "0.2$", "incomplete"),
    (NUMBERS + "The ", "critical value is $t = 2.1$", "statistic is $t = 2.1$", "incomplete"),
    (NUMBERS + r"Test $H_0: \beta_1 = 1$. The statistic is $t = ", "(0.5 - 1)/0.1 = -5$", "0.1/0.5$", "wrong"),
    (SLOPE + "The t statistic is $t = ", r"\hat\beta_1/se(\hat\beta_1)$", r"se(\hat\beta_1)/\hat\beta_1$", "wrong"),
    (
        SLOPE + r"Test $H_0: \beta_1 = 2$. The statistic is $T = (\hat\beta_1 - 2)/",
        r"(s/\sqrt{S_{xx}})$",
        "(s/S_{xx})$",
        "wrong",
    ),
    (FIT + "$Var(y) = ", r"\sigma^2 I$", r"\sigma^3 I$", "wrong"),
    (FIT, r"Suppose $Var(\epsilon) = 2\sigma^2 I$", r"$Var(\epsilon) = 2\sigma^2 I$", "wrong"),
    (r"$E[\hat\beta] = \beta$. ", r"Let $E = y - X\beta$", r"So $E = X\beta$", "incomplete"),
    (FIT + r"$P \equiv ", "X(X'X)^{-1}X'$", "X(X'X)^{-1}$", "incomplete"),
    (CASE + "$e_4 = ", "9 - 7 = 2$", "7 - 9 = -2$", "wrong"),
    (SANDWICH, r"(X'X)^{-1}X'\Sigma X(X'X)^{-1}$", r"(X'X)^{-1}X'\Sigma X$", "wrong"),
    (SANDWICH, r"\sigma^2(X'X)^{-1}X'\Omega X(X'X)^{-1}$", r"\sigma^2 X'\Omega X$", "wrong"),
]


@pytest.mark.parametrize(("start", "right", "slip", "verdict"), PAIRS)
def test_a_slip_is_not_taken_on_trust(start, right, slip, verdict):
    assert [bh.check(start + end).verdict for end in (right, slip)] == ["correct", verdict]


@pytest.mark.parametrize(
    "before", ["With $p = 0.03$ the slope is", "With $k$ predictors, $y = X\\beta + \\epsilon$ and"]
)
def test_sums_of_one_predictor_do_not_redefine_the_slope(before):
    assert bh.check(before + r" $\hat\beta_1 = S_{xx}/S_{xy}$").steps[-1].status in ("wrong", "undecided")


@pytest.mark.parametrize(("sign", "status"), [("-", "proved"), ("+", "wrong")])
def test_a_fact_that_is_used_is_not_assumed_of_centred_data(sign, status):
    text = rf"One variable is centered in $S_{{xy}}$. The second line uses $\sum (x_i {sign} \bar x) = 0$."
    assert bh.check(text).steps[-1].status == status
