"""The page of `serve` as a static folder. Invariant: of an assignment, it holds only the students' copy."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from betahat.checker import check
from betahat.classroom.assignments.assignment import Assignment, load_assignment
from betahat.classroom.assignments.copies import MAIN, companions, students_copy
from betahat.classroom.folders import drafting, replace_files
from betahat.classroom.packing import own_files, zipped
from betahat.errors import BetahatError
from betahat.files import accessing, read_bytes
from betahat.live import STATIC
from betahat.live.opening import opening
from betahat.live.runtime import libraries, runtime

_ROOT = "/betahat"  # Where the browser unpacks the archives.
_OWN = "betahat.zip"


def _settings(assignment: Assignment | None, notation: str | None) -> tuple[dict[str, Any], dict[str, bytes]]:
    """What every request carries, and the files that it names."""
    if assignment:
        if book := next((name for name in assignment.tables if name.lower().endswith((".xlsx", ".xls", ".ods"))), None):
            raise BetahatError(f"a browser cannot read the workbook {book}; save it as CSV")
        files = dict(companions(assignment)) | {MAIN: students_copy(assignment).encode()}
        return {"assignment": f"{_ROOT}/course/{MAIN}"}, {f"course/{name}": own for name, own in files.items()}
    check("", notation=notation)
    if notation and os.path.isfile(notation):
        return {"options": {"notation": f"{_ROOT}/notation.toml"}}, {"notation.toml": read_bytes(notation, 10**6)}
    return {"options": {"notation": notation}}, {}


def write_site(folder: str, assignment: str | None, notation: str | None, pyodide: str | None) -> int:
    """Gives the number of bytes. The folder changes wholly or not at all."""
    output = Path(folder)
    with accessing("write to the folder", folder):
        is_used = output.exists() and any(name[0] != "." for name in os.listdir(output))
        if is_used and not (output / "runtime" / _OWN).exists():
            raise BetahatError(f"{folder} holds other files; choose a new folder")
    loaded = load_assignment(assignment) if assignment else None
    fixed, course = _settings(loaded, notation)
    parts = runtime(pyodide) | {"libraries.zip": zipped(dict(libraries())), _OWN: zipped(own_files() | course)}
    archives = [name for name in parts if name.endswith((".whl", "libraries.zip", _OWN))]
    start = opening(loaded) | {
        "runtime": {
            "root": _ROOT,
            "fixed": fixed,
            # With its digest in its address, no browser keeps an old one.
            "archives": [f"{name}?{hashlib.sha256(parts[name]).hexdigest()[:12]}" for name in archives],
            "bytes": sum(len(content) for name, content in parts.items() if not name.endswith(".js")),
        }
    }
    contents = {f"runtime/{name}": content for name, content in parts.items()}
    contents |= {f"static/{own.name}": own.read_bytes() for own in STATIC.iterdir() if own.suffix != ".html"}
    contents |= {"index.html": (STATIC / "page.html").read_bytes(), "start.json": json.dumps(start).encode()}
    with drafting() as draft:
        sources = {name: draft / str(place) for place, name in enumerate(contents)}
        for name, source in sources.items():
            source.write_bytes(contents[name])
        outdated = dict.fromkeys(f"runtime/{own.name}" for own in (output / "runtime").glob("*.whl"))
        replace_files(output, outdated | sources)
    return sum(map(len, contents.values()))
