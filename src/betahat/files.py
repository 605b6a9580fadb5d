"""Reading and writing users' files. A failed write leaves the existing file whole."""

import math
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from betahat.errors import BetahatError

_ENCODINGS = ("utf_8", "utf_16", "cp1252")  # In this order: valid UTF-8 is never an accident.
_RIVALS = {"cp1250", "cp1257"}  # Where these agree with cp1252, as on ä and é, UTF-8 and GBK are unlikely too.


@contextmanager
def accessing(action: str, path: str | os.PathLike[str]) -> Iterator[None]:
    """Turns whatever the system says against a path into "cannot ACTION PATH: why", on one line."""
    shown = path if str(path).isprintable() else repr(str(path))
    if "\0" in str(path):
        raise BetahatError(f"cannot {action} {shown}: a path cannot hold a NUL character")
    try:
        yield
    except OSError as error:
        raise BetahatError(f"cannot {action} {shown}: {error.strerror}") from None


def read_bytes(path: str | Path, limit: int) -> bytes:
    """The content of a file, or of standard input for `-`, refused when longer than `limit` bytes."""
    with accessing("read", path):
        if str(path) == "-":
            content = sys.stdin.buffer.read(limit + 1)
        elif os.path.getsize(path) > limit:
            raise _too_large(path, limit)
        else:
            with open(path, "rb") as file:
                content = file.read(limit + 1)
    if len(content) > limit:
        raise _too_large(path, limit)
    return content


def _too_large(path: str | Path, limit: int) -> BetahatError:
    return BetahatError(f"{path} is larger than the limit of {limit / 1e6:g} MB")


def decode(content: bytes, name: str | Path) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252 bytes."""
    return decode_with_doubt(content, name)[0]


def decode_with_doubt(content: bytes, name: str | Path) -> tuple[str, bool]:
    """The text, and whether other code pages would give other letters. No detector can tell which in a short file."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=[*_ENCODINGS, *_RIVALS], threshold=math.inf, preemptive_behaviour=False)
    by_encoding = {encoding: match for match in matches for encoding in match.could_be_from_charset}
    encoding = next((encoding for encoding in _ENCODINGS if encoding in by_encoding), None)
    if encoding is None or (encoding == "cp1252" and by_encoding[encoding].chaos >= 1):
        raise BetahatError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    match = by_encoding[encoding]
    return str(match), encoding == "cp1252" and not _RIVALS.issubset(match.could_be_from_charset)


def read_text(path: str | Path, limit: int) -> str:
    return decode(read_bytes(path, limit), path)


def refuse_overwriting(output: str | Path | None, inputs: Iterable[str | os.PathLike[str] | None]) -> None:
    if output is not None and os.path.isfile(output):
        for path in inputs:
            if path is not None and os.path.isfile(path) and os.path.samefile(path, output):
                raise BetahatError(f"{output} is also an input; choose another output file")


def write_file(path: str | Path, content: str | bytes) -> None:
    """Replace the file in one step, so that it is either as it was or complete."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with accessing("write", path):
        target = Path(os.path.realpath(path))
        draft = target.parent / f".{target.name}.{os.getpid()}.part"
        if os.path.exists(path) and not os.path.isfile(path):  # A device or a pipe must not be replaced.
            Path(path).write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
