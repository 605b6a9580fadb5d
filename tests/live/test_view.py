import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from betahat import check
from betahat.classroom.assignments.assignment import load_assignment
from betahat.classroom.marking import mark
from betahat.live.in_browser import attempt
from betahat.live.opening import opening
from betahat.live.view import answer
from betahat.memo import checkpoint

TESTS = Path(__file__).parents[1]
CLASS = TESTS / "classroom" / "class"
CASES = [json.loads(line) for line in (TESTS / "checker" / "derivations.jsonl").read_text().splitlines()]
TAGS = re.compile(r"m[a-z]+|p|div|span|code|b|h[23]|table|caption|t[rd]")


def elements(view):
    return [node for block in view["blocks"] for node in ElementTree.fromstring(block["html"]).iter()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_step_of_the_report_has_one_mark(case):
    view = answer({"text": case["text"], "name": f"a{case['suffix']}"})
    report = check(case["text"], None if case["suffix"] == ".txt" else case["suffix"])
    assert view["verdict"] == report.verdict and not view["error"]
    assert [(own["line"], own["status"]) for own in view["steps"]] == [(own.line, own.status) for own in report.steps]
    assert sorted(number for block in view["blocks"] for number in block["steps"]) == [*range(len(report.steps))]
    assert sum("data-step" in node.attrib for node in elements(view)) == len(report.steps)


@pytest.mark.parametrize("suffix", ["tex", "md", "txt"])
@pytest.mark.parametrize("frame", ["{}", "# {}", r"\section{{{}}}", r"$x = \text{{{}}}$", "$x = {} $", "% betahat: {}"])
def test_text_stays_text(suffix, frame):
    view = answer({"text": frame.format('<img src=x onerror="f()"> &amp; \0'), "name": f"a.{suffix}"})
    assert not view["error"] and all(TAGS.fullmatch(node.tag) for node in elements(view))


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        (r"\hat\beta_1", "msub mover mi mo mn"),
        (r"\frac{a}{\sqrt b}", "mfrac mi msqrt mi"),
        (r"\sum_{i}^n x", "munderover mo mi mi mi"),
        (r"\begin{pmatrix} a \\ b \end{pmatrix}", "mo mtable mtr mtd mi mtr mtd mi mo"),
    ],
)
def test_a_formula_is_typeset_as_it_was_read(formula, wanted):
    tags = [node.tag for node in elements(answer({"text": f"${formula}$", "name": "a.tex"}))]
    assert " ".join(tag for tag in tags if tag not in ("p", "math", "mrow")) == wanted


def test_what_the_page_has_is_not_sent_again():
    text = "# 1\n$HH = H$\n\n# 2\n$HX = X$\n"
    first = answer({"text": text, "name": "have.md"})
    known = {part["key"]: part for part in first["blocks"] + first["steps"]}
    request = {"text": "\n" + text.replace("= X", "= 2X"), "name": "have.md"}
    short, whole = answer(request | {"have": [*known]}), answer(request)
    assert ["status" in step for step in short["steps"]] == [False, True]
    for kind in ("blocks", "steps"):
        assert [known.get(part["key"], {}) | part for part in short[kind]] == whole[kind]


def test_the_examples_show_what_their_titles_say():
    assert [answer(each)["verdict"] for each in opening(None)["examples"]] == ["wrong", "correct", "wrong", "correct"]


@pytest.mark.parametrize("name", ["submissions/rambling.md", "submissions/overleaf.tex", "lazy/wrong-answers.md"])
def test_the_marks_so_far_are_those_of_grade_and_give_nothing_away(name):
    request = {"name": name, "assignment": str(CLASS / "sheet.toml")}
    text = (CLASS / name).read_text()
    answer(request | {"text": text[: len(text) // 2]})
    view, marks = answer(request | {"text": text}), mark(load_assignment(CLASS / "sheet.toml"), CLASS / name)
    assert [own["result"] for own in view["assignment"]["marks"]] == [own.result for own in marks.problems]
    assert not any(step["fixes"] for step in view["steps"]) and not any(row["declare"] for row in view["table"])
    sought = [step for step in view["steps"] if step["problem"] == "Problem 2"]
    assert sought and not any(step["counterexample"] or (step["repair"] or {}).get("text") for step in sought)


def test_a_check_that_was_given_up_names_its_step_and_still_shows_the_text():
    view = answer({"text": "$HH = H$\n\n$HX = X$", "name": "a.md", "gave_up": "too long", "place": ["a.md", 3, 2]})
    assert [(step["line"], step["status"]) for step in view["steps"]] == [(3, "undecided")] and len(view["blocks"]) == 2


def test_a_check_that_runs_out_of_time_goes_on_at_the_next_attempt():
    request, places, usual = json.dumps({"text": "$HH = H$, $HX = X$", "name": "slices.md"}), [], checkpoint.get()
    try:
        assert attempt(request, -1, places.append) == ""
        assert json.loads(attempt(request, 1000, places.append))["verdict"] == "correct"
    finally:
        checkpoint.set(usual)
    assert [json.loads(place)[2] for place in places] == [2, 12]
