"""A false line does not pass as a definition, an assumption or an equation, and a text may take its own letters."""

import pytest

from betahat.checker import check

MODEL = r"Let $y = X\beta + \varepsilon$. "
FIT = r"$\hat y = Hy$. "
LINE = r"Consider the regression $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$. "
TEST = LINE + r"To test $H_0: \beta_1 = 1$, "
LOSS = r"Take $f(w) = \frac12\|Xw - y\|^2$. Its gradient is $\nabla f(w) = X^T(Xw - y)$. "
LIKELIHOOD = r"The likelihood is \[ L(\beta,\sigma^2) = %s\exp\left(-\frac{\|y-X\beta\|^2}{2\sigma^2}\right) \] "
NESTED = r"$F = \frac{(RSS_r - RSS_u)/q}{%s/(n-k)}$. "
SECTIONS = r"\section{Set-up} One feature. Let $g = X'X$ and $e = y - Hy$. \section{Ridge} With a penalty $\lambda$, "
RERUN = MODEL + r"An independent rerun gives $y^* = X\beta + \varepsilon^*$. \[ E\|y^* - Hy\|^2 = \sigma^2(n %s p) \]"
THEOREM = MODEL + r"\textbf{Claim.} $E[\tilde\gamma] = %s\beta$. \textit{Proof.} Put $\tilde\gamma = 2(X'X)^{-1}X'y$."

# A template, then what fills it and the verdict, for a case and for its near miss.
COUNTED = r"We test $q$ restrictions. The F statistic is $F = \frac{(RSS_R - RSS)/%s}{RSS/(%s)}$. Also $HH = H$."
PAIRS = [
    (LOSS + r"Let $g = X^T(Xw - y)$. \[ f(w - tg) = \frac12\|Xw - y %s tXg\|^2 \]", "-", "correct", "+", "wrong"),
    (
        LOSS + r"From any starting point the step lands on \[ w - %s(X^TX)^{-1}X^T(Xw - y) = (X^TX)^{-1}X^Ty \]",
        *("", "correct", "2", "incomplete"),
    ),
    (r"Least squares: write $X = QR$ with $Q'Q = I$. \[ \hat\beta = %sR^{-1}Q'y \]", "", "correct", "2", "wrong"),
    (FIT + r"\[ \hat\beta = (X'X)^{-1}%sy \]", "X'", "correct", "T", "incomplete"),
    (FIT + r"The errors come with $Var(\varepsilon) = %s I$.", r"\sigma^2", "correct", r"2\sigma^2", "incomplete"),
    (FIT + r"Assume $Var(\varepsilon) = %s I$.", r"2\sigma^2", "correct", r"\sigma^3", "incomplete"),
    (MODEL + r"$X'X\hat\beta = X'y$, with $Var(y) = \sigma^2%s$.", " I", "correct", "", "incomplete"),
    (MODEL + FIT + r"The errors come with $E%s = 0$.", r"[\varepsilon]", "correct", "", "incomplete"),
    (FIT + r"For the regression, $R%s = 1 - SSE/SST$.", "^2", "correct", "", "incomplete"),
    (LIKELIHOOD + FIT, r"(2\pi\sigma^2)^{-n/2}", "correct", "", "incomplete"),
    (FIT + NESTED, "RSS_u", "correct", "RSS_r", "incomplete"),
    (FIT + r"$VIF_j = 1/(1 %s R_j^2)$.", "-", "correct", "+", "incomplete"),
    (
        FIT + r"The standardised residual is $r_i = \frac{e_i}{s%s{1 - h_{ii}}}$.",
        r"\sqrt",
        "correct",
        "(1+1)",
        "incomplete",
    ),
    (r"Let $S = X(X'X + \lambda I)^{-1}X'$ in ridge regression. \[ S^2 = S%s \]", r"\cdot S", "correct", "", "wrong"),
    (FIT + r"We do not assume that $R\beta = r$. \[ E(R\hat\beta) = %s \]", r"R\beta", "incomplete", "r", "incomplete"),
    (r"$\sum_{i=1}^{10} i = %s$", "55", "correct", "5", "wrong"),
    (MODEL + r"The new residual is $u = e - Hz$. \[ X'u = %sX'z \]", "-", "incomplete", "", "wrong"),
    (MODEL + r"Let $u = e - Hz$. \[ X'u = %sX'z \]", "-", "correct", "", "wrong"),
    (
        MODEL + r"The information is $\mathcal I = X'X/\sigma^2$. $Var(\hat\beta) = \mathcal I^{%s}$",
        "-1",
        "correct",
        "2",
        "wrong",
    ),
    (SECTIONS + r"\[ X'X + \lambda I = g %s \lambda I \]", "+", "correct", "-", "wrong"),
    (r"$\mathbf x_i'$ is a row of $X$. $tr(X'X) = \sum_i \mathbf x_i%s\mathbf x_i$", "'", "correct", "", "wrong"),
    (MODEL + FIT + r"With $M = I - H$ the residuals are \[ %sy = M\varepsilon \]", "M", "correct", "", "wrong"),
    (FIT + r"As always $Var(y) = %sI$, so $Var(\hat y) = \sigma^2H$.", r"\sigma^2", "correct", "", "wrong"),
    (
        MODEL
        + r"Let $\tilde\beta = ((X'X)^{-1}X' + D)y$ be another unbiased one. $E[\tilde\beta] = \beta + %sDX\beta$",
        *("", "correct", "2", "wrong"),
    ),
    (
        r"Least squares. \[ S(b) = (y - Xb)'(y - %sXb) \] \[ S(b) = y'y - 2b'X'y + b'X'Xb \]",
        "",
        "correct",
        "3",
        "incomplete",
    ),
    (RERUN, "+", "correct", "-", "wrong"),
    (THEOREM, "2", "correct", "", "wrong"),
    (r"In regression, $n\log S_0 - n\log S_1 = n\log(S_0 %s S_1)$.", "/", "correct", r"\cdot", "wrong"),
    (
        LINE + r"$\sum e_i = 0$. The slope has \[ t = \frac{\hat\beta_1%s}{se(\hat\beta_1)} \]",
        "",
        "correct",
        " + 5",
        "incomplete",
    ),
    (TEST + r"we obtain \[ t = \frac{\hat\beta_1%s}{se(\hat\beta_1)} \]", " - 1", "correct", "", "incomplete"),
    (
        TEST + r"use \[ t = \frac{\hat\beta_1 %s 1}{se(\hat\beta_1)} \] $\sum e_i = 0$",
        "-",
        "correct",
        "+",
        "incomplete",
    ),
    (
        TEST + r"with $\hat\beta_1 = 2.5$ and $se(\hat\beta_1) = 0.5$, we obtain \[ t = \frac{2.5%s}{0.5} \]",
        *(" - 1", "correct", " + 1", "incomplete"),
    ),
    (MODEL + r"Then $X'e = 0$. %s \[ F = y'Hy + 1 \]", "Define", "correct", "The test has", "incomplete"),
    (LINE + r"Then $\sum e_i = 0$, where $\bar %s = 0$.", "e", "correct", r"\varepsilon", "incomplete"),
    (r"Let $z$ be a number. Then $2z = z + z$. %s $z > 0$.", "Assume", "correct", "Clearly", "wrong"),
    (r"%sLet $c = a + b$, with $ab = a$.", "", "incomplete", r"Fit $\hat y = a + bx$. ", "wrong"),
    (COUNTED % ("%s", "n - p"), "q", "correct", "(q + 1)", "incomplete"),
    (COUNTED % ("q", "%s"), "n - p", "correct", "n - 1", "incomplete"),
    (
        LINE + r"To test that the slope is zero, use $t = \frac{\hat\beta_1%s}{se(\hat\beta_1)}$. $\sum e_i = 0$",
        *("", "correct", " - 5", "incomplete"),
    ),
]


@pytest.mark.parametrize(("template", "case", "verdict", "near_miss", "other"), PAIRS)
def test_case_and_near_miss(template, case, verdict, near_miss, other):
    assert (check(template % case).verdict, check(template % near_miss).verdict) == (verdict, other)


def test_the_words_for_an_estimator_do_not_name_the_matrix_before_them():
    text = (
        r"With error covariance $\Sigma$, the generalised least squares estimator "
        r"$\tilde\beta = (X'\Sigma^{-1}X)^{-1}X'\Sigma^{-1}y$ has $Var(\tilde\beta) = (X'\Sigma^{-1}X)^{-1}$."
    )
    assert check(text).verdict == "correct"


@pytest.mark.parametrize(("first", "slope", "intercept"), [(0, 1, 0), (1, 2, 1)])
def test_the_declared_numbering_holds_for_an_estimate_of_the_texts_own(first, slope, intercept):
    D = r"\begin{bmatrix} \mathbf{1} & x \end{bmatrix}"
    text = (
        f"% betahat: model: none, intercept, coefficients from {first}\n"
        "% betahat: n : count; x : n \\times 1; y : n \\times 1\n"
        f"% betahat: let \\hat\\beta = ({D}'{D})^{{-1}}{D}'y\n"
        "Then $\\hat\\beta_A + \\hat\\beta_B \\sum x_i/n = \\sum y_i/n$."
    )
    right, swapped = (
        text.replace("_A", f"_{a}").replace("_B", f"_{b}") for a, b in [(intercept, slope), (slope, intercept)]
    )
    assert [check(each).verdict for each in (right, swapped)] == ["correct", "wrong"]


@pytest.mark.parametrize("before", ["", r"$\hat b = (X'X)^{-1}X'y$, so "])
def test_b_is_not_taken_for_the_estimate_beside_its_own_hat(before):
    texts = (rf"In $y = Xb + e$, {before}$E[\hat b] = {mean}$." for mean in ("b", "2b"))
    assert [check(text).verdict for text in texts] == ["correct", "wrong"]
