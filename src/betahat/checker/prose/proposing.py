"""From a document's words to declarations, each at the place from which it holds."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from betahat.checker.declarations.forms import SHAPES, Subject
from betahat.checker.declarations.script import Proposal
from betahat.checker.formulas.lines import Entry, Line
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import family_name, symbols_in, target_of
from betahat.checker.prose import descriptions, moods, phrases, settings, spoken, unread
from betahat.checker.prose.sentences import Sentence, sentences_of
from betahat.checker.prose.words import phrase
from betahat.checker.setting.equations import equation_in, is_layout
from betahat.reader import syntax as s

_NUMBERED = re.compile(r"\W*(?:problem|question|exercise|example|task|q)\b\W*\d|\W*q\d+[.)]? ", re.IGNORECASE)
_PART = re.compile(r"\(\s*[b-z]\s*\)|\d[b-z]\b|solution|answer|proof|\(cont(?:inued|\.|'d)?\)\s*$", re.IGNORECASE)
_FROM_HERE_ON = phrase(r"if|when|now|special case|in addition|further|only")
_UNBIASED = phrase(
    r"(?<!show )(?<!prove )(?<!of )(?<!check )unbiasedness|competitor|rival|(?:another|any|other|let|assum\w+|suppos\w+|requir\w+|want|"
    r"need|to be|to make|since|because|if|among|consider|take)\b(?:(?!show|prove|check|then|so )[^.]){0,70}\bunbiased"
)
_IS_UNBIASED = re.compile(
    r"(⟦D\d+:sigma_(?:hat|tilde)_squared⟧),? (?:which )?(?:is unbiased|has no bias)(?: for \S+)?\s*(?:$|[.;]|,? (?:because|since))"
)
_BY_LIKELIHOOD = re.compile(r"\bby maximum.likelihood,? (?:we \w+ )?(⟦D\d+:sigma_(?:hat|tilde)_squared⟧)")
_DISTINCT = re.compile(r"\b(?:different|distinct) (?:\w+ )?⟦S\d+:[ijst]⟧(?: and|,) ⟦S\d+:[ijst]⟧")
_DROPPED = phrase(r"(?:drop|remov|relax)\w* (?:that|this) assumption|no longer assum\w+")
_CONCLUDES = re.compile(r"\W*(?:so|thus|hence|therefore|then|but|since|because|as|note|notice|recall)\b")


def _marker(heading: s.Heading, titled: bool) -> str:
    if _PART.search(heading.text):
        return ""
    if heading.kind == "problem" or (heading.kind == "section" and _NUMBERED.match(heading.text + " ")):
        return "problem"
    return "section" * (heading.kind == "section" or (not titled and heading.number.isdigit()))


class _Problem:
    """The sentences of one problem, and what the proposers keep from one to the next."""

    def __init__(self, sentences: list[Sentence], entries: Sequence[Entry], every: bool) -> None:
        self.sentences, self.memory = sentences, phrases.Memory()
        own = enumerate(entries[sentences[0].place : sentences[-1].end + 1], sentences[0].place)
        self.lines = [(place, entry) for place, entry in own if isinstance(entry, Line) and entry.is_step]
        self.first_use: dict[str, int] = {}
        for place, line in self.lines:
            for found in line.symbols:
                for name in (
                    found.symbol.name,
                    found.symbol.base.name,
                    found.symbol.squared.name,
                    found.symbol.letter.capitalize(),
                ):
                    self.first_use.setdefault(name, place)
        if self.lines:  # Every formula of a regression is about X.
            self.first_use.setdefault("X", self.lines[0][0])
        for sentence in sentences if every else ():
            self.first_use = {token.name: sentence.place for token in sentence.tokens} | self.first_use
        models = (
            line.statement
            for _, line in self.lines
            if is_layout(line.statement) or getattr(equation_in(line.statement), "error", "")
        )
        self.error = next(
            (spelled(each.sides[1].terms[-1]) for each in models if not equation_in(each) or not equation_in(each).fit),
            r"\epsilon",
        )  # type: ignore[attr-defined, union-attr]
        self.said: set[str] = set()

    def proposals(self) -> Iterator[Proposal]:
        if not self.first_use:
            for sentence in self.sentences:
                yield from self._of_model(sentence)
            return
        yield from self._topic()
        for _, paragraph in groupby(self.sentences, lambda sentence: sentence.paragraph):
            sentences = list(paragraph)
            found = [each for sentence in sentences for each in self._of_sentence(sentence)]
            yield from found
            if any(each.text.startswith("suppose") for each in found):
                yield Proposal(sentences[-1].end, "end", sentences[-1].span)

    def _topic(self) -> Iterator[Proposal]:
        """Words that never mention regression leave the usual letters in doubt."""
        wordy = [each for each in self.sentences if len(re.findall(r"[a-z]{3,} ", each.text)) > 2]
        about = next((each for each in self.sentences if settings.REGRESSION.search(each.text)), None)
        if wordy and not about:
            yield Proposal(wordy[0].place, "model: not stated", wordy[0].span)

    def _of_model(self, sentence: Sentence) -> Iterator[Proposal]:
        said, lasting = settings.hypotheses(sentence), settings.choices(sentence)
        for subject in descriptions.subjects(sentence):
            if (
                not subject.symbols
                or {each.name for each in subject.symbols} <= {"epsilon", "u"}
                and self.error[:2] in (r"\e", "u_", "u")
            ):
                said += descriptions.of_errors(subject) if not settings.DENIED.search(subject.after) else []
        if words := [word for word in dict.fromkeys(lasting) if sentence.heading or word not in self.said]:
            self.said.update(words)
            yield Proposal(sentence.place + bool(sentence.heading), f"model: {', '.join(words)}", sentence.span)
        if said and not sentence.heading:
            mood = "suppose " * bool(settings.PASSING.search(sentence.text))
            yield Proposal(sentence.place, f"{mood}model: {', '.join(dict.fromkeys(said))}", sentence.span)

    def _of_sentence(self, sentence: Sentence) -> Iterator[Proposal]:
        if sentence.heading and _marker(sentence.heading, False):
            self.said.clear()
        after_all = bool(self.lines) and sentence.place > self.lines[-1][0]
        if not after_all or re.search(r"\b(?:above|throughout|here|assum\w+)\b", sentence.text):
            first = self.lines[0][0] if after_all else None
            yield from (each if first is None else replace(each, place=first) for each in self._of_model(sentence))
        yield from spoken.equations(sentence)
        if sentence.heading:
            yield from self._unread(sentence)
            return
        roles = list(moods.roles(sentence))
        yield from self._coding(sentence, {each.place for each in roles if each.text == "skip"})
        laid_down = {each.place for each in roles if each.text == "define"}
        named = set[str]()
        for token, text in phrases.meanings(sentence, self.memory, laid_down):
            if token.name in self.first_use:
                named.add(token.name)
                yield Proposal(
                    token.place if token.line and token.line.is_step else sentence.place, text, sentence.span
                )
        yield from (
            each
            for each in self._descriptions(sentence, named)
            if not (after_all and re.search("^given|arbitrary|unknown", each.text))
        )
        yield from self._estimates(sentence)
        if found := _DISTINCT.search(sentence.text):
            yield Proposal(
                sentence.place,
                r"suppose {} \ne {}".format(*(each.latex for each in sentence.tokens_in(found[0]))),
                sentence.span,
            )
        if _DROPPED.search(sentence.text):
            yield Proposal(sentence.place, "problem", sentence.span)
        if not after_all:
            yield from self._unread(sentence)
        elif re.match(r"\W*(?:this|that|all this|the above) ", sentence.text):
            yield from (
                replace(each, place=self.lines[0][0]) for each in self._unread(sentence) if "unread model" in each.text
            )
        yield from roles

    def _coding(self, sentence: Sentence, cases: set[int]) -> Iterator[Proposal]:
        """ "dᵢ = 1 for these and dᵢ = 0 for those". Any other values are a design that we do not follow."""
        own = [(each, each.line.statement.sides[1]) for each in sentence.tokens if each.line and each.place in cases]
        values = {spelled(value) for token, value in own if token.name == own[0][0].name}
        if values == {"0", "1"} or (values == {"1"} and re.search(r"\band (?:0|zero)\b", sentence.text)):
            yield Proposal(sentence.place, f"{own[0][0].latex} : binary", sentence.span)
        elif len(values) > 1:
            yield Proposal(sentence.place, f'unread regressors "{sentence.quoted}"', sentence.span)

    def _unread(self, sentence: Sentence) -> Iterator[Proposal]:
        for subject in unread.subjects(sentence):
            passing = subject is not Subject.MODEL and re.match(r"\W*(?:if|when|for|under)\b", sentence.text)
            text = f'{"suppose " * bool(passing)}unread {subject.value} "{sentence.quoted}"'
            yield Proposal(sentence.place + bool(sentence.heading), text, sentence.span)

    def _descriptions(self, sentence: Sentence, named: set[str]) -> Iterator[Proposal]:
        """What describes a symbol holds from its first use, if that is just before and this is no special case."""
        text, found = sentence.text, list[str]()
        mood = "suppose " * bool(re.match(r"\W*(?:if|when(?:ever)?)\b", text))
        for subject in descriptions.subjects(sentence):
            symbols = [each for each in subject.symbols if each.name in self.first_use and target_of(each.node)]
            said = descriptions.properties(sentence, subject) if symbols else []
            if _CONCLUDES.match(text) and named.isdisjoint(each.name for each in symbols):
                said = [
                    word
                    for word in said
                    if word in (*SHAPES, "random", "fixed", "iid", "symmetric", "invertible", "unknown")
                    or r"\times" in word
                ]
            said = [word for word in said if word != "unknown" or named.isdisjoint(each.name for each in symbols)]
            if said:
                start = (
                    sentence.place
                    if _FROM_HERE_ON.search(text) or "arbitrary" in said
                    else min(sentence.place, *(self.first_use[each.name] for each in symbols))
                )
                start = start if sentence.lead and start >= sentence.lead.place else sentence.place
                yield Proposal(
                    start, f"{mood}{', '.join(each.latex for each in symbols)} : {', '.join(said)}", sentence.span
                )
            concluded = subject.symbols and re.match(r"\W*(?:so|thus|hence|therefore)\b", text)
            if (symbols or not subject.symbols) and not concluded and not settings.DENIED.search(subject.after):
                found += descriptions.moments(sentence, subject, self.error)
        found += [*descriptions.error_moments(sentence, self.error), *descriptions.of_products(sentence)]
        for declaration in dict.fromkeys(found):
            declaration = declaration.replace("assume", "suppose") if mood else declaration
            yield Proposal(sentence.place, f"{mood * declaration.startswith('model')}{declaration}", sentence.span)

    def _estimates(self, sentence: Sentence) -> Iterator[Proposal]:
        """That the text's own estimator is unbiased, and which estimate of σ² a formula is said to be."""
        for pattern, quantity in ((_IS_UNBIASED, "residual variance"), (_BY_LIKELIHOOD, "ML variance")):
            for found in (
                pattern.finditer(sentence.text)
                if not re.search(r"\b(?:if|whether|not|claim\w*|think\w*)\b", sentence.text)
                else ()
            ):
                token = sentence.tokens_in(found[1])[0]
                if not any(
                    family_name(node) in ("epsilon", "u", "beta", "mu")
                    for _, node in symbols_in(token.line.statement.sides[1])
                ):  # type: ignore[union-attr]
                    yield Proposal(token.place, f"let {token.latex} be {quantity}", sentence.span)
        if _UNBIASED.search(sentence.text):
            defined = (line.statement for place, line in self.lines if place <= sentence.end + 6)
            linear = (
                each.sides[0]
                for each in defined
                if each.relations
                and target_of(each.sides[0])
                and {"y", "Y"} & {found.symbol.letter for found, _ in symbols_in(each.sides[1])}
            )
            rivals = [
                node
                for node in linear
                if family_name(node) not in ("y", "Y", "beta_hat", "beta_hat_1", "beta_hat_0", "e", "y_hat")
            ]
            if rivals:
                yield Proposal(sentence.place, f"{spelled(rivals[-1])} : unbiased", sentence.span)


def proposals_for(entries: Sequence[Entry], every: bool = False) -> list[Proposal]:
    """Only for the symbols that a formula uses, unless it is for `every` one."""
    sentences = sentences_of(entries)
    titled = any(each.heading and _marker(each.heading, True) == "problem" for each in sentences)
    levels = sorted(each.heading.level for each in sentences if each.heading and each.heading.kind == "section")
    top = levels[1] if len(levels) > 1 else 0  # A lone heading above the rest is the title.
    found: list[Proposal] = []
    problems: list[list[Sentence]] = [[]]
    for sentence in sentences:
        if sentence.heading and (marker := _marker(sentence.heading, titled)):
            problems += [[]] * (marker == "problem" or len(problems[-1]) > 40)
            marker = "subsection" if marker == "section" and sentence.heading.level > top else marker
            found.append(Proposal(sentence.place + 1, marker, sentence.span))
        problems[-1].append(sentence)
    return found + [each for own in problems if own for each in _Problem(own, entries, every).proposals()]
