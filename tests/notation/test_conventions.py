import pickle
from types import MappingProxyType

import pytest

import betahat as bh
from betahat.notation import PRESETS, Glyph, load

m = bh.LinearModel()


@pytest.mark.parametrize("name", PRESETS)
def test_no_two_roles_share_a_symbol(name):
    notation = load(name)
    roles = [role for role in notation.symbols if not notation.spells_out(role) and role != "criterion"]
    assert len({notation.glyph(role) for role in roles}) == len(roles)
    assert pickle.loads(pickle.dumps(notation)).symbols == notation.symbols


@pytest.mark.parametrize(
    ("book", "name", "glyph"),
    [
        ("default", "beta_hat_ridge", Glyph("beta", "hat", ("ridge",))),
        ("kutner", "beta_hat_ridge", Glyph("b", "", ("ridge",))),
        ("default", "X1", Glyph("X", "", ("1",))),
        ("default", "y_star", Glyph("y", sup="*")),
        ("default", "λ", Glyph("lambda")),
        ("default", "gdp_per_capita", Glyph("gdp_per_capita")),
    ],
)
def test_names(book, name, glyph):
    assert load(book).glyph(name) == glyph


def test_related_symbols_follow_a_change():
    notation = load({"symbols": {"beta": "b"}})
    assert (notation.glyph("beta_hat"), notation.glyph("candidate")) == (Glyph("b", "hat"), Glyph("d"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_overrides_a_preset(tmp_path, encoding):
    path = tmp_path / "mine.toml"
    path.write_text(
        "format = 1\r\nbase = 'kutner'\r\ntranspose = 'top'\r\n[symbols]\r\nX = 'Z'\r\n", encoding, newline=""
    )
    assert bh.latex(m.X.T * m.y, path) == r"\mathbf{Z}^{\top} \mathbf{Y}"
    assert bh.latex(m.x(1, m.k), path) == "z_{1,p-1}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("format = 2", "reads format 1"),
        ("base = 'kunter'", "did you mean 'kutner'"),
        ("transpos = 'T'", "did you mean 'transpose'"),
        ("transpose = 'tops'", "did you mean 'top'"),
        ("first_coefficient = '1'", "without quotes"),
        ("count = 'n'", "three letters"),
        ("[symbols]\nbetahat = 'b'", "did you mean 'beta_hat'"),
        ("[symbols]\nbeta = '\\input{x}'", "must be a letter or a word"),
        ('[symbols]\nbeta = "\\theta"', "single quotes"),
        ("[symbols]\nbeta = ''", "has no definition"),
        ("[symbols]\nbeta = 'X'", "beta and X"),
        ("[symbols]\ncount = 'p'", "must come before"),
        ("expectation = '\\input{x}'", "must be a word"),
        ("[symbols]\nvariance = 'V'", "must come before"),
        pytest.param("count = " + "[" * 5000, "recursion", id="nested"),
        pytest.param("count = " + "9" * 5000, "digits", id="long-number"),
        pytest.param("#" * 100_001, "larger than the limit", id="large"),
        ("transpose", "line 1|end of document"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(bh.BetahatError, match=message):
        load(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("format = 2", 2),
        ("vectors = 'plain'\ntranspos = 'T'", 3),
        ("vectors = 'plain'\ncount = 'n'", 3),
        ("[symbols]\nX = 'Z'\n[entries]\nX = 'z + 1'", 5),
        ("[symbols]\nX = 'Z'\nn = 'NN'", 4),
        ("[symbols]\nbeta = 'X'", 2),
        ("[macros]\nbX = 'X'\nby = 'y + 1'", 4),
        ("[topics.f-test]\nR = 'C'\n[topics.restricted]\nR = ''", 5),
        ("[topics.f-test]\nR = 'C'\n[topics.restricted]\nbeta = 'X'", 4),
        ('[symbols]\nbeta = "\\gamma"', 3),
    ],
)
def test_an_error_names_its_line(tmp_path, text, line):
    (tmp_path / "bad.toml").write_text(f"# Mine\n{text}\n")
    with pytest.raises(bh.BetahatError, match=f"^notation file .*bad.toml, line {line}: "):
        load(tmp_path / "bad.toml")


def test_a_pasted_file_loads(tmp_path):
    (path := tmp_path / "mine.toml").write_bytes('\ufefftitle\u00a0= "One\\ntwo"\r[symbols]\rX =\u00a0"Z"'.encode())
    assert (load(path).title, load(path).symbols["X"]) == ("One\ntwo", "Z")


def test_settings_may_be_any_mapping():
    assert load(MappingProxyType({"symbols": MappingProxyType({"X": "Z"})})).symbols["X"] == "Z"
    with pytest.raises(bh.BetahatError, match="^count must be one letter"):
        load({"count": "kk"})


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (r"$\theta$", r"\theta"),
        ("θ", r"\theta"),
        ("θ_0", r"\theta_0"),
        (r"\boldsymbol\theta", r"\theta"),
        (r"\mathbf{w}", "w"),
        (r"\tilde{\boldsymbol{\theta}}", r"\tilde{\theta}"),
        (r"\theta_{\text{OLS}}", r"\theta_{OLS}"),
        (r"\theta_\mathrm{OLS}", r"\theta_{OLS}"),
    ],
)
def test_a_symbol_may_be_typed_as_in_a_paper(typed, clean):
    first, second = (bh.latex(m.beta_hat - m.beta, load({"symbols": {"beta": one}})) for one in (typed, clean))
    assert first == second


def test_an_operator_may_have_a_font():
    notation = load({"expectation": r"\mathbb{E}", "variance": r"\mathbb{V}"})
    assert bh.latex(bh.E(m.y), notation) == r"\mathbb{E}(\mathbf{y})"
    notes = bh.render(bh.notes(["unbiasedness", "variance"]), "article", notation)
    assert bh.check(notes, format="tex", notation=notation).verdict == "correct"
