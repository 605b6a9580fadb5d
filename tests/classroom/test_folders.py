"""An output folder changes wholly or not at all."""

import os
import signal
import subprocess
import sys

import pytest

from betahat import BetahatError
from betahat.classroom.folders import replace_files

RUN = """
import os, sys, betahat
def end(*arguments):
    os.kill(os.getpid(), int(sys.argv[1]))
def replace(source, target, usual=os.replace):
    usual(source, target)
    if str(target).endswith(os.path.join("out", "review.csv")):
        end()
os.replace = replace
betahat.grade("one.toml", "in", "out", workers=1, progress=end if sys.argv[2] == "marking" else None)
"""


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")}


@pytest.mark.parametrize("locked", ["changed", "added", "last", None])
def test_a_locked_file_leaves_all_as_it_was(folder, tmp_path, monkeypatch, locked):
    path, source = folder(dict.fromkeys(["changed", "deleted", "last"], "old")), tmp_path / "new"
    source.write_text("new")

    def replace(source, target, usual=os.replace):
        if target.name == locked:
            raise PermissionError(13, "in use")
        usual(source, target)

    monkeypatch.setattr(os, "replace", replace)
    before, changes = tree(path), {"deleted": None, "changed": source, "sub/added": source, "last": source}
    if locked:
        with pytest.raises(BetahatError, match=f"{locked}: in use"):
            replace_files(path, changes)
        assert tree(path) == before
    else:
        replace_files(path, changes)
        assert tree(path) == {"changed": "new", "sub": False, "sub/added": "new", "last": "new"}


@pytest.mark.skipif(sys.platform == "win32", reason="there a process is ended without a signal")
@pytest.mark.parametrize(("name", "when"), [("SIGTERM", "marking"), ("SIGTERM", "writing"), ("SIGHUP", "writing")])
def test_a_terminated_run_leaves_nothing_behind(folder, tmp_path, name, when):
    folder({"a.tex": "$HH = H$"})
    (tmp_path / "one.toml").write_text("format = 1\n[[problem]]\npoints = 4\nclaim = 'HH = H'")
    (output := tmp_path / "out").mkdir()
    (temporary := tmp_path / "temporary").mkdir()
    (output / "gradebook.csv").write_text("old")
    number = signal.Signals[name]
    command = [sys.executable, "-c", RUN, str(int(number)), when]
    assert subprocess.run(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(temporary)}).returncode == -number
    assert (tree(output), tree(temporary)) == ({"gradebook.csv": "old"}, {})
