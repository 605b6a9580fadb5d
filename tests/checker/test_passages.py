"""Passages, and symbols that are written for others. Each accepted case has a near miss beside it."""

import pytest

import betahat as bh

BEGIN, END = "% betahat: begin passage\n", "% betahat: end passage\n"
SYMMETRIC, SQUARE, CLAIM = "% betahat: A : symmetric\n", "% betahat: A : square\n", "$$A' = A$$\n"
RENAMED = r"% betahat: write r for y; write A for X; write \theta for \beta; write t for \hat\beta" + "\n"
ENTRIES = r"% betahat: write r_i for y_i; write v_{0,i} for e_i; write N for n; write t for i; model: intercept" + "\n"
SWAPPED = "% betahat: write X for y; write y for X; write T for n\n"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (BEGIN + SYMMETRIC + CLAIM + END, "correct"),
        (SYMMETRIC + BEGIN + SQUARE + CLAIM + END, "wrong"),
        (BEGIN + SYMMETRIC + CLAIM + BEGIN + SQUARE + CLAIM, "wrong"),
        (SYMMETRIC + BEGIN + SQUARE + "$$A'' = A$$\n" + END + CLAIM, "correct"),
        (BEGIN + SQUARE + "Let $A$ be symmetric.\n" + CLAIM + END, "wrong"),
        (BEGIN + END + "Let $A$ be symmetric.\n" + CLAIM, "correct"),
        (BEGIN + "Let $B = X'X$, so $B' = B$.\n", "incomplete"),
        (BEGIN + "% betahat: define\n$B = X'X$, so $B' = B$.\n", "correct"),
        (BEGIN + "% betahat: skip all\n$1 = 2$, $2 = 3$\n" + END + "$$HX = X$$", "correct"),
        (BEGIN + "% betahat: skip all\n$1 = 2$\n" + END + "$$HX = 2X$$", "wrong"),
        (RENAMED + "$$t = (A'A)^{-1}A'r$$ $$E(t) = \\theta$$", "correct"),
        (RENAMED + "$$t = (A'A)A'r$$", "wrong"),
        (RENAMED + "% betahat: let B = A'A\n$$Bt = A'r$$", "correct"),
        (ENTRIES + r"$$\sum_{t=1}^N v_{0,t} = 0$$", "correct"),
        (ENTRIES + r"$$\sum_{t=1}^N r_t = 0$$", "wrong"),
        (SWAPPED + r"$$\hat\beta = (y^Ty)^{-1}y^TX$$", "correct"),
        (SWAPPED + r"$$\hat\beta = (X^TX)^{-1}X^Ty$$", "wrong"),
        ("% betahat: write A + B for X\n$$HX = X$$", "incomplete"),
        ("% betahat: write A\n$$HX = X$$", "incomplete"),
    ],
)
def test_verdicts(text, verdict):
    assert bh.check(text).verdict == verdict


def test_steps_come_in_the_order_of_the_text_and_options_stay_outside():
    text = "$$HX = X$$\n" + BEGIN + "% betahat: model: intercept\n$$\\sum e_i = 0$$\n" + END + "$$\\sum e_i = 0$$"
    steps = [(step.line, step.status) for step in bh.check(text, intercept=False).steps if not step.in_words]
    assert steps == [(1, "proved"), (4, "proved"), (6, "wrong")]


GLS = bh.render(bh.derive("gls"))
LETTERS = {"symbols": {"X": "Z", "y": "r", "beta": r"\gamma", "i": "t"}}


@pytest.mark.parametrize(
    ("text", "notation", "verdict"),
    [
        (GLS + r"$Var(\hat\beta) = \sigma^2(X'X)^{-1}X'\Omega X(X'X)^{-1}$", None, "incomplete"),
        (GLS + r"$$Var(\hat\beta) = \sigma^2 X'X$$", None, "wrong"),
        (r"$$Z'(r - Z\hat\gamma) = 0$$ $$\sum_t z_t (r_t - \hat r_t) = 0$$", LETTERS, "correct"),
        (r"$$Z'(r + Z\hat\gamma) = 0$$", LETTERS, "wrong"),
    ],
    ids=["may rest on the passage", "does not", "renamed", "renamed slip"],
)
def test_the_text_beside_our_own(text, notation, verdict):
    assert bh.check(text, notation=notation).verdict == verdict


@pytest.mark.parametrize(
    ("declared", "claim", "right", "wrong"),
    [
        (r"d : (k + 1) \times 1; X : n \times (k + 1)", r"\sum_{j=1}^{k+1} d_j^2 = @", "d'd", "2d'd"),
        (r"Z : n \times q", r"\sum_{i=1}^n \mathbf{z}_i\mathbf{z}_i' = @", "Z'Z", "2Z'Z"),
        (r"v : n \times 1; assume v > 0", r"v @ 0$$ $$v'v \geq 0", ">", "="),
        ("model: 1 predictor, intercept", r"\mathbf{x}_i'\beta = \beta_0 @ \beta_1 x_i", "+", "-"),
        (r"A : n \times q", r"(A'A)' + I @ 0$$ $$(A'A)' + I = A'A + I \geq 0", r"\geq", r"\leq"),
        ("model: normal errors", r"\hat\beta \perp e'e$$ $$E(e) = @", "0", "y"),
    ],
)
def test_what_a_passage_means(declared, claim, right, wrong):
    texts = (f"{BEGIN}% betahat: {declared}\n$${claim.replace('@', part)}$$" for part in (right, wrong))
    assert [bh.check(text).verdict for text in texts] == ["correct", "wrong"]
