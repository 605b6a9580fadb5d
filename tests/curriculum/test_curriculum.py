"""72 textbook exercises, model-labelled. Each function in the other files here is one, and is named by its id.

An exercise has the hypotheses of its document, and every step in the form in which the document writes it.
"""

import json
import runpy
from functools import cache
from pathlib import Path

import pytest
from exercise import Exercise

HERE = Path(__file__).parent
DOCUMENTS = HERE.parents[2] / "shared" / "cases" / "curriculum.jsonl"

CASES = {
    name.replace("_", "-"): case
    for path in sorted(HERE.glob("*.py"))
    if not path.stem.startswith("test_")
    for name, case in runpy.run_path(str(path)).items()
    if name.startswith(f"{path.stem}_")
}

# The steps, counted from 1, that may be left undecided or only tested.
UNDECIDED = {
    "likelihood-11": {4},  # After the first false step: the trials are too long.
    "other-estimators-5": {4},  # After the first false step: too few trials are valid.
}


@cache
def steps_of(name):
    exercise = Exercise()
    CASES[name](exercise)
    return exercise.steps


@pytest.mark.parametrize("name", CASES)
def test_true_steps_are_proved_and_false_ones_refuted(name):
    assert steps_of(name)
    for number, step in enumerate(steps_of(name), 1):
        allowed = {"proved" if step.true else "wrong"}
        if number in UNDECIDED.get(name, ()):
            allowed |= {"undecided", "tested"} if step.true else {"undecided"}
        verdict = step.decide()
        assert verdict.status in allowed, f"step {number}: {verdict}"


@pytest.mark.skipif(not DOCUMENTS.is_file(), reason="../shared/cases is absent")
def test_the_ids_and_labels_are_those_of_the_documents():
    documents = map(json.loads, DOCUMENTS.read_text(encoding="utf-8").splitlines())
    labels = {case["id"]: [case["first_wrong_line"]] if case["first_wrong_line"] else [] for case in documents}
    assert {name: [step.line for step in steps_of(name) if not step.true][:1] for name in CASES} == labels
