"""Python for a browser: Pyodide, and the libraries that checking needs. Nothing else in betahat downloads.

npm and pip do the fetching, so that the user's own mirrors, proxies and checks apply.
"""

from __future__ import annotations

import io
import json
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from betahat.errors import BetahatError
from betahat.files import read_bytes

PYODIDE = "314.0.8"
# By the name under which each is published. Not every web host knows that .mjs is JavaScript.
_CORE = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    **{name: name for name in ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")},
}
_COMPILED = ("python-flint", "numpy")
_PURE = ("sympy", "mpmath", "markupsafe", "latexcodec", "charset-normalizer")  # Or they work without their C part.


def _fetched(what: str, *command: str) -> dict[str, bytes]:
    """The files that a command leaves in an empty folder."""
    with TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise BetahatError(f"cannot download {what}: {' '.join(done.stderr.split())[-400:]}")
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def _core(archive: str | None) -> dict[str, bytes]:
    if archive:
        packed = read_bytes(archive, 200_000_000)
    elif npm := shutil.which("npm"):
        (packed,) = _fetched("Pyodide", npm, "pack", "--ignore-scripts", f"pyodide@{PYODIDE}").values()
    else:
        wanted = f"pyodide-core-{PYODIDE}.tar.bz2 from Pyodide's releases"
        raise BetahatError(f"npm fetches Pyodide; install Node.js, or download {wanted} and give it as --pyodide")
    try:
        with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
            members = {PurePosixPath(own.name).name: own for own in tar if own.isfile()}
            return {new: tar.extractfile(members[old]).read() for old, new in _CORE.items()}  # type: ignore[union-attr]
    except (tarfile.TarError, KeyError, EOFError, OSError):
        raise BetahatError(f"{archive or 'what npm fetched'} is not the core of Pyodide {PYODIDE}") from None


def runtime(archive: str | None) -> dict[str, bytes]:
    """Pyodide's files and the compiled libraries' wheels, by name."""
    core = _core(archive)
    built = json.loads(core["pyodide-lock.json"])["info"]
    target = "--platform", f"pyemscripten_{built['abi_version']}_wasm32", "--python-version", built["python"]
    download = sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"
    return core | _fetched(" and ".join(_COMPILED), *download, *target, *_COMPILED)


def libraries() -> Iterator[tuple[str, bytes]]:
    """Their modules and licences as they are installed here, so that the browser judges as this machine does."""
    for file in (file for name in _PURE for file in metadata.files(name) or ()):
        is_wanted = file.suffix == ".py" and "tests" not in file.parts or "LICEN" in file.name
        if is_wanted and ".." not in file.parts:
            yield file.as_posix(), file.read_binary()
