import re
import subprocess
from fractions import Fraction
from functools import cache
from itertools import combinations
from xml.dom.minidom import parseString

import pytest
from drawn import HARD, ODD, PICTURES

import betahat as bh
from betahat import pictures
from betahat.notation import PRESETS
from betahat.typeset.drawing.scales import scale
from betahat.typeset.output import composed
from betahat.typeset.picture import Axis

m = bh.LinearModel()


@cache
def figures(name):
    return pictures.suitable(bh.fit(*HARD[name]), *PICTURES) if name else [picture(m) for picture in PICTURES]


@pytest.mark.parametrize(
    ("values", "ticks", "title"),
    [
        ([0, 10], "0 2 4 6 8 10", ""),
        ([-0.31, 0.29], "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3", ""),
        ([1990, 2020], "1990 1995 2000 2005 2010 2015 2020", ""),
        ([0, 300_000], "0 100000 200000 300000", ""),
        ([0, 3_000_000], "0.0 0.5 1.0 1.5 2.0 2.5 3.0", ", in units of $10^{6}$"),
        ([Fraction(1, 10**400), Fraction(6, 10**400)], "1 2 3 4 5 6", ", in units of $10^{-400}$"),
        ([10**15, 10**15 + 5], "0 1 2 3 4 5", r"\ensuremath{-} $1 \times 10^{15}$"),
        ([0], "−1.0 −0.5 0.0 0.5 1.0", ""),
    ],
)
def test_ticks_are_round(values, ticks, title):
    found = scale(Axis("x"), values, 210, lambda text: 4.5 * len(text) + 7)
    assert " ".join(text for _, text in found.ticks) == ticks
    assert bh.render(bh.typeset.Paragraph(found.title)).splitlines()[1].removeprefix("x").strip() == title


@pytest.mark.parametrize("size", [(41.4, 56), (40.5, 22.5), (28, 19), (21, 44)])
@pytest.mark.parametrize("name", ["", *HARD])
def test_no_words_overlap_and_nothing_leaves_the_picture(name, size):
    for notation in ["default"] if name else PRESETS:
        for part in composed(figures(name), "article", notation, size, None)[0].parts:
            for drawing in (part.drawing, part.taller(0).drawing):
                boxes = [words.box for words in drawing.words]
                corners = [point for path in drawing.paths for run in path.runs for point in run]
                corners += [corner for box in boxes for corner in (box[:2], box[2:])]
                assert drawing.width <= 10 * size[0]
                assert all(-2 < x < drawing.width + 2 and -2 < y < drawing.height + 2 for x, y in corners), part.words
                for (l, b, r, t), (left, bottom, right, top) in combinations(boxes, 2):
                    assert min(r, right) <= max(l, left) or min(t, top) - max(b, bottom) < 3, part.words


@pytest.mark.parametrize("format", ["fragment", "slides"])
def test_every_picture_compiles_with_no_package(compile_tex, format):
    compile_tex(bh.render([figures(name) for name in ["", *HARD]], format))


def ink(pdf):
    """The share of the first page that is neither white nor grey."""
    pixels = subprocess.run(["pdftoppm", "-r", "30", "-l", "1", pdf], capture_output=True).stdout.split(b"\n", 3)[3]
    return sum(red != blue for red, blue in zip(pixels[::3], pixels[2::3], strict=True)) / (len(pixels) / 3)


def test_the_paths_are_painted(compile_tex):
    assert ink(compile_tex(bh.render(pictures.bands(m)))) > 0.005 > ink(compile_tex("Words alone."))


def test_labels_are_in_the_notation():
    assert [
        re.findall(r"\$\\hat\{(\w)\}_", bh.render(pictures.fitted_line(m), notation=name))
        for name in ("default", "kutner")
    ] == [["y"], ["Y"]]


def test_a_page_holds_its_pictures_and_names_stay_text():
    page = bh.render(figures("names"), "html")
    drawings = [parseString(svg).documentElement for svg in re.findall(r"(?s)<svg.*?</svg>", page)]
    assert len(drawings) == len(figures("names")) and "<img" not in page and "<b>" not in page
    assert all(svg.getAttribute("aria-label") for svg in drawings)
    assert ODD in [text.firstChild.data for svg in drawings for text in svg.getElementsByTagName("text")]


@pytest.mark.parametrize(("suffix", "beside"), [(".tex", 0), (".html", 0), (".qmd", 0), (".md", len(PICTURES))])
def test_only_markdown_needs_files(tmp_path, suffix, beside):
    bh.write(figures(""), tmp_path / f"notes{suffix}")
    files = [file for file in tmp_path.iterdir() if file.suffix != suffix]
    assert len(files) == beside and all(parseString(file.read_text()) for file in files)


@pytest.mark.parametrize("suffix", [".tex", ".md", ".qmd"])
def test_the_checker_passes_over_pictures_and_their_captions(tmp_path, suffix):
    model = bh.typeset.equal(m.y, m.X * m.beta + m.epsilon)
    true, false = bh.typeset.equal(bh.E(m.beta_hat), m.beta), bh.typeset.equal(bh.E(m.beta_hat), 2 * m.beta)
    bh.write([model, *map(figures, ["", *HARD]), true, "Next,", false], tmp_path / f"notes{suffix}")
    assert [step.status for step in bh.check_file(tmp_path / f"notes{suffix}").steps] == ["given", "proved", "wrong"]


@pytest.mark.parametrize("text", ["<figure>\n\n$(X'X)' = 2X'X$\n\n</figure>", "<figure>\n\n$$(X'X)' = 2X'X$$"])
def test_a_statement_in_a_figure_is_read(tmp_path, text):
    (tmp_path / "notes.md").write_text(text)
    assert bh.check_file(tmp_path / "notes.md").verdict == "wrong"


@pytest.mark.parametrize(
    ("suffix", "shown"), [(".tex", r"\begin{picture}"), (".html", "data:image/svg"), (".qmd", "n-fit.svg")]
)
def test_templates_that_know_only_files_still_show_pictures(tmp_path, suffix, shown):
    text = """<% macro show(parts, rich=true, slides=false, quarto=false) %><% for part in parts %>
    <% if part.kind == "paragraph" %><< part.text >><% elif part.kind == "figure" %><< part.source|safe >><% endif %>
    <% endfor %><% endmacro %>"""
    folder = tmp_path / "templates"
    folder.mkdir()
    for name in ("parts.tex.j2", "parts.md.j2"):
        (folder / name).write_text(text)
    (folder / "parts.html.j2").write_text(
        text.replace("<%", "{%").replace("%>", "%}").replace("<<", "{{").replace(">>", "}}")
    )
    bh.write(pictures.fitted_line(m), tmp_path / f"n{suffix}", templates=folder)
    assert shown in (tmp_path / f"n{suffix}").read_text()
    assert (tmp_path / "n-fit.svg").exists() == (suffix == ".qmd")
