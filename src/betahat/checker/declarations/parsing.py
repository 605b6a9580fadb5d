"""From the text of a comment to declarations. The mathematics in them goes through the reader."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from betahat.checker.declarations import forms as d
from betahat.checker.formulas.entries import cleaned
from betahat.checker.formulas.lines import Role
from betahat.checker.formulas.symbols import inside, is_list, target_of, written_or_square
from betahat.errors import BetahatError, unknown
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.trees import walk

MARKERS = (*d.CUTS, "end", "solve", d.BEGIN_PASSAGE, d.END_PASSAGE, d.SKIP_ALL)
_ROLES = {role.value: role for role in Role if role.value}
_AFTER = re.compile(r"after (\d{1,4}) ?: *")
_NOTE = re.compile(r' *"([^"]*)" *$')
_COUNTED = re.compile(r"(\d{1,4}) predictors?|([A-Za-z]) counts (predictors|columns|observations)")
_CLAUSES = {"for": "part", "subject to": "restriction"} | {
    word: word for word in ("of", "on", "without", "where", "weights", "penalty", "instruments", "size")
}
_CLAUSE = re.compile(rf" ({'|'.join(_CLAUSES)}) ")
_OF_FORMULAS = {*d.OF_SQUARE, *d.OF_VALUES} - {"diagonal"}
_FORMS = "let, assume, suppose, claim, skip, model, or a symbol with a colon after it"


@dataclass(frozen=True)
class _Text:
    """A stretch of a comment."""

    directive: s.Directive
    start: int
    end: int

    def __str__(self) -> str:
        return self.directive.text[self.start : self.end]

    def part(self, start: int = 0, end: int | None = None) -> _Text:
        text = str(self)[start:end]
        first = self.start + start + len(text) - len(text.lstrip())
        return _Text(self.directive, first, first + len(text.strip()))

    def outer(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """The matches that stand in no bracket and no quotation."""
        text, depth, quoted, depths = str(self), 0, False, []
        for character in text:
            quoted ^= character == '"'
            depth += 0 if quoted else (character in "([{") - (character in ")]}")
            depths.append(depth or quoted)
        return [found for found in pattern.finditer(text) if not depths[found.start()]]

    def split(self, sign: str) -> list[_Text]:
        cuts = [found.start() for found in self.outer(re.compile(rf"(?<!\\){sign}"))]
        return [self.part(start + 1, end) for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]

    def statements(self) -> tuple[s.Statement, ...]:
        found = self.directive.read(self.start, self.end).statements if str(self) else ()
        for node in (node for statement in found for node in walk(statement)):
            if isinstance(node, (s.Unreadable, s.Blank)):
                raise BetahatError(getattr(node, "cause", f"a side of {self} is missing"))
        if not found or any(each.words or (each.label and not each.relations) for each in found):
            raise BetahatError(f"{self} is not a formula" if str(self) else "a formula is missing")
        return tuple(map(cleaned, found))

    def relations(self) -> tuple[s.Statement, ...]:
        if not all(each.relations for each in self.statements()):
            raise BetahatError(f"{self} states nothing: write an equation, an inequality, a law or an independence")
        return self.statements()

    def expression(self) -> s.Node:
        first, *others = self.statements()
        if others or first.relations:
            raise BetahatError(f"expected one expression, not {self}")
        return first.sides[0]

    def expressions(self) -> tuple[s.Node, ...]:
        return tuple(each.expression() for each in self.split(","))


def _word(text: _Text, kind: str, words: Sequence[str]) -> str:
    """British and American spellings are one."""
    typed = (
        " ".join(str(text).split()).lower().replace("center", "centr").replace("sced", "sked").replace("i.i.d.", "iid")
    )
    if found := next((word for word in words if word.lower() == typed), None):
        return found
    raise unknown(kind, str(text), words)


def _described(names: _Text, rest: _Text) -> dict[str, Any]:
    symbols, shape, properties = names.expressions(), None, set()
    if found := re.match("solves? ", str(rest)):
        equation, *others = rest.part(found.end()).relations()
        if others or [each.sign for each in equation.relations] != ["="] or not all(map(written_or_square, symbols)):
            raise BetahatError("write it as SYMBOLS : solves EQUATION")
        return {"symbols": symbols, "shape": None, "properties": frozenset(), "solved": equation}
    if found := re.match(f"({'|'.join(d.DECOMPOSITIONS)}) of ", str(rest)):
        factored = d.DECOMPOSITIONS[found[1]], rest.part(found.end()).expression()
        return {"symbols": symbols, "shape": None, "properties": frozenset(), "factored": factored}
    for part in rest.split(","):
        if cross := part.outer(re.compile(r"\\times(?![a-z])|×| x | by ")):
            shape = (
                inside(part.part(0, cross[0].start()).expression()),
                inside(part.part(cross[0].end()).expression()),
            )
        else:
            properties.add(_word(part, "property", d.PROPERTIES))
    if not all(map(written_or_square, symbols)) and (shape or not properties <= _OF_FORMULAS):
        raise BetahatError(f"only symbols can stand before the colon, not {names}")
    return {"symbols": symbols, "shape": shape, "properties": frozenset(properties)}


def _quantity(text: _Text) -> d.Quantity:
    text = text.part(4 * str(text).startswith("the "))
    start = max((len(each) for each in d.QUANTITIES if str(text).startswith(each)), default=0)
    clauses = [found for found in text.outer(_CLAUSE) if found.start() >= start]
    name = _word(text.part(0, clauses[0].start() if clauses else None), "quantity", d.QUANTITIES)
    parts: dict[str, Any] = {}
    for clause, end in zip(clauses, [*(each.start() for each in clauses[1:]), None], strict=False):
        key, part = _CLAUSES[clause[1]], text.part(clause.end(), end)
        listed, stated = key in ("of", "on", "instruments"), key in ("where", "restriction")
        parts[key] = part.expressions() if listed else part.relations()[0] if stated else part.expression()
    return d.Quantity(name, **parts)


def _meaning(text: _Text) -> dict[str, Any]:
    value: d.Quantity | s.Node
    if be := text.outer(re.compile(" be ")):
        symbol, value = text.part(0, be[0].start()).expression(), _quantity(text.part(be[0].end()))
    else:
        statement, *others = text.relations()
        if others or len(statement.sides) != 2 or statement.relations[0].sign not in ("=", ":=", "≡"):
            raise BetahatError("write it as let NAME = FORMULA, or as let NAME be QUANTITY")
        symbol, value = statement.sides
    if is_list(symbol) or not target_of(symbol):
        raise BetahatError("only a name can be given a meaning; to state an equation, write assume")
    return {"symbol": symbol, "value": value}


def _respelling(text: _Text) -> tuple[s.Node, s.Node]:
    if not (word := text.outer(re.compile(" for "))):
        raise BetahatError("write it as write SYMBOL for SYMBOL")
    sides = text.part(0, word[0].start()).expression(), text.part(word[0].end()).expression()
    if not all(isinstance(side, (s.Name, s.Number, s.Accent, s.Sub, s.Sup)) for side in sides):
        raise BetahatError("only a symbol can be written for another; to name a formula, write let")
    return sides


def _model(text: _Text) -> dict[str, Any]:
    choices, words = list[tuple[str, object]](), []
    for part in text.split(","):
        if counted := _COUNTED.fullmatch(str(part)):
            count, letter, what = counted.groups()
            rows = ("rows", letter) if what == "observations" else (f"counts {letter}", what)
            choices.append(("design", int(count)) if count else rows)
        elif (word := _word(part, "setting", (*d.CHOICES, *d.METHODS, *d.HYPOTHESES))) in d.CHOICES:
            choices.append(d.CHOICES[word])
        else:
            words.append(word)
    return {"choices": tuple(choices), "words": tuple(words)}


def _declaration(text: _Text, /, **own: Any) -> d.Declaration:
    word = re.split(r"[^a-z]", str(text), maxsplit=1)[0]
    rest, colons = text.part(len(word)), text.outer(re.compile(":(?!=)"))
    after_colon = rest.part(str(rest).startswith(":"))
    if str(text) in MARKERS:
        return d.Marker(str(text), **own)
    if word == "write":
        return d.Respelling(*_respelling(rest), **own)
    if word == "solve":
        return d.Stated(Role.OPEN, rest.statements(), **own)
    if word in _ROLES and not str(rest):
        return d.ForNextFormula(_ROLES[word], **own)
    if word == "left":
        return d.ForNextFormula(Role.OPEN, after_colon.expression(), **own)
    if word == "unread":
        return d.Unread(d.Subject(_word(rest, "subject", [each.value for each in d.Subject])), **own)
    if word == "let":
        return d.Meaning(**_meaning(rest), **own)
    if word == "model":
        stated = re.search(r"=|\\sim|~", str(rest))
        return d.Stated(Role.GIVEN, after_colon.relations(), **own) if stated else d.Model(**_model(after_colon), **own)
    if word in ("suppose", "assume") and (colons or str(rest).startswith(("model", "unread"))):
        return _declaration(rest, **own | {"supposed": word == "suppose"})
    if word in _ROLES and word != "skip":
        return d.Stated(_ROLES[word], rest.relations(), **own)
    if colons:
        return d.Described(**_described(text.part(0, colons[0].start()), text.part(colons[0].end())), **own)
    raise BetahatError(f"a declaration opens with {_FORMS}")


def _with_wait(text: _Text, span: Span) -> tuple[int, d.Declaration]:
    after = _AFTER.match(str(text))
    text = text.part(after.end() if after else 0)
    note = _NOTE.search(str(text))
    text = text.part(0, note.start() if note else None)
    own: dict[str, Any] = {"span": span, "text": str(text), "note": note[1] if note else ""}
    try:
        found = _declaration(text, **own)
    except BetahatError as error:
        found = d.Faulty(f"this declaration cannot be read: {error}", **own)
    return int(after[1]) if after else 0, found


def declarations_in(directive: s.Directive) -> list[tuple[int, d.Declaration]]:
    """Each, with the number of formulas that it waits for. Semicolons part them, and a last quotation is a note."""
    parts = _Text(directive, 0, len(directive.text)).split(";")
    return [_with_wait(text, directive.span) for text in [part for part in parts if str(part)] or parts[:1]]
