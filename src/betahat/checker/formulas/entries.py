"""Cutting a document's formulas into lines, and joining each chain that words or a new display interrupt."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby, pairwise

from betahat.checker.formulas.lines import Entry, Line, Role
from betahat.checker.formulas.shorthand import at_one_point, index_uses, observation_letter, renamed, spelled_out
from betahat.checker.formulas.symbols import factors, inside, is_list, is_literal, name_of, symbols_in, written
from betahat.memo import Memo
from betahat.reader import syntax as s
from betahat.reader.printing import show
from betahat.reader.scanning.loose import with_loose_equations
from betahat.reader.trees import product, walk

_CLOSED = re.compile(r"[^.]\.(?:\s|\$|\\[\]),;]|\\\\|\\(?:end|label|tag)\{[^}]*\}|\\qedhere|\\e[a-z]*)*$")
_FIRST_PARAGRAPHS = count(step=1 << 32)  # No paragraph of a passage is next to one of another.
UNWRITTEN = "unwritten"  # The note of an = that we supplied or joined up. It is never called wrong.


def _worded(node: s.Node) -> bool:
    """Whether words have run into a formula, as in "only the j = i term"."""
    return any(isinstance(each, s.Name) and " " in each.text.strip() for each in walk(node))


def cleaned(statement: s.Statement, follows: bool = False) -> s.Statement:
    """With its shorthand spelled out, and without the words or listed items that stand before its left side."""
    first, *rest = map(spelled_out, statement.sides)
    if follows and isinstance(first, s.Product) and _worded(first.factors[0]):
        first = product(list(first.factors[1:]))
    if rest and is_list(first) and (statement.relations[0].sign == "=" or r"\qquad" in first.span.text):
        first = first.items[-1]
    elif (
        rest
        and is_list(first)
        and isinstance(member := first.items[0], s.Sub)
        and statement.relations[0].sign in "<≤>≥"
    ):
        dotted = any(isinstance(item, s.Dots) for item in first.items)  # λ₁, …, λₚ > 0 is said of every λᵢ.
        first = replace(member, index=s.Name(member.span, "i")) if dotted else first
    return replace(statement, sides=(first, *rest), label=None if _is_captioned(statement) else statement.label)


def _is_captioned(statement: s.Statement) -> bool:
    """The label of H: HH = H says what the formula is about. That of H: Aβ = c names a hypothesis."""
    if statement.label is None or name_of(statement.label) != "H":
        return False
    letters = {found.symbol.letter for side in statement.sides for found, _ in symbols_in(side)}
    return "H" in letters and letters.isdisjoint(("beta", "theta"))


def _is_expression(node: s.Node) -> bool:
    """Something that can be equal to another: no list, shape, words, lone symbol or "min …"."""
    last = factors(node)[-1]
    optimum = isinstance(last, s.BigOperator) and last.kind in ("min", "max")
    other = isinstance(node, (s.Unreadable, s.Blank, s.Dots)) or getattr(node, "operator", "") == "×"
    listed = isinstance(node, s.Group) and not node.bracket
    return not (listed or optimum or other or _worded(node) or written(node)) and any(symbols_in(node))


def _with_sign(statement: s.Statement, previous: Line | None) -> s.Statement:
    """An expression in the row under another, or after ⇒, goes on from it as if after an =. None is dropped."""
    if statement.relations:
        return statement
    (side,) = statement.sides
    scripts = (getattr(node, "script", None) or getattr(node, "index", None) for node in walk(side))
    if swallowed := next((each for each in scripts if each and each.span.text.strip() == "="), None):
        cause = "a ^ or _ lacks an argument, and has taken the = for it"
        return replace(statement, sides=(s.Unreadable(side.span, cause, swallowed.span),))
    follows = statement.connective in ("row", "implies") and not statement.words
    if not (previous and follows and _is_expression(side) and _is_expression(previous.statement.sides[-1])):
        return statement
    sign = s.Relation(statement.span, "=", UNWRITTEN)
    return replace(statement, sides=(s.Blank(statement.span), side), relations=(sign,))


def _evident_role(statement: s.Statement, previous: Line | None) -> Role:
    """What the signs alone say: a ? doubts, := defines, and a box, an arrow or the row under a chain concludes."""
    if any(relation.note == "?" for relation in statement.relations):
        return Role.MAYBE
    if statement.relations and statement.relations[0].sign in (":=", "≡"):
        return Role.DEFINE
    under_chain = statement.connective == "row" and previous is not None and len(previous.statement.relations) > 1
    return Role.CLAIM if statement.boxed or statement.connective in ("implies", "iff") or under_chain else Role.OPEN


def _points(statement: s.Statement) -> list[tuple[s.Node, ...]]:
    """The pairs of (x, y) = (1, 2), (2, 3), …, if that is all that it holds."""
    last = statement.sides[-1]
    items = last.items if isinstance(last, s.Group) and (last.bracket in ("", "{")) else (last,)
    pairs = [item.items for item in items if isinstance(item, s.Group) and len(item.items) == 2 and is_literal(item)]
    named = not statement.relations or re.match(r"\{?\([xX]\S*, [yY]", show(statement.sides[0]))
    return [*pairs] if len(pairs) == len(items) and named else []


class _Cutter:
    """Goes through the items once."""

    def __init__(self, observation: str, headings: list[s.Heading]) -> None:
        self.observation = observation  # The text's letter for it, which becomes i.
        self.entries: list[Entry] = []
        self.headings = headings
        self.directives: list[s.Directive] = []
        self.points: list[tuple[s.Node, ...]] = []
        self.problem, self.paragraph = "", next(_FIRST_PARAGRAPHS)
        self.quiet = True  # No word has come since the last formula.
        self.last: dict[bool, Line | None] = {True: None, False: None}  # The last displayed line, and the last of all.

    def take(self, item: s.Item) -> None:
        if isinstance(item, s.Directive):
            self.directives.append(item)
        elif isinstance(item, s.Math):
            self._math(at_one_point(item) if "(x)" in item.span.text else item)
        else:
            self.flush(keep_points=isinstance(item, s.Prose) and not re.search(r"[.:\n]", item.text))
            self.entries.append(item)
        if isinstance(item, s.Prose):
            self.paragraph += "\n\n" in item.text
            self.quiet = self.quiet and not re.search(r"\w", item.text)
        elif isinstance(item, s.Heading):
            self.paragraph += 1
            self.headings = [*(outer for outer in self.headings if outer.level < item.level), item]
            self.problem = " ".join([each.text for each in self.headings if each.kind != "section"] or [item.text])

    def flush(self, keep_points: bool = False) -> None:
        self.entries += self.directives
        self.directives = []
        if not keep_points and len(points := self.points) > 2:
            span = points[0][0].span
            rows = [(s.Name(span, "x"), s.Name(span, "y")), *points]
            self.entries.append(s.Table(span, tuple(tuple(s.Cell(span, show(c), c) for c in row) for row in rows)))
        self.points = self.points if keep_points else []

    def _math(self, math: s.Math) -> None:
        previous: Line | None = None
        for statement in math.statements:
            if self.observation != "i":
                statement = renamed(statement, self.observation, "i")
            if pairs := _points(statement):
                self.points += pairs
                continue
            statement = _with_sign(cleaned(statement, follows=previous is not None), previous)
            line = Line(statement, math.display, self.paragraph, self.problem, _evident_role(statement, previous))
            beside = statement.words or (previous and previous.aside and statement.connective in (",", "and"))
            line.aside = bool(beside and previous and math.display and statement.connective != "row")
            if not line.aside:
                self._join(line)
            rest = math.span._replace(start=statement.span.end)
            later = [each for each in self.directives if rest.holds(each.span)]
            self.directives = [each for each in self.directives if each not in later]
            self.flush(keep_points=not statement.relations)
            self.directives = later
            self.entries += (own := [line, *self._remarks(line)])
            for each in own:
                each.set_off = math.display
            own[-1].closes_sentence = statement is math.statements[-1] and bool(_CLOSED.search(math.span.text[-60:]))
            previous, self.quiet = line, True

    def _join(self, line: Line) -> None:
        """Join a statement to the one whose chain it goes on with. Inline remarks between two displays are skipped."""
        statement = line.statement
        earlier = (line.display and self.last[True]) or self.last[False]
        if earlier and (earlier.display or self.quiet) and earlier.statement.unfinished and earlier.statement.relations:
            first, relations = earlier.statement.sides, earlier.statement.relations
            earlier.statement = replace(earlier.statement, sides=first[:-1], relations=relations[:-1])
            if not statement.continues:
                sides = (s.Blank(relations[-1].span), *statement.sides)
                statement = replace(statement, sides=sides, relations=(relations[-1], *statement.relations))
        if earlier and statement.continues and statement.relations:
            if earlier.statement.relations or earlier.continued:
                line.continued = earlier
                if not (line.display or self.quiet):
                    sign, *others = statement.relations
                    statement = replace(statement, relations=(replace(sign, note=UNWRITTEN), *others))
            else:
                statement = replace(statement, sides=(earlier.statement.sides[0], *statement.sides[1:]))
        line.statement, latest = statement, self.last[False]
        if (
            line.display
            or statement.relations
            or not (latest and latest.is_step and latest.paragraph == self.paragraph)
        ):
            self.last[False] = line
        if line.display or line.continued:
            self.last[True] = line

    def _remarks(self, host: Line) -> Iterator[Line]:
        for remark in host.statement.remarks:
            for statement in remark.statements:
                label = remark.about is not None and not statement.relations
                if remark.about is not None and (label or statement.continues):
                    relations = statement.relations or (s.Relation(statement.span, "="),)
                    statement = replace(
                        statement, sides=(remark.about, *statement.sides[not label :]), relations=relations
                    )
                if remark.about is None and statement.continues and statement.relations and remark.kind == "aside":
                    statement = replace(statement, sides=(host.statement.sides[-1], *statement.sides[1:]))
                shape = label and getattr(inside(statement.sides[1]), "operator", "") == "×"
                if statement.relations and not statement.continues and not shape and not _worded(statement):
                    role = Role.GIVEN if remark.kind == "condition" else _evident_role(statement, None)
                    statement = cleaned(statement)
                    yield Line(statement, False, self.paragraph, self.problem, role, aside=True, label=label)


def _mark_broken_off(entries: Sequence[Entry]) -> None:
    """A last relation sign needs a right side: a formula, words, or the next cell of a table."""
    tables = [entry.span for entry in entries if isinstance(entry, s.Table)]
    entries = [entry for entry in entries if not isinstance(entry, s.Directive)]
    for line, following in zip(entries, [*entries[1:], None], strict=False):
        if not (isinstance(line, Line) and line.statement.unfinished and line.statement.relations) or line.aside:
            continue
        statement, sign = line.statement, line.statement.relations[-1]
        begun = not statement.continues or (line.continued and len(statement.sides) > 2)
        supplied = isinstance(following, s.Prose) and re.match(r"[^.\n]*[^\W_]", following.text)
        if begun and not supplied and not any(table.holds(sign.span) for table in tables):
            missing = s.Unreadable(sign.span, f"nothing follows the {sign.sign}", sign.span)
            line.statement = replace(statement, sides=(*statement.sides[:-1], missing))


def _mark_in_sentence(entries: Sequence[Entry]) -> None:
    runs = [(is_line, list(own)) for is_line, own in groupby(entries, lambda entry: isinstance(entry, Line))]
    words = ["".join(each.text for each in own if isinstance(each, s.Prose)) for _, own in runs]
    for (_, own), before, after in zip(runs, ["", *words], [*words[1:], ""], strict=False):
        running = bool(re.search(r"[\w,;(]\s*$", before[-80:]) or re.match(r"[^\S\n]*[\w,;)]", after))
        for line in own:
            if isinstance(line, Line):
                line.in_sentence = line.aside or (running and not line.set_off)


def _entries(items: list[s.Item], observation: str, headings: list[s.Heading]) -> tuple[list[Entry], list[s.Heading]]:
    """With the headings that are in force at their end."""
    cutter = _Cutter(observation, headings)
    for item in items:
        cutter.take(item)
    cutter.flush()
    _mark_broken_off(cutter.entries)
    _mark_in_sentence([entry for entry in cutter.entries if not isinstance(entry, s.Directive)])
    return cutter.entries, cutter.headings


@dataclass
class _Passage:
    """The items from one heading to the next. A chain may run in from the last passage, or out into the next."""

    items: list[s.Item]
    index_uses: set[str]
    runs_in: bool
    runs_out: bool


def _passage(read: list[s.Item]) -> _Passage:
    items = with_loose_equations(read)
    formulas = [item for item in items if isinstance(item, s.Math)]
    opening = [*formulas[:1], *[each for each in formulas if each.display][:1]]
    runs_in = any(each.statements and each.statements[0].continues for each in opening)
    runs_out = any(each.unfinished for formula in formulas for each in formula.statements[-1:])
    return _Passage(items, index_uses(items), runs_in, runs_out)


def entries_of(document: s.Document, memo: Memo | None = None) -> list[Entry]:
    """The document's items in order, with lines in place of its formulas."""
    memo = memo or Memo()
    cuts = [place for place, item in enumerate(document.items) if isinstance(item, s.Heading)]
    passages = [memo(_passage, list(document.items[start:end])) for start, end in pairwise([0, *cuts, None])]
    observation = observation_letter(set().union(*(each.index_uses for each in passages)))
    joined: list[list[s.Item]] = []
    for before, passage in zip([None, *passages], passages, strict=False):
        if not (before and (before.runs_out or passage.runs_in)):
            joined.append([])
        joined[-1] += passage.items
    found: list[Entry] = []
    headings: list[s.Heading] = []
    for items in filter(None, joined):
        outer = [each for each in headings if each.level < getattr(items[0], "level", 0)]
        entries, headings = memo(_entries, items, observation, headings=outer)
        found += entries
    return found
