"""Whose each entry of a folder is, from the names that learning platforms give to a download.

Entries come together only if their `Owner.key` is the same, and a key leaves out nothing that might tell two students
apart. What a student is called is settled apart from that, so a poor name never merges anyone.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from statistics import median_low
from typing import NamedTuple
from unicodedata import normalize

from betahat.errors import BetahatError
from betahat.reader.documents import FORMATS

METADATA = "submission_metadata.yml"
SUPPORT = {"sty", "cls", "bib", "csv", "tsv", "xlsx", "r", "py", "yml", "yaml", "toml", "json", "css", "js", "rdata"}
_PICTURES = {"png", "jpg", "jpeg", "heic", "gif", "svg", "eps", "tif", "tiff"}
_SUFFIXES = {*FORMATS, *SUPPORT, *_PICTURES, "zip", "pdf", "doc", "docx", "odt", "rtf", "html", "htm", "typ", "lyx"}

_NAME_AND_ID = {
    "moodle": re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_*(?P<file>.*)"),
    "brightspace": re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - [^-]*\d ?[AP]M(?: - (?P<file>.+))?"),
}
_BLACKBOARD = re.compile(r"(?P<prefix>.+?_.+?)_attempt_\d{4}(?:-\d\d){5}(?:(?P<receipt>\.txt)|_?(?P<file>.*))")
_RECEIPT_NAME = re.compile(r"Name: *(?P<name>.*?) *\((?P<id>[^()\n]+)\) *$", re.MULTILINE)
_RECEIPT_TYPED = re.compile(r"^Submission Field:(.*)^Comments:|^Submission Field:(.*?)(?:^Files:|\Z)", re.M | re.S)
_CANVAS = re.compile(r"_(?P<id>\d+)_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))")
_ANONYMOUS = re.compile(
    r"(?:LATE_)?anon_(?P<id>[^\W_]+)_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_GRADESCOPE = re.compile(r"submission_\d+")

Read = Callable[[str], str]  # The text of an entry.


@dataclass(frozen=True)
class Identity:
    """A student as a platform knows them. What the download does not tell for certain is empty.

    `id` is Canvas's user id, Moodle's participant id, Blackboard's username, or Gradescope's student id.
    """

    platform: str
    id: str = ""
    name: str = ""
    email: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.id}".strip()


@dataclass(frozen=True)
class Owner:
    """`key` is a platform, or "", and the part of an entry's name that stands for the student. A group has several
    `identities`."""

    key: tuple[str, str]
    label: str
    identities: tuple[Identity, ...] = ()


class Entry(NamedTuple):
    """`file` is the name that the student gave it. A receipt has none, but may hold a `typed` answer."""

    owner: Owner
    file: str | None
    typed: str = ""


def name_key(student: str) -> str:
    """What is left of a name once a spreadsheet has saved it: 007 comes back as 7."""
    name = normalize("NFC", student.strip())
    return name.lstrip("0") if name.isdigit() else name


def _owner(identity: Identity) -> Owner:
    return Owner((identity.platform, f"{identity.name}_{identity.id}"), str(identity), (identity,))


def _named(names: Sequence[str], read: Read) -> Iterator[tuple[str, Entry]]:
    for name in names:
        for platform, pattern in _NAME_AND_ID.items():
            if found := pattern.fullmatch(name):
                yield name, Entry(_owner(Identity(platform, found["id"], found["name"])), found["file"] or name)
                break


def _typed(receipt: str) -> str:
    found = _RECEIPT_TYPED.search(receipt)
    text = (found[1] or found[2] or "").strip() if found else ""
    return "" if text.startswith("There is no student submission text") else text


def _blackboard(names: Sequence[str], read: Read) -> Iterator[tuple[str, Entry]]:
    """Both halves of ASSIGNMENT_USERNAME may hold underscores, so only a receipt says where they meet."""
    matches = {name: found for name in names if (found := _BLACKBOARD.fullmatch(name))}
    receipts = {name: read(name) for name, found in matches.items() if found["receipt"]}
    known = {}
    for name, receipt in receipts.items():
        prefix = matches[name]["prefix"]
        if (named := _RECEIPT_NAME.match(receipt)) and prefix.endswith(f"_{named['id']}"):
            known[prefix] = Identity("blackboard", named["id"], named["name"])
    titles = {prefix.removesuffix(identity.id) for prefix, identity in known.items()}
    prefixes = list({found["prefix"] for found in matches.values()})
    shared = os.path.commonprefix(prefixes).rfind("_") + 1 if len(prefixes) > 1 else 0
    for name, found in matches.items():
        prefix = found["prefix"]
        fitting = [title for title in titles if prefix.startswith(title)] or re.findall("^[^_]+_(?=[^_]+$)", prefix)
        identity = known.get(prefix, Identity("blackboard", prefix[len(fitting[0]) :] if len(fitting) == 1 else ""))
        owner = Owner(("blackboard", prefix), identity.id or prefix[shared:], (identity,))
        yield (
            name,
            Entry(owner, None, _typed(receipts[name])) if name in receipts else Entry(owner, found["file"] or name),
        )


class _Upload(NamedTuple):
    identity: Identity
    number: str  # Canvas's id of the file; a typed answer has none.
    file: str


def _canvas_readings(name: str) -> Iterator[_Upload]:
    """The student's name may end in a number, and that of the file may begin with one."""
    if found := _ANONYMOUS.fullmatch(name):
        yield _Upload(
            Identity("canvas anonymous", found["id"], "anon"), found["upload"] or "", found["file"] or found["typed"]
        )
        return
    for cut in re.finditer("_", name):
        student = re.sub("_(?:LATE|late)$", "", name[: cut.start()])
        if (
            (found := _CANVAS.fullmatch(name, cut.start()))
            and re.fullmatch(r"[\w-]*", student)
            and student == student.lower()
        ):
            yield _Upload(
                Identity("canvas", found["id"], student), found["upload"] or "", found["file"] or found["typed"]
            )


def _canvas(names: Sequence[str], read: Read) -> Iterator[tuple[str, Entry]]:
    """stat_301_20231234_hw.tex has Canvas's form too, so the folder as a whole must look like a class from Canvas."""
    readings = {name: found for name in names if (found := list(_canvas_readings(name)))}
    lengths = [len(found[0].number) for found in readings.values() if len(found) == 1 and found[0].number]
    usual = median_low(lengths or [100])  # The ids of one assignment's files are about equally long.
    by_id: dict[str, dict[str, _Upload]] = defaultdict(dict)
    for name, found in readings.items():
        upload = min(reversed(found), key=lambda own: abs(len(own.number) - usual) if own.number else 0.5)
        by_id[upload.identity.id][name] = upload
    uploads = {
        name: upload
        for own in by_id.values()
        if len({each.identity for each in own.values()}) == 1
        and len({each.number or each.file for each in own.values()}) == len({e.file for e in own.values()}) == len(own)
        for name, upload in own.items()
    }
    students = {
        own.identity.name if own.identity.name not in ("", "anon") else own.identity.id for own in uploads.values()
    }
    is_class = len(students) > 1 and 2 * len(uploads) > len(names)
    if is_class or any(re.search(r"_LATE_\d+_\d+_|^LATE_anon_|_(?:text|link)\.html$", name) for name in uploads):
        yield from ((name, Entry(_owner(own.identity), own.file)) for name, own in uploads.items())


def _submitters(metadata: str) -> dict[str, tuple[Identity, ...]]:
    import yaml

    try:
        submissions = yaml.load(metadata, yaml.BaseLoader)  # It builds only text, lists and dicts.
        return {
            name: tuple(
                Identity("gradescope", *(str(each.get(key, "")) for key in (":sid", ":name", ":email")))
                for each in submission[":submitters"]
            )
            for name, submission in submissions.items()
        }
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, RecursionError):
        return {}


def _gradescope(names: Sequence[str], read: Read) -> Iterator[tuple[str, Entry]]:
    submitters = _submitters(text) if (text := read(METADATA)) else {}
    for name in names:
        if name in submitters or _GRADESCOPE.fullmatch(name):
            identities = submitters.get(name, ())
            yield name, Entry(Owner(("gradescope", name), ", ".join(map(str, identities)) or name, identities), name)


def plain(name: str, is_folder: bool) -> Entry:
    """Files that differ only in their suffix are one student's, but what follows the dot in ann.lee is no suffix."""
    path = PurePosixPath(name)
    stem = path.stem if not is_folder and path.suffix[1:].lower() in _SUFFIXES else name
    return Entry(Owner(("", stem), stem), name)


def from_platforms(names: Sequence[str], read: Read = lambda name: "") -> dict[str, Entry]:
    """The entries of one folder that a platform has named. Canvas is last, as its names have the least to mark them."""

    def text(name: str) -> str:
        with suppress(BetahatError):
            return read(name).removeprefix("\ufeff").replace("\r\n", "\n")
        return ""

    entries: dict[str, Entry] = {}
    for platform in (_gradescope, _named, _blackboard, _canvas):
        entries.update(platform([name for name in names if name not in entries], text))
    return entries
