"""Each row is a text, the last line to add to it, and a near miss for that line."""

import pytest

from betahat.checker import check

SUMS = r"A line is fitted to $n = 8$ points with $\sum x_i = 36$, $\sum y_i = 100$, $\sum x_i^2 = 204$, "
SUMS += r"$\sum x_i y_i = 521$ and $\sum y_i^2 = 1400$."
CENTRED = r"In a simple regression, $S_{xx} = 42$ and $S_{xy} = 71$."
ROWS = "Fit a line.\n\n| x | 1 | 2 | 3 | 4 | 5 |\n|-|-|-|-|-|-|\n| y | 2 | 4 | 5 | 4 | 8 |\n"
COLUMNS = "Fit a line.\n\n| Hours (x) | $y_i$ | xy |\n|-|-|-|\n|1|2|2|\n|2|3|6|\n|4|6|24|\n"
TOTALS = "Fit a line.\n\n| | $x_i$ | $y_i$ |\n|-|-|-|\n|1|1|2|\n|2|2|3|\n|3|4|6|\n|Total|7|11|\n"
DECIMALS = "Fit a line.\n\n| x | y |\n|-|-|\n|1.25|2.10|\n|2.50|3.95|\n|4.75|6.20|\n|6.00|9.05|\n"
ANOVA = "A multiple regression with an intercept.\n\n| Source | df | SS |\n|-|-|-|\n"
ANOVA += "| Regression | 3 | 90 |\n| Error | 20 | 60 |\n"
MULTIPLE = r"A multiple regression with an intercept has $n = 25$, $k = 3$, $SST = 200$ and $R^2 = 0.750$."
MATRICES = (
    r"$$X = \begin{bmatrix} 1 & 1 \\ 1 & 2 \\ 1 & 4 \end{bmatrix}, y = \begin{bmatrix} 2 \\ 3 \\ 6 \end{bmatrix}$$"
)
PRODUCTS = r"$$X'X = \begin{pmatrix} 3 & 7 \\ 7 & 21 \end{pmatrix}, X'y = \begin{pmatrix} 11 \\ 32 \end{pmatrix}$$"
SYSTEM = r"The line must satisfy $4\hat\beta_0 + 10\hat\beta_1 = 20$ and $10\hat\beta_0 + 30\hat\beta_1 = 59$."
ORIGIN = r"A regression through the origin, $y_i = \beta x_i + u_i$, has $\sum x_i^2 = 30$, $\sum x_i y_i = 45$."
LINE = r"The regression line is $\hat y = 2.10 + 0.50x$."


def column(*cells):
    return r"\begin{pmatrix}" + r"\\".join(cells) + r"\end{pmatrix}"


STEPS = [
    ("", "71/42 = 1.69", "71/42 = 1.68"),
    ("", "71/42 = 1.690", "71/42 = 1.691"),
    ("", r"71/42 \approx 2", "71/42 = 2"),
    ("", r"0.757 = 76\%", r"0.757 = 75\%"),
    ("", r"1.7 \times 4.5 = 7.9", r"1.7 \times 4.5 = 8.1"),
    ("", r"1.7 \times 10 = 17.4", r"1.70 \times 10 = 17.4"),
    ("", "1.6 - 0.6 = 1.08", "1.6 - 0.6 = 1.2"),
    ("", "1/25 = 0.0", "1/15 = 0.0"),
    ("", r"\sqrt{0.869/58.4} = 0.122", r"\sqrt{0.869/58.4} = 0.0149"),
    ("", r"1/3000 = 3.3 \times 10^{-4}", r"1/3000 = 3.3 \times 10^{-3}"),
    ("", "4.21 > 2.306", "2.21 > 2.306"),
    (SUMS, r"\bar x = 4.5", r"\bar x = 4.6"),
    (SUMS, r"\sum_j (x_j - \bar x)^2 = 42", r"\sum_j (x_j - \bar x)^2 = 43"),
    (SUMS, r"\sum (x_i - \bar x) y_i = 71", r"\sum (x_i - \bar x) y_i = 521"),
    (SUMS, r"\sum (2x_i + 1) = 80", r"\sum (2x_i + 1) = 73"),
    (SUMS, r"\hat\beta_0 = 4.89", r"\hat\beta_0 = 20.11"),
    (SUMS, "SSE = 29.98", "SSE = 30.98"),
    (SUMS, "R^2 = 0.800", "R^2 = 0.895"),
    (SUMS, r"se(\hat\beta_1) = 0.345", r"se(\hat\beta_1) = 0.119"),
    (SUMS, "X'X = " + column("8 & 36", "36 & 204"), "X'X = " + column("8 & 36", "36 & 1296")),
    (SUMS, r"\hat y = 4.89 + 1.69x", r"\hat y = 1.69 + 4.89x"),
    (SUMS, r"8\hat\beta_0 + 36\hat\beta_1 = 100", r"\hat\beta_0 + 36\hat\beta_1 = 100"),
    (SUMS, r"8\beta_0 + 36\beta_1 = 100", r"8\beta_0 + 36\beta_1 = 101"),
    (SYSTEM, r"\hat\beta_1 = 1.8", r"\hat\beta_1 = 1.6"),
    (ORIGIN, r"\hat\beta = 1.5", r"\hat\beta = 0.67"),
    (CENTRED, r"\hat\beta_1 = 1.69", r"\hat\beta_1 = 0.59"),
    (CENTRED, r"Var(\hat\beta_1) = \sigma^2/42", r"Var(\hat\beta_1) = \sigma^2/71"),
    (CENTRED + r" Suppose $\sigma = 2$.", r"Var(\hat\beta_1) = 0.095", r"Var(\hat\beta_1) = 0.048"),
    (CENTRED + r" So $b_1 = 1.7$. Also $\bar x = 40$, $\bar y = 100$.", "b_0 = 32.0", "b_0 = 36.0"),
    (r"A line has $b_1 = 3$ and $S_{xx} = 14$.", "S_{xy} = 42", "S_{xy} = 14/3"),
    (r"A simple regression with an intercept has $n = 20$.", "s^2 = SSE/18", "s^2 = SSE/19"),
    (ROWS, "S_{xy} = 12", "S_{xy} = 13"),
    (ROWS, "e_2 = 0.60", "e_2 = -0.60"),
    (ROWS, "h_{11} = 0.60", "h_{11} = 0.40"),
    (COLUMNS, r"\hat\beta_1 = 19/14", r"\hat\beta_1 = 14/19"),
    (TOTALS, r"\bar y = 11/3", r"\bar y = 22/4"),
    (DECIMALS, r"\hat\beta_1 = 1.372", r"\hat\beta_1 = 1.39"),
    (ANOVA, "MSR/MSE = 10", "MSR/MSE = 1.5"),
    (ANOVA, "n = 24", "n = 23"),
    (MULTIPLE, "SSE = 50", "SSE = 100"),
    (MULTIPLE, r"\bar R^2 = 0.714", r"\bar R^2 = 0.781"),
    (MATRICES, r"\hat\beta = " + column("0.500", "1.357"), r"\hat\beta = " + column("0.500", "1.375")),
    (MATRICES, r"\det(X'X) = 14", r"\det(X'X) = 112"),
    (PRODUCTS, r"\hat\beta = " + column("1/2", "19/14"), r"\hat\beta = " + column("7", "19")),
    (PRODUCTS, r"\hat\beta' X'y = 48.93", r"\hat\beta' X'y = 30.93"),
    (PRODUCTS, r"\bar x = 7/3", r"\bar x = 7/21"),
    (LINE + " At $x = 10$,", r"\hat y = 7.1", r"\hat y = 5.0"),
    (LINE + r" At $x = 10$, $\hat y = 7.1$. At $x = 20$,", r"\hat y = 12.1", r"\hat y = 7.1"),
    (LINE + r" Also $\bar x = 4$.", r"\bar y = 4.1", r"\bar y = 2.0"),
    ("In a simple regression,", r"\sum e_i = 0", r"\sum e_i = 2"),
    (SUMS, r"\sum x_i e_i = 0.0", r"\sum x_i e_i = 0.4"),
    (SUMS, r"\operatorname{tr}(H) = 2", r"\operatorname{tr}(H) = 8"),
]


def statuses(text):
    return [step.status for step in check(text, "md").steps]


@pytest.mark.parametrize(("text", "right", "wrong"), STEPS)
def test_a_step_and_its_near_miss(text, right, wrong):
    good, bad = (statuses(f"{text}\nThen $${last}$$") for last in (right, wrong))
    assert good[-1] in ("proved", "tested")
    assert bad[-1] == "wrong"
    assert set(good[:-1] + bad[:-1]) <= {"given", "proved", "tested"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CENTRED + r" So $b_1 = 42/71 = 0.592$ and $SSR = b_1 S_{xy} = 42.0$.", "wrong tested proved carried"),
        (CENTRED + r" So $b_1 = 0.592$ and $SSR = b_1 S_{xy} = 60.0$.", "wrong proved wrong"),
        (CENTRED + r" So $b_1 = 0.592$ and $SSR = b_1 S_{xy} = 120.0$.", "wrong proved tested"),
        (CENTRED + r" Now suppose $S_{xx} = 71$. Then $b_1 = 1$.", "given tested"),
        (CENTRED + r" Hence $S_{xx} = 24$.", "undecided"),
        (CENTRED + r" The fit leaves $SSE = -3.2$.", "wrong"),
        (CENTRED + r" The fit has $R^2 = 1.2$.", "wrong"),
        (CENTRED + r" With $n = 20$, $s^2 = SSE/(n-2) = 54.9/19$.", "given proved undecided"),
        (CENTRED + r" With $n = 20$, $s^2 = SSE/(n-2) = 54.9/18$.", "given proved given"),
        (CENTRED + r" With $n = 20$, $s^2 = SSE/(n-2) = (60 - 5.1)/18$.", "given proved undecided"),
        (CENTRED + r" Then $SSE = 4.6 - 4$.", "undecided"),
        (CENTRED + r" Suppose $SSE = 4.6 - 4$.", "given"),
        (CENTRED + r" Then $\bar x = 7/3$.", "given"),
        (CENTRED + r" Then $\bar x = 36/8$.", "undecided"),
        (CENTRED + r" Then $SSE = 3.3 \times 10^{-4}$.", "given"),
        (CENTRED + r" Then $b_1 = 71/(42.0 - 42.0)$.", "undecided"),
        (CENTRED + r" The test has $p = 0.009$ and $n = 9$.", "given given"),
        (CENTRED + r" Then $0.6(20) - 0.2(55) = 3$.", "undecided"),
        (CENTRED + r" Then $2.3 > 2.306$.", "undecided"),
    ],
)
def test_what_follows_the_data(text, expected):
    assert statuses(text)[2:] == expected.split()


@pytest.mark.parametrize(("result", "status"), [("9/2", "tested"), (r"9 \cdot 2", "wrong")])
def test_a_number_is_checked_against_a_formula_that_the_text_derived(result, status):
    text = r"Let $z_i = 2x_i$ and let $c = \sum (z_i - \bar z) y_i / \sum (z_i - \bar z)^2$. Then $c = b_1/2$."
    assert statuses(f"{text} We had $b_1 = 9$, so $c = {result}$.")[-1] == status


def test_a_table_with_dots_is_not_all_the_data():
    text = "Fit a line.\n\n| x | y |\n|-|-|\n|1|2|\n|2|3|\n|$\\vdots$|$\\vdots$|\n|4|6|\n\nHere $\\bar x = 9.5$."
    assert statuses(text) == ["given"]


def test_the_message_gives_both_values():
    (step,) = check(r"$\frac{1}{14}" + column("7", "19") + "=" + column("0.500", "1.375") + "$").steps
    assert "in row 2, column 1, the left side comes to 1.35714 and the right side to 1.375" in step.message


@pytest.mark.parametrize(("rows", "status"), [(200, "wrong"), (201, "undecided")])
def test_a_sum_over_a_table_too_long_to_read_is_not_taken_as_data(rows, status):
    table = "| x | y |\n|---|---|\n" + "".join(f"| {row} | {row % 7} |\n" for row in range(rows))
    assert check(f"A simple regression.\n\n{table}\nSo $\\sum x_i = 5$.", "md").steps[-1].status == status
