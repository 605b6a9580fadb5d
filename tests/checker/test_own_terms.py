"""A text that takes the usual letters for things of its own is judged in its own terms, or left undecided."""

import pytest

from betahat.checker import check

MODEL = r"Consider the regression $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$. "
NULL = MODEL + r"We test $H_0: \beta_1 = 1$. Under the null, \[ E(\hat\beta_1) = %s \]"
RERUN = r"Let $y = X\beta + \varepsilon$. %s Then $$Cov(y, y^*) = "

# A template, then what fills it and the verdict, for a case and for its near miss.
PAIRS = [
    (NULL, "1", "correct", "0", "wrong"),
    (
        MODEL + r"Let $s = n - 2$ and $r = s + 1$. Then \[ r^2 - s^2 = 2n %s 3 \]",
        *("-", "correct", "+", "wrong"),
    ),
    (
        r"Let $\Delta y_i = y_{i2} - y_{i1}$ and $\Delta x_i = x_{i2} - x_{i1}$. Then "
        r"\[ \Delta y_i - b\Delta x_i = (y_{i2} - b x_{i2}) %s (y_{i1} - b x_{i1}) \]",
        *("-", "correct", "+", "wrong"),
    ),
    (r"Let $SSE(R) = a + b$ and $SSE(F) = a$. Then \[ SSE(R) - SSE(F) = %s \]", "b", "correct", "-b", "wrong"),
    (
        r"Regress $y$ on $x$, with $x = (1, 2, 3)$ and $y = (2, 4, 9)$. Then $\bar y = %s$.",
        "5",
        "correct",
        "4",
        "wrong",
    ),
    (r"We have \[ \log(2\pi e) = \log(2\pi) + %s \]", "1", "correct", "2", "wrong"),
    (
        r"The outcome is $y = \beta a + u$, and we see $x = a + v$. The random variables $a, v, u$ are mutually "
        r"uncorrelated, with variances $\sigma_a^2, \sigma_v^2, \sigma_u^2$. \[ Cov(x, y) = %s \]",
        *(r"\beta\sigma_a^2", "correct", r"\beta(\sigma_a^2 + \sigma_v^2)", "wrong"),
    ),
    (
        r"The data are i.i.d. with $Y = X'\beta + e$ and $E[e \mid X] = 0$. Then \[ E[XY] = %sE[XX']\beta \]",
        *("", "incomplete", "2", "wrong"),
    ),
    (
        MODEL + r"Let $\gamma = \beta_0 + 2\beta_1$, and let $g$ be the least squares estimator of $\gamma$. "
        r"\[ g = \bar y + (2 %s \bar x)\hat\beta_1 \]",
        *("-", "correct", "+", "wrong"),
    ),
    (
        r"For an $n \times p$ matrix $X$ and $k > 0$, \[ (X'X + kI_p)X' = X'(XX' %s kI_n) \]",
        *("+", "correct", "-", "wrong"),
    ),
    (
        r"Let $b$ be the OLS vector of $y$ on $X$. Replace the response by $y^* = 3y$, and let $b^*$ be the new "
        r"estimate. \[ b^* = %sb \]",
        *("3", "correct", "9", "wrong"),
    ),
    (
        r"Let $c$ be the slope of $y$ on $x$ and $d$ the slope of $x$ on $y$. \[ cd = S_{xy}^%s/(S_{xx}S_{yy}) \]",
        *("2", "correct", "3", "wrong"),
    ),
    (r"In simple regression the $x$ values are $1, 2, 6$, so $S_{xx} = %s$.", "14", "correct", "41", "wrong"),
    (
        r"Let $y \mid \beta \sim N(X\beta, \sigma^2 I)$ in ridge regression. "
        r"\[ (X'X/\sigma^2 + I/\tau^2)^{-1}X'y/\sigma^2 = (X'X + \frac{%s}I)^{-1}X'y \]",
        *(r"\sigma^2}{\tau^2", "correct", r"\tau^2}{\sigma^2", "wrong"),
    ),
    (
        r"Let $x = \pi z + v$. All variables have mean zero, and $Var(x) = s$. \[ E(x^2) = %s \]",
        *("s", "correct", "2s", "wrong"),
    ),
    (
        r"In OLS with $\varepsilon \sim N(0, 9I)$, \[ Var(e) = \sigma^2(I - H) = %s(I - H) \]",
        "9",
        "correct",
        "3",
        "wrong",
    ),
    (r"For OLS with a constant, \[ Corr(e, y)^2 = 1 %s R^2 \]", "-", "correct", "+", "wrong"),
    (r"Here $b_1 = 2$ with estimated variance $0.25$. \[ b_1/se(b_1) = %s \]", "4", "correct", "8", "wrong"),
    (r"Let $\hat y = Hy$. The residuals are $e = %s$.", "(I - H)y", "correct", "(H - I)y", "incomplete"),
    (
        RERUN % r"Take an independent repeat of the trial, $y^* = X\beta + \varepsilon^*$." + "%s$$",
        *("0", "correct", r"\sigma^2 I", "wrong"),
    ),
    (r"Suppose $n = 2m$. Then \[ \frac{n}{m} = %s \]", "2", "correct", r"\frac12", "wrong"),
]


@pytest.mark.parametrize(("text", "right", "verdict", "miss", "other"), PAIRS)
def test_a_case_and_its_near_miss(text, right, verdict, miss, other):
    assert (check(text % right).verdict, check(text % miss).verdict) == (verdict, other)


@pytest.mark.parametrize("mean", ["0", "1"])
def test_a_null_that_is_only_in_words_is_not_taken_for_zero_slopes(mean):
    text = MODEL + rf"We test whether the slope is one. Under the null, $E(\hat\beta_1) = {mean}$."
    assert check(text).verdict == "incomplete"


@pytest.mark.parametrize(
    "text",
    [
        MODEL + r"Then $\sum e_i = 0$. The forecast changes by \[ \Delta = 4 \cdot 3 = 12 \]",
        MODEL + r"\[ \tilde\beta_0 = \beta_0 + \bar\varepsilon \] So $E(\tilde\beta_0) = \beta_0$.",
        MODEL + r"Then $\sum e_i = 0$. \[ W = \sigma^2 \sum x_i \]",
    ],
)
def test_a_result_for_a_new_name_is_no_definition(text):
    assert check(text).verdict == "incomplete"


def test_unfamiliar_words_withhold_a_first_refutation_and_are_quoted():
    words = "The plots were sown in balanced strips. "
    claim = r"%sIn simple regression, \[ \hat\beta_0 = \bar y \]"
    assert check(claim % "").verdict == "wrong"
    step = check(claim % words).steps[-1]
    assert step.status == "undecided" and "balanced strips" in step.message


def test_unfamiliar_words_excuse_no_slip_in_plain_algebra():
    text = MODEL + r"The plots were sown in balanced strips. \[ (X'X)' = XX' \]"
    assert check(text).verdict == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $m = a + bD$, where $D$ is a dummy. For the treated, \[ m = a + b \]",
        MODEL + r"Let $Q = \sum (y_i - y_0 - \beta_1 x_i)^2$. "
        r"\[ \frac{dQ}{d\beta_1} = -2\sum x_i(y_i - y_0 - \beta_1 x_i) \]",
        r"In this regression, the design has $X'X = L = \operatorname{diag}(l_1, \dots, l_p)$.",
        r"In simple regression the last point is $x_n = c$. \[ \bar x = c/n \]",
        r"In simple regression the second point is $x_2 = c$. \[ \bar x = c/n \]",
        r"Double each $x$ in the regression: new $S_{xx} = 4S_{xx}$.",
        r"The regression is on a wavelet basis, so that $X'X = I$.",
        r"The system is inconsistent, as the row $0 = 1$ shows.",
        MODEL + r"All variables have mean zero. Then \[ \hat\beta_0 = 0 \]",
        r"Erratum: the notes have $\hat\beta_0 = \bar y + \hat\beta_1 \bar x$.",
        r"Let $m = E(y \mid x_1, x_2) = \beta_0 + \beta_1 x_1 + \beta_2 x_2 + \beta_3 x_1 x_2$ in a regression.",
        r"Let $A = \sum_c X_c'X_c$. For pooled OLS, \[ \hat\beta = A^{-1}\sum_c X_c'y_c \]",
        r"Let $y = \mu + u$ for a fixed vector $\mu$, and regress $y$ on $X$. Define $d = \mu - H\mu$.",
        r"Let $x_i$ be the $i$th row of $X$, a $1 \times k$ vector with $k > 1$. \[ \hat y_i = x_i\hat\beta \]",
        r"Common mistake: writing $(X'X)^{-1} = X^{-1}X'^{-1}$.",
    ],
)
def test_a_step_that_is_right_as_it_is_meant_is_not_called_wrong(text):
    assert check(text).verdict != "wrong"


@pytest.mark.parametrize(("mean", "verdict"), [("0", "correct"), ("2", "wrong")])
def test_the_errors_of_an_equation_may_be_given_a_mean(mean, verdict):
    text = rf"The errors in $y_i = \beta_0 + \beta_1 x_i + u_i$ have mean {mean}. \[ E(\hat\beta_0) = \beta_0 \]"
    assert check(text).verdict == verdict


@pytest.mark.parametrize(
    "text",
    [
        r"One column of $X$ is the price in pence and one is the price in pounds. Then $\det(X'X) > 0$.",
        r"The errors are independent but lopsided. So \[ \hat\beta \sim N(\beta, \sigma^2 (X'X)^{-1}) \]",
        r"The median of $y$ is $\hat\beta = \int y$. $a = \cos b$, $c = \sin b$. \[ \det(X'X) = \det(X)^2 \]",
    ],
)
def test_no_default_and_no_choice_of_sizes_proves_what_the_text_may_deny(text):
    assert check(text).steps[-1].status in ("undecided", "wrong")


def test_a_second_sample_is_not_taken_to_be_like_the_first():
    second = r"Let $y^* = X\beta + \varepsilon^*$"
    assert check(RERUN % rf"{second} with $\varepsilon^* = -\varepsilon$." + "0$$").steps[-1].status == "wrong"
    noisier = rf"Let $y = X\beta + \varepsilon$. {second}, which is twice as noisy. Then $$Var(y^*) = 4\sigma^2 I$$"
    assert check(noisier).verdict == "incomplete"
    assert check(noisier.replace("Let $y^*", "Take an independent repeat, $y^*")).verdict == "incomplete"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $A = \begin{pmatrix} a & b \\ 0 & d \end{pmatrix}$, where "
        r"$AA = \begin{pmatrix} a^2 & b^2 \\ 0 & d^2 \end{pmatrix}$. Then $tr(A) = a + d$.",
        r"Let $c = s + t$, where $(s + t)^2 = s^2 + t^2$. Then $2c = 2s + 2t$.",
        MODEL + r"Then $\sum e_i = 0$, with $\beta_1 = \beta_1 + \beta_0$.",
        MODEL + r"Then $\sum e_i = 0$. We obtain $e = 0, 1, \dots, n$.",
    ],
)
def test_a_false_formula_is_not_taken_for_set_up(text):
    assert check(text).verdict in ("wrong", "incomplete")
