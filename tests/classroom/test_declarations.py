"""An assignment's declarations hold for every answer. A student's own hold for none."""

import pytest

from betahat import BetahatError, mark
from betahat.classroom.assignments.assignment import _loaded
from betahat.classroom.marking import mark_submission
from betahat.classroom.submissions.files import submission_at

PROOF = "$HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = H$\n"
SYMMETRIC = "$(AHA)' = A'H'A' = AH'A = A(X(X'X)^{-1}X')'A = AX(X'X)^{-1}X'A = AHA$"


def assignment(claim, *given):
    listed = ", ".join(f"'''{each} '''" for each in given)
    return _loaded(f"format = 1\n[[problem]]\npoints = 4\ngiven = [{listed}]\nclaim = '''{claim} '''", "one.toml")


@pytest.mark.parametrize(
    ("given", "claim", "answer"),
    [
        ("A : symmetric", "(AHA)' = AHA", SYMMETRIC),
        ("$A$ is symmetric", "(AHA)' = AHA", SYMMETRIC),
        ("let W = X(X'X)^{-1}", "W'W = (X'X)^{-1}", "$W'W = (X'X)^{-1}X'X(X'X)^{-1} = (X'X)^{-1}$"),
        ("assume CX = 0", "CH = 0", "$CH = CX(X'X)^{-1}X' = 0$"),
        ("let z be residuals", "X'z = 0", "$X'z = X'y - X'X(X'X)^{-1}X'y = X'y - X'y = 0$"),
    ],
)
def test_a_given_may_be_a_declaration(folder, given, claim, answer):
    assert mark(assignment(claim, given), folder({"a.tex": answer})).total == 4
    with pytest.raises(BetahatError, match="the claim"):
        assignment(claim)


def test_a_meaning_that_cannot_be_built_is_an_error_at_its_line():
    with pytest.raises(BetahatError, match=r"line 4: .*multiply"):
        assignment("HH = H", r"let W = \beta X")


@pytest.mark.parametrize("given", ["A : symetric", "A : symmetric matrix", "model: linear"])
def test_words_that_only_look_like_a_declaration_load_and_send_the_answers_to_review(given):
    (problem,) = assignment("HH = H", given).problems
    assert len(problem.unused) == 1 and problem.unused[0].startswith(given) and "did you mean" in problem.unused[0]


@pytest.mark.parametrize("comment", ["% betahat: {}", "<!-- betahat: {} -->"])
@pytest.mark.parametrize(
    ("declaration", "answer"),
    [
        ("skip", "$HX = 2X$\n\n" + PROOF),
        ("maybe", "$HX = 2X$\n\n" + PROOF),
        ("model: none", "$HX = 2X$\n\n" + PROOF),
        ("assume HH = H", "$HH = H$"),
        ("assume X'X = I", "$HH = XX'XX' = XX' = H$"),
        ("let H = I", "$HH = II = I = H$"),
        ("claim HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = H", "$H = H$"),
    ],
)
def test_a_students_declaration_changes_no_mark(folder, comment, declaration, answer):
    name, one = "a.tex" if comment[0] == "%" else "a.md", assignment("HH = H")
    plain, declared = (
        mark(one, folder({name: f"{line}\n\n{answer}"})).problems[0] for line in ("", comment.format(declaration))
    )
    assert declared == plain and plain.score != 4


def test_words_alone_are_no_answer_and_feedback_asks_for_no_comment(folder):
    one = assignment("HH = H")
    assert mark(one, folder({"a.tex": "The errors are uncorrelated."})).problems[0].outcome == "missing"
    (report,) = mark_submission(one, submission_at(folder({"a.tex": "So $V = HH$."}))).reports
    assert report.verdict == "incomplete" and "betahat:" not in str(report)
