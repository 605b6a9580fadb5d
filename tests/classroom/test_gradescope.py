"""The zip, unpacked and run in a copy of Gradescope's layout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import sympy

from betahat import autograder
from betahat.cli.main import main

TEST_KEYS = {"score", "max_score", "status", "name", "output", "tags"}


@pytest.fixture(scope="module")
def root(tmp_path_factory, example):
    """In place of setup.sh, a Python that has our dependencies but no betahat of its own."""
    if not shutil.which("bash"):
        pytest.skip("needs bash")
    root = tmp_path_factory.mktemp("autograder")
    assert main(["gradescope", str(example / "homework.toml"), "-o", str(root / "a.zip")]) == 0
    with zipfile.ZipFile(root / "a.zip") as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, root / "source"), entry.external_attr >> 16)
    shutil.copy(root / "source" / "run_autograder", root)
    (python := root / "source" / "venv" / "bin" / "python").parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nPYTHONPATH=".:{Path(sympy.__file__).parents[1]}" exec "{sys.executable}" -S "$@"\n')
    python.chmod(0o755)
    return root


def run(root, file):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    shutil.copy(file, root / "submission")
    subprocess.run([root / "run_autograder"], cwd=root, check=True)
    return json.loads((root / "results" / "results.json").read_text())


def test_it_marks_as_grade_does_and_says_what_needs_review(root, example):
    results = run(root, example / "submissions" / "student-04.txt")
    *problems, steps = results["tests"]
    assert [(own["score"], own["max_score"], own["status"]) for own in problems] == [
        (1, 4, "failed"),
        (4, 4, "passed"),
        (0, 4, "failed"),
        (2, 8, "failed"),
    ]
    assert ["NEEDS REVIEW" in own["output"] for own in problems] == [False, False, False, True]
    assert (results["score"], results["visibility"], results["output_format"]) == (7, "after_published", "text")
    assert all(own.keys() <= TEST_KEYS for own in results["tests"]) and "student-04.txt" in steps["output"]


def test_a_file_that_cannot_be_read_needs_review(root, tmp_path):
    (tmp_path / "hw.pdf").write_text("%PDF-1.4")
    assert all(
        "NEEDS REVIEW" in own["output"] and "hw.pdf" in own["output"] for own in run(root, tmp_path / "hw.pdf")["tests"]
    )


def test_the_scripts_and_requirements(root):
    assert os.access(root / "source" / "setup.sh", os.X_OK)
    subprocess.run(["bash", "-n", root / "source" / "setup.sh"], check=True)
    pinned = dict(line.split("==") for line in (root / "source" / "requirements.txt").read_text().split())
    assert {"sympy", "pebble"} <= pinned.keys() and not {"betahat", "pytest"} & pinned.keys()


def test_a_notation_file_travels_with_it(tmp_path):
    (tmp_path / "course.toml").write_text("format = 1\n")
    (tmp_path / "hw.toml").write_text("format = 1\nnotation = 'course.toml'\n[[problem]]\npoints = 1\nclaim = 'HH = H'")
    autograder(tmp_path / "hw.toml", tmp_path / "a.zip")
    assert "assignment/course.toml" in zipfile.ZipFile(tmp_path / "a.zip").namelist()
