from betahat import load_assignment
from betahat.classroom.assignments.sheet import write_sheet

TEXT = r"""
format = 1
title = "100% <fun> & games"
notation = "kutner"

[[problem]]
points = 1
given = ['\lambda > 0', "$A$ is symmetric", '''\tilde\beta = (X'X + \lambda I)^{-1}X'Y''']
claim = '''E[\tilde\beta] = (X'X + \lambda I)^{-1}X'X\beta'''

[[problem]]
points = 2.5
model = { intercept = false, errors = "normal" }
claim = 'tr(H) = p'
leap = 2
"""


def test_it_lists_facts_and_earlier_problems(homework):
    assert "(4 points)\n  Show that (I − H)(I − H) = I − H.\n  You may use Problem 2a.\n" in str(homework)
    assert "You may use β̂ = β + (X'X)⁻¹X'ε, Problem 2a, Problem 2b." in str(homework)
    assert "Each slip costs 25%" in str(homework)


def test_it_states_each_model_and_what_is_given(tmp_path, compile_tex):
    (path := tmp_path / "hw.toml").write_text(TEXT)
    assignment = load_assignment(path)
    for suffix in ("tex", "html"):
        write_sheet(assignment, tmp_path / f"sheet.{suffix}")
    for sheet in (str(assignment), (tmp_path / "sheet.html").read_text("utf-8")):
        for part in ("(1 point)", "is symmetric", "no intercept", "normal", "tr(H) = p.", "a leap is 2"):
            assert part in sheet
    assert "Given: λ > 0; A is symmetric; β̃ = (X'X + λI)⁻¹X'Y" in str(assignment)
    compile_tex((tmp_path / "sheet.tex").read_text("utf-8"))
