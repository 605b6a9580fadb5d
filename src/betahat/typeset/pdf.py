"""PDF through the user's TeX, in a folder of its own and with shell escape off."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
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


def compile_pdf(source: str, files: Mapping[str, bytes], inputs: str | os.PathLike[str] | None = None) -> bytes:
    """`files` are put beside the source. TeX also looks in the folder `inputs`, for what a template includes."""
    program = shutil.which("pdflatex")
    if program is None:
        raise BetahatError(f"a PDF needs pdflatex, which was not found: {_INSTALL}")
    searched = [".", *([os.path.abspath(inputs)] if inputs else []), os.environ.get("TEXINPUTS", "")]
    environment = {**os.environ, "TEXINPUTS": os.pathsep.join(searched), "max_print_line": "1000"}
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "betahat-document.tex"]
    with tempfile.TemporaryDirectory(prefix="betahat-") as folder:
        for name, content in {**files, command[-1]: source.encode()}.items():
            Path(folder, name).write_bytes(content)
        result = Path(folder, command[-1]).with_suffix(".pdf")
        for done_before in range(_MOST_PASSES):
            try:
                run = subprocess.run(
                    command,
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_MOST_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise BetahatError(f"pdflatex did not finish in {_MOST_SECONDS} seconds") from None
            log = run.stdout.decode(errors="replace")
            if run.returncode or not result.exists():
                raise BetahatError(_cause(log))
            contents = r"\tableofcontents" in source and done_before < 2  # It moves the pages that it lists.
            if not contents and "Rerun" not in log:
                break
        return result.read_bytes()
