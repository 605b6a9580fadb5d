"""Seeded variants of an exercise sheet, each with a worked key."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count as numbers
from pathlib import Path
from random import Random
from typing import Any

from betahat.classroom.exercises.applied import Applying
from betahat.classroom.exercises.assignments import Assignments
from betahat.classroom.exercises.mistakes import Spoilt
from betahat.classroom.exercises.numbers import Fitting, Predicting
from betahat.classroom.exercises.results import Showing
from betahat.classroom.folders import digest_of, drafting, replace_files
from betahat.classroom.pool import cores
from betahat.errors import BetahatError, unknown
from betahat.files import accessing, write_file
from betahat.model import LinearModel
from betahat.typeset import Block, Displayed, Document, NewPage, Section, write
from betahat.typeset.formats import suffixes
from betahat.typeset.templating import Folder

KINDS: dict[str, Any] = {"fit": Fitting, "predict": Predicting, "numbers": Applying, "show": Showing, "mistake": Spoilt}
MOST_VARIANTS = 1000
_ANSWERS, _WRITTEN = "key/answers.json", "key/.written.json"
_TRIES = 20  # For an exercise that no earlier variant has. There are only so many mistakes to make.


@dataclass(frozen=True)
class Variant(Displayed):
    number: int
    exercises: dict[str, Any]

    def blocks(self, key: bool = False) -> list[Block]:
        return [
            Section(
                f"{place}. {own.title}",
                [*own.question(), *([Section("Solution", own.solution(), numbered=False)] if key else [])],
                numbered=False,
            )
            for place, own in enumerate(self.exercises.values(), 1)
        ]

    def document(self, key: bool = False) -> Document:
        return Document(
            "Exercises: key" if key else "Exercises",
            self.blocks(key),
            model=LinearModel(),
            subtitle=f"Variant {self.number}",
        )

    def answers(self) -> dict[str, Any]:
        return {"variant": self.number, **{kind: own.answer() for kind, own in self.exercises.items()}}


def _variants(count: int, seed: int, kinds: Mapping[str, Sequence[str]], k: int) -> Iterator[Variant]:
    seen: set[Any] = set()
    exhausted: set[str] = set()
    for number in range(1, count + 1):
        chosen = {}
        for kind, topics in kinds.items():
            random = Random(f"{seed} {number} {kind}")
            for _ in range(1 if kind in exhausted else _TRIES * (10 if len(kinds) == 1 else 1)):
                if (exercise := KINDS[kind].draw(random, k, topics)) not in seen:
                    break
            else:
                exhausted.add(kind)
            chosen[kind] = exercise
        if seen.issuperset(chosen.values()):
            raise BetahatError(
                f"only {number - 1} distinct variants of this kind were found; ask for fewer, or add a kind"
            )
        seen.update(chosen.values())
        yield Variant(number, chosen)


def _listed(names: Iterable[str], noun: str, choices: Iterable[str]) -> list[str]:
    found, choices = list(dict.fromkeys([names] if isinstance(names, str) else names)), list(choices)
    for name in found or [""]:
        if name not in choices:
            raise unknown(noun, name, choices)
    return found


def _offered(kinds: Iterable[str] | None, topics: Iterable[str] | None) -> dict[str, list[str]]:
    """The chosen topics of each kind. A kind that has none is left out, unless it was asked for."""
    every = dict.fromkeys(topic for own in KINDS.values() for topic in own.topics())
    chosen = every if topics is None else _listed(topics, "topic for exercises", every)
    names = KINDS if kinds is None else _listed(kinds, "kind of exercise", KINDS)
    offered = {kind: [topic for topic in KINDS[kind].topics() if topic in chosen] for kind in names}
    for kind in (kind for kind, own in offered.items() if not own and kinds is not None):
        raise BetahatError(f"the kind {kind!r} needs one of these topics: {', '.join(KINDS[kind].topics())}")
    return {kind: own for kind, own in offered.items() if own}


def exercises(
    count: int = 1, seed: int = 0, kinds: Iterable[str] | None = None, k: int = 1, topics: Iterable[str] | None = None
) -> list[Variant]:
    """Distinct variants, each with one exercise of each kind, on any of the `topics`. By default, all of both.

    `fit` and `predict` have `k` predictors. A larger `count` with the same seed only adds variants.
    """
    offered = _offered(kinds, topics)
    if not 1 <= count <= MOST_VARIANTS:
        raise BetahatError(f"the count must be from 1 to {MOST_VARIANTS}, not {count}")
    if k not in (1, 2):
        raise BetahatError(f"a fit by hand has 1 or 2 predictors, not {k}")
    return list(_variants(count, seed, offered, k))


def _booklet(variants: Sequence[Variant], key: bool) -> Document:
    sections = [Section(f"Variant {own.number}", own.blocks(key), numbered=False) for own in variants]
    body = [part for section in sections for part in (NewPage(), section)][1:]
    return replace(variants[0].document(key), body=body, subtitle="")


def _earlier(folder: Path) -> tuple[dict[int, Any], dict[str, str]]:
    """The answers of the last run by variant, and the digests of the files that it wrote."""
    answers, written = {}, {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        answers = {int(own["variant"]): own for own in json.loads((folder / _ANSWERS).read_bytes())}
    with suppress(OSError, ValueError, TypeError):
        written = dict(json.loads((folder / _WRITTEN).read_bytes()))
    return answers, written


def _changes(folder: Path, draft: Path, names: Iterable[str], answers: list[Any]) -> dict[str, Path | None]:
    """The new files go in, and sheets that the new answers do not match go out, with their keys.

    A sheet and its key are deleted only if both are as we wrote them. Otherwise they move to key/earlier-N.
    """
    write_file(draft / _ANSWERS, text := json.dumps(answers, indent=1))
    new, (old, earlier) = {own["variant"]: own for own in json.loads(text)}, _earlier(folder)
    written = {name: digest_of(draft / name) for name in names}
    changes: dict[str, Path | None] = {name: draft / name for name in written}
    spare = next(name for number in numbers(1) if not (folder / (name := f"key/earlier-{number}")).exists())
    for number, sheet in ((own, f"variant-{own:03}{suffix}") for own in sorted({*old, *new}) for suffix in suffixes()):
        pair = {name: digest_of(folder / name) for name in (sheet, f"key/{sheet}") if (folder / name).is_file()}
        ours = sheet in earlier or not earlier and number in old and len(pair) == 2
        if sheet not in written and (not ours or old.get(number) == new.get(number)):
            written |= {name: earlier.get(name, "") for name in pair if ours}
            continue
        if any(digest not in (earlier.get(name), written.get(name)) for name, digest in pair.items()):
            changes = {f"{spare}/{name}": folder / name for name in pair} | changes
        changes |= {name: None for name in pair if name not in written}
    for number in sorted({*old, *new}):
        if (folder / (name := f"key/variant-{number:03}.toml")).is_file():
            if digest_of(folder / name) not in (earlier.get(name), written.get(name)):
                changes = {f"{spare}/{name}": folder / name} | changes
            changes.setdefault(name, None)
    write_file(draft / _WRITTEN, json.dumps(written, indent=1))
    return changes | {name: draft / name for name in (_ANSWERS, _WRITTEN)}


def write_exercises(
    variants: Sequence[Variant],
    output: str | os.PathLike[str],
    format: str | None = None,
    notation: Any = "default",
    templates: Folder = None,
) -> list[Path]:
    """Write one file and its key, or a folder of variants with their keys in `key/`. Gives both places.

    Beside the key stands an assignment file for each variant.
    """
    if not os.fspath(output):
        raise BetahatError("name a file or a folder for the exercises")
    path = Path(output)
    suffix, formats = path.suffix[1:].lower(), [each[1:] for each in suffixes()]
    if (format := format or (suffix if suffix in formats else "tex")) not in formats:
        raise unknown("format", format, formats)
    if suffix in formats and suffix != format:
        raise BetahatError(f"{output} is not a .{format} file")
    if suffix in formats:
        folder, key = path.parent, path.with_stem(f"{path.stem}-key")
        documents = {path.name: partial(_booklet, variants, False), key.name: partial(_booklet, variants, True)}
    else:
        folder, key, names = path, path / "key", [f"variant-{own.number:03}.{format}" for own in variants]
        documents = {name: partial(own.document, False) for name, own in zip(names, variants, strict=True)}
        documents |= {f"key/{name}": partial(own.document, True) for name, own in zip(names, variants, strict=True)}
    beside = f"{path.stem}-" if suffix in formats else "key/"
    assignments = {f"{beside}variant-{own.number:03}.toml": own for own in variants}
    with drafting() as draft:  # Sheets and keys are replaced together, or they might not match.
        (draft / "key").mkdir()
        with ThreadPoolExecutor(cores() if format == "pdf" else 1) as threads:  # They wait for pdflatex side by side.
            list(threads.map(lambda name: write(documents[name](), draft / name, notation, templates), documents))
        writer, names = Assignments(notation), [*documents, *assignments]
        for name, variant in assignments.items():
            write_file(draft / name, writer.text(variant))
        if suffix in formats:
            with accessing("write", path):
                os.stat(folder)  # A mistyped folder is not made.
            replace_files(folder, {name: draft / name for name in names})
        else:
            with accessing("make the folder", key):
                key.mkdir(parents=True, exist_ok=True)
            replace_files(folder, _changes(folder, draft, names, [own.answers() for own in variants]))
    return [path, key]
