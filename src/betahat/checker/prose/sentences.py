"""A document as sentences of lower-case words, in which each formula is a token such as ⟦S3:x_i⟧.

The letter is its kind: S a symbol, M a shape, X another expression, D a relation with a name on its left, R any other.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

from betahat.checker.formulas.lines import Entry, Line
from betahat.checker.formulas.shorthand import spelled_out
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import family_name, inside, is_list, name_of, target_of, written_or_square
from betahat.errors import BetahatError
from betahat.reader import Span, read_expression
from betahat.reader import syntax as s

LONGEST = 1200  # Characters of a sentence. The rest of a longer one starts another.
SYMBOL, NAMED, VALUE, FORMULA = r"⟦S[^⟧]*⟧", r"⟦[SD][^⟧]*⟧", r"⟦[SXD][^⟧]*⟧", r"⟦[DR][^⟧]*⟧"
_TOKEN = re.compile(r"⟦[A-Z](\d+)[^⟧]*⟧")
_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\b[Ee]q)(?<!\bvs)(?<!\bcf)[.?!](?:\s+|$)|(?<=⟧)\.\s|(?<= [B-Zx-z])\.(?:\s+|$)|\n\n"
)
_SIZE = r"\(?(?:ℓ|[A-Za-z]\d?|\d+)(?: ?[+−-] ?\w)?\)?"
_BARE = re.compile(  # What stands for a formula in words that have no delimiters.
    rf"(?<![\w(])(?P<rows>{_SIZE})(?: ?× ?| x |x(?=[a-z(\d])|[ -]by[ -])(?P<columns>{_SIZE})(?!\w)|"
    r"(?<![\w'’⟦(.-])(?P<symbol>SS[ERT]O?|[RET]SS|MSE|"
    r"[B-HJ-Zb-zα-ωΓ-Ω][̂̄̃]?(?:_\w|[\dᵢ])?(?:²|\^2)?|(?<=[a-z,] )A|A(?= (?:is|be|and) ))"
    r"(?![\w×’'^]|\.\w|-(?:test|stat|ratio|val|sq|dist|axis)| (?:test|stat|ratio|dist))"
)


@dataclass(frozen=True)
class Token:
    """`node` is the formula or, of a relation, its left side. `place` is the number of its line among the entries."""

    node: s.Node
    line: Line | None = None
    place: int = 0

    @cached_property
    def latex(self) -> str:
        return spelled(self.node)

    @cached_property
    def name(self) -> str:
        return family_name(self.node)

    @property
    def is_step(self) -> bool:
        return bool(self.line and self.line.is_step)

    @property
    def statement(self) -> s.Statement:
        """Only for a token that was typed as a formula, as those of kind D and R were."""
        assert self.line
        return self.line.statement


@dataclass(eq=False)
class Sentence:
    """It starts before the entry at `place`, and ends before that at `end`. `lead` is the sentence before it."""

    place: int
    lead: Sentence | None
    paragraph: int
    text: str = ""
    end: int = 0
    heading: s.Heading | None = None
    tokens: list[Token] = field(default_factory=list)
    parts: list[Callable[[], Span]] = field(default_factory=list)

    @cached_property
    def span(self) -> Span:
        return self.parts[0]().to(self.parts[-1]())

    def tokens_in(self, text: str | None) -> list[Token]:
        return [self.tokens[int(number)] for number in _TOKEN.findall(text or "")]

    def formulas(self) -> list[tuple[Token, str, str]]:
        """Each that has a relation sign, with the text before it and after it."""
        found = re.finditer(FORMULA, self.text)
        return [(self.tokens_in(each[0])[0], self.text[: each.start()], self.text[each.end() :]) for each in found]

    @cached_property
    def quoted(self) -> str:
        """As it was typed, on one line, up to its first display."""
        first = next((each.line.span for each in self.tokens if each.line and each.line.display), None)
        text = (
            self.span.text[: first.start - self.span.start]
            if first and first.source is self.span.source
            else self.span.text
        )
        text = re.sub(r"(?:\$\$|\\\[|\\begin\{[\w*]+\})\s*$", "", text)
        text = " ".join(text.replace('"', "'").split())[:240]
        if text.count("$") % 2:
            return f"${text}" if self.text.startswith("⟦") else f"{text}$"
        return text

    def add(self, kind: str, token: Token) -> None:
        self.text += f"⟦{kind}{len(self.tokens)}:{name_of(getattr(target_of(token.node), 'node', token.node))}⟧"
        self.tokens.append(token)

    def add_words(self, words: str) -> None:
        start = 0
        for found in _BARE.finditer(words):
            if (node := _bare(found["symbol"] or f"{found['rows']} × {found['columns']}")) is not None:
                self.text += _plain(words[start : found.start()])
                self.add("S" if found["symbol"] else "M", Token(node))
                start = found.end()
        self.text += _plain(words[start:])


def _plain(words: str) -> str:
    words = re.sub(r"[*⟦⟧]|(?<!\w)_|_(?!\w)", "", words.lower()).replace("’", "'").replace("–", "-")
    return re.sub(r"\bi\.? ?i\.? ?d\b\.?", "iid", words).replace("center", "centr").replace("sced", "sked")


@lru_cache(maxsize=1024)
def _bare(text: str) -> s.Node | None:
    try:
        return spelled_out(read_expression(text))
    except BetahatError:
        return None


def _members(node: s.Node) -> list[s.Node]:
    """The items of a list. Those of v₁, …, vₚ are one family."""
    items = (
        node.items if is_list(node) or (isinstance(node, s.Group) and node.bracket == "(" and node.items[1:]) else ()
    )
    if not items or not all(written_or_square(item) or isinstance(item, s.Dots) for item in items):
        return [node]
    if any(isinstance(item, s.Dots) for item in items):
        return [replace(items[0], index=s.Name(node.span, "i"))] if isinstance(items[0], s.Sub) else [node]
    return list(items)


class _Splitter:
    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.current = Sentence(0, None, 0)
        self.paragraph = 0
        self.remarked = False  # The last row has words in its margin, which are not about the next.

    def close(self, place: int) -> None:
        """The next sentence starts before this entry."""
        done = self.current
        if done.text.strip(" ,:;") and done.parts:
            done.text, done.end = re.sub(r"\s+", " ", done.text).strip(), place
            self.sentences.append(done)
        self.current = Sentence(place, self.sentences[-1] if self.sentences else None, self.paragraph)

    def heading(self, heading: s.Heading, place: int) -> None:
        self.paragraph += 1
        self.close(place)
        self.current.heading, self.current.parts = heading, [lambda: heading.span]
        self.current.text = _plain(heading.text) or "-"
        self.close(place + 1)

    def prose(self, prose: s.Prose, place: int, after_display: bool, before_display: bool) -> None:
        """The blank lines that set off a display end no sentence, unless the next words open one."""
        if self.remarked:
            self.close(place)
        text, self.remarked = prose.text, False
        if after_display and (text.lstrip()[:1].isupper() or text.lstrip()[:1] == "*"):
            self.paragraph += "\n\n" in text[:3]
            self.close(place)
        text = " " + text.lstrip() if after_display else text
        shift = len(prose.text) - len(text)
        text = text.rstrip() + " " if before_display else text
        start = 0
        for end in [*_END.finditer("⟧" + text), None]:
            stop = max(end.start() - 1, start) if end else len(text)
            self.current.add_words(text[start:stop][:LONGEST] + ("?" if end and end[0][0] == "?" else ""))
            if text[start:stop].strip():
                low, high = max(start + shift, 0), min(stop + shift, len(prose.text))
                self.current.parts.append(partial(prose.place, low, high))
            if end:
                self.paragraph += "\n\n" in end[0]
                self.close(place)
                start = end.end() - 1

    def line(self, line: Line, place: int, joined: bool) -> None:
        statement = line.statement
        if len(self.current.text) > LONGEST or (self.remarked and not line.aside):
            self.close(place)
        self.remarked = bool(line.statement.remarks) or (self.remarked and line.aside)
        sentence, first = self.current, statement.sides[0]
        if joined:
            sentence.text += {"implies": " so ", "iff": " so ", "row": " ", "": " "}.get(statement.connective, " and ")
        sentence.add_words(f" {statement.words} " if statement.words else "")
        sentence.parts.append(lambda: line.span)
        if line.is_step:
            sentence.add("D" if target_of(first) else "R", Token(first, line, place))
        elif isinstance(first, s.Number):
            sentence.text += first.digits
        elif isinstance(shape := inside(first), s.Binary) and shape.operator == "×":
            sentence.add("M", Token(shape, line, place))
        else:
            for number, member in enumerate(_members(first)):
                sentence.text += ", " if number else ""
                sentence.add("S" if target_of(member) else "X", Token(member, line, place))
        for remark in statement.remarks:
            sentence.add_words(f" ({remark.text})" if remark.text else "")


def sentences_of(entries: Sequence[Entry]) -> list[Sentence]:
    splitter = _Splitter()
    shown = [(place, entry) for place, entry in enumerate(entries) if not isinstance(entry, s.Directive)]
    near = [entry for _, entry in shown]
    for (place, entry), before, after in zip(shown, [None, *near], [*near[1:], None], strict=False):
        if isinstance(entry, s.Prose):
            splitter.prose(entry, place, _is_displayed(before), _is_displayed(after))
        elif isinstance(entry, s.Heading):
            splitter.heading(entry, place)
        elif isinstance(entry, Line):
            splitter.line(entry, place, isinstance(before, Line))
            if entry.closes_sentence:
                splitter.close(place + 1)
    splitter.close(len(entries))
    return splitter.sentences


def _is_displayed(entry: Entry | None) -> bool:
    return isinstance(entry, Line) and entry.set_off
