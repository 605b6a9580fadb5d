import unicodedata

import pytest

from betahat.cli.main import main


@pytest.mark.parametrize(
    ("arguments", "last"),
    [
        ([r"Cov(e, \hat y)"], "= 0 "),
        ([r"\sum_i (x_i - \bar x) x_i"], "= S_xx "),
        ([r"Var(\hat\beta_1)", "--k", "1"], "= σ²/S_xx "),
        (["tr(H)"], "= k + 1 "),
        (["tr(H)", "--no-intercept"], "= k "),
        (["A A y", "--assume", "A A = A"], "= Ay "),
        (["A A y"], "No shorter form"),
        (["A' y - A y", "--assume", "A : symmetric"], "= 0 "),
        ([r"\operatorname{plim} \hat\beta", "--regressors", "random"], "= β "),
    ],
)
def test_the_chain_ends_in_the_closed_form(arguments, last, capsys):
    assert main(["explain", *arguments]) == 0
    assert last in capsys.readouterr().out.splitlines()[-1]


def test_a_notation_is_read_and_written(capsys, compile_tex):
    assert main(["explain", r"Var(\hat u)", "--notation", "wooldridge", "--latex"]) == 0
    fragment = capsys.readouterr().out
    assert r"\sigma^{2}" in fragment.replace(r"\sigma^2", r"\sigma^{2}")
    assert r"\mathbf{M}" in fragment
    compile_tex(fragment)


@pytest.mark.parametrize(
    ("expression", "message"),
    [(r"\beta X", "cannot multiply"), ("(I - H)^{-1}", "no value"), ("y = Hy", "without ="), ("", "no expression")],
)
def test_bad_input_is_one_line(expression, message, capsys):
    assert main(["explain", expression]) == 2
    output = capsys.readouterr()
    assert message in output.err
    assert not output.out


@pytest.mark.parametrize(
    ("expression", "notation", "first", "last"),
    [
        (r"Var(\hat u)", "wooldridge", "Var(û)", "= σ²M "),
        ("Var(e)", "kutner", "Var{e}", "= σ²(I − H) "),
        ("tr(I - P)", "greene", "tr(I − P)", "Since tr(P) = K."),
    ],
)
def test_plain_text_is_in_the_notation(expression, notation, first, last, capsys):
    assert main(["explain", expression, "--notation", notation]) == 0
    lines = unicodedata.normalize("NFC", capsys.readouterr().out).splitlines()
    assert lines[0] == first
    assert last in lines[-1]
