"""Whole documents, model-labelled with the line of their first wrong step. One marked `undecided` may be incomplete."""

import json
from pathlib import Path

import pytest

import betahat as bh

FILES = [Path(__file__).with_name(name) for name in ("derivations.jsonl", "homework.jsonl", "traps.jsonl")]
CASES = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_the_first_wrong_step_is_on_the_labelled_line(case):
    report = bh.check(case["text"], case["suffix"][1:].lower())
    found = next((step.line for step in report.steps if step.status == "wrong"), None)
    if not (case.get("undecided") and report.verdict == "incomplete"):
        assert (report.verdict, found) == ("wrong" if case["first_wrong_line"] else "correct", case["first_wrong_line"])
