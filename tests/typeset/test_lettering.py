"""Renaming the symbols of topics, also to macros."""

import pytest
from topic_symbols import own_names

import betahat as bh
from betahat.lessons import topics
from betahat.notation import PRESETS
from betahat.notation.conventions import topic_symbols

m = bh.LinearModel()
line = bh.LinearModel(k=1)
MACROS = {"symbols": {"X": r"\bX", "beta": r"\btheta", "y": r"\resp"}, "macros": {"bX": r"\bm{A}"}}


@pytest.mark.parametrize(
    ("topic", "notation", "shown"),
    [
        ("restricted", {"symbols": {"R": "C", "q": "m"}}, {"R": "C", "q": "m", "beta_hat_R": r"\hat{\beta}_{R}"}),
        ("restricted", {"symbols": {"R": "C"}, "topics": {"restricted": {"R": "L"}}}, {"R": "L"}),
        ("restricted", {"topics": {"f-test": {"R": "L"}}}, {"R": "R"}),
        ("restricted", "kutner", {"R": "C", "r": "h", "ss_residual_R": "{SSE}_{R}"}),
        ("restricted", {"base": "kutner", "symbols": {"R": "L"}}, {"R": "L", "r": "h"}),
        ("two-stage", {"symbols": {"Z": "W"}}, {"P_Z": "P_{W}", "Q_ZX": "Q_{WX}", "Omega_Z": r"\Omega_{W}"}),
        ("two-stage", {"symbols": {"X": "Z"}}, {"X_hat": r"\hat{Z}", "Z": "W", "Q_ZX": "Q_{WZ}"}),
        ("two-stage", {"topics": {"two-stage": {"n": "T", "i": "t"}}}, {"n": "T", "i": "t"}),
        ("one-way-anova", {"symbols": {"mu": r"\alpha"}}, {"mu_hat": r"\hat{\alpha}"}),
    ],
)
def test_what_a_topic_shows(topic, notation, shown):
    terms = bh.glossary(bh.derive(topic), notation)
    assert {name: terms[name].symbol for name in shown} == shown


@pytest.mark.parametrize(
    ("notation", "message"),
    [
        ({"symbols": {"Rr": "C"}}, "unknown symbol 'Rr'; did you mean 'R'"),
        ({"topics": {"restricted": {"Z": "C"}}}, "unknown symbol 'Z'"),
        ({"topics": {"restrictd": {"R": "C"}}}, "did you mean 'restricted'"),
        ({"topics": {"constraints": {"R": "C"}}}, "unknown topic"),
        ({"topics": {"restricted": "C"}}, "must be a table"),
        ({"symbols": {"R": "X"}}, "in the topic restricted, . and . would both be"),
        ({"symbols": {"R": r"\bX"}}, "would both be"),
        ({"topics": {"restricted": {"R": "A"}}}, "would both be"),
        ({"symbols": {"R": ""}}, "needs a symbol"),
        ({"symbols": {"X": r"\input"}}, "must be a letter or a word"),
        ({"symbols": {"beta": r"\thta"}}, "a slip for .theta"),
        ({"macros": {"bX": r"\input{x}"}}, "must be one symbol"),
        ({"macros": {"beta": "b"}}, "cannot be the name of a macro"),
    ],
)
def test_refusals(notation, message):
    with pytest.raises(bh.BetahatError, match=message):
        bh.render(bh.derive("restricted"), "markdown", notation)


def test_a_topic_of_ones_own():
    mine = bh.lesson("mine")(lambda m: [bh.Chain(bh.Variable("K", m.n).T * m.hat_matrix, m).unfold(m.hat_matrix)])
    assert bh.glossary(mine(m), {"topics": {"mine": {"K": "u"}}})["K"].symbol == "u"
    with pytest.raises(bh.BetahatError, match="unknown symbol 'L'"):
        bh.glossary(mine(m), {"topics": {"mine": {"L": "u"}}})


@pytest.mark.parametrize(
    ("value", "tex", "web"),
    [
        (m.X * m.beta_hat, r"\bX \hat{\btheta}", r"\boldsymbol{A} \hat{\boldsymbol{\theta}}"),
        (m.named("beta_hat_ridge", m.beta), r"\hat{\btheta}_{\mathrm{ridge}}", None),
        (m.x(m.i, 2) * m.estimate(2), r"a_{i2} \hat{\theta}_{2}", r"a_{i2} \hat{\theta}_{2}"),
        (line.x_bar() + line.s_xy(), r"\bar{a} + S_{ay}", None),
        (m.y, r"\resp", "y"),
    ],
)
def test_macros(value, tex, web):
    assert bh.latex(value, MACROS) == tex
    assert web in (None, bh.latex(value, MACROS, web=True))


def test_our_documents_provide_the_macros_and_a_template_defines_its_own(tmp_path):
    for format in ("article", "slides", "fragment"):
        assert r"\providecommand{\bX}{\boldsymbol{A}}" in bh.render(bh.derive("ols"), format, MACROS)
    (template := tmp_path / "a.tex.j2").write_text("\\newcommand{\\bX}{\\mathsf{B}}\n$<< m.x(1, 2) >> = [\\bX]_{13}$")
    assert "b_{12}" in bh.Lecture(notation=MACROS).render(template).text


def test_the_list_of_names_is_current():
    """If not, run tests/support/topic_symbols.py."""
    assert topic_symbols().keys() == {topic.name for topic in topics()}
    assert {name for topic in topics() for name in own_names(topic, m) - {*topic_symbols()[topic.name]}} == set()


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_renames_only_what_its_topics_have(preset):
    for topic, names in bh.notation.load(preset).topics.items():
        assert names.keys() <= bh.glossary(bh.derive(topic)).keys()
