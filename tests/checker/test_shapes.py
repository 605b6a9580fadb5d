"""A right step is not called wrong through a shape that the text never gave."""

import pytest

from betahat.checker import check

TREATMENT = (
    r"Model: $y = d\tau + W\gamma + \varepsilon$%s. Let $M = I - W(W'W)^{-1}W'$. "
    r"Then \[ \hat\tau = \frac{d'My}{d'Md} \]"
)
OMITTED = (
    r"True model: $y = X\beta + \gamma z + \varepsilon$. Let $\tilde b = (X'X)^{-1}X'y$. "
    r"Then \[ E[\tilde b] = \beta %s \]"
)
PARABOLA = (
    r"We minimise \[ Q(\beta_0,\beta_1,\beta_2) = \sum_{i=1}^n (y_i-\beta_0-\beta_1x_i-\beta_2x_i^2)^2 \]"
    r"\[ \frac{\partial Q}{\partial\beta_2} = -2\sum_{i=1}^n %s(y_i-\beta_0-\beta_1x_i-\beta_2x_i^2) \]"
)
LINE = r"$y_i = \beta_1 + \beta_2x_i + u_i$. \[ \sum x_i(\beta_1 + \beta_2x_i) = \sum (\beta_1x_i %s \beta_2x_i^2) \]"
ROWS = r"Let $X_i$ be the $k\times1$ regressor vector. \[ \hat\beta = (%s\sum_{i=1}^nX_iX_i')^{-1}\sum_{i=1}^nX_iY_i \]"
DEFINED_M = r"Let $A = X'X$ and $m = A^{-1}X'y$. Then \[ \beta'X'y = %s\beta'Am \]"
COUNTING_M = r"$H = X(X'X)^{-1}X'$, where $X$ has $p$ columns. \[ tr(I - H) = m %s p \]"
MATRIX_F = r"Let $B = (X'X)^{-1}X' + F$, where $F$ is a fixed matrix with $FX = 0$. Then \[ BX = %sI \]"
CONSTANT = r"$X$ is $n\times1$ with an intercept. \[ X'X = %s \]"

# A template, then what fills it and the verdict, for a case and for its near miss.
PAIRS = [
    (TREATMENT, r" with scalar $\tau$", "correct", r", where $d$ is $n\times q$", "wrong"),
    (TREATMENT, r", with $d$ an $n$-vector, scalar $\tau$", "correct", r", where $\tau$ is $q\times1$", "wrong"),
    (OMITTED, r"+ \gamma(X'X)^{-1}X'z", "correct", "", "wrong"),
    (PARABOLA, "x_i^2", "correct", "x_i", "wrong"),
    (LINE, "+", "correct", "-", "wrong"),
    (ROWS, "", "correct", r"\frac1n", "wrong"),
    (DEFINED_M, "", "correct", "2", "wrong"),
    (COUNTING_M, "-", "correct", "+", "wrong"),
    (MATRIX_F, "", "correct", "2", "wrong"),
    (CONSTANT, "n", "correct", "1", "wrong"),
]


@pytest.mark.parametrize(("template", "case", "verdict", "miss", "missed"), PAIRS)
def test_case_and_near_miss(template, case, verdict, miss, missed):
    assert [check(template % filling, "tex").verdict for filling in (case, miss)] == [verdict, missed]


@pytest.mark.parametrize(("left", "verdict"), [("H - H^2", "correct"), ("H + H^2", "wrong")])
def test_a_multiple_of_zero_has_any_shape(left, verdict):
    assert check(rf"$\hat y = Hy$, and $\sigma^2 ({left}) = \sigma^2 \mathbf{{0}} = \mathbf{{0}}$.").verdict == verdict
