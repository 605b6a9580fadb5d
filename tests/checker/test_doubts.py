"""No formula is dropped in silence, and a step that the words may excuse is not called wrong."""

import pytest

from betahat.checker import check

FIT = r"$\hat y = Hy$. "
SLOPE = r"$\hat\beta_1 = S_{xy}/S_{xx}$. "
DUMMY = r"$y_i = \beta_0 + \beta_1 D_i + \varepsilon_i$. "
LINE = r"The fitted line is $\hat y = 2 + 3x$. "
FIRST_T = r"For the slope $t = \hat\beta_1/se(\hat\beta_1)$. "
RULE = r"$\hat\beta = (X'X)^{-1}X'y$. We use the rule $%s$ for a random vector $X$."
ROWS = r"\begin{align*} & E[\hat\beta] \\ & (X'X)^{-1}X'E[y] \\ & %s \end{align*}"
BRACE = r"\[ Var(\hat\beta) = (X'X)^{-1}X'\underbrace{Var(y)}_{%s}X(X'X)^{-1} \]"

# A template, then what fills it and the verdict, for a case and for its near miss.
PAIRS = [
    (FIT + ROWS, r"\beta", "correct", r"X\beta", "incomplete"),
    (FIT + r"\[ HHy \Rightarrow %s \]", "Hy", "correct", "2Hy", "incomplete"),
    (FIT + "$HH%s = H$", "", "correct", "^", "incomplete"),
    (FIT + "The least squares estimator is $%s$.", "(X'X)^{-1}X'y", "correct", "(X'X)X'y", "wrong"),
    (FIT + "The hat matrix is $%s$.", "X(X'X)^{-1}X'", "correct", "X'(X'X)^{-1}X", "wrong"),
    (FIT + "The %s estimator is $(X'X + X'X)^{-1}X'y$.", "halved", "correct", "OLS", "wrong"),
    (SLOPE + r"The intercept is $\bar y %s \hat\beta_1 \bar x$.", "-", "correct", "+", "incomplete"),
    (FIT + r"The covariance matrix of $\hat y$ is $\sigma^2 %s$.", "H", "correct", "I", "wrong"),
    (FIT + r"The mean of $\hat y$ is $%s$.", r"X\beta", "correct", r"2X\beta", "incomplete"),
    (SLOPE + r"The mean of $%s$ is $\bar y$.", r"\hat y_i", "correct", r"\hat\beta_0", "incomplete"),
    (FIT + "Now $(I-H)^2$ reduces to $%s$.", "I-H", "correct", "I-2H", "wrong"),
    (BRACE, r"\sigma^2 I", "correct", r"\sigma I", "incomplete"),
    (FIT + r"\[ \underbrace{HH}_{\mathrm{%s}} y = Hy \]", "projection", "correct", "I", "wrong"),
    (RULE, "Var(AX) = A Var(X) A'", "correct", "Var(AX) = A Var(X)", "wrong"),
    (DUMMY + r"%s, $E[y_i] = \beta_0$.", "For the control group", "incomplete", "Therefore", "wrong"),
    (LINE + r"%s $\hat y = 1 + 2x$.", "Without the outlier it is", "incomplete", "So", "wrong"),
    (FIRST_T + r"%s $t = \hat\beta_0/se(\hat\beta_0)$.", "For the constant", "incomplete", "So", "wrong"),
]


@pytest.mark.parametrize(("template", "case", "verdict", "near_miss", "other"), PAIRS)
def test_case_and_near_miss(template, case, verdict, near_miss, other):
    assert (check(template % case).verdict, check(template % near_miss).verdict) == (verdict, other)


@pytest.mark.parametrize(("columns", "wrong"), [(1, False), (2, True)])
def test_a_shape_error_needs_the_width_that_the_text_gives(columns, wrong):
    text = rf"The model has an intercept, and $X$ is $5 \times {columns}$. \[ (X'X)^{{-1}}X'y = 0.2 \times 365 \]"
    assert (check(text).verdict == "wrong") == wrong


@pytest.mark.parametrize(("right", "status"), [(r"\sigma^2 I/(1+\lambda)^2", "undecided"), (r"3\sigma^2 I", "wrong")])
def test_what_an_earlier_section_assumed_may_still_be_meant(right, status):
    text = (
        "## Orthonormal design\n\nAssume $X^TX = I$, so that $\\hat\\beta = X^Ty$.\n\n"
        f"## Ridge\n\nFor the ridge estimator,\n$$\\mathrm{{Var}}(\\hat\\beta_{{ridge}}) = {right}$$\n"
    )
    assert check(text, "md").steps[-1].status == status


TREND = (
    r"Let $y_t = \beta t + \varepsilon_t$ for $t = 1,\dots,n$, with uncorrelated errors of variance $\sigma^2$. "
    r"The OLS estimator $\hat\beta = \sum ty_t/\sum t^2$ is unbiased, and "
    r"$$Var(\hat\beta) = \sigma^2/\sum_{t=1}^n t^2$$"
)
SET_UP = "Throughout, (x_i, y_i) are iid, y = beta0 + beta1*x + u, E(u) = 0 and Cov(x,u) = 0.\n\nExercise 1\n\n"
LIMIT = "  plim b1 = Cov(x,y)/Var(x)\n  = beta1 + Cov(x,u)/Var(x)\n  = beta1\n\nExercise 2\n\n  plim b0 = beta0\n"
NOISE = "\nExercise 3\n\nWe see w = y + v in place of y, where v is uncorrelated with x.\n"
SHARE = r"A share $p$ have $D_i = 1$, so $\bar D = p$. \[ \sum_i (D_i - \bar D)^2 = \sum_i D_i^2 - n\bar D^2 \]"
INFLATED = r"Here $R_1^2 = 0.5$ and $SST_1 = 8$. \[ se(\hat\beta_1) = \hat\sigma/\sqrt{SST_1(1 - R_1^2)} \]"
NO_SLOPE = "In simple regression F = MSR/MSE. With normal errors and a true slope of zero, F ~ F(1, n-2)."


@pytest.mark.parametrize("text", [TREND, SET_UP + LIMIT + NOISE, DUMMY + SHARE, INFLATED, NO_SLOPE])
def test_right_work_in_an_unusual_setting_is_not_accused(text):
    assert check(text).verdict != "wrong"


def test_a_wiki_heading_starts_a_problem():
    report = check("== Problem 1 ==\nLet d = 2. Then 3*d = 6.\n\n== Problem 2 ==\nLet d = 5. Then 3*d = 15.\n")
    assert [step.status for step in report.steps] == ["given", "proved"] * 2


def test_a_later_bound_replaces_an_earlier_supposed_one():
    text = "If $a > 1$, then $a^2 > 1$. If $a > 0$, then $a^2 > %s$."
    assert (check(text % "0").verdict, check(text % "1").verdict) == ("correct", "incomplete")


def test_an_unrelated_clash_of_shapes_is_wrong_in_its_own_right():
    report = check(FIT + r"\[ X X = X'X \] \[ \hat\beta\hat\beta = \hat\beta \]")
    assert [step.status for step in report.steps[1:]] == ["wrong", "wrong"]


@pytest.mark.parametrize(
    ("second", "true", "false"),
    [("a < 0", "|a| = -a", "|a| = a"), ("a < -1", "|a| = -a", "|a| = a"), (r"a \le 0", "|a| = -a", "|a| = a")],
)
def test_a_supposed_bound_ends_one_that_it_excludes(second, true, false):
    text = f"If $a > 0$, then $|a| = a$. If ${second}$, then $%s$."
    assert (check(text % true).verdict, check(text % false).verdict) == ("correct", "wrong")


def test_two_supposed_bounds_may_make_an_interval():
    assert check("If $a > 0$ and $a < 1$, then $|a| + |a - 1| = 1$.").verdict == "correct"


def test_two_letters_may_be_supposed_in_either_order():
    text = "If $a > b$, then $|a - b| = a - b$. If $a < b$, then $|a - b| = %s$."
    assert check(text % "b - a").verdict == "correct" != check(text % "a - b").verdict
