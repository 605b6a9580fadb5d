"""The Gradescope autograder: the zip that an instructor uploads, and the results that it writes there."""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from betahat.checker.views.terminal import as_text
from betahat.classroom import pool
from betahat.classroom.assignments.assignment import Assignment, load_assignment
from betahat.classroom.assignments.copies import MAIN, companions
from betahat.classroom.marking import failed, mark_submission
from betahat.classroom.marks import Mark, Marks
from betahat.classroom.packing import own_files, zipped
from betahat.classroom.submissions.files import Submission, as_named, submission_at
from betahat.errors import unknown
from betahat.files import write_file

VISIBILITIES = ("after_published", "after_due_date", "visible", "hidden")
TIMEOUT, MEMORY = 480, 500  # Within Gradescope's defaults of 10 minutes and 768 MB.
LONGEST_OUTPUT = 50_000

# Ubuntu 22.04 comes with Python 3.10, so uv supplies a newer one. Its version settles which build.
_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if ! python3 -m pip --version; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
fi
python3 -m pip install --quiet --target tools uv==0.14.0
tools/bin/uv venv --quiet --python {python} venv
tools/bin/uv pip install --quiet --compile-bytecode --python venv/bin/python -r requirements.txt
venv/bin/python -m compileall -q betahat
venv/bin/python -m betahat grade assignment/assignment.toml --rule
"""
_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
cd "$root/source"
exec venv/bin/python -m betahat.classroom.gradescope "$root" {visibility}
"""


def _requirements() -> str:
    """Every library that marking needs, and all that those need, at the versions that are installed here."""
    pinned, waiting = dict[str, str](), ["betahat", "pypandoc-binary"]
    for name in waiting:
        with suppress(metadata.PackageNotFoundError):  # An extra that is not installed, or another system's library.
            if (library := metadata.distribution(name)).name.lower() not in pinned:
                pinned[library.name.lower()] = library.version.partition("+")[0]
                needed = (line for line in library.requires or () if not re.search(r"extra *==", line))
                waiting += [re.split(r"[^\w.-]", line)[0] for line in needed]
    return "".join(f"{name}=={version}\n" for name, version in sorted(pinned.items()) if name != "betahat")


def autograder(
    assignment: str | os.PathLike[str] | Assignment, path: str | os.PathLike[str], visibility: str = VISIBILITIES[0]
) -> None:
    """Write the zip to upload. It holds the assignment, and betahat as it is installed here."""
    if visibility not in VISIBILITIES:
        raise unknown("visibility", visibility, VISIBILITIES)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    scripts = {"setup.sh": _SETUP.format(python=python), "run_autograder": _RUN.format(visibility=visibility)}
    contents = {name: text.encode() for name, text in {**scripts, "requirements.txt": _requirements()}.items()}
    assignment = load_assignment(assignment)
    own = dict(companions(assignment)) | {MAIN: assignment.text.encode()}
    contents |= {f"assignment/{name}": content for name, content in own.items()}
    write_file(os.fspath(path), zipped(contents | own_files(), scripts))


def _test(name: str, mark: Mark) -> dict[str, Any]:
    waiting = "NEEDS REVIEW: this score is provisional until a member of staff has read the answer."
    return {
        "name": f"{name} (needs review)" if mark.doubts else name,
        "score": float(mark.suggested),
        "max_score": float(mark.points),
        "status": "passed" if mark.score == mark.points else "failed",
        "output": "\n".join([*[waiting] * bool(mark.doubts), *mark.explanation]),
        "tags": ["review"] * bool(mark.doubts),
    }


def _job(assignment: Assignment, submission: Submission) -> tuple[Marks, str]:
    marked = mark_submission(assignment, submission)
    details = (as_text(report, quiet=True) for report in marked.reports)
    return marked.marks, "\n\n".join(details)


def results(assignment: Assignment, marks: Marks, details: str, visibility: str) -> dict[str, Any]:
    """What results.json holds. Marks and feedback are in the tests, which the visibility governs."""
    tests = [_test(own.name, mark) for own, mark in zip(assignment.problems, marks.problems, strict=True)]
    if details:
        tests.append({"name": "The steps that were checked", "output": details[:LONGEST_OUTPUT]})
    read = f"Files read: {', '.join(marks.files)}." if marks.files else "No file could be marked; staff will read it."
    return {
        "score": float(marks.suggested),
        "output": "\n".join([read, "", *assignment.sentences]),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "visibility": visibility,
        "extra_data": {"review": [mark.problem for mark in marks.review]},
        "tests": tests,
    }


def main(root: str, visibility: str) -> None:
    """What run_autograder does. A first result stands in, in case the container is killed."""
    assignment = load_assignment(Path(root, "source", "assignment", MAIN))
    target = Path(root, "results", "results.json")
    target.parent.mkdir(exist_ok=True)

    def write(marks: Marks, details: str = "") -> None:
        write_file(target, json.dumps(results(assignment, marks, details, visibility), indent=1))

    write(failed(assignment, "", "marking did not finish"))
    submission = submission_at(Path(root, "submission"))
    for _, result in pool.run(partial(_job, assignment), [submission], 1, TIMEOUT, MEMORY):
        write(*(failed(assignment, "", as_named(pool.cause(result))), "") if isinstance(result, Exception) else result)


if __name__ == "__main__":
    main(*sys.argv[1:])
