"""Every form of declaration, with a document that it makes right and a near miss beside it.

A line that opens with `:: ` is a declaration, and is written as each format's comment.
"""

import pytest

from betahat.checker import check
from betahat.checker.declarations import forms
from betahat.errors import BetahatError

COMMENTS = {"tex": "% betahat: {}", "md": "<!-- betahat: {} -->", "txt": "betahat: {}"}
ACCEPTED = ("proved", "tested", "given")


def typed(lines, format="md"):
    return "".join((COMMENTS[format].format(line[3:]) if line.startswith(":: ") else line) + "\n" for line in lines)


def report_of(*lines, format="md", **options):
    return check(typed(lines, format), format, **options)


def statuses(*lines, **options):
    """Of the formulas, and of any declaration that is not accepted."""
    steps = report_of(*lines, **options).steps
    return " ".join(
        step.status for step in steps if step.status != "given" or not lines[step.line - 1].startswith(":: ")
    )


# Declarations, a claim with a hole, what makes it right, and what makes it wrong.
SHAPES = {
    "rows and columns": (r"A : m \times q", "tr(I_q) + tr(A'A) = tr(AA') + @", "q", "m"),
    "by": ("A : 2 by 3; B : 3 × 2", "tr(AB) = tr(@)", "BA", "BA'"),
    "x": ("A, B : q x q", "(AB)' = @", "B'A'", "A'B'"),
    "matrix": ("a, c : matrix", "(ac)' = @", "c'a'", "a'c'"),
    "square": ("A, B : square", "tr(AB) = @", "tr(BA)", "tr(A)tr(B)"),
    "vector": ("A, B : vector", "A'B = @", "B'A", "AB'"),
    "row vector": ("a, c : row vector", "ac' = @", "ca'", "a'c"),
    "of a letter that is usually the estimate": (r"a, b : q \times q", "(ab)' = @", "b'a'", "a'b'"),
    "of a letter that is usually the coefficients": (r"model: regression; w : n \times 1", "HHw = @", "Hw", "w"),
    "scalar": ("A, B : scalar", "(A + B)^2 = A^2 + @ + B^2", "2AB", "AB"),
    "count": ("r : count; a : scalar", r"\sum_{j=1}^r a = @", "ra", "a"),
}
PROPERTIES = {
    "symmetric": ("A : symmetric", "(AA)' = @", "A^2", "A"),
    "idempotent": ("A : idempotent", "A^3 = @", "A", "A'"),
    "invertible": ("A, B : invertible", "(AB)^{-1} = @", "B^{-1}A^{-1}", "A^{-1}B^{-1}"),
    "positive definite": ("A : positive definite", "(A^{-1})'A = @", "I", "A"),
    "semidefinite": ("A : semidefinite; v : vector", "v'Av @ 0", r"\ge", r"\le"),
    "orthogonal": ("A : orthogonal", "A^{-1} = @", "A'", "A"),
    "diagonal": ("A, B : diagonal", "AB = @", "BA", "A + B"),
    "random": ("a : scalar, random", "E[a^2] = @E[a]^2", "Var(a) + ", ""),
    "fixed": ("model: none; u : scalar, fixed; v : scalar, random", "Var(uv) = @Var(v)", "u^2", "u "),
    "normal": ("a : scalar, normal; assume E[a] = 0; assume Var(a) = 1", "E[a^4] = @", "3", "1"),
    "jointly normal": (
        "model: none; a, c : jointly normal; assume Var(a) = 1; assume Var(c) = 5; assume Cov(a, c) = 2",
        "Var(c | a) = @",
        "1",
        "3",
    ),
    "iid": (r"a_i : iid; assume Var(a_i) = \tau^2", r"Var(\sum_{i=1}^n a_i) = @\tau^2", "n", "n^2"),
    "independent": ("a, c : scalar, random, independent", "E[ac] = @", "E[a]E[c]", "E[a] + E[c]"),
    "uncorrelated": ("a, c : scalar, random, uncorrelated", "Var(a - c) = Var(a) @ Var(c)", "+", "-"),
    "unbiased": (
        r"model: regression; C : p \times n; let \tilde\beta = Cy; \tilde\beta : unbiased",
        "CX = @",
        "I",
        "0",
    ),
    "orthonormal columns": (r"Q : n \times q, orthonormal columns", "@", "Q'Q = I", "QQ' = I"),
    "full column rank": (r"A : n \times q, full column rank", "tr(A(A'A)^{-1}A') = @", "q", "n"),
    "full row rank": (r"A : q \times m, full row rank", "tr(A'(AA')^{-1}A) = @", "q", "m"),
    "positive": ("a : positive", r"\sqrt{a^2} = @", "a", "-a"),
    "indicator": (r"D : n \times G, indicator; y : n \times 1", r"\sum_{g=1}^G n_g = @", "n", "G"),
    "descending": (r"d : 3 \times 1, descending", r"d_1 @ d_2", r"\ge", "<"),
    "nonzero": ("a : scalar, nonzero", "a^2 @ 0", ">", "<"),
    "binary": ("d_i : binary", r"\sum_{i=1}^n d_i^2 = @", r"\sum_{i=1}^n d_i", "n"),
    "arbitrary": ("model: regression; H : square, arbitrary", "(HH)' = @", "H'H'", "H"),
}
OLS, LINE = "model: regression, intercept, several predictors, p counts columns; ", "model: 1 predictor, intercept; "
SHORT = r"model: regression; Z : n \times q, full column rank; "
TWO, GROUPS = r"a, c : n \times 1; ", r"d_i : binary; "
P_Z, A_C = "Z(Z'Z)^{-1}Z'", r"\sum_{i=1}^n (a_i - \bar a)(c_i - \bar c)"
A_A, C_C = r"\sum_{i=1}^n (a_i - \bar a)^2", r"\sum_{i=1}^n (c_i - \bar c)^2"
SYMMETRIC = r"A : q \times q, symmetric; "
EIGENVALUE = SYMMETRIC + "let g be eigenvalue of A; "
QUANTITIES = {
    "coefficients": (OLS + "let g be coefficients", "g = @X'y", "(X'X)^{-1}", "(X'X)"),
    "slope": (LINE + "let g be slope", "g = @", "S_{xy}/S_{xx}", "S_{xx}/S_{xy}"),
    "intercept": (LINE + "let g be the intercept", r"g = \bar y @ \hat\beta_1 \bar x", "-", "+"),
    "fitted values": (OLS + "let g be fitted values", "g = @y", "H", "(I - H)"),
    "residuals": (OLS + "let g be residuals", "g = @y", "(I - H)", "H"),
    "hat matrix": (OLS + "let G be hat matrix", "GX = @", "X", "0"),
    "residual maker": (OLS + "let G be residual maker", "GX = @", "0", "X"),
    "leverage": (OLS + "let g_i be leverage", r"\sum_{i=1}^n g_i = @", "p", "n"),
    "residual sum of squares": (OLS + "let G be residual sum of squares", "G = y'@y", "(I - H)", "H"),
    "regression sum of squares": (OLS + "let G be regression sum of squares", r"G = y'Hy @ n\bar y^2", "-", "+"),
    "total sum of squares": (OLS + "let G be total sum of squares", r"G = y'y @ n\bar y^2", "-", "+"),
    "R squared": (OLS + "let G be R squared", "G = 1 @ RSS/TSS", "-", "+"),
    "adjusted R squared": (OLS + "let G be adjusted R squared", "G = 1 - (1 - R^2)@/(n - p)", "(n - 1)", "n"),
    "residual variance": (OLS + "let g be residual variance", "g = RSS/@", "(n - p)", "n"),
    "ML variance": (OLS + "let g be ML variance", "g = RSS/@", "n", "(n - p)"),
    "residual standard error": (OLS + "let g be residual standard error", "g^2 = RSS/@", "(n - p)", "n"),
    "degrees of freedom": (OLS + "let g be degrees of freedom", "g = n - @", "p", "1"),
    "F statistic": (LINE + "let G be F statistic", "G = @R^2/(1 - R^2)", "(n - 2)", "(n - 1)"),
    "t statistic": (
        LINE + "let g be t statistic",
        "g = @",
        r"\hat\beta_1/se(\hat\beta_1)",
        r"se(\hat\beta_1)/\hat\beta_1",
    ),
    "errors": (OLS + "let g be errors", "g = y - X@", r"\beta", r"\hat\beta"),
    "error variance": (OLS + "let g be error variance", "E[RSS] = @g", "(n - p)", "n"),
    "ridge estimator": (OLS + "let g be ridge estimator", r"g = (X'X @ \lambda I)^{-1}X'y", "+", "-"),
    "GLS estimator": (
        OLS + r"assume Var(\epsilon) = \sigma^2\Omega; let g be GLS estimator",
        *(r"Var(g) = \sigma^2(X'@X)^{-1}", r"\Omega^{-1}", r"\Omega "),
    ),
    "IV estimator": (OLS + r"Z : n \times p; let g be IV estimator", "g = (@)^{-1}Z'y", "Z'X", "X'Z"),
    "log-likelihood": (
        OLS + "let G be log-likelihood",
        *(r"G = -\frac n2 \log(2\pi\sigma^2) @ \frac{(y - X\beta)'(y - X\beta)}{2\sigma^2}", "-", "+"),
    ),
    "mean": (TWO + "let g be mean of a", r"@g = \sum_{i=1}^n a_i", "n", "(n - 1)"),
    "sample variance": (TWO + "let g be sample variance of a", f"@g = {A_A}", "(n - 1)", "(n + 1)"),
    "sample deviation": (TWO + "let g be sample deviation of a", f"(n - 1)@ = {A_A}", "g^2", "g"),
    "sample covariance": (TWO + "let g be sample covariance of a, c", f"(n - 1)g = @{A_C}", "", "2"),
    "sample correlation": (TWO + "let g be sample correlation of a, c", f"({A_A})({C_C})@ = ({A_C})^2", "g^2", "g"),
    "count": (GROUPS + "let g be count where d = 0", r"g = @\sum_{i=1}^n d_i", "n - ", ""),
    "share": (GROUPS + "let g be share where d = 1", r"@g = \sum_{i=1}^n d_i", "n", ""),
    "ones": (OLS + "let g be ones", "g'y = @", r"n\bar y", r"\bar y"),
    "matrix of ones": (OLS + "let G be matrix of ones", "GG = @G", "n", ""),
    "centring matrix": (OLS + "let G be centring matrix", "tr(G) = @", "n - 1", "n"),
    "eigenvalues": (SYMMETRIC + "let g be eigenvalues of A", r"tr(A) = \sum_{j=1}^q @", "g_j", "g_j^2"),
    "ordered eigenvalues": (SYMMETRIC + "let g_j be ordered eigenvalues of A", "tr(A) @ qg_1", r"\le", r"\ge"),
    "eigenvalue": (SYMMETRIC + "let g_j be eigenvalue of A", r"\det(A) = \prod_{j=1}^q @", "g_j", "g_j^2"),
    "eigenvector": (EIGENVALUE + "let v be eigenvector of A", "v'Av = g@", " v'v", ""),
    "unit eigenvector": (EIGENVALUE + "let v be unit eigenvector of A", "v'AAv = @", "g^2", "g"),
    "singular values": (OLS + "let g_j be singular values of X", r"tr(X'X) = \sum_{j=1}^p @", "g_j^2", "g_j"),
    "unit vector": (OLS + "let g be unit vector for i", "g'Hg = @", "h_{ii}", "1"),
    "projection": (SHORT + "let G be projection on Z", "GZ = @", "Z", "0"),
}
CLAUSES = {
    "of": (OLS + r"a : n \times 1; let g be residuals of a", "g = (I - H)@", "a", "y"),
    "on": (SHORT + "let g be fitted values of y on Z", "g = @y", P_Z, "H"),
    "on a list": (LINE + "let g be slope of x on 1, y", "g = S_{xy}/@", "S_{yy}", "S_{xx}"),
    "on no intercept": (LINE + "let g be slope of y on x", r"g = \sum x_iy_i/@", r"\sum x_i^2", "S_{xx}"),
    "on a constant": (OLS + "let G be residual maker on 1", "tr(G) = n - @", "1", "p"),
    "on a matrix of blocks": (SHORT + "let G be hat matrix on [X \\; Z]", "GZ = @", "Z", "0"),
    "size": ("let G be centring matrix size q", "tr(G) = q@", " - 1", ""),
    "for": (SHORT + "let g be coefficients of y on X, Z for Z", "g = (Z'@Z)^{-1}Z'(I - H)y", "(I - H)", ""),
    "without": (OLS + "let g be coefficients without i", r"y_i - x_i'g = e_i@(1 - h_{ii})", "/", ""),
    "where": (LINE + GROUPS + "let g be mean of y where d = 1", r"g@ = \sum d_iy_i", r"\sum d_i", " n"),
    "weights": (
        LINE + "w_i : positive; let g be slope of y on x weights w",
        r"g = \sum w_ix_iy_i/\sum @x_i^2",
        "w_i",
        "",
    ),
    "penalty": (OLS + "c : positive; let g be coefficients penalty c", "g = (X'X + @I)^{-1}X'y", "c", "2c"),
    "instruments": (OLS + r"Z : n \times p; let g be coefficients instruments Z", "g = (@)^{-1}Z'y", "Z'X", "Z'Z"),
    "subject to": (
        OLS + r"R : q \times p, full row rank; r : q \times 1; let g be coefficients subject to R\beta = r",
        *("Rg = @", "r", r"R\hat\beta"),
    ),
}
SLOPE, SPREAD = r"\hat\beta_1 = \sum x_iy_i/\sum @", r"Var(\hat\beta) = @"
SETTINGS = {
    "regression": ("model: regression", "HH = @", "H", "I"),
    "none": ("model: none; H : square", "(HH)' = @", "H'H'", "H"),
    "intercept": ("model: intercept", r"\sum e_i = @", "0", "1"),
    "no intercept": ("model: 1 predictor, no intercept", SLOPE, "x_i^2", r"(x_i - \bar x)^2"),
    "3 predictors": ("model: 3 predictors, intercept", "tr(H) = @", "4", "3"),
    "several predictors": ("model: several predictors, p counts columns", "tr(H) = @", "p", "2"),
    "coefficients from 0": (
        "model: 2 predictors, coefficients from 0",
        r"\bar y = b_@ + b_1\bar x_1 + b_2\bar x_2",
        "0",
        "1",
    ),
    "coefficients from 1": (
        "model: 2 predictors, coefficients from 1",
        r"\bar y = b_@ + b_2\bar x_2 + b_3\bar x_3",
        "1",
        "2",
    ),
    "observation first": ("model: 3 predictors, no intercept, observation first", "x_{12} = [X]_{@}", "12", "21"),
    "predictor first": ("model: 3 predictors, no intercept, predictor first", "x_{12} = [X]_{@}", "21", "12"),
    "counts predictors": ("model: intercept, p counts predictors", "tr(H) = @", "p + 1", "p"),
    "counts columns": ("model: intercept, k counts columns", "tr(H) = @", "k", "k + 1"),
    "counts observations": (
        "model: regression, T counts observations, k counts columns",
        "tr(I - H) = @",
        "T - k",
        "T",
    ),
    "fixed regressors": ("model: fixed regressors", "E[X'y] = @", r"X'X\beta", r"\beta"),
    "random regressors": ("model: random regressors", r"Var(\hat\beta | X) = @(X'X)^{-1}", r"\sigma^2", r"\sigma "),
    "endogenous regressors": (
        "model: 1 predictor, intercept, endogenous regressors",
        *(r"\operatorname{plim} \hat\beta_1 = \beta_1 @ Cov(x_i, \epsilon_i)/Var(x_i)", "+", "-"),
    ),
    "least squares": ("model: least squares", r"X'X\hat\beta = @", "X'y", "2X'y"),
    "ridge": ("model: ridge", r"\hat\beta = (X'X @ \lambda I)^{-1}X'y", "+", "-"),
    "weights": ("model: weights; W : diagonal, positive definite", r"\hat\beta = (X'@X)^{-1}X'Wy", "W", "W^{-1}"),
    "instruments": (
        r"model: instruments, p counts columns; Z : n \times p",
        r"\hat\beta_{IV} = (@)^{-1}Z'y",
        "Z'X",
        "Z'Z",
    ),
    "restrictions": (r"model: restrictions; R : q \times p; assume R\beta = r", r"E[R\hat\beta] = @", "r", "2r"),
    "likelihood": ("model: regression, likelihood", r"\hat\sigma^2 = RSS/@", "n", "(n + 1)"),
    "omitted variables": (
        r"model: omitted variables; model y = X\beta + Z\gamma + u",
        *(r"E[\hat\beta] = \beta@", r" + (X'X)^{-1}X'Z\gamma", ""),
    ),
    "mean-zero errors": ("model: mean-zero errors", r"E[\hat\beta] = @", r"\beta", "0"),
    "homoskedastic errors": ("model: homoscedastic errors", SPREAD, r"\sigma^2(X'X)^{-1}", r"\sigma^2X'X"),
    "heteroskedastic errors": (
        LINE + "model: heteroskedastic errors",
        r"Var(\bar y) = @",
        r"\sum\sigma_i^2/n^2",
        r"\sigma^2/n",
    ),
    "uncorrelated errors": ("model: uncorrelated errors", r"Var(\bar y) = \sigma^2@", "/n", ""),
    "normal errors": ("model: normal errors", r"\hat y \sim N(X\beta, \sigma^2 @)", "H", "I"),
    "full rank": ("model: full rank, p counts columns", "rank(X) = @", "p", "n"),
    "centred predictors": (LINE + "model: centered predictors", r"\hat\beta_0 = @", r"\bar y", "0"),
    "centred response": (LINE + "model: centred response", r"\hat\beta_0 = @\hat\beta_1\bar x", "-", ""),
    "orthonormal design": ("model: orthonormal design", r"\hat\beta = @X'y", "", "2"),
    "zero slopes": (LINE + "model: zero slopes", r"E[\hat\beta_1] = @", "0", r"\beta_0"),
    "iid rows": ("model: iid rows, random regressors", r"\operatorname{plim} \hat\beta = @", r"\beta", "0"),
    "stationary": (
        r"model: none, stationary; assume u_t = \rho u_{t-1} + e_t; assume Var(e_t) = \tau^2",
        r"Var(u_t) = \tau^2/(@)",
        r"1 - \rho^2",
        r"1 - \rho",
    ),
}
FORMS = {
    "let": ("let G = X'X", r"G\hat\beta = @", "X'y", "2X'y"),
    "let with an index": (LINE + r"let c_i = (x_i - \bar x)/S_{xx}", r"\sum c_ix_i = @", "1", "0"),
    "let with an argument": ("let f(t) = t^2", "f(a + 1) = a^2 + @ + 1", "2a", "a"),
    "let makes a claim of the text's own": (OLS + r"let W = Var(\hat y)", r"W = \sigma^2 @", "H", "I"),
    "define": ("define G = X'X", r"G\hat\beta = @", "X'y", "2X'y"),
    "assume an equation": (LINE + r"assume \bar x = 0", SLOPE, "x_i^2", "x_i"),
    "assume an inequality": ("a, b : scalar; assume a > b", "a + 1 @ b", ">", "<"),
    "assume a law": (r"assume z \sim N(1, 4)", "E[z^2] = @", "5", "4"),
    "assume an independence": (r"a, c : scalar, random; assume a \perp c", "Cov(a, c) = @", "0", "Var(a)"),
    "assume a moment": (OLS + r"assume Var(\epsilon) = \sigma^2\Omega", r"Var(X'y) = \sigma^2X'@X", r"\Omega ", ""),
    "assume a property": ("assume A : symmetric", "A' = @", "A", "-A"),
    "suppose": (OLS + "suppose CX = 0", "CH = @", "0", "C"),
    "given": (OLS + "given CX = 0", "CH = @", "0", "C"),
    "model equation": (r"model y_i = \beta_0 + \beta_1x_i + u_i", "tr(H) = @", "2", "1"),
    "a property of a formula": (r"A, B : n \times n; AB : symmetric", "B'A' = @", "AB", "BA"),
    "solves": (OLS + r"c : p \times 1; c : solves X'Xc = X'y", "Xc = @", "Hy", "y"),
    "SVD": (
        OLS + r"U : n \times p; d : p \times 1; V : p \times p; let D = diag(d); U, d, V : SVD of X",
        "X'X = @",
        "VD^2V'",
        "VDV'",
    ),
    "QR": (OLS + r"Q : n \times p; R : p \times p; Q, R : QR of X", "X'X = @", "R'R", "RR'"),
    "eigendecomposition": (
        r"A, T : q \times q; \lambda : q \times 1; T, \lambda : eigendecomposition of A",
        r"T'AT = @",
        r"diag(\lambda)",
        "A",
    ),
    "let a usual function": (OLS + r"let se(\hat\beta_1) = 2\sigma", r"se(\hat\beta_1)^2 = @\sigma^2", "4", "2"),
    "a column of a declared matrix": (
        r"U : n \times q, orthonormal columns",
        r"\sum_{j=1}^q \mathbf{u}_{(j)}\mathbf{u}_{(j)}' = @",
        "UU'",
        "2UU'",
    ),
    "a sum within a group": (
        r"model: none; D : n \times G, indicator; y : n \times 1",
        r"\sum_{g=1}^G \sum_{j=1}^{n_g} y_{gj} = @\sum_{i=1}^n y_i",
        "",
        "G",
    ),
    "a note": ('A : symmetric "as in the lecture; see p. 3"', "A' = @", "A", "-A"),
}
TABLES = {"form": FORMS | SHAPES | PROPERTIES, "quantity": QUANTITIES, "clause": CLAUSES, "model": SETTINGS}
PAIRS = {f"{kind}: {name}": row for kind, table in TABLES.items() for name, row in table.items()}


@pytest.mark.parametrize(("declared", "claim", "right", "wrong"), PAIRS.values(), ids=PAIRS)
def test_a_declaration_decides_a_claim_and_its_near_miss(declared, claim, right, wrong):
    for format in COMMENTS:
        reports = [
            report_of(f":: {declared}", f"${claim.replace('@', part)}$", format=format) for part in (right, wrong)
        ]
        assert [(report.verdict, report.steps[-1].status == "given") for report in reports] == [
            ("correct", False),
            ("wrong", False),
        ]
        assert [step.line for step in reports[1].steps if step.status == "wrong"] == [2]


def test_every_word_of_the_language_has_a_row():
    assert set(forms.QUANTITIES) == set(QUANTITIES)
    assert set(forms.PROPERTIES) - {*SHAPES, *PROPERTIES} == {"unknown"}
    assert {*forms.CHOICES, *forms.METHODS, *forms.HYPOTHESES} - set(SETTINGS) == {"not stated", "correlated errors"}


MODEL = r":: model y = X\beta + \epsilon"
SIMPLE = r":: model y_i = \beta_0 + \beta_1x_i + \epsilon_i"
CENTRED, USUAL = r"$\hat\beta_0 = \bar y$", r"$Var(\hat\beta) = \sigma^2(X'X)^{-1}$"
CRITERION = r"$$\frac{\partial}{\partial t}(t - a)^2 = 2(t - a)$$"

# Lines with one hole; then what fills it and the status of each formula, for a case and for its near miss.
ROLES = {
    "skip": ([MODEL, "@", "$HH = I$", "$H' = H$"], ":: skip", "given proved", "", "wrong proved"),
    "skip takes one formula": ([MODEL, ":: skip", "$HH = I$", "$H' = @$"], "H", "given proved", "I", "given wrong"),
    "maybe": ([MODEL, ":: maybe", "$HH = @$"], "H", "proved", "I", "undecided"),
    "maybe with a formula": ([MODEL, ":: maybe HH = @"], "H", "proved", "I", "undecided"),
    "claim": ([MODEL, "@", "$G = X'X$"], ":: claim", "undecided", ":: define", "given"),
    "claim with a formula": ([MODEL, ":: claim HH = @"], "H", "proved", "I", "wrong"),
    "define": ([MODEL, ":: define", "$H = X'X$", r"$H\hat\beta = @$"], "X'y", "given proved", "2X'y", "given wrong"),
    "assume": ([SIMPLE, "@", r"$\bar x = 0$", CENTRED], ":: assume", "given proved", ":: claim", "wrong carried"),
    "suppose": ([SIMPLE, ":: suppose", r"$\bar x = 0$", "@", CENTRED], "", "given proved", ":: end", "given undecided"),
    "given": ([MODEL, ":: given", "$@$"], "CX = 0", "given", r"\hat\beta = X'y", "wrong"),
    "rule": ([MODEL, ":: rule", "$Var(AX) = A Var(X) @$"], "A'", "proved", "A", "wrong"),
    "left": ([MODEL, ":: left HH", "$= @$"], "H", "proved", "I", "wrong"),
    "solve": (
        [":: model: regression", ":: solve", r"$$X'(y - X\beta) = 0$$", r"$$\beta = @X'y$$"],
        "(X'X)^{-1}",
        "proved proved",
        "",
        "proved wrong",
    ),
    "after": ([MODEL, ":: after @: skip", "$H' = H$ and $HH = I$"], "1", "proved given", "0", "given wrong"),
    "after, a hypothesis": (
        [SIMPLE, r":: after @: assume \bar x = 0", f"{CENTRED}", r"$\bar e = 0$"],
        "0",
        "proved proved",
        "1",
        "wrong proved",
    ),
    "unknown": ([MODEL, "@", "$HH = I$"], ":: H : unknown", "undecided", "", "wrong"),
    "not stated": (["@", "$AB = BA$"], ":: model: not stated", "undecided", ":: A, B : square", "wrong"),
    "correlated errors": ([MODEL, ":: model: @ errors", USUAL], "correlated", "undecided", "uncorrelated", "proved"),
    "unread errors": ([MODEL, ':: unread errors "they drift"', "@"], USUAL, "undecided", "$HH = H$", "proved"),
    "unread regressors": ([MODEL, ':: unread regressors "they lag"', "@"], USUAL, "undecided", "$HH = H$", "proved"),
    "unread columns": (
        [MODEL, ':: unread columns "they overlap"', "@"],
        "$HH = H$",
        "undecided",
        "$(X'X)' = X'X$",
        "proved",
    ),
    "unread intercept": (
        [SIMPLE, ':: unread intercept "it is known"', "@"],
        CENTRED,
        "undecided",
        "$(2a)^2 = 4a^2$",
        "proved",
    ),
    "unread sample": ([SIMPLE, ':: unread sample "it is balanced"', "@"], CENTRED, "undecided", "$HH = H$", "proved"),
    "unread fit": ([MODEL, ':: unread fit "by medians"', "@"], "$X'e = 0$", "undecided", "$(X'X)' = X'X$", "proved"),
    "unread model": ([MODEL, ':: unread model "a probit"', "@"], "$X'e = 0$", "undecided", "$(X'X)' = X'X$", "proved"),
}
SYMMETRIC, SQUARE, SYMMETRY = ":: A : symmetric", ":: A : square", "$A' = A$"
SCOPES = {
    "from its place": (
        [SIMPLE, "@", CENTRED, r":: assume \bar x = 0", CENTRED],
        ":: skip",
        "given proved",
        "",
        "wrong proved",
    ),
    "to the end of its problem": (
        [":: problem", SYMMETRIC, SYMMETRY, "@", SQUARE, SYMMETRY],
        "",
        "proved proved",
        ":: problem",
        "proved wrong",
    ),
    "through a section": (
        [":: problem", SYMMETRIC, SYMMETRY, "@", SQUARE, SYMMETRY],
        ":: section",
        "proved proved",
        ":: problem",
        "proved wrong",
    ),
    "before the first problem, for all": (
        ["@", SYMMETRIC, ":: problem", SYMMETRY, ":: problem", SYMMETRY],
        "",
        "proved proved",
        ":: A : square; problem",
        "wrong wrong",
    ),
    "a meaning before the first problem": (
        [":: let G = X'X", ":: problem", "$G' = G$", ":: problem", r"$G\hat\beta = @$"],
        "X'y",
        "proved proved",
        "2X'y",
        "proved wrong",
    ),
    "assume outlasts end": (
        [SIMPLE, r":: @ \bar x = 0", CENTRED, ":: end", CENTRED],
        "assume",
        "proved proved",
        "suppose",
        "proved undecided",
    ),
    "a supposed property": (
        [SQUARE, ":: suppose A : symmetric", SYMMETRY, "@", SYMMETRY],
        "",
        "proved proved",
        ":: end",
        "proved undecided",
    ),
    "a supposed setting": (
        [SIMPLE, ":: suppose model: centred predictors", CENTRED, "@", CENTRED],
        "",
        "proved proved",
        ":: end",
        "proved undecided",
    ),
}
# The words say one thing, and a declaration another.
OVERRULED = {
    "a meaning": (
        ["@", "SSE is the explained sum of squares, so $R^2 = SSE/SST$."],
        "",
        "proved",
        ":: let SSE be residual sum of squares",
        "wrong",
    ),
    "a property": (["@", "Let $A$ be symmetric.", SYMMETRY], "", "given proved", SQUARE, "wrong"),
    "a setting": (
        ["@", "The regression has no intercept.", r"$\sum e_i = 0$"],
        ":: model: intercept",
        "proved",
        "",
        "wrong",
    ),
    "a role": ([MODEL, "@", "It is not true that $HH = I$."], "", "undecided", ":: claim", "wrong"),
    "words that were not understood": (
        [MODEL, "@", "The errors fan out with income.", USUAL],
        "",
        "undecided",
        ":: model: homoskedastic errors",
        "proved",
    ),
    "only those on its subject": (
        [MODEL, ":: assume CX = 0", "@", USUAL],
        "The errors fan out with income.",
        "undecided",
        "",
        "proved",
    ),
}
SEQUENCES = ROLES | SCOPES | OVERRULED


@pytest.mark.parametrize("format", COMMENTS)
@pytest.mark.parametrize(("lines", "case", "expected", "near_miss", "other"), SEQUENCES.values(), ids=SEQUENCES)
def test_the_status_of_each_formula(lines, case, expected, near_miss, other, format):
    found = [statuses(*(line.replace("@", part) for line in lines), format=format) for part in (case, near_miss)]
    assert found == [expected, other]


@pytest.mark.parametrize(
    ("format", "heading"), [("tex", r"\section*{Problem %d}"), ("md", "## Problem %d"), ("txt", "Problem %d")]
)
def test_a_heading_ends_a_problem(format, heading):
    lines = [heading % 1, "", SYMMETRIC, SYMMETRY, "", heading % 2, "", SQUARE, SYMMETRY]
    assert statuses(*lines, format=format) == "proved wrong"


# One that can be read, one that cannot, and part of what is said of that.
FAULTY = [
    ("A : symmetric", "A : symetric", "symmetric"),
    ("A : symmetric", "A is symmetric", "a declaration opens with"),
    ("A : symmetric", "A + B : square", "only symbols"),
    ("A : symmetric", "A :", "property"),
    (r"A : q \times q", r"A : q \times", "missing"),
    ("model: intercept", "model: intersept", "intercept"),
    ("let G = X'X", "let G", "states nothing"),
    ("let G = X'X", "let G + 1 = X'X", "only a name"),
    ("let G = X'X", "let G = (X'X", "cannot be read"),
    ("let g be residuals", "let g be residue", "residuals"),
    ("let g be residuals of y", "let g be residuals of", "quantity"),
    ("assume CX = 0", "assume CX", "states nothing"),
    ("assume CX = 0", "assume CX =", "missing"),
    ("assume CX = 0", "assume the data are nice", "cannot be read"),
    ("unread errors", "unread weather", "subject"),
    ("A : symmetric; B : square", "A : symmetric; B : sqare", "square"),
    ("after 1: A : symmetric", "after 2: A : symmetric", "no formula follows"),
    ("claim", "after 1: claim", "no formula follows"),
    ("end", "", "a declaration opens with"),
]


@pytest.mark.parametrize("format", COMMENTS)
@pytest.mark.parametrize(("good", "bad", "cause"), FAULTY)
def test_one_that_cannot_be_read_is_an_error_at_its_line(good, bad, cause, format):
    readable, faulty = (
        report_of("$H' = H$", "", f":: {each}", "$(X'X)' = X'X$", format=format) for each in (good, bad)
    )
    assert (readable.verdict, faulty.verdict) == ("correct", "incomplete")
    (step,) = (step for step in faulty.steps if step.status not in ACCEPTED)
    assert (step.status, step.line) == ("unreadable", 3) and cause in step.message


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("let g be mean of y", "let g be mean"),
        ("let G = X'X", "let G = XX"),
        ("let g be errors", "let g be errors of y"),
    ],
)
def test_a_meaning_that_has_no_value_is_undecided_at_its_line(good, bad):
    assert [statuses(MODEL, f":: {each}", "$H' = H$") for each in (good, bad)] == ["proved", "undecided proved"]


@pytest.mark.parametrize(
    "declare", ["A : symmetric", ["A : square", "A : symmetric"], "% A remark.\n% betahat: A : symmetric"]
)
def test_the_callers_declarations_hold_in_every_problem(declare):
    lines = ["## Problem 1", SYMMETRY, "## Problem 2", SYMMETRY]
    assert [report_of(*lines, declare=each).verdict for each in (declare, "A : square")] == ["correct", "wrong"]


def test_one_of_the_callers_that_cannot_be_read_is_refused():
    with pytest.raises(BetahatError, match="symetric"):
        check(SYMMETRY, declare="A : symetric")


@pytest.mark.parametrize(
    ("lines", "worded", "strict"),
    [
        ([SIMPLE, "The predictors are centred.", CENTRED], "correct", "wrong"),
        ([SIMPLE, ":: model: centred predictors", CENTRED], "correct", "correct"),
        ([MODEL, "It is not true that $HH = I$."], "incomplete", "wrong"),
        ([MODEL, "The errors fan out with income.", USUAL], "incomplete", "correct"),
        (["$HH = H$"], "correct", "correct"),
    ],
)
def test_strict_reads_no_words(lines, worded, strict):
    assert [report_of(*lines, strict=each).verdict for each in (False, True)] == [worded, strict]


def test_a_result_names_the_declaration_that_it_rests_on():
    report = report_of(":: B : idempotent", SYMMETRIC, SYMMETRY)
    assert [(each.text, each.stated, each.line) for each in report.assumes] == [("A is symmetric", True, 2)]


# The last line is not accepted. With its fix written above it, it is.
FIXED = {
    "a condition": [SIMPLE, CENTRED],
    "a condition on a matrix": [MODEL, r":: C : q \times n", "$CH = 0$"],
    "a supposition that has ended": [SIMPLE, r":: suppose \bar x = 0", CENTRED, ":: end", CENTRED],
    "a formula that is denied": [MODEL, "$H' = H$", "It is not true that $HH = I$."],
    "a formula that cannot be read": [MODEL, "$H' = H$", r"$HH = \nonsense{H}$"],
    "a relation that we do not decide": [MODEL, "$H' = H$", r"$H \subset I$"],
    "an equation being solved": [r"For least squares, $J(\beta) = \|y - X\beta\|^2$.", "", r"So $X'X\beta = X'y$."],
    "the columns": [MODEL, ':: unread columns "they overlap"', "$HH = H$"],
}
# Here the fix has a gap, or there is none.
OPEN = {
    "a result with nothing to compare": [MODEL, r"So the answer is $V = \sigma^2X'X$."],
    "words that were not understood": [MODEL, "The errors fan out with income.", USUAL],
    "a slip": [MODEL, "$(X'y)' = Xy'$"],
    "a slip that is carried": [MODEL, r"$\hat\beta = X^{-1}y = X^{-1}(X\beta + \epsilon)$"],
    "no left side": ["$= H$"],
    "a faulty declaration": [":: A : symetric", "$H' = H$"],
}


@pytest.mark.parametrize("lines", (FIXED | OPEN).values(), ids=FIXED | OPEN)
def test_only_a_step_that_is_not_accepted_says_what_it_needs(lines):
    steps = report_of(*lines).steps
    assert any(step.needs for step in steps)
    assert [bool(step.needs) for step in steps] == [step.status not in ACCEPTED for step in steps]


@pytest.mark.parametrize("format", COMMENTS)
@pytest.mark.parametrize("lines", FIXED.values(), ids=FIXED)
def test_the_fix_settles_the_step(lines, format):
    step = report_of(*lines, format=format).steps[-1]
    assert step.status not in ACCEPTED and step.fix and "…" not in step.fix
    assert report_of(*lines[:-1], step.fix, lines[-1], format=format).verdict == "correct"


def test_the_shape_of_an_indexed_symbol_is_that_of_each_member():
    declared = r":: v_j : p \times 1; c : scalar"
    report = report_of(declared, "$$v_j'X'Xv_j = (Xv_j)'(Xv_j)$$", "$$X'X(cv_j) = cX'Xv_j$$")
    assert [step.status for step in report.steps[-2:]] == ["proved", "proved"]
    assert "[p×p]" not in str(report_of(declared, "$$X'Xv_j = cv_j$$"))
