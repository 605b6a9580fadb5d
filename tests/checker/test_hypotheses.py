"""Nothing is assumed unseen, and nothing is called given that was not put in force."""

import pytest

from betahat.checker import check

SLOPE = r"$\hat\beta_1 = \sum x_i y_i / \sum x_i^2$"
SPREAD = r"$Var(\hat\beta) = \sigma^2 (X'X)^{-1}$"
LAW = r"$\hat\beta \sim N(\beta, \sigma^2 (X'X)^{-1})$"

# The words, a formula that rests on them, and the hypothesis.
WORDED = [
    ("The **data are centred**", SLOPE, "the predictors are centred"),
    ("The data are in deviations from the means", SLOPE, "the response is centred"),
    ("Let $A$ be symmetric", "$A' = A$", "A is symmetric"),
    ("Let $D$ be diagonal", "$D' = D$", "D is diagonal"),
    ("The errors are normal", LAW, "the errors are normal"),
    ("The errors have unit variance", r"$Var(\hat\beta) = (X'X)^{-1}$", "σ² = 1"),
    (r"The errors have covariance $\sigma^2\Omega$", r"$Var(X'y) = \sigma^2 X'\Omega X$", "Var(y) = σ²Ω"),
    ("Take a model with an intercept", r"$\sum e_i = 0$", "the model has an intercept"),
    ("Here $X$ has full column rank", "$HH = H$", "X has full column rank"),
]


@pytest.mark.parametrize("format", ["md", "tex"])
@pytest.mark.parametrize(("words", "formula", "hypothesis"), WORDED)
def test_words_are_a_given_step_at_their_line(words, formula, hypothesis, format):
    report = check(f"A remark on regression.\n\nAnother, over\ntwo lines. {words}.\nThen {formula}.", format)
    given, proved = report.steps
    assert (given.status, given.line, proved.status) == ("given", 4, "proved")
    assert hypothesis in given.facts and given.source in words
    assert {"text": hypothesis, "stated": True, "line": 4, "file": "<text>"} in report.to_json()["assumes"]
    assert f"{hypothesis} (line 4)" in str(report).splitlines()[-1]
    assert f"{hypothesis} (line 4)" in report._repr_html_()


@pytest.mark.parametrize(
    ("text", "options", "hypothesis", "stated"),
    [
        (SPREAD, {}, "Var(ε) = σ²I", False),
        (rf"Assume $Var(\epsilon) = \sigma^2 I$. Then {SPREAD}", {}, "Var(ε) = σ²I", True),
        (rf"Assume $Var(\epsilon_i) = \sigma^2$. Then {SPREAD}", {}, "Var(ε) = σ²I", False),
        (rf"Assume $\epsilon \sim N(0, \sigma^2 I)$. Then {LAW}", {}, "E(ε) = 0", True),
        (r"With $S_{xx}$ as usual, $\sum e_i = 0$", {}, "intercept", False),
        (r"With $S_{xx}$ as usual, $\sum e_i = 0$", {"intercept": True}, "intercept", True),
        (r"Let $y_i = \beta_0 + \beta_1 x_i + \epsilon_i$. Then $\sum e_i = 0$", {}, "intercept", True),
        (r"$\Omega' = \Omega$", {}, "Ω is positive definite", False),
        (r"Let $\Omega$ be positive definite. $\Omega' = \Omega$", {}, "Ω is positive definite", True),
        ("Suppose $CX = 0$. Then $CH = 0$", {}, "CX = 0", True),
    ],
)
def test_what_was_never_stated_is_marked(text, options, hypothesis, stated):
    report = check(text, "md", **options)
    assert [each.stated for each in report.assumes if hypothesis in each.text] == [stated]
    assert (hypothesis in str(report).partition("not found stated")[2]) != stated


def test_plain_algebra_rests_on_nothing():
    assert check("Suppose $CX = 0$. Then $(AB)' = B'A'$.").assumes == ()


@pytest.mark.parametrize(
    ("understood", "not_understood"),
    [
        (r"\epsilon_i \sim N(0, \sigma^2)", r"\epsilon_i \sim t_{n-2}"),
        (r"\epsilon_i \sim (0, \sigma^2)", r"\epsilon_i \sim U(-1, 1)"),
        (r"\epsilon_i \sim N(0, 2\sigma^2)", r"\epsilon_i \sim N(0, -\sigma^2)"),
        (r"y \sim N(X\beta, \sigma^2 I)", r"\beta \sim Laplace(0, \tau)"),
        (r"\epsilon \perp X", r"\epsilon \perp y"),
        (r"\epsilon \perp\!\!\!\perp X", r"\epsilon \perp \hat\beta"),
        (r"\epsilon_i \perp \epsilon_j", r"\epsilon_i \perp \epsilon_i"),
        (r"x_i \in \{0, 1\}", r"y_i \in \{0, 1\}"),
        (r"d_i \in \{1, 2, 3\}", r"d_i \in \{1, \dots, 5\}"),
        (r"i \in \{1, \dots, n\}", r"A \in \{I, H\}"),
    ],
)
def test_only_what_is_understood_is_given(understood, not_understood):
    statuses = [check(f"In a regression, assume ${each}$.").steps[-1].status for each in (understood, not_understood)]
    assert statuses == ["given", "undecided"]


@pytest.mark.parametrize(
    ("restriction", "true", "false"),
    [
        (r"x_i \in \{0, 1\}", r"\sum x_i^2 = \sum x_i", r"\sum x_i = n"),
        (r"a \in \{0, 1\}", "a^3 = a", "a^2 = 2a"),
        (r"a \in \{-1, 1\}", "a^2 = 1", "a^2 = -a^4"),
        (r"a \in [0, 1)", r"a^2 \le a", r"a^2 \ge a"),
        (r"a \in (0, \infty)", "a + 1 > 1", "2a < a/2"),
    ],
)
def test_a_set_is_a_hypothesis(restriction, true, false):
    good, bad = (check(f"Let ${restriction}$. Then ${claim}$.").steps[-1].status for claim in (true, false))
    assert good in ("proved", "tested") and bad in ("wrong", "undecided")


def test_a_law_that_is_not_normal_does_not_make_the_errors_normal():
    assert check(rf"Assume $\epsilon_i \sim t_5$. Then {LAW}.").steps[-1].status == "undecided"


def test_many_suppositions_are_all_accepted():
    text = "\n".join(f"Suppose $C_{{{number}}}X = 0$. Then $C_{{{number}}}H = 0$." for number in range(1, 13))
    assert [step.status for step in check(text, "md").steps] == ["given", "proved"] * 12


def test_a_set_that_is_concluded_is_not_assumed():
    assert check(r"Therefore $a \in \{0, 1\}$.").steps[0].status == "undecided"


@pytest.mark.parametrize(("right", "verdict"), [("CA", "correct"), ("CB", "wrong")])
def test_a_second_supposition_of_one_thing_leaves_the_first_in_force(right, verdict):
    declare = ["model: none", "suppose AB = C", "suppose AB = BA"]
    assert check(f"So $$ABA = {right}$$", declare=declare).verdict == verdict


@pytest.mark.parametrize(
    ("formula", "intercept"),
    [("0 + x", "no"), ("x - 1", "no"), ("log(x) - 1", "no"), ("x - 1 + z", "no"), ("I(x - 1)", "yes"), ("x0", "yes")],
)
def test_a_call_of_lm_says_whether_there_is_an_intercept(formula, intercept):
    report = check(rf"We run the regression `lm(y ~ {formula}, data = d)`. $$\sum_i e_i = 0$$", "md")
    assert report.reading.choices["intercept"] == intercept
