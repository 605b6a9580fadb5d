import pickle
import re
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from betahat import BetahatError, load_assignment, mark

TOP = "format = 1\n"
PROBLEM = "[[problem]]\npoints = 2\nclaim = 'HH = H'\n"


def loaded(tmp_path, text):
    (path := tmp_path / "homework.toml").write_bytes(text.encode(errors="replace") if isinstance(text, str) else text)
    return load_assignment(path)


def claiming(claim):
    return f"{TOP}{PROBLEM}[[problem]]\npoints = 1\nclaim = {claim}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROBLEM, "line 1: the file must open with format = 1"),
        ("format = 2\nnew = 1", "line 1: this version of betahat reads format 1, not 2"),
        (TOP, "from 1 to 100 problems"),
        (TOP + "[problem]\npoints = 1", r"line 2: open each problem with a line \[\[problem\]\]"),
        (claiming("'HH = I'"), "line 7: the claim HH = I is false: .*with"),
        (claiming("[\n  'HX = X',\n  'XX = X',\n]"), "line 9: the claim XX = X is false: cannot multiply"),
        (claiming(r"'\foo{H} = H'"), r"line 7: .* is unreadable, and so not proved: unknown command \\foo"),
        (claiming("'HH'"), "line 7: the claim HH has no ="),
        (claiming("'H = H + 0'"), "line 7: .* same thing on both sides"),
        (claiming("'Z = HX'"), "line 7: .* list it under given"),
        (claiming(r"'\hat\beta \sim N(\beta, I)'"), "line 7: "),
        (claiming(r'"E[y] = X\beta"'), "line 7: a backslash between double quotes"),
        (claiming("'X'e = 0'"), "line 7: this is not valid TOML: .* three single quotes"),
        (claiming("“HH = H”"), "line 7: .* use straight quotes"),
        ("format =\xa01", "line 1: .* no-break spaces"),
        (f"```toml\n{TOP}```", "line 1: .* delete the ``` lines"),
        (claiming("3"), "line 7: claim must be text in quotes"),
        (TOP + PROBLEM + "facts = ['HX = 0']", "line 5: the fact HX = 0 is false"),
        (TOP + PROBLEM + "facts = ['H^2 = H']", "line 4: .* also listed as a fact"),
        (TOP + PROBLEM + "pionts = 3", "line 5: unknown key 'pionts'; did you mean 'points'"),
        (TOP + PROBLEM.replace("2", "-2"), "line 3: points must be a number from 0"),
        (TOP + PROBLEM.replace("2", "nan"), "line 3: points must be a number from 0"),
        (TOP + PROBLEM.replace("2", "'2'"), "line 3: points must be a number from 0"),
        (TOP + PROBLEM.replace("points = 2\n", ""), "line 2: points is missing"),
        (TOP + PROBLEM + "id = '1'\n" + PROBLEM + "id = 'Problem 1'", "line 9: two problems have the id"),
        (TOP + PROBLEM + "id = 'hat'", "line 5: id must be a label"),
        (TOP + "notation = 'kutnr'\n" + PROBLEM, "line 2: .*'kutner'"),
        (TOP + "[model]\nerrors = 'nromal'\n" + PROBLEM, "line 2: .*'normal'"),
        (TOP + "[model]\nintercept = 'yes'\n" + PROBLEM, "line 3: intercept must be true or false"),
        (TOP + "[marking]\nslip = 25\n" + PROBLEM, "line 3: slip must be a number from 0 to 1"),
        (TOP + "[model]\nintercept = false\n" + PROBLEM.replace("HH = H", r"\sum_i e_i = 0"), "line 6: .* is false"),
    ],
)
def test_an_instructors_error_names_its_line(tmp_path, text, message):
    with pytest.raises(BetahatError, match=f"homework.toml, .*{message}"):
        loaded(tmp_path, text)


@pytest.mark.parametrize(
    "claim",
    [
        '"HH = H"',
        "'$HH = H$'",
        r"'\[ H^2 = H \]'",
        "'''\nH H\n  = H\n'''",
        r'"\\mathbf{H}^2 = \\mathbf{H}"',
        "'H² = H.'",
    ],
)
def test_a_claim_may_be_typed_in_several_ways(tmp_path, claim):
    (problem,) = loaded(tmp_path, f"{TOP}[[problem]]\npoints = 0.1\nclaim = {claim}").problems
    assert (problem.id, problem.points) == ("1", Fraction(1, 10))
    assert [re.sub("HH", "H²", step.read_as) for step in problem.claims] == ["H² = H"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    assert loaded(tmp_path, (TOP + PROBLEM).replace("\n", "\r\n").encode(encoding)).points == 2


def test_notation_macros_and_the_rule_reach_the_marking(tmp_path):
    assignment = loaded(
        tmp_path,
        TOP + "notation = 'greene'\nmacros = '''\\newcommand{\\G}{(X'X)^{-1}}'''\n[marking]\nslip = 0.1\n"
        "[[problem]]\npoints = 10\nclaim = 'E[b] = \\beta'",
    )
    (path := tmp_path / "a.tex").write_text(r"$E[b] = \G X'E[y] = \G X'X\beta = \beta$. Hence $E[2b] = \beta$.")
    assert mark(pickle.loads(pickle.dumps(assignment)), path).total == 9


@pytest.mark.parametrize(
    "asked", ["claim = 'HH = H'", r"find = 'E[\hat\beta]'", r"claim = 'e^Te/\sigma^2 \sim \chi^2_{n-p}'"]
)
def test_a_fact_may_be_that_two_things_are_independent(tmp_path, asked):
    keys = ["[[problem]]", "points = 2", "model = { errors = 'normal' }", r"facts = '\hat\beta \perp e'", asked]
    assignment = loaded(tmp_path, TOP + "\n".join(keys))
    assert r"You may use \hat\beta \perp e." in str(assignment)
    (path := tmp_path / "a.tex").write_text("$HX = X$")
    assert mark(assignment, path).suggested == 0


def test_a_given_that_cannot_be_used_sends_the_answers_to_review(tmp_path):
    assignment = loaded(tmp_path, TOP + PROBLEM + r"given = '\varepsilon_i \sim t_5'")
    (path := tmp_path / "a.tex").write_text(r"$HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = X(X'X)^{-1}X' = H$")
    (only,) = mark(assignment, path).problems
    assert (only.suggested, only.score) == (only.points, None)


@pytest.mark.parametrize("given", [r"x_i \in \{0, 1\}", "x_i^2 = x_i", "x_i(1 - x_i) = 0"])
def test_the_data_obey_a_binary_given(tmp_path, given):
    text = TOP + f"[[problem]]\npoints = 1\nmodel = {{ k = 1 }}\ngiven = '{given}'\nclaim = "
    assert loaded(tmp_path, text + r"'\sum_i x_i^2 = \sum_i x_i'").points == 1
    with pytest.raises(BetahatError, match="is false"):
        loaded(tmp_path, text + r"'\sum_i x_i^2 = n'")


KEYS = "format title notation macros model marking given facts id points claim leap slip k n errors intercept".split()  # noqa: SIM905
VALUES = st.one_of(
    st.sampled_from(
        ["1", "-1", "0", "1e400", "inf", "true", "[]", "{}", "[[1]]", "{k = 1}", "{n = 2, k = 5}", "1979-05-27"]
    ),
    st.lists(
        st.sampled_from([*"HXye=<'()^2 $%{}&\0", r"\hat\beta", r"\\", " is ", ".toml", r"\input{a}"]), max_size=8
    ).map(lambda parts: f"'''{''.join(parts)} '''"),
    st.text(max_size=8),
)
LINES = st.one_of(
    st.builds("{} = {}".format, st.sampled_from(KEYS), VALUES), st.sampled_from(["[[problem]]", "[model]", "[marking]"])
)


@settings(max_examples=120, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(LINES, max_size=2), st.lists(LINES, max_size=2), VALUES)
def test_any_file_loads_or_is_refused_with_a_line(tmp_path, top, own, claim):
    try:
        assignment = loaded(tmp_path, "\n".join([TOP, *top, "[[problem]]\npoints = 1", f"claim = {claim}", *own]))
    except BetahatError as error:
        assert re.search(r", line \d+: |not a text file", str(error))
    else:
        assert all(step.status == "proved" for problem in assignment.problems for step in problem.claims)
        assert "Show that" in str(assignment)
