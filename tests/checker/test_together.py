import pytest

import betahat as bh
from betahat.checker import read_together
from betahat.model import shape
from betahat.proof import decide


@pytest.mark.parametrize(
    ("lhs", "rhs", "assume", "status"),
    [
        ("(AB)^T", "B^T A^T", [], "proved"),
        ("AB", "BA", [], "wrong"),
        ("CH", "0", ["CX = 0"], "proved"),
        ("CH", "0", [], "wrong"),
        ("A'B", "AB", ["A is symmetric"], "proved"),
        (r"W(X'X + \lambda I)", "I", [r"W = (X'X + \lambda I)^{-1}"], "proved"),
        (r"Var(y)", r"\sigma^2 \Omega", [r"Var(\epsilon) = \sigma^2 \Omega"], "proved"),
        ("tr(H)", "k + 1", [], "proved"),
        ("tr(H)", "k", [], "wrong"),
    ],
)
def test_both_sides_and_the_assumptions_share_their_symbols(lhs, rhs, assume, status):
    sides, assumptions, _ = read_together([lhs, rhs], bh.LinearModel(), assume=assume)
    assert decide(*sides, assumptions).status == status


def test_names_mean_the_quantities_of_the_model():
    model = bh.LinearModel(n=7, k=2)
    assert read_together([r"\hat\beta", model.y, "H"], model)[0] == [model.beta_hat, model.y, model.hat_matrix]


@pytest.mark.parametrize(("text", "columns"), [(r"\hat\beta_1 S_{xx}", 2), ("Var(e)", "p")])
def test_the_symbols_imply_a_model(text, columns):
    assert str(shape(read_together([text])[2].X)[1]) in (str(columns), "k + 1")


@pytest.mark.parametrize(("text", "assume"), [(r"\beta X", []), (r"\frac{", []), ("H", ["H"]), ("H", ["it is so"])])
def test_what_has_no_meaning_is_refused(text, assume):
    with pytest.raises(bh.BetahatError):
        read_together([text], bh.LinearModel(), assume=assume)


@pytest.mark.parametrize(
    ("assumed", "lhs", "right", "wrong"),
    [
        ("a^2 = 4", "a^4", "16", "8a"),
        (
            r"Cov(\varepsilon_i, \varepsilon_j) = \rho\sigma^2, i \neq j",
            r"Var(\bar y)",
            r"\sigma^2(1 + (n - 1)\rho)/n",
            r"\sigma^2/n",
        ),
        (r"E(\varepsilon_i) = \mu", r"E(\hat\beta_0)", r"\beta_0 + \mu", r"\beta_0"),
        (r"x_i^2 = x_i", r"\sum_i x_i^3", r"\sum_i x_i", "n"),
    ],
)
def test_what_is_assumed_in_latex_is_in_force_in_a_call_and_in_a_text(assumed, lhs, right, wrong):
    assert [bh.prove(lhs, rhs, assume=[assumed]).status for rhs in (right, wrong)] == ["proved", "wrong"]
    verdicts = [bh.check(f"Assume ${assumed}$. Then ${lhs} = {rhs}$.").verdict for rhs in (right, wrong)]
    assert verdicts[0] != "wrong"
    assert verdicts[1] != "correct"
