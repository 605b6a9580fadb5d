"""Rows of totals, means and the like, which would otherwise be fitted as observations.

Invariant: a row is left out only if its label and its numbers both say that it sums up others. Where one of them says
so plainly and the other does not, the row is refused by its number.
"""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, islice, takewhile
from math import prod
from typing import NamedTuple

from betahat.data.packed import Cells, Mask, count, filled, has_gap, lengths, only, span
from betahat.data.tables.aggregates import Aggregates
from betahat.data.tables.table import Column, Table
from betahat.errors import BetahatError

_WORDS = {
    "sum": r"(?:grand|sub)?tota(?:l|ls|le|les|al|lt)|sums?|σ|∑|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|somm[ae]"
    r"|s[ou]ma|summa|razem|celkem|összesen|toplam|итого|всего|[合总總小][计計]|합계",
    "mean": r"means?|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|średnia|průměr|среднее|平均[值値]?",
    "average": r"averages?|m[eé]dia|overall|all",
    "median": r"median",
    "min": r"min(?:imum)?",
    "max": r"max(?:imum)?",
    "sd": r"s\.?d|std|stdev|deviation",
    "variance": r"var(?:iance)?",
    "count": r"n|count",
}
_PLAIN = ("sum", "mean")  # The other words are also names and categories: Max, SD, an average rating.
_EITHER = ("sum", "mean")  # A row of totals often has the mean of a rate.
_LABEL = re.compile(r"(?<!\w)(?:" + "|".join(f"(?P<{kind}>{words})" for kind, words in _WORDS.items()) + r")(?!\w)")
_BARE = re.compile(rf"(?:grand |sub[ -])?(?:{_WORDS['sum']}|{_WORDS['mean']})[.:]?")
_DIGITS = b"0123456789"

# The greatest chance of a coincidence that still counts as evidence: in a row that stands out, and in any other.
_UNLIKELY, _VERY_UNLIKELY = 1e-2, 1e-4
_LAST_ROWS, _MOST_MISSES, _SMALL = 4, 3, 200


class _Label(NamedTuple):
    kind: str
    text: str


class _Match(NamedTuple):
    last: int  # The place of the last row that is summed up.
    chance: float


def without_summaries(table: Table) -> Table:
    labels, aggregates = _labels(table), Aggregates(table)
    found = _summaries(table, labels, aggregates)
    _refuse_strays(table, labels, found, aggregates)
    _refuse_unlabelled(table, found, aggregates)
    if not found:
        return table
    listed = ", ".join(str(table.rows[place]) for place in islice(found, 10)) + ", …" * (len(found) > 10)
    note = f"Row {listed} of the data sums up the others, and is left out."
    if len(found) > 1:
        note = f"Rows {listed} of the data sum up others, and are left out."
    kept = bytes(place not in found for place in range(len(table.rows)))
    columns = [Column(column.name, _only(column.blocks(), kept).copy) for column in table.columns]
    return replace(table, columns=columns, rows=list(compress(table.rows, kept)), notes=(*table.notes, note))


def _only(blocks: Sequence[Cells], kept: Mask) -> list[Cells]:
    found, start = [], 0
    for block in blocks:
        part = kept[start : (start := start + count(block))]
        if any(part):
            found.append(block if all(part) else only(block, part))
    return found


def _labels(table: Table) -> dict[int, _Label]:
    """By place in the table, the rows with one of the words in a cell. Three alike in a row are a category."""
    found: dict[int, _Label] = {}
    for column in table.columns:
        if any(_LABEL.search(word.decode().casefold()) for word in _vocabulary(column)):
            cells = "\n".join(column.read()).split("\n")
            words = ((cell, _LABEL.search(cell.casefold())) for cell in set(cells))
            labels = {cell: _Label(str(word.lastgroup), cell.strip()) for cell, word in words if word}
            for a, b, c in zip(cells, cells[1:], cells[2:], strict=False):
                if a == b == c and a in labels:
                    del labels[a]
                if not labels:
                    break
            for place, cell in enumerate(cells if labels else ()):
                if cell in labels and (place not in found or found[place].kind not in _PLAIN):
                    found[place] = labels[cell]
    return dict(sorted(found.items()))


def _vocabulary(column: Column) -> set[bytes]:
    """Its words without digits, which are far fewer than its cells."""
    texts = (block if isinstance(block, str) else block.worded() for block in column.blocks())
    blocks = (text.encode(errors="replace") for text in texts if text)
    worded = (block for block in blocks if block.translate(None, _DIGITS + b".,-+e \n"))
    return {word for block in worded for word in set(block.translate(None, _DIGITS).split())}


def _summaries(table: Table, labels: Mapping[int, _Label], aggregates: Aggregates) -> dict[int, _Match]:
    """The labelled rows whose numbers bear the label out. A word that mostly fails to is a name or a category."""
    found: dict[int, _Match] = {}
    hits, misses = Counter[str](), Counter[str]()
    chances: dict[str, float] = {}
    last = len(table.rows) - 1
    for place, (kind, _) in labels.items():
        if misses[kind] < hits[kind] + _MOST_MISSES or place > last - _LAST_ROWS:
            matches = (_match(place, kind, others, aggregates) for others in _spans(place, last, labels, found))
            if match := next(filter(None, matches), None):
                found[place], chances[kind] = match, chances.get(kind, 1) * match.chance
            (hits if match else misses)[kind] += 1
    uses = Counter(label.text for label in labels.values())
    sure: dict[int, _Match] = {}
    for place, (kind, text) in labels.items():
        closes = uses[text] == 1 and all(later in labels for later in range(place, last + 1))
        is_proven = hits[kind] >= misses[kind] and chances.get(kind, 1) <= _VERY_UNLIKELY / (1 + misses[kind])
        if place not in found:
            is_expected = closes or is_proven or "sub" in text.casefold()
            if is_expected and _BARE.fullmatch(text.casefold()) and aggregates.numbers(place):
                raise _doubt(table, place, f"is labelled {text!r}, but does not hold the {kind}s of other rows")
        elif is_proven or (kind in _PLAIN and (closes or not misses[kind])):
            sure[place] = found[place]
        elif closes:
            if found[place].chance > _UNLIKELY and place - 1 not in sure:
                raise _doubt(table, place, f"is labelled {text!r}, and its numbers may be just that")
            sure[place] = found[place]
    return sure


def _match(place: int, kind: str, others: list[int], aggregates: Aggregates) -> _Match | None:
    """Every number agrees; or, under a plain label, half of them do beyond chance."""
    chances = list(aggregates.chances(place, others, _EITHER if kind in (*_PLAIN, "average") else [kind]))
    agreeing = [chance for chance in chances if chance]
    in_part = kind in _PLAIN and 2 * len(agreeing) >= len(chances) and prod(agreeing) <= _UNLIKELY
    return _Match(others[-1], prod(agreeing)) if agreeing and (agreeing == chances or in_part) else None


def _spans(place: int, last: int, labels: Mapping[int, _Label], found: Container[int]) -> Iterator[list[int]]:
    """What a row may sum up: the group above it, the group below it, all above it, or all without a label."""

    def is_inside(other: int) -> bool:
        return other not in labels or labels[other].kind != labels[place].kind

    spans = (
        (takewhile(is_inside, range(place - 1, -1, -1)), found),
        (takewhile(is_inside, range(place + 1, last + 1)), labels),
        (range(place), found),
        (range(last + 1), labels),
    )
    return filter(None, (sorted(other for other in span if other not in without) for span, without in spans))


def _refuse_strays(table: Table, labels: Mapping[int, _Label], found: Mapping[int, _Match], sums: Aggregates) -> None:
    """Rows among the summaries, such as a skewness, that nothing sums up."""
    ends = [place for place in found if labels[place].kind == labels[next(iter(found))].kind]
    for place, match in found.items():
        is_final = place == ends[-1] and match.last < place  # Groups end alike, so none follows.
        for other in range(match.last + 1, len(table.rows) if is_final else place):
            if other not in found and sums.numbers(other):
                raise _doubt(table, other, f"is not counted in the summary in row {table.rows[place]}")


def _refuse_unlabelled(table: Table, found: Container[int], aggregates: Aggregates) -> None:
    """Sums or means under a label that is unknown, or blank."""
    for place, limit in _suspects(table):
        if place not in found and place >= 2:
            others = [other for other in range(place) if other not in found]
            chances = list(takewhile(bool, aggregates.chances(place, others, _EITHER)))
            if len(chances) == len(aggregates.numbers(place)) and prod(chances) <= limit:
                rows = f"rows {table.rows[0]} to {table.rows[place - 1]}"
                raise _doubt(table, place, f"holds the sums or the means of {rows}")


def _suspects(table: Table) -> Iterator[tuple[int, float]]:
    """Each with its limit on a coincidence."""
    size, labels = len(table.rows), table.columns[0].blocks()
    if any(map(has_gap, labels)):  # The first row without a label.
        yield b"".join(map(filled, labels)).index(0), _UNLIKELY
    tails = (_last_lengths(column.blocks()) for column in table.columns)
    shapes = [(sum(row), 0 in row) for row in zip(*tails, strict=True)]
    longest = max((length for length, _ in shapes[:-_LAST_ROWS]), default=0)
    for place, (length, is_gappy) in zip(range(size - 1, -1, -1), shapes[: -_LAST_ROWS - 1 : -1], strict=False):
        if size <= _SMALL or is_gappy or length > longest:  # A large table is not added up without a reason.
            yield place, _VERY_UNLIKELY


def _last_lengths(blocks: Sequence[Cells]) -> list[int]:
    return [length for block in blocks[-2:] for length in lengths(span(block, slice(-_SMALL, None)))][-_SMALL:]


def _doubt(table: Table, place: int, problem: str) -> BetahatError:
    shown = ",".join(column.cell(place) for column in table.columns[:8])[:60]
    fix = "delete it if it is a summary; if it is an observation, move it up or give it another label"
    return BetahatError(f"row {table.rows[place]} of {table.name} ({shown!r}) {problem}; {fix}")
