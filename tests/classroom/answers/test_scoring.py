"""Each row is an answer, the share of the points that it earns, and whether a person must read it."""

from fractions import Fraction
from functools import cache

import pytest

from betahat.classroom.assignments.assignment import _loaded
from betahat.classroom.marking import mark

W = "(X'X)^{-1}"
P = f"X{W}X'"
B = r"\hat\beta"
S = r"\sum_{i=1}^n"
ORIGIN = "model = { k = 1 }\n" + r"given = '\tilde\beta_1 = \sum x_i y_i / \sum x_i^2'" + "\n"
MEAN = r"$E[\tilde\beta_1] = \sum x_i E[y_i]/\sum x_i^2 = "
SPLIT = r"$\sum (y_i - \bar y)^2 = \sum (\hat y_i - \bar y)^2 + \sum e_i^2 + 2\sum e_i(\hat y_i - \bar y)$. "
CROSS = r"(\hat\beta_0 - \bar y)\sum e_i + \hat\beta_1\sum x_i e_i"
RIDGE = r"(X'X + \lambda I)^{-1}"
MOMENTS = r"$E[\hat y] = HE[y] = HX\beta = X\beta$ and $Var(\hat y) = H Var(y) H' = \sigma^2 HH' = \sigma^2 H$."
PROBLEMS = {
    "idempotent": "claim = 'HH = H'",
    "symmetric": "claim = '''H' = H'''",
    "both": "claim = ['''H' = H''', 'H^2 = H']",
    "unbiased": rf"claim = 'E[{B}] = \beta'",
    "variance": rf"claim = '''\operatorname{{Var}}({B}) = \sigma^2 {W}'''",
    "maker": "claim = '(I - H)(I - H) = I - H'",
    "maker with a fact": "claim = '(I - H)(I - H) = I - H'\nfacts = ['HH = H']",
    "orthogonal": "claim = '''X'e = 0'''",
    "trace": r"claim = '\operatorname{tr}(H) = p'",
    "ols": f"claim = '''{B} = {W}X'y'''",
    "sxx": rf"claim = '{S} (x_i - \bar x)^2 = {S} x_i^2 - n\bar x^2'" + "\nmodel = { k = 1 }",
    "deviations": rf"claim = '{S} (x_i - \bar x) = 0'" + "\nmodel = { k = 1 }",
    "slope": rf"claim = '{B}_1 = S_{{xy}}/S_{{xx}}'" + "\nmodel = { k = 1 }",
    "slope mean": rf"claim = 'E[{B}_1] = \beta_1'" + "\nmodel = { k = 1 }",
    "explained": rf"claim = 'ESS = {B}_1^2 S_{{xx}}'" + "\nmodel = { k = 1 }",
    "expand": r"claim = '''(y - X\beta)'(y - X\beta) = y'y - 2\beta'X'y + \beta'X'X\beta'''",
    "ridge": r"given = ['\lambda > 0', '''\tilde\beta = (X'X + \lambda I)^{-1}X'y''']"
    + "\n"
    + r"claim = '''E[\tilde\beta] = (X'X + \lambda I)^{-1}X'X\beta'''",
    "residual sum": f"claim = '''RSS = y'y - {B}'X'y'''",
    "fit and residuals": r"claim = '''\hat y'e = 0'''",
    "shift": r"claim = '\sum (y_i - c)^2 = \sum (y_i - \bar y)^2 + n(\bar y - c)^2'" + "\nmodel = { k = 1 }",
    "fitted variance": r"claim = 'Var(\hat y) = \sigma^2 H'",
    "leverage": r"claim = '''E[e'e] = (n - p)\sigma^2'''" + "\nfacts = ['HH = H']",
    "shortcut": rf"claim = '\sum (y_i - \hat y_i)^2 = S_{{yy}} - {B}_1 S_{{xy}}'" + "\nmodel = { k = 1 }",
    "anova": r"claim = '\sum (y_i - \bar y)^2 = \sum (\hat y_i - \bar y)^2 + \sum e_i^2'" + "\nmodel = { k = 1 }",
    "origin": ORIGIN + r"find = 'E[\tilde\beta_1]'",
    "origin in terms": ORIGIN + r"find = 'E[\tilde\beta_1]'" + "\n" + r"in_terms_of = ['\beta_0', '\beta_1', 'x_i']",
    "bias": r"given = ['\lambda > 0', '''\tilde\beta = (X'X + \lambda I)^{-1}X'y''']"
    + "\n"
    + r"find = 'E[\tilde\beta] - \beta'",
    "law": r"claim = '\hat y \sim N(X\beta, \sigma^2 H)'" + '\nmodel = { errors = "normal" }',
    "limit": r"given = ['''plim X'X/n = Q''', '''plim X'\epsilon/n = 0''']"
    + f"\nclaim = 'plim {B} = \\beta'"
    + '\nmodel = { regressors = "random" }',
    "milestones": r"claim = '''E[e'e] = (n - p)\sigma^2'''"
    + "\n"
    + r"milestones = [{ statement = 'e = (I - H)\epsilon', points = 8 }, { statement = 'tr(H) = p', points = 12 }]",
    "bounds": r"claim = '0 \le h_{ii} \le 1'",
    "positive": r"claim = '''v'X'Xv \ge 0'''" + "\ngiven = '$v$ is a $p \\times 1$ vector'",
}
SURE, REVIEW = False, True
GRADIENT = r"Let $S(\beta) = (y - X\beta)'(y - X\beta)$. Then $\frac{\partial S}{\partial \beta} = "

CASES = [
    # Complete, by several routes.
    ("idempotent", f"$HH = {P}{P} = {P} = H$", 1, SURE),
    ("idempotent", f"$H^2 = {P}{P} = H$", 1, SURE),
    ("idempotent", f"We show that $HH = H$. Indeed $HH = {P}{P} = X{W}IX' = H$. So $HH = H$.", 1, SURE),
    ("idempotent", f"$H = {P} = {P}{P} = HH$", 1, SURE),
    ("idempotent", f"$${P}{P} = X{W}X' = H$$", 1, SURE),
    ("idempotent", f"Let $P = {P}$. Then $PP = {P}{P} = {P} = P$.", 1, SURE),
    ("idempotent", f"$$HH = {P}{P}$$ $$HH = {P}$$ $$HH = H$$", 1, SURE),
    ("idempotent", f"$HX = {P}X = X$, so $HH = H{P} = {P} = H$.", 1, SURE),
    ("idempotent", f"$HH - H = {P}{P} - {P} = 0$", 1, SURE),
    ("symmetric", f"$H' = ({P})' = X({W})'X' = {P} = H$", 1, SURE),
    ("both", f"$H' = ({P})' = {P} = H$ and $HH = {P}{P} = H$", 1, SURE),
    ("unbiased", rf"$E[{B}] = E[{W}X'y] = {W}X'E[y] = {W}X'X\beta = \beta$", 1, SURE),
    ("unbiased", rf"$E[{B}] = E[{W}X'(X\beta + \epsilon)] = \beta + {W}X'E[\epsilon] = \beta$", 1, SURE),
    (
        "unbiased",
        rf"${B} = {W}X'(X\beta + \epsilon) = \beta + {W}X'\epsilon$, so $E[{B}] = \beta + {W}X'E[\epsilon] = \beta$",
        1,
        SURE,
    ),
    ("unbiased", rf"$E[{B} \mid X] = {W}X'E[y \mid X] = {W}X'X\beta = \beta$", 1, SURE),
    ("unbiased", rf"Let $A = {W}X'$. Then $E[{B}] = E[Ay] = AE[y] = AX\beta = \beta$.", 1, SURE),
    ("unbiased", rf"$E[{B}] = {W}X'E[y] = {W}X'X\beta$. Also $\beta = {W}X'X\beta$.", 1, SURE),
    ("variance", rf"$Var({B}) = {W}X' Var(y) X{W} = \sigma^2 {W}X'X{W} = \sigma^2{W}$", 1, SURE),
    ("variance", rf"$Var({B}) = {W}X' Var(y) X{W} = {W}X'(\sigma^2 I)X{W} = {W}\sigma^2$", 1, SURE),
    ("maker with a fact", "$(I - H)(I - H) = I - 2H + HH = I - H$", 1, SURE),
    ("maker", "$(I - H)(I - H) = I - 2H + HH = I - H$", 1, SURE),
    ("maker", f"$HH = {P}{P} = H$, so $(I - H)(I - H) = I - 2H + HH = I - H$", 1, SURE),
    ("orthogonal", rf"$X'e = X'(y - X{B}) = X'y - X'X{W}X'y = X'y - X'y = 0$", 1, SURE),
    ("orthogonal", rf"$e'X = (y - X{B})'X = y'X - y'X{W}X'X = 0$", 1, SURE),
    ("trace", f"$tr(H) = tr({P}) = tr({W}X'X) = tr(I_p) = p$", 1, SURE),
    ("sxx", rf"${S}(x_i - \bar x)^2 = {S} x_i^2 - 2\bar x{S} x_i + n\bar x^2 = {S} x_i^2 - n\bar x^2$", 1, SURE),
    ("sxx", r"$S_{xx} = \sum_j (x_j^2 - 2x_j\bar x + \bar x^2) = \sum_j x_j^2 - 2n\bar x^2 + n\bar x^2$", 1, SURE),
    ("deviations", rf"${S}(x_i - \bar x) = {S} x_i - n\bar x = n\bar x - n\bar x = 0$", 1, SURE),
    (
        "expand",
        r"$(y - X\beta)'(y - X\beta) = y'y - y'X\beta - \beta'X'y + \beta'X'X\beta"
        r" = y'y - 2\beta'X'y + \beta'X'X\beta$",
        1,
        SURE,
    ),
    ("ridge", r"$E[\tilde\beta] = (X'X + \lambda I)^{-1}X'E[y] = (X'X + \lambda I)^{-1}X'X\beta$", 1, SURE),
    ("positive", r"$v'X'Xv = (Xv)'(Xv) = \|Xv\|^2 \ge 0$", 1, SURE),
    ("ols", GRADIENT + rf"-2X'y + 2X'X\beta = 0$, so $X'X{B} = X'y$ and ${B} = {W}X'y$.", 1, SURE),
    ("ols", GRADIENT + rf"-2X'y + 2X'X\beta$. Set it to zero: $$X'X\beta = X'y$$ $$\beta = {W}X'y$$", 1, SURE),
    (
        "slope",
        r"Let $Q(\beta_0, \beta_1) = \sum (y_i - \beta_0 - \beta_1 x_i)^2$. Set the derivatives to zero:"
        r"$$\frac{\partial Q}{\partial \beta_0} = -2\sum (y_i - \beta_0 - \beta_1 x_i) = 0$$"
        r"$$\frac{\partial Q}{\partial \beta_1} = -2\sum x_i(y_i - \beta_0 - \beta_1 x_i) = 0$$"
        rf"$${B}_0 = \bar y - {B}_1 \bar x$$ $${B}_1(\sum x_i^2 - n\bar x^2) = \sum x_i y_i - n\bar x\bar y$$"
        rf"$${B}_1 = S_{{xy}}/S_{{xx}}$$",
        1,
        SURE,
    ),
    (
        "slope mean",
        rf"${B}_1 = \frac{{\sum (x_i - \bar x) y_i}}{{S_{{xx}}}}$"
        rf", so $E[{B}_1] = \frac{{\sum (x_i - \bar x)E[y_i]}}{{S_{{xx}}}}"
        r" = \frac{\sum (x_i - \bar x)(\beta_0 + \beta_1 x_i)}{S_{xx}} = \beta_1$",
        1,
        SURE,
    ),
    ("variance", rf"$Var({B}) = {W}X'(\sigma^2 I)X{W} = \sigma^2{W}$", 1, SURE),
    (
        "explained",
        rf"$ESS = \sum(\hat y_i - \bar y)^2 = \sum({B}_0 + {B}_1 x_i - \bar y)^2 = \sum({B}_1(x_i - \bar x))^2"
        rf" = {B}_1^2 S_{{xx}}$",
        1,
        SURE,
    ),
    # Terse, once the outer names are opened. Beside each, a line that only looks like it.
    ("orthogonal", f"$X'e = X'y - X'X{B} = 0$", 1, SURE),
    ("orthogonal", "$X'e = X'(I - H)y = (X' - X'H)y = 0$", 1, SURE),
    ("orthogonal", r"$X'e = X'(y - \hat y) = 0$", Fraction(1, 4), SURE),
    ("orthogonal", "$X'e = (e'X)' = 0$", None, REVIEW),
    ("residual sum", f"$RSS = (y - X{B})'(y - X{B}) = y'y - 2{B}'X'y + {B}'X'X{B} = y'y - {B}'X'y$", 1, SURE),
    ("residual sum", f"$RSS = (y - X{B})'(y - X{B}) = y'y - {B}'X'y$", Fraction(1, 4), SURE),
    ("fit and residuals", r"$\hat y'e = y'H'(I - H)y = y'(H - HH)y = 0$", 1, SURE),
    ("fit and residuals", r"$\hat y'e = e'\hat y = 0$", None, REVIEW),
    ("maker", f"$(I - H)(I - H) = I - 2H + HH = I - 2H + {P}{P} = I - 2H + H = I - H$", 1, SURE),
    # A middle line that is only one side of the claim in other words.
    ("deviations", r"$\sum (x_i - \bar x) = -\sum (\bar x - x_i) = 0$", None, REVIEW),
    ("sxx", r"$\sum (x_i - \bar x)^2 = \sum (x_i^2 - \bar x^2) = \sum x_i^2 - n\bar x^2$", None, REVIEW),
    ("sxx", r"$\sum (x_i - \bar x)^2 = \sum x_i (x_i - \bar x) = \sum x_i^2 - n\bar x^2$", 1, SURE),
    ("expand", r"$(y - X\beta)'(y - X\beta) = \|y - X\beta\|^2 = y'y - 2\beta'X'y + \beta'X'X\beta$", None, REVIEW),
    (
        "shift",
        r"$\sum (y_i - c)^2 = \sum ((y_i - \bar y)^2 + (\bar y - c)^2) = \sum (y_i - \bar y)^2 + n(\bar y - c)^2$",
        None,
        REVIEW,
    ),
    # Restated, assumed, defined, padded.
    ("idempotent", "$HH = H$", 0, SURE),
    ("idempotent", "$H = H^2$", 0, SURE),
    ("idempotent", r"$HH = H \cdot H = H^2 = HH + 0 = HI = H$", 0, SURE),
    ("idempotent", "$HH - H = 0$, so $HH = H$.", 0, SURE),
    ("idempotent", "Assume that $HH = H$. Then $HH = H$.", 0, SURE),
    ("idempotent", "Let $A = HH$. Then $HH = A = H$.", 0, SURE),
    ("idempotent", f"Let $P = {P}$. Then $PP = P$.", 0, SURE),
    ("idempotent", f"$H = {P}$. So $HH = H$.", 0, SURE),
    ("idempotent", "$H' = H$, $tr(H) = p$ and $(X'X)' = X'X$. So $HH = H$.", 0, SURE),
    ("idempotent", "Let $H = I$. Then $HH = II = I = H$.", 0, SURE),
    ("unbiased", rf"Define $E[{B}] = \beta$.", 0, SURE),
    ("unbiased", rf"$HH = {P}{P} = H$ and $X'e = 0$. Hence $E[{B}] = \beta$.", 0, REVIEW),
    ("unbiased", rf"Let $c = E[{B}]$. Then $c = \beta$.", 0, SURE),
    ("maker with a fact", "$(I - H)(I - H) = I - H$", 0, SURE),
    ("sxx", rf"${S}(x_i - \bar x)^2 = {S} x_i^2 - n\bar x^2$", 0, SURE),
    ("sxx", rf"${S}(x_i - \bar x)^2 = \sum_j (x_j - \bar x)^2 = -n\bar x^2 + {S} x_i^2$", 0, SURE),
    ("ols", rf"${B} = {W}X'y$", 0, SURE),
    ("ols", rf"Let ${B} = {W}X'y$. Then ${B} = {W}X'y$.", 0, SURE),
    ("positive", r"$v'X'Xv \ge 0$", 0, SURE),
    ("bounds", r"$0 \le h_{ii} \le 1$", 0, SURE),
    ("idempotent", "", 0, SURE),
    ("both", f"$H' = H$ and $HH = {P}{P} = H$", Fraction(1, 2), SURE),
    ("maker with a fact", "Let $M = I - H$. Then $MM = M$.", 0, SURE),
    # Leaps.
    ("maker with a fact", "$(I - H)(I - H) = (I - H)'(I - H) = I - H$", None, REVIEW),
    ("unbiased", rf"$E[{B}] = E[{B} - \beta] + \beta = \beta$", None, REVIEW),
    ("ols", GRADIENT + rf"0$. As $\hat y = X{B}$, we get ${B} = {W}X'y$.", 0, REVIEW),
    ("idempotent", "$HX = X$, so $HH = H$.", 0, REVIEW),
    ("idempotent", f"$HH = {P} = H$", None, REVIEW),
    ("idempotent", "$HH = HHH = H$", None, REVIEW),
    ("idempotent", "$HH = H'H = H$", None, REVIEW),
    ("symmetric", f"$H' = {P} = H$", 0, REVIEW),
    ("unbiased", rf"$E[{B}] = E[{W}X'y] = \beta$", Fraction(1, 8), SURE),
    ("variance", rf"$Var({B}) = Var({W}X'y) = \sigma^2{W}$", Fraction(1, 8), SURE),
    ("sxx", rf"$S_{{xx}} = {S}(x_i - \bar x)^2 = {S} x_i^2 - n\bar x^2$", 0, None),
    ("deviations", rf"${S}(x_i - \bar x) = n\bar x - n\bar x = 0$", 0, REVIEW),
    ("ols", rf"$X'X{B} = X'y$, so ${B} = {W}X'y$.", 0, REVIEW),
    # Unfinished.
    ("unbiased", rf"$E[{B}] = E[{W}X'y] = {W}X'E[y]$", Fraction(1, 4), SURE),
    ("idempotent", f"We want $HH = H$. Now $HH = {P}{P}$.", Fraction(1, 4), SURE),
    ("sxx", rf"${S}(x_i - \bar x)^2 = {S} x_i^2 - 2\bar x{S} x_i + n\bar x^2$", Fraction(1, 4), SURE),
    # A slip costs once, and a wrong answer halves the mark. A bluff is no slip.
    (
        "sxx",
        rf"${S}(x_i - \bar x)^2 = {S} x_i^2 - 2\bar x{S} x_i + \bar x^2"
        rf" = {S} x_i^2 - 2n\bar x^2 + \bar x^2 = {S} x_i^2 - (2n - 1)\bar x^2$",
        Fraction(3, 8),
        SURE,
    ),
    (
        "sxx",
        r"$$S_{xx} = \sum x_i^2 - 2\bar x\sum x_i + \bar x^2$$ $$S_{xx} = \sum x_i^2 - 2n\bar x^2 + \bar x^2$$",
        Fraction(3, 8),
        SURE,
    ),
    ("variance", rf"$Var({B}) = {W}X' Var(y) X{W} = \sigma {W}X'X{W} = \sigma{W}$", Fraction(3, 8), SURE),
    ("idempotent", f"$HH = {P}{P} = H$. Hence $tr(H) = n$.", Fraction(3, 4), SURE),
    (
        "ols",
        GRADIENT + rf"-X'y + 2X'X\beta = 0$, so $$2X'X\beta = X'y$$ $$\beta = \frac12 {W}X'y$$",
        Fraction(3, 8),
        SURE,
    ),
    ("variance", rf"$Var({B}) = {W}X' Var(y) {W}X' = \sigma^2 {W}X'{W}X'$", None, REVIEW),
    ("unbiased", rf"$E[{B}] = E[{W}X'y] = {W}X'E[y] = X^{{-1}}(X')^{{-1}}X'X\beta = \beta$", None, REVIEW),
    ("idempotent", "$HH = I = H$", 0, None),
    ("unbiased", rf"$E[{B}] = 2\beta = \beta$", 0, None),
    ("unbiased", rf"$E[{B}] = E[{W}X'y] = 2\beta$", 0, SURE),
    # A standard result may be quoted, but not one that is the claim in other words.
    ("fitted variance", rf"$Var(\hat y) = X Var({B}) X' = \sigma^2 {P} = \sigma^2 H$", 1, SURE),
    ("leverage", r"$E[e'e] = E[(n - p)s^2] = (n - p)E[s^2] = (n - p)\sigma^2$", None, REVIEW),
    ("leverage", r"$E[e'e] = E[\sum e_i^2] = \sum E[e_i^2] = n\sigma^2 - p\sigma^2 = (n - p)\sigma^2$", None, REVIEW),
    (
        "shortcut",
        rf"$s^2 = (S_{{yy}} - {B}_1 S_{{xy}})/(n - 2)$, "
        rf"so $\sum (y_i - \hat y_i)^2 = (n - 2)s^2 = S_{{yy}} - {B}_1 S_{{xy}}$",
        None,
        REVIEW,
    ),
    ("anova", SPLIT + r"Now $\sum e_i(\hat y_i - \bar y) = " + CROSS + " = 0$.", 1, SURE),
    ("anova", SPLIT + r"Now $\sum e_i(\hat y_i - \bar y) = 0$.", None, None),
    # To find: any equal form counts, once it is worked out.
    ("origin", MEAN + r"\sum x_i(\beta_0 + \beta_1 x_i)/\sum x_i^2$", 1, SURE),
    ("origin in terms", MEAN + r"\beta_1 + \beta_0 \sum x_i/\sum x_i^2$", 1, SURE),
    ("origin", MEAN + r"\sum x_i \beta_1 x_i/\sum x_i^2 = \beta_1$", Fraction(3, 8), REVIEW),
    ("origin", MEAN.removesuffix(" = ") + "$", None, SURE),
    ("origin", r"$E[\tilde\beta_1] = 0$", 0, SURE),
    ("origin", r"$E[\tilde\beta_1] = \beta_1 + \beta_0 \sum x_i/\sum x_i^2$", None, REVIEW),
    ("bias", rf"$E[\tilde\beta] = {RIDGE}X'E[y] = {RIDGE}X'X\beta$", 1, SURE),
    ("bias", rf"$Bias = {RIDGE}X'E[y] - \beta = ({RIDGE}X'X - I)\beta$", 1, SURE),
    ("bias", rf"$E[\tilde\beta] = {RIDGE}X'E[y] = {RIDGE}X'X\beta = \beta$", Fraction(3, 8), SURE),
    # Laws and limits.
    ("law", MOMENTS + " It is a linear function of a normal vector.", 1, SURE),
    ("law", MOMENTS + " By the central limit theorem it is normal.", Fraction(3, 4), SURE),
    ("law", r"It is linear, and so normal: $\hat y \sim N(X\beta, \sigma^2 H)$.", 0, SURE),
    ("limit", rf"${B} = \beta + (X'X/n)^{{-1}}(X'\epsilon/n)$, so $plim {B} = \beta + Q^{{-1}} 0 = \beta$", 1, SURE),
    ("limit", rf"$plim {B} = \beta + plim({B} - \beta) = \beta + 0 = \beta$", None, REVIEW),
    ("limit", rf"$plim {B} = \beta$", 0, SURE),
    # A milestone is shown, and not just quoted.
    ("milestones", f"$tr(H) = tr({P}) = tr({W}X'X) = p$", Fraction(12, 32), None),
    (
        "milestones",
        r"$e = (I - H)(X\beta + \epsilon) = X\beta - HX\beta + (I - H)\epsilon = (I - H)\epsilon$",
        Fraction(8, 32),
        None,
    ),
    ("milestones", "$tr(H) = p$", 0, None),
    # Doubtful.
    ("idempotent", f"$$HH = H$$ $${P}{P} = {P}$$ $${P} = {P}$$", Fraction(1, 2), REVIEW),
    ("deviations", "It is obvious as deviations sum to zero.", 0, REVIEW),
    ("deviations", "Not attempted.", 0, SURE),
    ("idempotent", rf"$HH = {P}{P} = H$ and $\foo{{X}} = 1$", 1, SURE),
    ("idempotent", "This is so because a projection leaves its own image where it is.", 0, REVIEW),
    ("idempotent", r"\includegraphics{scan.png}", 0, REVIEW),
    ("idempotent", f"For every vector $v$, $HHv = {P}{P}v = {P}v = Hv$.", 0, REVIEW),
    ("ridge", r"Suppose $E[\tilde\beta] = c$ and $c = (X'X + \lambda I)^{-1}X'X\beta$.", 0, None),
]


@cache
def assignment(name):
    return _loaded(f"format = 1\n[[problem]]\npoints = 32\n{PROBLEMS[name]}", "homework.toml")


@pytest.mark.parametrize(("name", "answer", "share", "review"), CASES)
def test_an_answer_earns_its_share(tmp_path, name, answer, share, review):
    (path := tmp_path / "answer.tex").write_text(f"\\section*{{Problem 1}}\n{answer}\n")
    (found,) = mark(assignment(name), path).problems
    assert found.suggested < 16 if share is None else found.suggested == 32 * share, found
    assert review is None or (found.score is None) == review, found
