"""One student's files, and reading them.

A submission is read from a private copy of its own files, so that its \\input can reach nobody else's.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, gettempdir

from betahat.classroom.submissions.identities import SUPPORT, Identity
from betahat.errors import BetahatError
from betahat.files import read_bytes, write_file
from betahat.reader import read_file
from betahat.reader import syntax as s
from betahat.reader.converting.converted import CONVERTED
from betahat.reader.documents import FORMATS

MOST_FILES = 500
MOST_DOCUMENTS = 20
MOST_BYTES = 100_000_000
_DIGESTED = 4_000_000
_READ = {*FORMATS, *CONVERTED}

HIDDEN = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.IGNORECASE)
LITTER = re.compile(
    rf"{HIDDEN.pattern}|.*~|submission_metadata\.(?:yml|json)|"
    r".*\.(?:aux|log|out|toc|fls|fdb_latexmk|synctex\.gz|bbl|blg|bak|swp|rproj|rhistory)",
    re.IGNORECASE,
)
_COPY = re.compile(re.escape(os.path.join(gettempdir(), "betahat-")) + r"\w+[/\\]")
_INCLUDES = re.compile(r"\\(?:input|include|subfile|usepackage)\s*\{([^{}]{1,200})\}")


@dataclass(frozen=True)
class Submission:
    """`files` pairs the name that the student gave each file with where it lies.

    `typed` are answers typed into a platform's form, and `sources` the entries of the class's folder that it came from.
    """

    student: str
    files: tuple[tuple[str, str], ...]
    typed: tuple[str, ...] = ()
    identities: tuple[Identity, ...] = ()
    sources: tuple[str, ...] = ()

    def digest(self) -> str:
        """It changes when the work does. A long file is known by its size and its first megabytes."""
        found = hashlib.sha256()
        for _, path in self.files[:MOST_FILES]:
            if os.path.isfile(path) and not os.path.islink(path):
                with suppress(OSError), open(path, "rb") as file:
                    found.update(b"%d " % os.path.getsize(path) + file.read(_DIGESTED))
        found.update("".join(self.typed).encode(errors="replace"))
        return found.hexdigest()


def printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "�" for letter in name)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix[1:].lower()


def files_below(path: Path) -> Iterator[tuple[str, str]]:
    for folder, folders, files in os.walk(path):
        links = [name for name in folders if Path(folder, name).is_symlink()]
        folders[:] = sorted(name for name in folders if not LITTER.fullmatch(name))
        for file in (Path(folder, name) for name in sorted(files + links) if not LITTER.fullmatch(name)):
            yield file.relative_to(path).as_posix(), str(file)


def _files_at(path: str | os.PathLike[str]) -> Iterator[tuple[str, str]]:
    real = Path(os.path.realpath(path))
    if real.is_dir():
        yield from files_below(real)
        return
    content = read_bytes(os.fspath(path), MOST_BYTES)
    yield Path(path).name, str(real)
    if FORMATS.get(_suffix(real.name)) == "tex":
        wanted = _INCLUDES.findall(content.decode(errors="replace"))
        for name in (name + suffix for name in wanted if name.isprintable() for suffix in ("", ".tex", ".sty")):
            own = Path(os.path.realpath(real.parent / name))
            if own.is_relative_to(real.parent) and os.path.isfile(own):
                yield own.relative_to(real.parent).as_posix(), str(own)


def submission_at(*paths: str | os.PathLike[str]) -> Submission:
    """The files and folders that the user names. A LaTeX file comes with what it includes from its own folder."""
    files = {name: file for path in paths for name, file in _files_at(path)}
    return Submission(printable(Path(os.path.abspath(paths[0])).stem), tuple(files.items()))


class _Copy:
    """The private copy. Only the files that we can read are written, and they share one allowance of bytes."""

    def __init__(self, root: Path) -> None:
        self.root, self.left = root, MOST_BYTES

    def _spend(self, size: int) -> None:
        if size > self.left:
            raise BetahatError(f"the submission is larger than {MOST_BYTES // 10**6} MB")
        self.left -= size

    def _unpack(self, path: str, target: Path) -> Iterator[str]:
        with zipfile.ZipFile(path) as archive:
            members = [own for own in archive.infolist() if not own.is_dir()]
            members = [own for own in members if not any(map(LITTER.fullmatch, own.filename.split("/")))]
            if len(members) > MOST_FILES:
                raise BetahatError(f"it holds more than {MOST_FILES} files")
            self._spend(sum(own.file_size for own in members if _suffix(own.filename) in _READ))
            for own in members:
                readable = _suffix(own.filename) in _READ
                yield archive.extract(own, target) if readable else str(target / own.filename.lstrip("/"))

    def add(self, name: str, path: str) -> Iterator[str]:
        """Yields where the file, or each member of a zip, is or would be in the copy."""
        target = self.root / name
        if os.path.islink(path) or not os.path.isfile(path):
            raise BetahatError("it is a link, or no plain file")
        if _suffix(name) == "zip":
            yield from self._unpack(path, target.parent / target.stem)
            return
        if _suffix(name) in _READ or not _suffix(name):
            self._spend(os.path.getsize(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        yield str(target)


def _stage(submission: Submission, root: Path, unread: list[str]) -> Iterator[str]:
    copy = _Copy(root)
    for name, path in submission.files[:MOST_FILES]:
        try:
            yield from copy.add(name, path)
        except (OSError, BetahatError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            unread.append(f"{name} was not read: {getattr(error, 'strerror', None) or error}")
    for number, text in enumerate(submission.typed, 1):
        suffix = "html" if re.search(r"</\w+>|<img ", text) else "txt"
        (folder := root / f"typed-{number}").mkdir(exist_ok=True)
        write_file(folder / f"answer.{suffix}", text)
        yield str(folder / f"answer.{suffix}")
    unread += [f"there are more than {MOST_FILES} files"] * (len(submission.files) > MOST_FILES)


def as_named(text: str) -> str:
    """Without the path of the copy, which means nothing to a reader and differs from run to run."""
    return printable(_COPY.sub("", text))


def read_submission(submission: Submission, macros: Sequence[Path]) -> tuple[list[s.Document], list[str]]:
    """Its distinct documents, less those that another includes, and a line for each file that may hold unread work."""
    documents: dict[bytes, s.Document] = {}
    unread: list[str] = []
    with TemporaryDirectory(prefix="betahat-") as folder:
        paths = [path for path in _stage(submission, Path(folder), unread) if _suffix(path) not in SUPPORT]
        sources = [path for path in paths if os.path.isfile(path) and _suffix(path) in (*_READ, "")]
        written = {Path(path).with_suffix("") for path in sources if _suffix(path) in FORMATS}
        # A page that was knitted from the file beside it says nothing new.
        sources = [own for own in sources if _suffix(own) != "html" or Path(own).with_suffix("") not in written]
        for path in sources[:MOST_DOCUMENTS]:
            try:
                documents.setdefault(Path(path).read_bytes(), read_file(path, None, macros))
            except BetahatError as error:
                unread.append(str(error))
        unread += [f"there are more than {MOST_DOCUMENTS} documents"] * (len(sources) > MOST_DOCUMENTS)
        stems = {Path(path).stem for path in sources}  # A PDF beside its source says nothing new.
        others = (path for path in paths if path not in sources and Path(path).stem not in stems)
        unread += [f"{name} is not LaTeX, Markdown, Word, Typst, a notebook or plain text" for name in others]
    included = {item.span.file for own in documents.values() for item in own.items if item.span.file != own.name}
    kept = [own for own in documents.values() if own.name not in included]
    return kept or list(documents.values())[:1], list(map(as_named, unread))
