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


NORMAL, RANDOM = bh.LinearModel(errors="normal"), bh.LinearModel(regressors="random")
ROOT_N = r"\sqrt n (\hat\beta - \beta)"


@pytest.mark.parametrize(
    ("lhs", "relation", "right", "wrong", "model", "assume"),
    [
        (r"e'e/\sigma^2", "~", r"\chi^2_{n-p}", r"\chi^2_n", NORMAL, []),
        (r"e'e/\sigma^2", "~", r"\chi^2(n-p)", r"\chi^2(n)", None, ["model: normal errors"]),
        (r"e'e/\sigma^2", "~", r"\chi^2(n-p)", r"\chi^2(n)", None, ["the errors are normal"]),
        ("e", "~", r"N(0, \sigma^2 M)", r"N(0, \sigma^2 I)", bh.LinearModel(), [r"\epsilon \sim N(0, \sigma^2 I)"]),
        (NORMAL.epsilon, "~", r"N(0, \sigma^2 I)", "N(0, I)", NORMAL, []),
        (r"(\hat\beta - \beta)'X'X(\hat\beta - \beta)/(p s^2)", "~", "F_{p, n-p}", "F_{p, n}", NORMAL, []),
        (r"\hat\beta", "independent", "s^2", "y", NORMAL, []),
        (r"\operatorname{plim} \hat\beta", "=", r"\beta", r"2\beta", RANDOM, []),
        ("s^2", "->p", r"\sigma^2", r"\sigma", RANDOM, []),
        (ROOT_N, "->d", r"N(0, \sigma^2 Q^{-1})", r"N(0, \sigma^2 Q)", RANDOM, ["Q = E(x_i x_i')"]),
        ("XT(T'X'XT)^{-1}T'X'", "=", "H", "I", None, [r"T : p \times p, invertible"]),
        ("W", "=", r"\sigma^2 H", r"\sigma^2 I", bh.LinearModel(), [r"let W = \operatorname{Var}(\hat y)"]),
        ("r", "=", "My", "Hy", bh.LinearModel(), ["let r be residuals"]),
    ],
)
def test_laws_limits_and_declarations_can_be_strings(lhs, relation, right, wrong, model, assume):
    verdicts = [bh.prove(lhs, rhs, model, assume, relation=relation) for rhs in (right, wrong)]
    assert [verdict.status for verdict in verdicts] == ["proved", "wrong"]


def test_a_law_on_the_right_does_not_make_the_errors_normal():
    assert bh.prove(r"\hat\beta", r"N(\beta, \sigma^2 (X'X)^{-1})", relation="~").status == "undecided"


@pytest.mark.parametrize(
    ("rhs", "relation", "assume", "message"),
    [
        ("x", "~", [], "is not a law"),
        ("H", "=", ["A : symetric"], "did you mean 'symmetric'"),
        ("H", "=", ["skip"], "cannot tell what 'skip' assumes"),
        ("H", "=", [r"let W = \beta X"], "cannot multiply"),
    ],
)
def test_a_faulty_law_or_declaration_is_refused_with_its_cause(rhs, relation, assume, message):
    with pytest.raises(bh.BetahatError, match=message):
        bh.prove("H", rhs, bh.LinearModel(), assume, relation=relation)
