"""The file in which a learning platform takes the marks back.

Invariant: it has a row only for a student whose total is final, and no grade column but this assignment's, so an import
overwrites nothing else.
"""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from unicodedata import normalize

from betahat.classroom.assignments.assignment import Assignment
from betahat.classroom.marks import Marks, hundredths, shown
from betahat.classroom.records.spreadsheets import read_spreadsheet
from betahat.classroom.submissions.files import Submission
from betahat.classroom.submissions.identities import Identity, name_key
from betahat.errors import BetahatError, unknown

CANVAS, MOODLE, BLACKBOARD = "canvas", "moodle", "blackboard"
# The columns that say who a student is. The first is the id that the platform puts in the names of files.
_WHO = {
    CANVAS: ("ID", "Student", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section"),
    BLACKBOARD: ("Username", "Student ID"),
}
_KNOWN_BY = {CANVAS: {"student", "id"}, BLACKBOARD: {"username"}}
_COLUMNS = {CANVAS: r"(.*) \(\d+\)", BLACKBOARD: r"(?i)(.*) \[Total Pts: ([^\]]*)\] ?\|\d+"}
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_POSSIBLE = "Points Possible"


@dataclass(frozen=True)
class Upload:
    """`head` are its first rows, and `rows` those of each student, with the total to go at `place`.

    The platform's column is `out_of` so many points.
    """

    platform: str
    head: Sequence[Sequence[str]]
    rows: Mapping[str, Sequence[Sequence[str]]] = field(repr=False)
    place: int
    out_of: Fraction

    def table(self, students: Iterable[Marks]) -> list[Sequence[str]]:
        found = list(self.head)
        for marks in students:
            if marks.total is not None:
                total = shown(hundredths(marks.total * self.out_of / (marks.points or 1)))
                found += [
                    [*row[: self.place], total, *row[self.place + 1 :]] for row in self.rows.get(marks.student, ())
                ]
        return found


def _number(cell: str) -> Fraction | None:
    found = re.match(r" *(\d+(?:[.,]\d+)?)", cell)
    return Fraction(found[1].replace(",", ".")) if found else None


def _points_in(heading: str) -> str:
    """Blackboard's heading of a column gives them."""
    return heading.casefold().partition("total pts:")[2]


def _platform(path: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Moodle's headings are in the teacher's language, so it is known by its first column."""
    for platform, names in _KNOWN_BY.items():
        if names <= set(map(str.casefold, header)):
            return platform
    if rows and all(_PARTICIPANT.fullmatch(row[0]) for row in rows):
        return MOODLE
    due = "its headings must name the columns Student and ID, or Username"
    raise BetahatError(f"{path} is no grading worksheet of Moodle, and no gradebook of Canvas or Blackboard: {due}")


def _roster(path: str) -> tuple[str, list[str], list[list[str]]]:
    """Its platform, its headings as that platform spells them, and its rows at full width."""
    header, *rows = [row.cells for row in read_spreadsheet(path, [*_KNOWN_BY.values()])[0]] or [[]]
    platform = _platform(path, header, rows)
    spellings = {name.casefold(): name for name in _WHO.get(platform, ())}
    header = [spellings.get(name.casefold(), name) for name in header]
    return platform, header, [row + [""] * (len(header) - len(row)) for row in rows]


def _column(platform: str, header: Sequence[str], title: str, column: str | None) -> int | None:
    """None where Canvas is to make a new one."""
    pattern = _COLUMNS.get(platform, "(.+)")
    names = (normalize("NFKC", name) for name in header)
    titles = {place: found[1] for place, name in enumerate(names) if (found := re.fullmatch(pattern, name))}
    wanted = (column or ("Grade" if platform == MOODLE else title)).strip().casefold()
    named = [place for place, own in titles.items() if wanted in (own.casefold(), header[place].casefold())]
    if len(named) == 1:
        return named[0]
    if platform == CANVAS and not titles:
        return None
    if column and not named:
        raise unknown("column", column, titles.values())
    choices = ", ".join(header[place] for place in (named or titles)) or "it has none that holds points"
    raise BetahatError(f"say with --column which column of the roster is for this assignment: {choices}")


def _known_elsewhere(identity: Identity) -> list[str]:
    """Only Gradescope's id is the university's own."""
    return [identity.email, identity.id] if identity.platform == "gradescope" else []


def _matched(
    submissions: Sequence[Submission], platform: str, ids: Sequence[str], names: Sequence[Iterable[str]]
) -> dict[str, list[int]]:
    """The rows of each student: by the platform's own id, or else by an id, address or name that only one row has."""
    by_id, by_name = defaultdict(set), defaultdict(set)
    for place, (id, own) in enumerate(zip(ids, names, strict=True)):
        by_id[name_key(id)].add(place)
        for name in filter(None, own):
            by_name[name_key(name).casefold()].add(place)

    def rows(keys: Iterable[str]) -> set[int]:
        return {place for key in keys for place in by_name.get(name_key(key).casefold(), ())}

    found = {}
    for each in submissions:
        people = [
            by_id[name_key(own.id)] if own.platform == platform else rows(_known_elsewhere(own))
            for own in each.identities
        ] or [rows([each.student])]
        found[each.student] = [place for own in people if len(own) == 1 for place in own]
    uses = Counter(place for own in found.values() for place in own)
    return {student: kept for student, own in found.items() if (kept := [at for at in own if uses[at] == 1])}


def _filled_in(assignment: Assignment, submissions: Sequence[Submission], path: str, column: str | None) -> Upload:
    platform, header, rows = _roster(path)
    place = _column(platform, header, assignment.title, column)
    if place is None:
        place, header, rows = len(header), [*header, column or assignment.title], [[*row, ""] for row in rows]
    if platform == MOODLE:
        kept, ids = list(range(len(header))), [re.sub(r"\D", "", row[0]) for row in rows]
        most = next(iter(rows[0][place + 1 :]), "")
    else:
        kept = [*(at for at, name in enumerate(header) if name in _WHO[platform]), place]
        ids = [row[header.index(_WHO[platform][0])] for row in rows]
        possible = (row[place] for row, id in zip(rows, ids, strict=True) if not id and _number(row[place]))
        most = next(possible, _points_in(header[place]))
    # The ids in Canvas's first column are its own, and a student's number could equal another's by chance.
    names = [[row[at] for at in kept if at < place and header[at] != "ID"] for row in rows]
    matched = _matched(submissions, platform, ids, names)
    if not matched:
        raise BetahatError(f"no submission belongs to a student of {path}; is it the roster of this assignment?")
    own = {student: [[rows[row][at] for at in kept] for row in found] for student, found in matched.items()}
    return Upload(platform, [[header[at] for at in kept]], own, kept.index(place), _number(most) or assignment.points)


def _from_names(assignment: Assignment, submissions: Sequence[Submission], column: str | None) -> Upload | None:
    people = [(each.student, own) for each in submissions for own in each.identities if own.id]
    title, points, uses = column or assignment.title, assignment.points, Counter(own.id for _, own in people)
    layouts = {
        CANVAS: ([["Student", "ID", "Section", title], [_POSSIBLE, "", "", shown(points)]], ["{name}", "{id}", "", ""]),
        MOODLE: ([["Identifier", "Last modified (grade)", "Grade"]], ["Participant {id}", "-", ""]),
        BLACKBOARD: ([["Username", title]], ["{id}", ""]),
    }
    platform = max(layouts, key=[own.platform for _, own in people].count)
    head, row = layouts[platform]
    rows = {
        student: [[cell.format(id=own.id, name=own.name) for cell in row]]
        for student, own in people
        if own.platform == platform and uses[own.id] == 1
    }
    # Without its id, Blackboard makes a column of text that is worth no points.
    is_usable = platform != BLACKBOARD or re.fullmatch(_COLUMNS[BLACKBOARD], title)
    most = _number(_points_in(title)) or points
    return Upload(platform, head, rows, len(row) - 1, most) if rows and is_usable else None


def upload_for(
    assignment: Assignment,
    submissions: Sequence[Submission],
    roster: str | os.PathLike[str] | None = None,
    column: str | None = None,
) -> Upload | None:
    """`roster` is the platform's own sheet of grades. Without one, the names of the files must say who is who."""
    if roster is None:
        return _from_names(assignment, submissions, column)
    return _filled_in(assignment, submissions, os.fspath(roster), column)
