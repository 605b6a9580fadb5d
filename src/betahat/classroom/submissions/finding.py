"""Sorting a folder into submissions. Each entry goes to one student, or is listed as nobody's."""

from __future__ import annotations

import os
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from betahat.classroom.submissions.downloads import unpack
from betahat.classroom.submissions.files import HIDDEN, LITTER, MOST_BYTES, Submission, files_below, printable
from betahat.classroom.submissions.identities import METADATA, Entry, Owner, from_platforms, name_key, plain
from betahat.errors import BetahatError
from betahat.files import read_text


def _is_download(listing: Iterable[str], alone: bool) -> bool:
    """Whether the entries of a folder are a platform's download of a class, rather than one student's files."""
    everything = set(listing)
    names = sorted(name for name in everything if not LITTER.fullmatch(name))
    keys = [entry.owner.key for entry in from_platforms(names).values()]
    keys = [key for key in keys if alone or key[0] != "gradescope"]  # A student may number their own attempts so.
    return METADATA in everything and len(names) > 1 or len(set(keys)) > 1 and 2 * len(keys) > len(names)


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _holds_class(path: Path, alone: bool) -> bool:
    """A download may lie inside wrapper folders."""
    with suppress(OSError):
        names = os.listdir(path)
        inner = [path / name for name in names if not LITTER.fullmatch(name)]
        if METADATA in names or _is_download(names, alone):
            return True
        return bool(inner) and all(_is_folder(own) and _holds_class(own, alone and len(inner) == 1) for own in inner)
    return False


def _is_packed_class(path: Path, alone: bool) -> bool:
    folders = defaultdict(set)
    if path.suffix.lower() == ".zip" and os.path.isfile(path):
        with suppress(OSError, zipfile.BadZipFile, ValueError, RuntimeError), zipfile.ZipFile(path) as archive:
            for parts in (name.rstrip("/").split("/") for name in archive.namelist()):
                for depth, part in enumerate(parts[:2]):
                    folders[tuple(parts[:depth])].add(part)
    return any(_is_download(names, alone) for names in folders.values())


def _visible(folder: Path, skip: Collection[str]) -> list[Path]:
    paths = sorted(folder.iterdir())
    return [path for path in paths if os.path.realpath(path) not in skip and not HIDDEN.fullmatch(path.name)]


def _unpacked(path: Path, skip: Collection[str], scratch: Path) -> Path:
    """The folder of the class. A zip is unpacked if it is given, or is a download that lies alone in the folder."""
    if os.path.isdir(path):
        inside = _visible(path, skip)
        if len(inside) != 1 or not _is_packed_class(inside[0], True):
            return path
        path = inside[0]
    elif path.suffix.lower() != ".zip":
        return path
    unpack(path, scratch)
    inside = _visible(scratch, ())
    is_wrapped = len(inside) == 1 and _is_folder(inside[0]) and not from_platforms([inside[0].name])
    return inside[0] if is_wrapped else scratch


def _entries(folder: Path, skip: Collection[str]) -> Iterator[tuple[Path, Entry | None]]:
    def read(name: str) -> str:
        path = folder / name
        return read_text(path, MOST_BYTES) if os.path.isfile(path) and not os.path.islink(path) else ""

    names = [path.name for path in _visible(folder, skip)]
    named, visible = from_platforms(names, read), set(names)
    for path in sorted(folder.iterdir()):
        is_folder, alone = _is_folder(path), len(names) == 1
        if path.name in named:
            yield path, named[path.name]
        elif path.name not in visible or not is_folder and (LITTER.fullmatch(path.name) or path.name == "index.html"):
            yield path, None
        elif is_folder and _holds_class(path, alone):
            yield from _entries(path, skip)
        elif _is_packed_class(path, alone):
            advice = "give that zip in place of the folder, or move it away"
            raise BetahatError(f"{printable(path.name)} holds the work of several students; {advice}")
        else:
            yield path, plain(path.name, is_folder)


def _labels(owners: Sequence[Owner]) -> Iterator[str]:
    """A different name for each. Those who would share one are called as their files are."""
    uses, taken = Counter(name_key(printable(owner.label)) for owner in owners), set()
    for owner in owners:
        label = printable(owner.label if uses[name_key(printable(owner.label))] == 1 else owner.key[1])
        candidates = (label + f" ({number})" * (number > 1) for number in count(1))
        yield (free := next(each for each in candidates if name_key(each) not in taken))
        taken.add(name_key(free))


def _submission(student: str, entries: Sequence[tuple[Path, Entry]]) -> Submission:
    files: dict[str, str] = {}
    for path, entry in entries:
        own = [(entry.file, str(path))] if entry.file and not LITTER.fullmatch(path.name) else []
        found = list(files_below(path)) if _is_folder(path) else own
        again = f"{len(files)}/" * any(name in files for name, _ in found)  # A second attempt, with the same names.
        files |= {again + name: place for name, place in found}
    typed = tuple(entry.typed for _, entry in entries if entry.typed)
    sources = tuple(path.name for path, _ in entries)
    return Submission(student, tuple(files.items()), typed, entries[0][1].owner.identities, sources)


def find_submissions(
    folder: str | os.PathLike[str], scratch: Path, skip: Collection[str] = ()
) -> tuple[list[Submission], list[str]]:
    """The submissions by name, and the entries that are nobody's.

    A zip is unpacked into `scratch`, an empty folder. `skip` are the real paths of our own files.
    """
    try:
        entries = list(_entries(_unpacked(Path(os.path.abspath(folder)), skip, scratch), skip))
    except OSError as error:
        raise BetahatError(f"cannot read the folder {folder}: {error.strerror}") from None
    owned = defaultdict(list)
    for path, entry in entries:
        if entry:
            owned[path.parent, entry.owner.key].append((path, entry))
    labels = _labels([own[0][1].owner for own in owned.values()])
    submissions = sorted(map(_submission, labels, owned.values()), key=lambda own: own.student)
    return submissions, [printable(path.name) for path, entry in entries if not entry]
