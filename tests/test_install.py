"""The package as a new user gets it. These tests download its dependencies, so they run only where CI is set."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest
from manual import ROOT, installing_commands

import betahat

LIBRARY_TESTS = [
    f"tests/{name}.py"
    for name in (
        "test_files",
        "proof/test_identities",
        "checker/test_page",
        "classroom/test_class",
        "classroom/test_finding",
        "cli/test_fit",
        "cli/test_render",
        "cli/test_topics",
        "live/test_hosting",
        "live/test_language_server",
    )
]
downloads = pytest.mark.skipif(not os.environ.get("CI"), reason="downloads packages; set CI=true to run it")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=1500)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "-q", ROOT, "clone", cwd=tmp_path)
    return tmp_path / "clone"


def test_ci_runs_the_test_command_of_the_readme():
    assert installing_commands()[1] in (ROOT / ".ci" / "run").read_text().splitlines()


def test_exactly_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (project["optional-dependencies"][extra] for extra in ("serve", "lsp"))  # pandoc is run, not imported.
    declared = {re.split("[<>=]", line)[0] for lines in (project["dependencies"], *extras) for line in lines}
    nodes = [node for path in (ROOT / "src").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [own.name for node in nodes if isinstance(node, ast.Import) for own in node.names]
    outside = {name.partition(".")[0] for name in modules} - {"betahat", *sys.stdlib_module_names}
    homes = packages_distributions()
    assert {homes[name][0].lower().replace("_", "-") for name in outside} == declared


@downloads
def test_the_lowest_versions_that_are_allowed_work(clone, tmp_path):
    """Between them, these tests reach every library."""
    python, install = tmp_path / "env/bin/python", (sys.executable, "-m", "uv", "pip", "install", "-q", "--python")
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    run(*install, python, "--resolution", "lowest-direct", ".[word,serve,lsp]", cwd=clone)
    run(*install, python, "pytest", "pytest-lsp", "playwright", "openpyxl", "hypothesis", cwd=clone)
    run(python, "-m", "pytest", "-q", *LIBRARY_TESTS, cwd=clone)


@downloads
def test_the_first_command_of_the_readme(clone, compile_tex):
    run("bash", "-c", installing_commands()[0], cwd=clone)
    compile_tex(clone / "notes.tex", passes=2)


@downloads
def test_wheel_sdist_and_git_url_each_run_the_main_job_elsewhere(clone, tmp_path):
    run(sys.executable, "-m", "build", "-o", tmp_path / "dist", cwd=clone)
    (wheel,), (sdist,) = (tmp_path.glob(f"dist/*.{suffix}") for suffix in ("whl", "gz"))
    assert "betahat/py.typed" in zipfile.ZipFile(wheel).namelist()
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, command = tmp_path / "env/bin/pip", tmp_path / "env/bin/betahat"
    (tmp_path / "table.csv").write_bytes((ROOT / "examples/demand.csv").read_bytes())
    for source in (wheel, sdist, f"git+{clone.as_uri()}"):
        run(pip, "install", "-q", source, cwd=tmp_path)
        assert run(command, "--version", cwd=tmp_path) == f"betahat {betahat.__version__}\n"
        run(command, "notes", "--data", "table.csv", "--formula", "demand ~ price", "-o", "notes.tex", cwd=tmp_path)
        assert "\\end{document}" in (tmp_path / "notes.tex").read_text(encoding="utf-8")
        (tmp_path / "notes.tex").unlink()
        run(pip, "uninstall", "-qy", "betahat", cwd=tmp_path)
