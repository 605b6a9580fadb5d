"""A topic, a preset and an output format each take one new file, here added to a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
NEW_FILES = {
    "lessons/syllabus/mine.py": """
from betahat.lessons import Chain, lesson

@lesson("mine", "Mine & yours")
def mine(m):
    yield Chain(m.fitted, m).unfold(m.fitted)
""",
    "notation/presets/house.toml": "[symbols]\nX = 'Z'",
    "templates/report.Rmd.j2": """<# format 1, output rmarkdown, markup markdown, width 40, height 60 #>
<% from "parts.md.j2" import show %>
R Markdown: << title >>
<< show(parts) >>
""",
}


def test_one_file_adds_each(tmp_path):
    package = tmp_path / "betahat"
    shutil.copytree(ROOT / "src" / "betahat", package)
    shutil.copytree(ROOT / "templates", package / "templates")
    for name, text in NEW_FILES.items():
        (package / name).write_text(text)
    command = [sys.executable, "-m", "betahat", "notes", "mine", "--notation", "house", "--title", "R&D", "-o", "a.Rmd"]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path)}, check=True)
    written = (tmp_path / "a.Rmd").read_text("utf-8")
    assert written.startswith(r"R Markdown: R\&D")
    assert r"Mine \& yours" in written
    assert r"&= \mathbf{Z} \hat{\boldsymbol{\beta}}" in written
