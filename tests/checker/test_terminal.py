import pytest

from betahat.checker import Reading, Report, Step, check
from betahat.checker.views.terminal import as_text
from betahat.model import Variable

SOURCE = "β̂ = a\n   + bad part + c"
MENDED = Step(2, SOURCE, "proved", lhs=Variable("beta_hat", 1), rhs=Variable("a", 1) - Variable("c", 1))
SLIP = Step(2, SOURCE, "wrong", "a sign is lost", column=4, mark=(12, 20), mistake="sign", repair=MENDED)


def test_a_wrong_step_shows_its_place_its_part_and_its_repair():
    assert as_text(Report((Step(1, "a = a", "proved"), SLIP), (Reading("simple regression"),), "hw.tex")) == (
        "Reading: simple regression\n"
        "hw.tex:1:1: proved: a = a\n"
        "\n"
        "hw.tex:2:4: wrong [sign]\n"
        "    β̂ = a + bad part + c\n"
        "            ^^^^^^^^\n"
        "    why:      a sign is lost\n"
        "    repaired: β̂ = a − c\n"
        "\n"
        "hw.tex: wrong (1 wrong, 1 proved); first wrong step at line 2"
    )


def test_a_counterexample_is_shown_once():
    report = check(r"Let $H$ be the hat matrix. Then $HX = 2X$.")
    assert " ".join(str(report).split()).count(str(report.steps[0].counterexample)) == 1


def test_quiet_keeps_only_what_needs_attention_under_its_title_and_reading():
    steps = (Step(1, "a = a", "proved", problem="One"), Step(5, "b = c", "undecided", problem="Two"))
    readings = (Reading("first", problem="One"), Reading("second", problem="Two", line=5))
    assert as_text(Report(steps, readings), quiet=True).startswith("Two\nReading: second\n\n<text>:5:1: undecided")


def test_a_long_source_is_cut_round_its_mark():
    source = "x + " * 5000 + "HERE" + " + y" * 5000
    lines = as_text(Report((Step(1, source, "wrong", mark=(20000, 20004)),)), width=60).splitlines()
    marked = next(index for index, line in enumerate(lines) if "HERE" in line)
    assert lines[marked + 1].index("^^^^") == lines[marked].index("HERE")
    assert len(lines) < 12 and max(map(len, lines[:-1])) <= 60


def test_a_submission_cannot_control_the_terminal():
    text = as_text(Report((Step(1, "a \x1b[2J = b", "unreadable", "\x1b]0;x\x07", problem="\x9b1m"),), file="\x1bc"))
    assert all(character.isprintable() for character in text.replace("\n", ""))


@pytest.mark.parametrize("steps", [(), (Step(1, "a = 1", "given"),)])
def test_nothing_to_check_is_said(steps):
    assert "incomplete (nothing to check" in as_text(Report(steps))


def test_a_pinned_notation_gives_the_letters():
    report = check(r"$e = Y + Xb$ and $SSE = e'e$", notation="kutner")
    shown = " ".join(str(report).split())
    for part in ("read as: e = Y + Xb", "repaired: e = Y − Xb", "Y = [", "proved: SSE = e'e"):
        assert part in shown


def test_a_shape_error_is_read_back_with_its_macros_expanded():
    report = check(r"\newcommand{\G}{(X'X)^{-1}} In a regression, $\hat\beta = \G X y$.")
    assert "read as:  β̂ = (X' X)⁻¹ X y\n" in str(report)
    assert "β̂ = (X&#39; X)⁻¹ X y" in report._repr_html_()


@pytest.mark.parametrize(
    ("message", "needs", "fix", "shown"),
    [
        ("it fails", "it holds if x̄ = 0", "% betahat: assume …", ["needs:    x̄ = 0", "add:      % betahat: assume …"]),
        ('it turns on "a b"', 'what "a b" assumes', "…", ["needs:    what the quoted words assume", "add:      …"]),
        ("it may rest on A = B", "A = B", "\x1b" + "a " * 60, ["add:      �" + "a " * 60]),
        ("it fails", "a change to the formula", None, []),
    ],
)
def test_a_step_says_what_would_settle_it_without_repeating_its_message(message, needs, fix, shown):
    lines = as_text(Report((Step(1, "a = b", "undecided", message, needs=needs, fix=fix),))).split("\n")
    assert lines[3:-2] == [f"    {line}" for line in shown]


@pytest.mark.parametrize(("notation", "columns"), [(None, "p"), ("default", "k")])
def test_a_law_is_shown_with_its_family(notation, columns):
    report = check(r"$e'e/\sigma^2 \sim \chi^2_{n-p}$", errors="normal", notation=notation)
    assert f"X is n×{columns}" in str(report)
    assert f"~ χ²(n − {columns})" in str(report)
