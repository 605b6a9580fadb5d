"""The keys that ask for a quantity, numbers, milestones or a person."""

import pytest

from betahat import BetahatError
from betahat.classroom.assignments.assignment import assignment_of
from betahat.classroom.marking import mark

DATA = 'data = { x = [1, 2, 3, 4, 5], y = [2, 4, 5, 4, 5] }\nformula = "y ~ x"\n'
MEAN = "find = 'E[\\hat\\beta]'\n"
BACKWARDS = r"$$E[\hat\beta] = \beta$$ $$(X'X)^{-1}X'E[y] = \beta$$ $$(X'X)^{-1}X'X\beta = \beta$$"


def loaded(keys, top=""):
    return assignment_of(f"format = 1\n{top}\n[[problem]]\npoints = 4\n{keys}", "hw.toml")


@pytest.mark.parametrize(
    "keys",
    [
        MEAN + "answer = '\\beta'",
        DATA + "find = ['\\hat\\beta_1', 'R^2']\nanswer = [0.6, 0.6]",
        DATA + "find = '\\mathbf{e}'",
        "by_hand = true\ntext = 'Say what $\\beta_1$ means.'",
        "claim = '''e'e/\\sigma^2 \\sim \\chi^2_{n-p}'''\nmodel = { errors = 'normal' }",
        "claim = 'h_{ii} \\le 1'",
        r"""model = { k = 1 }
        given = ['x_i \in \{0, 1\}', '\bar y_1 = \sum x_i y_i/\sum x_i', '\bar y_0 = \sum (1 - x_i) y_i/\sum (1 - x_i)']
        claim = '\hat\beta_1 = \bar y_1 - \bar y_0'""",
    ],
)
def test_it_loads(keys):
    assignment = loaded(keys)
    assert assignment.points == 4 and not assignment.problems[0].unused and "Problem 1" in str(assignment)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "claim, find or by_hand"),
        (MEAN + "claim = 'HH = H'", "find does not go with claim"),
        (MEAN + "answer = '2\\beta'", "is false"),
        (MEAN + "answer = ['\\beta', '\\beta']", "one answer for each"),
        (MEAN + "facts = 'E[\\hat\\beta] = \\beta'", "gives .* away"),
        (MEAN + "digits = 3", "is for numbers"),
        ("find = 'HH = H'", "cannot be used"),
        (DATA + "find = '\\hat\\beta_1'\nanswer = 0.7", "is 0.6, not 0.7"),
        (DATA + "find = '\\sigma^2'", "do not determine"),
        (DATA + "claim = 'HH = H'", "holds for all data"),
        ("data = 'none.csv'\nformula = 'y ~ x'\nfind = 'R^2'", "none.csv"),
        ("formula = 'y ~ x'\nfind = 'R^2'", "goes with data"),
        (MEAN + "milestones = [{ statement = 'tr(H) = n', points = 1 }]", "is false"),
        (MEAN + "milestones = [{ statement = 'tr(H) = p', points = 5 }]", "have 5 points"),
        (MEAN + "milestones = ['tr(H) = p']", "statement and its points"),
    ],
)
def test_a_fault_is_an_error_with_its_line(keys, message):
    with pytest.raises(BetahatError, match=rf"(?s)line \d.*{message}"):
        loaded(keys)


@pytest.mark.parametrize(("setting", "score"), [("", None), ("backwards = 0.75", 3), ("backwards = 0", 0)])
def test_a_proof_that_works_backwards_earns_what_is_set(tmp_path, setting, score):
    (path := tmp_path / "a.tex").write_text(BACKWARDS)
    assert mark(loaded("claim = 'E[\\hat\\beta] = \\beta'", f"[marking]\n{setting}"), path).total == score


def test_a_wrong_number_halves_the_mark_without_working_too(tmp_path):
    (path := tmp_path / "a.tex").write_text(
        r"$\hat\beta_1 = 0.6$, $\hat\beta_0 = 2.2$, $R^2 = 0.6$, $s^2 = 0.8 + 0 = 0.9$"
    )
    assert mark(loaded(DATA + r"find = ['\hat\beta_1', '\hat\beta_0', 'R^2', 's^2']"), path).suggested == 2
