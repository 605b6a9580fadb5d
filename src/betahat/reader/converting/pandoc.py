"""Running pandoc on a stranger's file: it can open no other file or address, and its time and memory are limited."""

from __future__ import annotations

import json
import re
import subprocess
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from betahat.errors import BetahatError
from betahat.reader import limits

_OUT_OF_MEMORY = 251  # The exit code of Haskell's runtime.


def _program(name: str) -> Path:
    """Only the extra's own: an older pandoc on the path would lose hats and rows without a word."""
    package = find_spec("pypandoc")
    for program in Path(package.origin).parent.glob("files/pandoc*") if package and package.origin else ():
        return program
    raise BetahatError(f"reading {name} needs the extra 'word': in betahat's own folder, run pip install '.[word]'")


def blocks_of(content: bytes, format: str, name: str) -> list[Any]:
    """The blocks of pandoc's syntax tree."""
    memory = ["+RTS", f"-M{limits.CONVERSION_MEGABYTES}m", "-RTS"]
    command = [str(_program(name)), *memory, "--sandbox", "--from", format, "--to", "json"]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=limits.CONVERSION_SECONDS)
    except subprocess.TimeoutExpired:
        raise BetahatError(f"converting {name} is past the limit of {limits.CONVERSION_SECONDS} seconds") from None
    except OSError as error:
        raise BetahatError(f"cannot run pandoc on {name}: {error.strerror}") from None
    if done.returncode == _OUT_OF_MEMORY or len(done.stdout) > 10 * limits.FILE_BYTES:
        raise BetahatError(f"converting {name} is past the limit of {limits.CONVERSION_MEGABYTES} MB of memory")
    if done.returncode:
        cause = " ".join(re.sub(r'"(?:stdin|-)?" ', "", done.stderr.decode(errors="replace")).split())
        raise BetahatError(f"{name} could not be converted: {cause[:300]}")
    return json.loads(done.stdout)["blocks"]
