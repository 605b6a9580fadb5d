import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unicodedata import normalize

import pytest

from betahat import model as m
from betahat.checker import check
from betahat.checker.mistakes import RULES, commit
from betahat.checker.mistakes.rule import law
from betahat.errors import BetahatError
from betahat.proof import decide
from betahat.typeset import latex

CASES = Path(__file__).parent / "derivations.jsonl"
MULTIPLE = r"In the regression $y = X\beta + \epsilon$, $X$ is $n \times p$."
SQUARE = MULTIPLE + r" Let $A$ and $B$ be invertible $n \times n$ matrices. Let $c$ be a scalar."
SIMPLE = r"In the simple regression $y_i = \beta_0 + \beta_1 x_i + \epsilon_i$,"
ORIGIN = r"In the regression through the origin $y_i = \beta x_i + \epsilon_i$,"
DATA = r"A line is fitted to $n = 20$ points, with $S_{xx} = 42$, $S_{xy} = 71$ and $SSE = 54.9$."
SOLVING = MULTIPLE + r" We solve the normal equations $X'X\beta = X'y$."


def two_by_two(a, b, c, d):
    return rf"\begin{{pmatrix}} {a} & {b} \\ {c} & {d} \end{{pmatrix}}"


# The setting, the step with its offending part between «», the name, and the end of the repaired line.
NAMED = [
    (SQUARE, "(AB)' = «A'B'»", "transpose-order", "B'A'"),
    (MULTIPLE, r"(X\beta)'y = «X'\beta'» y", "transpose-order", "β'X'y"),
    (SQUARE, "(AB)^{-1} = «A^{-1}B^{-1}»", "inverse-order", "B⁻¹A⁻¹"),
    (MULTIPLE, "(X'X)^{-1}X'y = «X^{-1}(X')^{-1}»X'y", "inverse-of-nonsquare", "(X'X)⁻¹X'y"),
    (SQUARE, "(cA)^{-1} = «c» A^{-1}", "scalar-out-of-inverse", "(1/c)A⁻¹"),
    (SQUARE, "(A + B)^{-1}y = («A^{-1} + B^{-1}»)y", "inverse-of-sum", "(A + B)⁻¹y"),
    (SQUARE, "tr(AB) = «tr(A) tr(B)»", "trace-of-product", "tr(AB)"),
    (SQUARE, "Var(Ay) = «A Var(y)»", "var-of-linear-map", "A·Var(y)A'"),
    (MULTIPLE, "Var(X'y) = «X Var(y) X'»", "var-of-linear-map", "X'·Var(y)X"),
    (SIMPLE, "Var(y_1 - y_2) = Var(y_1) «- Var(y_2)»", "var-of-difference", "Var(y_1) + Var(y_2)"),
    (MULTIPLE, r"Var(y + \hat y) = «Var(y) + Var(\hat y)»", "dropped-covariance", "Cov(y, ŷ) + Cov(ŷ, y)"),
    (SIMPLE, r"Cov(n y_1, y_1) = «n^2» Var(y_1)", "constant-out-of-cov", "n·Var(y_1)"),
    (SIMPLE, "E(y_i^2) = «[E(y_i)]^2»", "expectation-of-square", "E(y_i²)"),
    (MULTIPLE, r"Var(e) = «\sigma^2 I»", "residual-as-error", "σ²M"),
    (SIMPLE, r"\sum (x_i - \bar x) = \sum x_i - «\bar x»", "sum-of-constant", "− nx̄"),
    (SIMPLE, r"\frac{\sum x_i y_i}{\sum x_i} = «\frac{\sum y_i}{n}»", "cancel-inside-sum", ""),
    (SIMPLE, r"\frac{\sum y_i}{\sum x_i} = «\sum \frac{y_i}{x_i}»", "ratio-of-sums", "/(Σ_{i=1..n} x_i)"),
    (SIMPLE, r"S_{xy} = «\sum x_i \sum y_i» - n \bar x \bar y", "sum-of-products", "x_i·y_i − nx̄ȳ"),
    (SIMPLE, r"S_{xx} = «(\sum x_i)^2» - n \bar x^2", "square-of-sum", "x_i² − nx̄²"),
    (SIMPLE, r"(x_i - y_i)^2 = «x_i^2 + y_i^2»", "dropped-cross-term", "x_i² − 2x_i·y_i + y_i²"),
    (SQUARE, r"\nabla_y y'Ay = «2A»y", "gradient-of-quadratic", "(A + A')y"),
    (MULTIPLE, r"\epsilon = «(I - H)^{-1}»e", "singular-inverse", "(I − H)ε = e"),
    (MULTIPLE, r"X'«(y - X\beta)» = 0", "residual-as-error", "X'(y − Xβ̂) = 0"),
    (SIMPLE, r"\sum x_i^2 = «n \bar x^2»", "mean-of-squares", ""),
    (SIMPLE, r"\sum (\beta_1 x_i)^2 = «\beta_1» \sum x_i^2", "constant-not-squared", "β_1²·Σ_{i=1..n} x_i²"),
    (MULTIPLE, "y'H'Hy = «y'y»", "idempotent-as-identity", "y'Hy"),
    (ORIGIN, r"\sum e_i = «0»", "intercept-fact-without-intercept", None),
    (MULTIPLE, "tr(H) = tr(«I_n»)", "identity-size", "tr(I_p)"),
    (MULTIPLE, r"E(e'e) = \sigma^2(«n - 1»)", "degrees-of-freedom", "σ²(n − p)"),
    (SIMPLE, two_by_two(2, 1, 1, 1) + "^{-1} = «" + two_by_two(2, -1, -1, 1) + "»", "2x2-inverse", "[1, −1; −1, 2]"),
    (MULTIPLE, r"X'(y - X\hat\beta) = X'y «+ X'X\hat\beta»", "sign", "X'y − X'Xβ̂"),
    (MULTIPLE, r"e = y «+ X\hat\beta»", "sign", "y − Xβ̂"),
    (
        SIMPLE,
        r"\frac{\partial}{\partial\beta_1} (y_i - \beta_1 x_i)^2 = -«2(y_i - \beta_1 x_i)»",
        "chain-rule",
        "−2x_i·(y_i − β_1·x_i)",
    ),
    (SOLVING, r"\beta = «X'y(X'X)^{-1}»", "inverse-on-wrong-side", "β = (X'X)⁻¹X'y"),
    (MULTIPLE, r"\hat\beta = «(X'X)X'y»", "lost-inverse", "(X'X)⁻¹X'y"),
    (SQUARE, "A^{-1}BA^{-1}y = «A^{-1}y»", "over-cancelling", "A⁻¹BA⁻¹y"),
    (SQUARE, "AB + BA = «2AB»", "commuting-matrices", ""),
    (MULTIPLE, r"\hat\beta = (X'X)^{-1}«X»y", "lost-transpose", "(X'X)⁻¹X'y"),
    (MULTIPLE, r"X'X + \lambda I = «X'X + \lambda»", "shape-mismatch", "X'X + λI"),
    (SIMPLE, r"\hat\beta_1 = «\frac{S_{xx}}{S_{xy}}»", "inverted-fraction", "S_xy/S_xx"),
    (MULTIPLE, r"\nabla_\beta y'X\beta = «2»X'y", "extra-factor", "= X'y"),
    (SIMPLE, r"\sum x_i = «\bar x»", "lost-factor", "nx̄"),
    (SIMPLE, r"se(\hat\beta_1) = «\frac{s^2}{S_{xx}}»", "lost-root", "√(s²/S_xx)"),
    (SIMPLE, r"\hat\beta_1 = «\frac{S_{xy}}{\sum x_i^2}»", "wrong-divisor", "S_xy/S_xx"),
    (SIMPLE, r"\hat\beta_0 = «\bar x» - \hat\beta_1 \bar x", "wrong-quantity", "ȳ − β̂_1·x̄"),
    (SQUARE, "(A + B + I)y = «Ay + By»", "dropped-term", ""),
    (MULTIPLE, r"y'y \le «e'e»", "inequality-direction", "e'e ≤ y'y"),
    (DATA, "71/42 = «1.96»", "arithmetic", "1.69048"),
    (DATA, "s^2 = 54.9/«20»", "degrees-of-freedom", "54.9/18"),
    (DATA, r"\hat\beta_1 = «\frac{42}{71}»", "inverted-fraction", "71/42"),
    (MULTIPLE + " The errors are normal.", r"\hat\beta \sim N(\beta, \sigma^2 «X'X»)", "lost-inverse", None),
]


def last_step(setting, step):
    return check(f"{setting} Then $${step.replace('«', '').replace('»', '')}$$", "md").steps[-1]


@pytest.mark.parametrize(("setting", "source", "name", "repaired"), NAMED)
def test_the_name_the_repair_and_the_place(setting, source, name, repaired):
    step = last_step(setting, source)
    assert (step.status, step.mistake) == ("wrong", name)
    assert step.message.startswith(RULES[name].message)
    assert step.repaired is None if repaired is None else normalize("NFC", step.repaired).endswith(repaired)
    assert step.source[slice(*step.mark)] == source[source.index("«") + 1 : source.index("»")]


def test_every_rule_has_a_row():
    assert {name for _, _, name, _ in NAMED} == set(RULES)


@pytest.mark.parametrize(
    ("setting", "source"),
    [
        (SQUARE, "(A + B)' = AB + 7I"),
        (MULTIPLE, r"\hat\beta = X X y"),
        (SIMPLE, r"S_{xy} = \bar x^3 + \bar y"),
        (MULTIPLE, r"e = 3y + 5X\hat\beta"),
        (MULTIPLE, r"R^2 \le 1/2"),
        (DATA, r"\hat\beta_1 = 17/3 + 9"),
    ],
)
def test_no_name_without_a_repair(setting, source):
    step = last_step(setting, source)
    assert (step.status, step.mistake, step.repaired) == ("wrong", None, None)


def test_most_of_the_labelled_mistakes_are_named():
    cases = [case for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines()) if case["mistake"]]
    named = [
        next(step.mistake for step in check(case["text"], case["suffix"][1:].lower()).steps if step.status == "wrong")
        for case in cases
    ]
    assert sum(name == case["mistake"] for name, case in zip(named, cases, strict=True)) >= 0.95 * len(cases)


GENERAL, LINE, NO_INTERCEPT = m.LinearModel(), m.LinearModel(k=1), m.LinearModel(k=1, intercept=False)
X, y, H, e, b = GENERAL.X, GENERAL.y, GENERAL.hat_matrix, GENERAL.residuals, GENERAL.beta_hat
A, B = (m.Variable(name, GENERAL.n, GENERAL.n) for name in "AB")
xi, yi, total = LINE.x(LINE.i), LINE.y.at(LINE.i), LINE.sum
COMMITTED = {
    "transpose-order": (GENERAL, (X * b).T * y),
    "inverse-order": (GENERAL, (A * B).inv()),
    "inverse-of-nonsquare": (GENERAL, b.definition),
    "scalar-out-of-inverse": (GENERAL, (GENERAL.n * X.T * X).inv()),
    "inverse-of-sum": (GENERAL, (A + B).inv()),
    "trace-of-product": (GENERAL, m.Trace(H * A)),
    "var-of-linear-map": (GENERAL, m.Var(A * y)),
    "var-of-difference": (LINE, m.Var(LINE.y_bar - LINE.x_bar() * LINE.estimate(1))),
    "dropped-covariance": (GENERAL, m.Var(y - GENERAL.fitted)),
    "constant-out-of-cov": (LINE, m.Cov(LINE.x_bar() * LINE.estimate(1), LINE.estimate(1))),
    "expectation-of-square": (LINE, m.E(yi**2)),
    "residual-as-error": (GENERAL, m.E(e.T * e)),
    "sum-of-constant": (LINE, total(yi - LINE.y_bar)),
    "cancel-inside-sum": (LINE, total(xi * yi) / total(xi**2)),
    "ratio-of-sums": (LINE, total(yi) / total(xi)),
    "sum-of-products": (LINE, total(xi * yi)),
    "square-of-sum": (LINE, total(xi**2)),
    "dropped-cross-term": (LINE, (xi - yi) ** 2),
    "gradient-of-quadratic": (GENERAL, (A + A.T) * y),
    "singular-inverse": (GENERAL, GENERAL.epsilon),
    "mean-of-squares": (LINE, total(xi**2)),
    "constant-not-squared": (LINE, total((LINE.estimate(1) * xi) ** 2)),
    "idempotent-as-identity": (GENERAL, y.T * H.T * H * y),
    "intercept-fact-without-intercept": (NO_INTERCEPT, NO_INTERCEPT.sum(NO_INTERCEPT.residuals.at(LINE.i))),
    "identity-size": (GENERAL, m.Trace(H)),
    "degrees-of-freedom": (GENERAL, GENERAL.s_squared.definition),
    "2x2-inverse": (LINE, m.blocks([[total(xi**2), -total(xi)], [-total(xi), LINE.n]])),
    "sign": (GENERAL, e.definition),
    "chain-rule": (LINE, total(xi * (yi - LINE.coefficient(1) * xi))),
    "inverse-on-wrong-side": (GENERAL, b.definition),
    "lost-inverse": (GENERAL, b.definition),
    "over-cancelling": (GENERAL, (X.T * X).inv() * X.T * A * X * (X.T * X).inv()),
    "commuting-matrices": (GENERAL, H * A * y),
    "lost-transpose": (GENERAL, y.T * A.T * B * y),
    "shape-mismatch": (GENERAL, X.T * X + m.Eye(GENERAL.p)),
    "inverted-fraction": (LINE, LINE.s_xy() / LINE.s_xx()),
    "extra-factor": (GENERAL, X.T * y),
    "lost-factor": (LINE, LINE.n * LINE.x_bar()),
    "lost-root": (LINE, m.sqrt(LINE.s_xx())),
    "wrong-divisor": (LINE, LINE.s_xy() / LINE.s_xx()),
    "wrong-quantity": (GENERAL, GENERAL.r_squared.definition),
    "dropped-term": (GENERAL, y + A * y),
    "inequality-direction": (GENERAL, y.T * y - e.T * e),
    "arithmetic": (LINE, m.Plus(20, 22)),
}


@pytest.mark.parametrize("name", RULES)
def test_each_rule_commits_its_mistake(name):
    model, expr = COMMITTED[name]
    made = next(commit(expr, model, [name]))
    assert made.name == name
    assert not made.conforms or decide(expr, made.expr, model.assumptions).status == "wrong"
    left, right = (latex(side, model=model, width=None) for side in (expr, made.expr))
    setting = r"In this regression, $\mathbf{A}$ and $\mathbf{B}$ are invertible $n \times n$ matrices."
    assert check(f"{setting} Then $${left} = {right}$$", model=model, notation="default").steps[-1].status == "wrong"


def test_a_change_that_is_harmless_is_not_a_mistake():
    assert list(commit(H * GENERAL.residual_maker, GENERAL, ["commuting-matrices", "sign"])) == []


def test_an_unknown_name_is_refused():
    with pytest.raises(BetahatError, match="did you mean 'sign'"):
        next(commit(y, GENERAL, ["sing"]))


NEW_RULE = """
from betahat import model as m
from betahat.checker.mistakes.parts import Change
from betahat.checker.mistakes.rule import law

@law(15, "log-of-sum", "the log of a sum is not the sum of the logs", "log(a + b) = log a + log b")
def log_of_each(site, _):
    if isinstance(site.node, m.Log) and isinstance(site.node.arg, m.Plus):
        yield Change(m.Plus(*map(m.Log, site.node.arg.args)), site.node)
"""


def test_a_new_rule_is_one_function_in_one_file(tmp_path):
    shutil.copytree(Path(m.__file__).parents[1], tmp_path / "betahat")
    (tmp_path / "betahat/checker/mistakes/rules/logs.py").write_text(NEW_RULE)
    (tmp_path / "hw.tex").write_text(SIMPLE + r" $\log(n + \sigma^2) = \log n + \log \sigma^2$")

    def printed(*arguments):
        command = [sys.executable, "-m", "betahat", "check", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout

    assert "wrong [log-of-sum]" in printed("hw.tex")
    first, *others = RULES
    assert re.findall(r"^([\w-]+): ", printed("--mistakes"), re.MULTILINE) == [first, "log-of-sum", *others]


def test_a_name_is_declared_once():
    with pytest.raises(ValueError, match="two mistakes are called sign"):
        law(1, "sign", "", "")(RULES["sign"].commit)
