"""Every command and code block of the README and the manual runs, page by page, in a scratch folder."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual import INSTALLS, PAGES, ROOT, blocks, commands


def run_shell(line):
    if ".pdf" in line and not shutil.which("pdflatex") and not os.environ.get("CI"):
        return
    expected = re.search(r"# exit (\d)", line)
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=600)
    assert done.returncode == (int(expected[1]) if expected else 0), f"{line}\n{done.stdout}{done.stderr}"
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "manual"}
    for block in blocks(page):
        if block["file"]:
            Path(block["file"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["file"]).write_text(block["body"], encoding="utf-8")
        elif block["kind"] == "python":
            exec(compile(block["body"], page.name, "exec"), namespace)
        elif block["kind"] == "sh":
            for line in commands(block):
                if not line.startswith(INSTALLS):  # test_install.py has those.
                    run_shell(line)
        else:
            assert block["kind"] not in ("", "bash", "shell", "console", "py"), "mark a block python, sh or text"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+\.\w+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_heading_finds_it(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [(file, anchor) for file, anchor in links if anchor not in anchors(page.parent / (file or page.name))] == []


def test_the_catalogue_is_what_the_code_gives():
    script = runpy.run_path(str(ROOT / "docs" / "catalogue.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["catalogue"](), "run python docs/catalogue.py"
