import re
import subprocess

import pytest

import betahat as bh
from betahat import typeset as t

m = bh.LinearModel()
CHAIN = t.Steps([t.Step(m.X * m.beta, "First.", left=m.y), t.Step(m.fitted, "Second."), t.Step(m.residuals, "Third.")])
TALK = t.Document("", [t.Section("Talk", ["Before.", CHAIN, "After."])], m)


def pages(pdf):
    """The words that can be seen on each. Beamer moves the others off the page."""
    command = ["pdftotext", "-x", "0", "-y", "0", "-W", "454", "-H", "256", pdf, "-"]
    texts = subprocess.run(command, capture_output=True, text=True).stdout.split("\f")[:-1]
    return [" ".join(sorted(re.findall(r"Before|First|Second|Third|After", text))) for text in texts]


def test_a_chain_is_revealed_step_by_step(compile_tex):
    assert pages(compile_tex(bh.render(TALK, "slides"))) == [
        "Before First",
        "Before First Second",
        "Before First Second Third",
        "After Before First Second Third",
    ]


def test_a_handout_has_one_page_for_each_frame(compile_tex, tmp_path):
    folder = tmp_path / "house"
    folder.mkdir()
    (folder / "slides.tex.j2").write_text(
        '<% extends "betahat/slides.tex.j2" %><% block options %>,handout<% endblock %>'
    )
    plain = bh.render(TALK, "slides").replace(r"{\beamertrue}", "{}")
    for text in (bh.render(bh.handout(TALK, "2"), "slides"), bh.render(TALK, "slides", templates=folder), plain):
        assert pages(compile_tex(text)) == ["After Before First Second Third"]


def test_pauses_change_no_verdict():
    ols = bh.derive("unbiasedness")
    paused, whole = (bh.render(ols, format) for format in ("slides", "article"))
    assert r"\pause" in paused
    assert [step.status for step in bh.check(paused).steps] == [step.status for step in bh.check(whole).steps]


def frames(*body):
    return re.findall(r"(?s)\\begin\{frame\}.*?\\end\{frame\}", bh.render(t.Document("", body, m), "slides"))


@pytest.mark.parametrize(("lines", "count"), [(2, 1), (11, 2)])
def test_a_short_subsection_runs_on(lines, count):
    inner = [t.Section(title, ["A line."] * lines, numbered=False) for title in ("One", "Two")]
    found = frames(t.Section("Topic", inner))
    assert len(found) == count and "Two" in found[-1] and "(continued)" not in "".join(found)


def test_a_section_starts_a_frame():
    assert len(frames(t.Section("One", ["A line."]), t.Section("Two", ["A line."]))) == 2


@pytest.mark.parametrize("before", range(5, 14))
def test_a_theorem_is_not_split(before):
    theorem = t.Callout("Theorem", ["If so,", t.Display(m.X), "then", t.Display(m.y)], style="theorem")
    (frame,) = (one for one in frames(*["A line."] * before, theorem, *["A line."] * 4) if "Theorem" in one)
    assert r"\end{minipage}" in frame


@pytest.mark.parametrize("format", ["fragment", "article", "slides"])
@pytest.mark.parametrize(("lines", "boxed"), [(3, True), (70, False)])
def test_a_theorem_too_long_for_a_page_loses_its_box(compile_tex, format, lines, boxed):
    text = bh.render(t.Callout("Theorem", [*["A line."] * lines, CHAIN], style="theorem"), format)
    assert ("minipage" in text) == boxed and compile_tex(text)


@pytest.mark.parametrize(
    ("format", "opening", "closing"),
    [
        ("markdown", "<blockquote>", "</blockquote>"),
        ("quarto", "::: {", ":::\n"),
        ("html", 'callout theorem"', "</div>"),
    ],
)
def test_a_theorem_is_set_off_on_the_web(format, opening, closing):
    theorem, remark = (
        bh.render([t.Callout("Title", ["Inside."], style), "Outside."], format) for style in ("theorem", "")
    )
    assert re.search(f"(?s){re.escape(opening)}.*Inside.*{closing}.*Outside", theorem) and opening not in remark
