from fractions import Fraction

import pytest

from betahat import load_assignment
from betahat.checker import check_document
from betahat.classroom.answers.calculating import calculated
from betahat.classroom.sections import Section
from betahat.reader import read_document

TABLE = 'data = { x = [1, 2, 3, 4, 5], y = [2, 4, 5, 4, 5] }\nformula = "y ~ x"\n'
PROBLEMS = {
    "line": TABLE + r"find = ['\hat\beta_0', '\hat\beta_1']",
    "vector": TABLE + r"find = '\hat\beta'",
    "bare": TABLE + "working = false\nfind = ['R^2', 's']",
    "t": TABLE + r"given = 't = \hat\beta_1/se(\hat\beta_1)'" + "\n" + r"find = ['se(\hat\beta_1)', 't']",
    "interval": TABLE + r"find = ['\hat\beta_1 - 3.182 se(\hat\beta_1)', '\hat\beta_1 + 3.182 se(\hat\beta_1)']",
    "forecast": TABLE
    + r"given = ['x_0 = 6', '\hat y_0 = \hat\beta_0 + \hat\beta_1 x_0']"
    + "\n"
    + r"find = '\hat y_0'",
    "F": "model = { k = 3 }\ngiven = ['n = 30', 'R^2 = 0.4']\nfind = 'F'",
}
SUMS = r"$\bar x=3$, $\bar y=4$, $S_{xx}=10$, "


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    path = tmp_path_factory.mktemp("set") / "hw.toml"
    path.write_text("format = 1\n" + "".join(f"[[problem]]\npoints = 1\n{own}\n" for own in PROBLEMS.values()))
    return dict(zip(PROBLEMS, load_assignment(path).problems, strict=True))


def credits(problem, text):
    document = read_document(f"Answer\n\n{text}", "md", "a.md")
    whole = type(document)("a.md", (*problem.given, *document.items))
    steps = [step for step in check_document(whole, problem.model, None).steps if step.file == "a.md"]
    return calculated(problem, steps, [Section((0,), list(document.items))])


@pytest.mark.parametrize(
    ("name", "text", "shares"),
    [
        ("line", SUMS + r"$S_{xy}=6$, $\hat\beta_1=6/10=0.6$, $\hat\beta_0=4-0.6\cdot 3=2.2$", "1 1"),
        ("line", r"I got $S_{xx} = 10$ and $S_{xy} = 6$, so the slope is 0.6 and the intercept 2.2.", "1 1"),
        ("line", r"I got $S_{xx} = 10$ and $S_{xy} = 6$, so the slope is 2.2 and the intercept 0.6.", "1/4 1/4"),
        ("line", SUMS + r"so $\hat y = 2.2 + 0.6x$", "1 1"),
        ("line", r"$\hat\beta_1 = 0.6$, $\hat\beta_0 = 2.2$", "5/8 5/8"),
        ("line", SUMS + "$u = 0.6$ and $v = 2.2$", "1 1"),
        ("line", "```r\ncoef(lm(y ~ x))\n```\nThe line is 2.2 + 0.6x.", "1 1"),
        ("bare", "It explains 60.0% of the variation, and the spread about the line is 0.894.", "1 1"),
        ("line", SUMS + "so the slope is 0.6% a year and the intercept 2.2%.", "1 1"),
        ("line", "2.2 + 0.6x", "5/8 5/8"),
        ("line", r"$\hat\beta_1 = 17$", "0 0"),
        ("line", r"$\hat y = \hat\beta_0+\hat\beta_1x$", "0 0"),
        ("line", r"$\hat\beta_1 = 10/6 = 1.67$", "0 1/4"),
        ("line", SUMS + r"$\hat\beta_1=7/10=0.7$, $\hat\beta_0=4-0.7\cdot 3=1.9$", "1 1/4"),
        ("line", SUMS + r"$S_{xy}=7$, $\hat\beta_1=0.7$, $\hat\beta_0=1.9$", "1 1/2"),
        ("line", SUMS + r"$S_{xy}=7$, $\hat\beta_1=0.7$, $\hat\beta_0=4+0.7\cdot 3=6.1$", "1/4 1/2"),
        ("line", SUMS + r"$\hat\beta = (X^TX)^{-1}X^Ty = \begin{pmatrix}2.2\\0.6\end{pmatrix}$", "1 1"),
        ("vector", SUMS + r"$\hat\beta_1=3/5$, $\hat\beta_0=11/5$", "1"),
        ("vector", SUMS + r"$\hat\beta = (X^TX)^{-1}X^Ty = \begin{pmatrix}2.2\\0.5\end{pmatrix}$", "1/2"),
        ("bare", r"$R^2 = 60\%$, $s = 0.894$", "1 1"),
        ("bare", r"$R^2 = 0.6$, $s = 0.9$", "1 3/4"),
        ("bare", r"$R^2 = 1$, $s = 0.896$", "0 0"),
        ("t", r"$se(\hat\beta_1) = \sqrt{0.8/10} = 0.28$, $t = 0.6/0.28 = 2.14$", "1 1"),
        ("t", r"$s^2 = 0.8$, $se(\hat\beta_1) = 0.8/10 = 0.08$, $t = 0.6/0.08 = 7.5$", "1/4 1"),
        ("t", r"$s^2 = 0.8$, $se(\hat\beta_1) = 0.283$, $t = 0.283/0.6 = 0.47$", "1 1/4"),
        ("interval", r"$se(\hat\beta_1) = 0.283$, so it is $(-0.30, 1.50)$", "1 1"),
        ("forecast", r"$\hat y_0 = 2.2 + 0.6 \cdot 6 = 5.8$", "1"),
        ("forecast", r"$\hat\beta_1 = 0.6$, $\hat\beta_0 = 2$, $\hat y_0 = 2 + 0.6 \cdot 6 = 5.6$", "1/2"),
        ("F", r"$F = \frac{0.4/3}{0.6/26} = 5.78$", "1"),
        ("F", r"$F = \frac{0.4/3}{0.6/30} = 6.67$", "1/4"),
    ],
)
def test_numbers_are_marked_without_review(problems, name, text, shares):
    found = credits(problems[name], text)
    assert [(credit.share, credit.doubt) for credit in found] == [(Fraction(each), "") for each in shares.split()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("line", SUMS + "$u = 0.6$ and $v = 2.3$"),
        ("line", ". reg y x\n\nx 0.6 0.283\n\n_cons 2.2 0.938\n\nThe slope is 0.6 and the intercept is 2.2."),
        ("line", SUMS + r"$\hat\beta_0 = 2.2$, and $\hat\beta_1 = 0.7$ or $\hat\beta_1 = 0.6$"),
        ("line", SUMS + r"$S_{xy} = 9$, $\hat\beta_1 = 0.6$, $\hat\beta_0 = 2.2$"),
        ("line", SUMS + r"$\hat\beta_1 = 5/10 = 0.6$, $\hat\beta_0 = 2.2$"),
        ("line", r"$\hat\beta_1 = 0.6 \cdot 1 = 0.6$, $\hat\beta_0 = 1.13 + 1.07 = 2.2$"),
    ],
)
def test_what_cannot_be_followed_goes_to_a_person(problems, name, text):
    assert any(credit.doubt for credit in credits(problems[name], text))


def test_no_note_gives_a_value_away(problems):
    assert "0.6" not in str(credits(problems["line"], SUMS + r"$\hat\beta_1 = 0.7$"))
