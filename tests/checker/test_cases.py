"""Whole documents, model-labelled with the line of their first wrong step. One marked `undecided` may be incomplete.

`declare` is what a writer would add to be understood: each a declaration for the whole text, or [line, declaration] for
a comment at the end of that line. With them, the document must be a hit.
"""

import json
from pathlib import Path

import pytest

import betahat as bh

FILES = [Path(__file__).with_name(f"{name}.jsonl") for name in ("derivations", "homework", "traps", "curriculum")]
CASES = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
DECLARED = [case for case in CASES if "declare" in case]


def answer(report):
    return report.verdict, next((step.line for step in report.steps if step.status == "wrong"), None)


def label(case):
    return "wrong" if case["first_wrong_line"] else "correct", case["first_wrong_line"]


def with_declarations(case):
    lines, comment = case["text"].split("\n"), " % betahat: {}" if case["suffix"] == ".tex" else " <!-- betahat: {} -->"
    for line, text in (each for each in case["declare"] if isinstance(each, list)):
        lines[line - 1] += comment.format(text)
    everywhere = [each for each in case["declare"] if isinstance(each, str)]
    return bh.check("\n".join(lines), case["suffix"][1:].lower(), declare=everywhere)


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_the_first_wrong_step_is_on_the_labelled_line(case):
    report = bh.check(case["text"], case["suffix"][1:].lower())
    if not (case.get("undecided") and report.verdict == "incomplete"):
        assert answer(report) == label(case)


@pytest.mark.parametrize("case", DECLARED, ids=[case["id"] for case in DECLARED])
def test_so_it_is_with_at_most_five_declarations(case):
    assert sum(1 + str(each).count("; ") for each in case["declare"]) <= 5
    assert answer(with_declarations(case)) == label(case)
