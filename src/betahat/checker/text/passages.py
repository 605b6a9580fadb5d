"""Cutting a document into lines and sentences, and joining each chain that prose or a new display interrupts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from betahat.checker.text.cues import BECAUSE, CLAIM, DENY, SUPPOSE, Mood, mood_of
from betahat.checker.text.lines import Line, Segment, Sentence
from betahat.checker.text.shorthand import WORD, at_one_point, renamed, spelled_out
from betahat.checker.text.spoken import with_spoken_equations
from betahat.checker.text.symbols import inside, is_list, is_literal, name_of, size_text, symbols_in, target_of
from betahat.checker.text.unsigned import with_sign
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.directives import without_directives
from betahat.reader.loose import with_loose_equations
from betahat.reader.printing import show
from betahat.reader.trees import product, walk

CONTEXT = 300  # Characters of a sentence, on either side, that bear on a formula.
_SENTENCE_END = re.compile(r"(?<!\b[A-Za-z])(?<!\b[Ee]q)(?<!\bvs)(?<!\bcf)[.?!](?:\s+|$)|(?<=⟧)\.\s|\n\n")
_CLOSED = re.compile(r"[^.]\.(?:\s|\$|\\[\]),;]|\\\\|\\(?:end|label|tag)\{[^}]*\}|\\qedhere|\\e[a-z]*)*$")
_GLOSS = re.compile(
    r"(?:\\(?:text\w*|mbox)\{ ?)?(?!(?:sum|log|ln|tr|det|var|exp|sqrt|beta|sigma|eps|alpha)\w* )"
    r"([a-z]{3,}(?: [a-z]{2,})* [a-z]{4,}|the|number|vector|matrix|residuals?|fitted|design|sample|"
    r"identity)(?<!beta)(?<!bar)(?<!hat)\}?|(hat)"
)  # H = hat matrix.
_SAME_AS = re.compile(r"§,? +which (?:is the same as|equals|is equal to|simplifies to):? *$")
_OUTLOOK = re.compile(
    r"^\W*(?:tomorrow|later|coming (?:up|soon)|up next|next(?: up\b|:| *$))|"
    r"\bnext (?:time|week|lecture|class|lesson|post|chapter)\b",
    re.IGNORECASE,
)
_SIZE = r"\(?\w(?:[+-]\w)?\)?"


def _worded(statement: s.Node) -> bool:
    """Whether a remark's words have run into its formula, as in "only the j = i term"."""
    return any(isinstance(node, s.Name) and " " in node.text.strip() for node in walk(statement))


def _gloss(statement: s.Statement) -> str:
    """The sentence that H = hat matrix stands for; empty for any other statement."""
    name = name_of(statement.sides[0])
    gloss = _GLOSS.fullmatch(statement.sides[1].span.text) if name and len(statement.sides) == 2 else None
    return f" ⟦{name}⟧ is the {(gloss[1] or gloss[2]).removeprefix('the ')}" if gloss else ""


def _cleaned(statement: s.Statement, follows: bool) -> s.Statement:
    """With its shorthand spelled out, and without the words or listed items that stand before its left side."""
    first, *rest = map(spelled_out, statement.sides)
    if follows and isinstance(first, s.Product) and _worded(first.factors[0]):
        first = product(list(first.factors[1:]))
    if rest and is_list(first) and statement.relations[0].sign == "=":
        first = first.items[-1]
    return replace(statement, sides=(first, *rest), label=None if _is_captioned(statement) else statement.label)


def _is_captioned(statement: s.Statement) -> bool:
    """The label of H: HH = H says what the formula is about. That of H: Aβ = c names a hypothesis."""
    if statement.label is None or name_of(statement.label) != "H":
        return False
    letters = {found.symbol.letter for side in statement.sides for found, _ in symbols_in(side)}
    return "H" in letters and letters.isdisjoint(("beta", "theta"))


def _breaks_off(line: Line) -> bool:
    """It ends in a relation sign, and neither a formula nor words supply the right side."""
    statement = line.statement
    begun = not statement.continues or (line.continued and len(statement.sides) > 2)
    return bool(statement.unfinished and statement.relations and begun) and not re.search(r"[^\W_]|[§¤]", line.after)


def _mark_broken_off(segment: Segment) -> None:
    """In a table the right side may stand in the next cell."""
    tables = [entry.span for entry in segment.entries if isinstance(entry, s.Table)]
    for line in filter(_breaks_off, segment.lines):
        sign = line.statement.relations[-1]
        if line.aside or any(table.start <= sign.span.start < table.end for table in tables):
            continue
        missing = s.Unreadable(sign.span, f"nothing follows the {sign.sign}", sign.span)
        line.statement = replace(line.statement, sides=(*line.statement.sides[:-1], missing))


def _drop_outlook(segments: list[Segment]) -> None:
    """After the last step, the words from "Next week: …" on are not about this text's model."""
    steps = (line.sentence for segment in segments for line in segment.lines if line.statement.relations)
    last = max(steps, default=0)
    closing = (sentence for segment in segments for sentence in segment.sentences if sentence.sentence > last)
    if outlook := next((sentence for sentence in closing if _OUTLOOK.search(sentence.text)), None):
        for segment in segments:
            segment.sentences = [sentence for sentence in segment.sentences if sentence.sentence < outlook.sentence]


def _is_concluded(statement: s.Statement, previous: Line | None) -> bool:
    """It follows an arrow, or is the row under a chain."""
    under_chain = statement.connective == "row" and previous is not None and len(previous.statement.relations) > 1
    return statement.connective in ("implies", "iff") or under_chain


def _token(statement: s.Statement) -> str:
    first = statement.sides[0]
    if statement.relations:
        target = target_of(first)
        return f"⟦{target.name}⟧§" if target else "§"
    if name := name_of(first):
        return f"⟦{name}⟧"
    if isinstance(first, s.Number):
        return first.digits
    if isinstance(first := inside(first), s.Binary) and first.operator == "×":
        return f"{size_text(first.left)}×{size_text(first.right)}"
    return size_text(first) if isinstance(first, s.Sum) and re.fullmatch(_SIZE, size_text(first)) else "¤"


class _Cutter:
    """Goes through the items once, keeping the sentence so far."""

    def __init__(self, observation: str) -> None:
        self.observation = observation  # The text's letter for it, which becomes i.
        self.segments = [Segment(None)]
        self.headings: list[s.Heading] = []
        self.text = self.lead = self.problem = ""
        self.parts: list[Callable[[], Span]] = []
        self.waiting: list[tuple[Line, int]] = []
        self.sentence = self.paragraph = 0
        self.points: list[tuple[s.Node, ...]] = []
        self.quiet = True  # No word has come since the last formula.
        self.last: dict[bool, Line | None] = {True: None, False: None}  # The last displayed line, and the last of all.

    def end_sentence(self) -> None:
        for line, place in self.waiting:
            line.after = self.text[place : place + CONTEXT]
            if line.mood == Mood():
                line.mood = mood_of(line.before, line.after)
        if self.text.strip():
            sentence = Sentence(self.text, self.sentence, self.paragraph, self.problem, self.parts)
            self.segments[-1].sentences.append(sentence)
            self.lead = self.text[-CONTEXT:]
            self.sentence += 1
        if len(self.points) > 2:
            span = self.points[0][0].span
            rows = [(s.Name(span, "x"), s.Name(span, "y")), *self.points]
            self.segments[-1].entries.append(
                s.Table(span, tuple(tuple(s.Cell(span, show(cell), cell) for cell in row) for row in rows))
            )
        self.text, self.parts, self.waiting, self.points = "", [], [], []

    def heading(self, heading: s.Heading) -> None:
        self.end_sentence()
        self.paragraph += 1
        self.headings = [*(outer for outer in self.headings if outer.level < heading.level), heading]
        self.segments.append(Segment(heading))
        titles = [each.text for each in self.headings if each.kind != "section"]
        self.problem = " ".join(titles or [heading.text])
        self.text, self.parts = heading.text, [lambda: heading.span]
        self.end_sentence()

    def prose(self, prose: s.Prose, after_display: bool, before_display: bool) -> None:
        """The blank lines that set off a display end no sentence, unless the next words open one."""
        text = prose.text
        if after_display and (text.lstrip()[:1].isupper() or text.lstrip()[:1] == "*"):
            self.end_sentence()
        text = " " + text.lstrip() if after_display else text
        shift = len(prose.text) - len(text)
        text = text.rstrip() + " " if before_display else text

        def add(start: int, end: int) -> None:
            self.text += (words := text[start:end])
            if words.strip():
                self.parts.append(partial(prose.place, max(start + shift, 0), min(end + shift, len(prose.text))))

        self.quiet = self.quiet and not re.search(r"\w", text)
        start = 0
        for end in _SENTENCE_END.finditer("⟧" + text):
            add(start, max(end.start() - 1, start))
            self.end_sentence()
            self.paragraph += "\n\n" in end[0]
            start = end.end() - 1
        add(start, len(text))

    def math(self, math: s.Math) -> None:
        previous: Line | None = None
        reason = False
        self.parts.append(lambda: math.span)
        for statement in math.statements:
            statement = statement if self.observation == "i" else renamed(statement, self.observation, "i")
            if gloss := _gloss(statement):
                self.text += gloss
                continue
            if self._points(statement):
                continue
            statement = _cleaned(statement, follows=previous is not None)
            statement = with_sign(statement, previous.statement if previous else None)
            if previous:
                self.text += {"implies": " so ", "iff": " so ", "row": " "}.get(statement.connective, " and ")
            self.text += f" {statement.words} " if statement.words else ""
            line = self._line(statement, math.display)
            if any(relation.note == "?" for relation in statement.relations):
                line.mood = Mood(DENY)
            elif _is_concluded(statement, previous):
                line.mood = Mood(CLAIM)
            self.text += _token(statement)
            self.waiting.append((line, len(self.text)))
            reason = mood_of(f"{statement.words} ").kind == BECAUSE or (reason and statement.connective in (",", "and"))
            line.aside = bool(reason and previous and math.display)
            if not line.aside:
                self._link(line)
            self.segments[-1].entries += [line, *self._remarks(line)]
            self.text += "".join(f" ({remark.text})" for remark in statement.remarks if remark.text)
            previous, self.quiet = line, True
        if _CLOSED.search(math.span.text[-60:]):
            self.end_sentence()

    def _points(self, statement: s.Statement) -> bool:
        """Gather the pairs of (x, y) = (1, 2), (2, 3), … for a table."""
        last = statement.sides[-1]
        items = last.items if isinstance(last, s.Group) and (last.bracket in ("", "{")) else (last,)
        pairs = [
            item.items for item in items if isinstance(item, s.Group) and len(item.items) == 2 and is_literal(item)
        ]
        if len(pairs) < len(items) or (
            statement.relations and not re.match(r"\{?\([xX]\S*, [yY]", show(statement.sides[0]))
        ):
            return False
        self.points += pairs
        return True

    def _line(self, statement: s.Statement, display: bool) -> Line:
        before = self.text[-CONTEXT:]
        return Line(statement, display, before, "", self.lead, Mood(), self.sentence, self.paragraph, self.problem)

    def _link(self, line: Line) -> None:
        """Join a statement to the one whose chain it goes on with. Inline remarks between two displays are skipped."""
        statement = line.statement
        earlier = (line.display and self.last[True]) or self.last[False]
        word = re.search(r"(?<![\w⟦])([A-Z]{1,5}\d?|slope|intercept) *$", line.before)
        if word and statement.continues and not line.display and (len(word[1]) == 1 or WORD.fullmatch(word[1])):
            statement = replace(
                statement,
                sides=(s.Name(statement.sides[0].span, word[1], "roman" * (len(word[1]) > 1)), *statement.sides[1:]),
            )
        if earlier and earlier.statement.relations and not statement.relations and _SAME_AS.search(line.before):
            sides = (s.Blank(statement.span), *statement.sides)
            statement = replace(statement, sides=sides, relations=(s.Relation(statement.span, "="),))
        adjoins = earlier and (earlier.display or self.quiet)
        if earlier and adjoins and earlier.statement.unfinished and earlier.statement.relations:
            first, relations = earlier.statement.sides, earlier.statement.relations
            earlier.statement = replace(earlier.statement, sides=first[:-1], relations=relations[:-1])
            if not statement.continues:
                sides = (s.Blank(relations[-1].span), *statement.sides)
                statement = replace(statement, sides=sides, relations=(relations[-1], *statement.relations))
        if earlier and statement.continues and statement.relations:
            if earlier.statement.relations or earlier.continued:
                line.continued, line.loose = earlier, not (line.display or self.quiet or _SAME_AS.search(line.before))
            else:
                statement = replace(statement, sides=(earlier.statement.sides[0], *statement.sides[1:]))
                line.before, line.lead, line.mood = earlier.before, earlier.lead, earlier.mood
        line.statement = statement
        latest = self.last[False]
        if line.display or statement.relations or not latest or latest.sentence < self.sentence - 1:
            self.last[False] = line
        if line.display or line.continued:
            self.last[True] = line

    def _remarks(self, host: Line) -> Iterator[Line]:
        for remark in host.statement.remarks:
            for statement in remark.statements:
                label = remark.about is not None and not statement.relations
                if remark.about is not None and (label or statement.continues):
                    sides = (remark.about, *statement.sides[not label :])
                    relations = statement.relations or (s.Relation(statement.span, "="),)
                    statement = replace(statement, sides=sides, relations=relations)
                if remark.about is None and statement.continues and statement.relations and remark.kind == "aside":
                    sides = (host.statement.sides[-1], *statement.sides[1:])
                    statement = replace(statement, sides=sides)
                shape = label and getattr(inside(statement.sides[1]), "operator", "") == "×"
                if statement.relations and not statement.continues and not shape and not _worded(statement):
                    line = self._line(replace(statement, sides=tuple(map(spelled_out, statement.sides))), False)
                    line.mood = Mood(SUPPOSE if remark.kind == "condition" else BECAUSE, True)
                    line.aside, line.label = True, label
                    yield line


def _counts_with_j(formulas: list[s.Math]) -> bool:
    """Whether an equation has a j on its left and on the error at its end, in a text that has no index i."""
    if any(re.search(r"_\{?i\b", formula.span.text) for formula in formulas):
        return False
    sums = (each.sides[:2] for formula in formulas for each in formula.statements if each.relations)
    ends = ((name_of(left), name_of(right.terms[-1])) for left, right in sums if isinstance(right, s.Sum))
    return any(left.endswith("_j") and last in ("epsilon_j", "u_j", "e_j") for left, last in ends)


def _counts_with_n(formulas: list[s.Math]) -> bool:
    """Whether n is the index of the text's sums, and never their upper limit."""
    if not any(re.search(r"[_{ ]n\b", formula.span.text) for formula in formulas):
        return False
    sums = [node for formula in formulas for node in walk(formula) if isinstance(node, s.BigOperator)]
    from_n = any(isinstance(node.lower, s.Chain) and name_of(node.lower.sides[0]) == "n" for node in sums)
    return from_n and not any(node.upper and name_of(node.upper) == "n" for node in sums)


def segments_of(document: s.Document) -> list[Segment]:
    items = with_loose_equations(with_spoken_equations(without_directives(document.items)))
    formulas = [item for item in items if isinstance(item, s.Math)]
    cutter = _Cutter("n" if _counts_with_n(formulas) else "j" if _counts_with_j(formulas) else "i")
    displayed = [isinstance(item, s.Math) and item.display for item in items] + [False]
    for place, item in enumerate(items):
        if isinstance(item, s.Prose):
            cutter.prose(item, displayed[place - 1], displayed[place + 1])
        elif isinstance(item, s.Heading):
            cutter.heading(item)
        elif isinstance(item, s.Math):
            cutter.math(at_one_point(item) if "(x)" in item.span.text else item)
        else:
            cutter.segments[-1].entries.append(item)
    cutter.end_sentence()
    for segment in cutter.segments:
        _mark_broken_off(segment)
    _drop_outlook(cutter.segments)
    return cutter.segments
