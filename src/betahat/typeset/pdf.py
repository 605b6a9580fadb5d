"""PDF through the user's TeX, in a folder of its own and with shell escape off."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from betahat.errors import BetahatError

_INSTALL = (
    "install TeX Live (Debian or Ubuntu: apt install texlive-latex-base texlive-latex-recommended lmodern; "
    "macOS: MacTeX; Windows: MiKTeX), or write .html, which needs no TeX"
)
_MOST_PASSES, _MOST_SECONDS = 4, 300


def _cause(log: str) -> str:
    if missing := re.search(r"File `(.+?)' not found", log):
        advice = "put a file of your own in the template folder"
        is_package = missing[1].endswith((".sty", ".cls"))
        return f"TeX cannot find {missing[1]}; {advice}" + f". For a package, {_INSTALL}" * is_package
    error = re.search(r"^! *(.*)(?:(?s:.{0,600}?)^(l\.\d+.*))?", log, re.MULTILINE)
    return f"pdflatex failed: {' at '.join(filter(None, error.groups()))}" if error else "pdflatex wrote no pages"


def _run(command: Sequence[str], folder: str, environment: Mapping[str, str]) -> tuple[int, str]:
    """The exit code and the output."""
    try:
        run = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MOST_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BetahatError(f"{Path(command[0]).name} did not finish in {_MOST_SECONDS} seconds") from None
    return run.returncode, run.stdout.decode(errors="replace")


def _bibliography(stem: str, folder: str, environment: Mapping[str, str]) -> None:
    program = shutil.which("bibtex")
    if program is None:
        raise BetahatError(f"a bibliography needs bibtex, which was not found: {_INSTALL}")
    failed, log = _run([program, "-terse", stem], folder, environment)
    if failed:
        raise BetahatError(f"bibtex failed: {log.strip().partition(chr(10))[0]}")


def compile_pdf(source: str, files: Mapping[str, bytes], inputs: Sequence[str | os.PathLike[str]] = ()) -> bytes:
    """`files` are put beside the source. TeX and BibTeX also look in the folders `inputs`."""
    program = shutil.which("pdflatex")
    if program is None:
        raise BetahatError(f"a PDF needs pdflatex, which was not found: {_INSTALL}")
    environment = {**os.environ, "max_print_line": "1000"}
    for kind in ("TEXINPUTS", "BIBINPUTS", "BSTINPUTS"):
        environment[kind] = os.pathsep.join([".", *map(os.path.abspath, inputs), os.environ.get(kind, "")])
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "betahat-document.tex"]
    with tempfile.TemporaryDirectory(prefix="betahat-") as folder:
        for name, content in {**files, command[-1]: source.encode()}.items():
            Path(folder, name).write_bytes(content)
        result = Path(folder, command[-1]).with_suffix(".pdf")
        for done_before in range(_MOST_PASSES):
            failed, log = _run(command, folder, environment)
            if failed or not result.exists():
                raise BetahatError(_cause(log))
            cites = not done_before and any(rb"\bibdata" in aux.read_bytes() for aux in Path(folder).glob("*.aux"))
            if cites:
                _bibliography(result.stem, folder, environment)
            contents = r"\tableofcontents" in source and done_before < 2  # It moves the pages that it lists.
            if not (contents or cites or "Rerun" in log):
                break
        return result.read_bytes()
