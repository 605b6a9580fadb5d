import re

import pytest

import betahat as bh

EVERYTHING = [
    'table("assumptions")',
    'derive("ols") | numbered',
    'derive("ols") | numbered | label("eq-mine")',
    'derive("gls") | brief',
    'derive("unbiasedness") | steps(2, 6) | numbered',
    'derive("unbiasedness").steps[1]',
    "explain(Var(m.fitted))",
    "m.beta_hat.definition | boxed | numbered",
    "fit.xtx | display",
    "fit.anova",
    'table("coefficients", digits=3)',
    'table("coefficients", fit.robust("HC3"))',
    'fit.compare("y ~ 1")',
    'worked("intervals")',
    'worked("normal-equations")',
    'figure("fitted-line")',
    'expand(m, "matrices")',
]
OWN = r"\begin{equation} a \label{eq-t-1}\end{equation} \eqref{eq-mine}"


@pytest.mark.parametrize("kind, around", [("article", "<< %s >>"), ("beamer", "<< %s | frames('A & B') >>")])
def test_it_compiles_with_amsmath_alone(render, compile_tex, kind, around):
    body = "\n".join(around % piece for piece in EVERYTHING)
    head = rf"\documentclass{{{kind}}}\usepackage{{amsmath,amssymb}}\begin{{document}}"
    own = (
        rf"\begin{{frame}}{OWN}<< fit.anova >><< derive('ols') | steps(1, 3) >>\end{{frame}}"
        if kind == "beamer"
        else OWN
    )
    compile_tex(render(f"{head}\n{own}\n{body}\n\\end{{document}}\n").text, passes=2)


@pytest.mark.parametrize("kind, label", [("tex", r"\\label\{(.*?)\}"), ("md", '<a id="(.*?)"'), ("qmd", r"\{#(.*?)\}")])
def test_no_label_comes_twice(render, kind, label):
    own = {"tex": OWN, "md": '<a id="eq-t-1"></a>', "qmd": "$$a$$ {#eq-t-1}"}[kind]
    text = render("\n".join([*(f"<< {piece} >>" for piece in [*EVERYTHING, EVERYTHING[0]]), own]), kind).text
    labels = re.findall(label, text)
    assert len(labels) == len(set(labels)) > 12 and "eq-mine" in labels
    if kind == "md":
        numbers = re.findall(r"\\text\{\((\d+)\)\}", text)
        assert numbers == [str(number + 1) for number in range(len(numbers))]


def test_markdown_passes_over_a_number_set_by_hand(render):
    assert "(2)" in render(r"$$a \tag{1}$$ << m.y | numbered >>", "md").text


@pytest.mark.parametrize("piece, notes", [("", 1), ("| steps(1, 3)", 0), ("| frames", 0)])
def test_what_would_run_off_a_slide_is_named(render, piece, notes):
    found = render(f"\\documentclass{{beamer}}\n<< derive('ols') {piece} >>").notes
    assert [note[:26] for note in found] == ["t.tex.j2:2: this is taller"] * notes


def test_a_label_goes_to_the_result(render):
    assert re.findall(r".*\\label.*", render('<< derive("unbiasedness") | label("eq:u") >>').text) == [
        r"  \boxed{\operatorname{E}(\hat{\boldsymbol{\beta}}) = \boldsymbol{\beta}} \label{eq:u}"
    ]


@pytest.mark.parametrize(
    "kind, template, words",
    [
        ("tex", "<< m.y | label('a') >>\n<< m.X | label('a') >>", "2: the label 'a' is used twice"),
        ("tex", "<< m.y | label('a') >>\n\\label{a}", "1: the label 'a' is used twice"),
        ("tex", "<< m.y | label('a}') >>", "a label is letters"),
        ("qmd", "<< m.y | label('a') >>", "starts with eq-"),
        ("tex", "<< table('anova') | label('a') >>", "only an equation"),
        ("tex", "<< derive('ols') | steps(2, 99) >>", "there is no step 99"),
        ("tex", "<< derive('ols') | steps(0) >>", "count from 1"),
    ],
)
def test_refusals(refusal, kind, template, words):
    assert words in refusal(template, kind)


def test_steps_are_those_of_the_derivation(render):
    steps = bh.derive("unbiasedness", bh.LinearModel(k=1)).steps
    for piece in ["derive('unbiasedness') | steps(2, 3)", "derive('unbiasedness').steps[1:3]"]:
        text = render(f"<< {piece} >>").text
        assert f"{bh.latex(steps[1].lhs)} &= {bh.latex(steps[1].rhs)}" in text and bh.latex(steps[2].rhs) in text
        assert text.count("&=") == 2


def test_a_step_cites_the_row_that_it_used(render):
    text = render("<< derive('variance') >> @ << derive('gls') >> @ << table('assumptions') >>", "md").text
    spherical, general, table = text.split("@")
    (usual,), (other,) = (
        re.findall(rf"(A\d+) \|.*{matrix}", table)[:1] for matrix in (r"sigma.*\{I\}", "sigma.*Omega")
    )
    assert usual in spherical and other not in spherical and other in general
    assert "full rank" in render("<< derive('ols') >>").text


def test_a_fragment_stays_in_its_markdown_list(render):
    assert render("1. So\n   << m.sigma | display >>\n   holds.", "md").text.split("\n") == [
        *("1. So", "   ", "   $$", r"   \sigma", "   $$", "   ", "   holds.")
    ]


@pytest.mark.parametrize("packages, notes", [("", 1), (r"% \usepackage{amsmath}", 1), (r"\usepackage{mathtools}", 0)])
def test_a_missing_package_is_named(render, packages, notes):
    found = render(f"\n\\documentclass{{article}}\n{packages}\n\\begin{{document}}<< m.beta >>").notes
    assert found == [r"t.tex.j2:2: add \usepackage{amsmath,amssymb}"] * notes
