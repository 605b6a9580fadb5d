import pytest

import betahat as bh
from betahat.typeset import Document, render

DOCUMENT = Document("R&D", [bh.LinearModel(names=list("abcdef")).equation()])


@pytest.mark.parametrize(
    ("name", "text", "format", "expected"),
    [
        ("fragment.tex.j2", "% << title >>", "fragment", r"% R\&D"),
        ("fragment.tex", "% << title >>", "fragment", r"% R\&D"),
        ("page.html.j2", "<h1>{{ title }}", "html", "<h1>R&amp;D"),
        ("style.css.j2", "body { color: red }", "html", "color: red"),
        (
            "article.tex.j2",
            '<% extends "betahat/article.tex.j2" %><% block paper %>letterpaper<% endblock %>',
            "article",
            "[11pt,letterpaper]",
        ),
        ("fragment.tex.j2", "% mine", "article", r"\documentclass"),
    ],
)
def test_one_template_is_replaced(tmp_path, name, text, format, expected):
    (tmp_path / name).write_text(text)
    assert expected in render(DOCUMENT, format, templates=tmp_path)


def test_a_template_sets_the_width(tmp_path):
    def lines(width):
        text = f'<# format 1, width {width} #><% extends "betahat/fragment.tex.j2" %>'
        (tmp_path / "fragment.tex.j2").write_text(text)
        return render(DOCUMENT, templates=tmp_path).count(r"\\") + 1

    assert (lines(60), lines(20)) == (1, 2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("fragment.tex.j2", "a\n<% for %>", "fragment.tex.j2, line 2"),
        ("fragment.tex.j2", "<< titel >>", "'titel' is undefined"),
        ("fragment.tex.j2", '<% include "nothing.j2" %>', "no template nothing.j2"),
        ("fragment.tex.j2", "<< title.__class__.__mro__ >>", "unsafe"),
        ("fragment.tex.j2", "<# format 2 #>", "reads format 1"),
        ("fragment.tex.j2", "<# width 3 #>", "nearest valid choice is 15"),
        ("fragment.tex.j2", "\n", "is empty"),
        ("fragmnet.tex.j2", "", "did you mean 'fragment.tex.j2'"),
    ],
)
def test_broken_templates(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(bh.BetahatError, match=message) as error:
        render(DOCUMENT, templates=tmp_path)
    assert "\n" not in str(error.value)


def test_output_never_takes_the_place_of_a_template(tmp_path):
    (tmp_path / "article.tex").write_text("mine")
    for name in ("article.tex", "slides.tex"):
        with pytest.raises(bh.BetahatError, match="is a template"):
            bh.write(DOCUMENT, tmp_path / name, templates=tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("format", "preamble"),
    [
        ("article", r"\usepackage[dvipsnames]{xcolor}\usepackage{hyperref} % Ours."),
        ("slides", r"\ifbeamer\usetheme{Madrid}\institute{Statistics}\fi % Ours."),
    ],
)
def test_a_departments_preamble_compiles(tmp_path, compile_tex, format, preamble):
    text = f'<% extends "betahat/{format}.tex.j2" %><% block preamble %>{preamble}<% endblock %>'
    (tmp_path / f"{format}.tex.j2").write_text(text)
    assert compile_tex(render(bh.notes("unbiasedness"), format, templates=tmp_path)).exists()


def test_a_tex_file_holds_latex(tmp_path):
    with pytest.raises(bh.BetahatError, match="not a LaTeX format"):
        bh.write(DOCUMENT, tmp_path / "page.tex", tex="html")
