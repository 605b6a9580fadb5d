"""From a document's words to declarations, each at the place from which it holds."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from betahat.checker.declarations.forms import SHAPES, Subject
from betahat.checker.declarations.script import Proposal
from betahat.checker.formulas.lines import Entry, Line
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import family_name, name_of, symbols_in, target_of
from betahat.checker.prose import descriptions, moods, naming, settings, spoken, unread
from betahat.checker.prose.memory import Memory
from betahat.checker.prose.sentences import Sentence, Token, sentences_of
from betahat.checker.prose.words import phrase
from betahat.checker.setting.equations import equation_in, is_layout
from betahat.reader import syntax as s
from betahat.reader.trees import children

NEAR = 12  # Entries within which a sentence leads up to a formula.
MOST_FORMULAS = 50  # After so many, a section is read without the words before it.
_NUMBERED = re.compile(r"\W*(?:problem|question|exercise|example|task|q)\b\W*\d|\W*q\d+[.)]? ", re.IGNORECASE)
_PART = re.compile(r"\(\s*[b-z]\s*\)|\d[b-z]\b|solution|answer|proof|\(cont(?:inued|\.|'d)?\)\s*$", re.IGNORECASE)
_FROM_HERE_ON = phrase(r"if|when|now|special case|in addition|further|only")
_UNBIASED = phrase(
    r"(?<!show )(?<!prove )(?<!of )(?<!check )unbiasedness|competitor|rival|"
    r"(?:another|any|other|let|assum\w+|suppos\w+|requir\w+|want|"
    r"need|to be|to make|since|because|if|among|consider|take)\b(?:(?!show|prove|check|then|so )[^.]){0,70}\bunbiased"
)
_IS_UNBIASED = re.compile(
    r"(⟦D\d+:sigma_(?:hat|tilde)_squared⟧),? (?:which )?"
    r"(?:is unbiased|has no bias)(?: for \S+)?\s*(?:$|[.;]|,? (?:because|since))"
)
_BY_LIKELIHOOD = re.compile(r"\bby maximum.likelihood,? (?:we \w+ )?(⟦D\d+:sigma_(?:hat|tilde)_squared⟧)")
_DISTINCT = re.compile(r"\b(?:different|distinct) (?:\w+ )?⟦S\d+:[ijst]⟧(?: and|,) ⟦S\d+:[ijst]⟧")
_UNDER_NULL = re.compile(r"under (?:the null(?! hypothesis:? ⟦)|⟦S\d+:H_0⟧(?!:))")
_ZERO_COEFFICIENT = phrase(r"(?:with|if|when|and) (?:an?|the) (?:true )?(?:slope|coefficient) (?:is|of|equals) zero")
_OWN_TEST = phrase(
    r"(?:test\w*|hypothesis|null|⟦S\d+:H_0⟧) (?:whether|that|if|is|says|states)|"
    r"under the null,? (?:all )?(?:the )?[a-z]+ (?:are|have)"
)
_DROPPED = phrase(r"(?:drop|remov|relax)\w* (?:that|this) assumption|no longer assum\w+")
_CONCLUDES = re.compile(r"\W*(?:so|thus|hence|therefore|then|but|since|because|as|note|notice|recall)\b")
_KEPT_IN_CONCLUSION = (*SHAPES, "random", "fixed", "iid", "symmetric", "invertible", "unknown")


def _marker(heading: s.Heading, titled: bool) -> str:
    if _PART.search(heading.text):
        return ""
    if heading.kind == "problem" or (heading.kind == "section" and _NUMBERED.match(heading.text + " ")):
        return "problem"
    return "section" if heading.kind == "section" or (not titled and heading.number.isdigit()) else ""


def _error_of(lines: Iterable[Line]) -> str:
    """The error of the first model, as it is written."""
    for line in lines:
        equation = equation_in(line.statement)
        if (is_layout(line.statement) or (equation and equation.error)) and not (equation and equation.fit):
            return spelled(children(line.statement.sides[1])[-1])
    return r"\epsilon"


class _Problem:
    """The sentences of one problem, and what the proposers keep from one to the next."""

    def __init__(self, sentences: list[Sentence], entries: Sequence[Entry], every: bool) -> None:
        self.sentences, self.memory = sentences, Memory(sentences)
        own = enumerate(entries[sentences[0].place : sentences[-1].end + 1], sentences[0].place)
        self.lines = [(place, entry) for place, entry in own if isinstance(entry, Line) and entry.is_step]
        self.first_use: dict[str, int] = {}
        for place, line in self.lines:
            for symbol in {found.symbol for found in line.symbols}:
                for name in (symbol.name, symbol.base.name, symbol.squared.name, symbol.letter.capitalize()):
                    self.first_use.setdefault(name, place)
                self.first_use.setdefault(symbol.name.removesuffix("_bar"), place)
                self.first_use.setdefault(symbol.base.squared.name, place)
        if self.lines:  # Every formula of a regression is about X.
            self.first_use.setdefault("X", self.lines[0][0])
        for sentence in sentences if every else ():
            self.first_use = {token.name: sentence.place for token in sentence.tokens} | self.first_use
        self.error = _error_of(line for _, line in self.lines)
        self.chosen: set[str] = set()  # What has been proposed of the model, since the last heading.
        self.null = ""  # The last hypothesis that was put to the test, if we can state it.
        self.tests = False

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
        assumed, lasting = settings.hypotheses(sentence), settings.choices(sentence)
        for subject in descriptions.subjects(sentence):
            names = {each.name for each in subject.symbols}
            are_errors = not names or (names <= {"epsilon", "u"} and re.match(r"\\epsilon|u(_|$)", self.error))
            if are_errors and not settings.DENIED.search(subject.after):
                assumed += descriptions.of_errors(subject)
        if words := [word for word in dict.fromkeys(lasting) if sentence.heading or word not in self.chosen]:
            self.chosen.update(words)
            yield Proposal(sentence.place + bool(sentence.heading), f"model: {', '.join(words)}", sentence.span)
        if assumed and not sentence.heading:
            mood = "suppose " if settings.PASSING.search(sentence.text) else ""
            yield Proposal(sentence.place, f"{mood}model: {', '.join(dict.fromkeys(assumed))}", sentence.span)

    def _of_sentence(self, sentence: Sentence) -> Iterator[Proposal]:
        if sentence.heading and _marker(sentence.heading, False):
            self.chosen.clear()
        after_all = bool(self.lines) and sentence.place > self.lines[-1][0]
        if not after_all or re.search(r"\b(?:above|throughout|here|assum\w+)\b", sentence.text):
            first = self.lines[0][0] if after_all else None
            yield from (each if first is None else each._replace(place=first) for each in self._of_model(sentence))
        yield from spoken.equations(sentence)
        if sentence.heading:
            yield from self._unread(sentence)
            return
        roles = list(moods.roles(sentence))
        yield from self._under_null(sentence)
        yield from self._coding(sentence, {each.place for each in roles if each.text == "skip"})
        laid_down = {each.place for each in roles if each.text == "define"}
        named = set[str]()
        for token, text in naming.meanings(sentence, self.memory, laid_down):
            if token.name in self.first_use:
                named.add(token.name)
                yield Proposal(token.place if token.is_step else sentence.place, text, sentence.span)
        for each in self._descriptions(sentence, named):
            if not (after_all and re.search("^given|arbitrary|unknown", each.text)):
                yield each
        yield from self._all_centred(sentence)
        yield from self._variance_estimates(sentence)
        yield from self._unbiased_rival(sentence)
        if found := _DISTINCT.search(sentence.text):
            one, other = sentence.tokens_in(found[0])
            yield Proposal(sentence.place, rf"suppose {one.latex} \ne {other.latex}", sentence.span)
        if _DROPPED.search(sentence.text):
            yield Proposal(sentence.place, "problem", sentence.span)
        if not after_all:
            yield from self._unread(sentence)
        elif re.match(r"\W*(?:this|that|all this|the above) ", sentence.text):
            yield from (
                each._replace(place=self.lines[0][0]) for each in self._unread(sentence) if "unread model" in each.text
            )
        yield from roles

    def _under_null(self, sentence: Sentence) -> Iterator[Proposal]:
        """The null is the text's own, or else that of the F test which the text is about."""
        for token, before, _ in sentence.formulas():
            label = token.statement.label
            if label is not None and name_of(label) == "H_0" or moods.TESTED.search(before):
                self.null = spelled(token.statement)
        self.tests = self.tests or bool(_OWN_TEST.search(sentence.text))
        is_null = _UNDER_NULL.search(sentence.text)
        if not (is_null or _ZERO_COEFFICIENT.search(sentence.text)) or "zero slopes" in settings.hypotheses(sentence):
            return
        overall = not self.tests and not self.first_use.keys().isdisjoint(("F", "F_star", "MSR", "SSR", "ESS", "t"))
        text = is_null and (self.null or "model: zero slopes" * overall) or f'unread sample "{sentence.quoted}"'
        yield Proposal(sentence.place, f"suppose {text}", sentence.span)

    def _coding(self, sentence: Sentence, cases: set[int]) -> Iterator[Proposal]:
        """As in "dᵢ = 1 for these and dᵢ = 0 for those". Any other values are a design that we do not follow."""
        own = [(each, each.line.statement.sides[1]) for each in sentence.tokens if each.line and each.place in cases]
        values = {spelled(value) for token, value in own if token.name == own[0][0].name}
        if values == {"0", "1"} or (values == {"1"} and re.search(r"\band (?:0|zero)\b", sentence.text)):
            yield Proposal(sentence.place, f"{own[0][0].latex} : binary", sentence.span)
        elif len(values) > 1:
            yield Proposal(sentence.place, f'unread regressors "{sentence.quoted}"', sentence.span)

    def _leads_up(self, sentence: Sentence) -> bool:
        following = bisect_left(self.lines, sentence.place, key=lambda pair: pair[0])
        return following < len(self.lines) and self.lines[following][0] <= sentence.end + NEAR

    def _unread(self, sentence: Sentence) -> Iterator[Proposal]:
        subjects = list(unread.subjects(sentence))
        if self._leads_up(sentence) and unread.is_unfamiliar(sentence):
            subjects.append(Subject.LETTERS)
        for subject in subjects:
            passing = subject not in (Subject.MODEL, Subject.LETTERS) and re.match(
                r"\W*(?:if|when|for|under)\b", sentence.text
            )
            text = f'{"suppose " if passing else ""}unread {subject.value} "{sentence.quoted}"'
            yield Proposal(sentence.place + bool(sentence.heading), text, sentence.span)

    def _descriptions(self, sentence: Sentence, named: set[str]) -> Iterator[Proposal]:
        text, found = sentence.text, list[str]()
        mood = "suppose " if re.match(r"\W*(?:if|when(?:ever)?)\b", text) else ""
        for subject in descriptions.subjects(sentence):
            symbols = [each for each in subject.symbols if each.name in self.first_use and target_of(each.node)]
            properties = descriptions.properties(sentence, subject) if symbols else []
            if any(each.name in named for each in symbols):
                properties = [word for word in properties if word != "unknown"]
            elif _CONCLUDES.match(text):
                properties = [word for word in properties if word in _KEPT_IN_CONCLUSION or r"\times" in word]
            if properties:
                declaration = f"{mood}{', '.join(each.latex for each in symbols)} : {', '.join(properties)}"
                yield Proposal(self._start(sentence, symbols, properties), declaration, sentence.span)
            concluded = subject.symbols and re.match(r"\W*(?:so|thus|hence|therefore)\b", text)
            if (symbols or not subject.symbols) and not concluded and not settings.DENIED.search(subject.after):
                found += descriptions.moments(sentence, subject, self.error)
        found += [*descriptions.error_moments(sentence, self.error), *descriptions.of_products(sentence)]
        found += descriptions.estimated_variances(sentence)
        for declaration in dict.fromkeys(found):
            declaration = declaration.replace("assume", "suppose") if mood else declaration
            declaration = mood + declaration if declaration.startswith("model") else declaration
            yield Proposal(sentence.place, declaration, sentence.span)

    def _start(self, sentence: Sentence, symbols: list[Token], properties: list[str]) -> int:
        """What describes a symbol holds from its first use, if that is just before and this is no special case."""
        if _FROM_HERE_ON.search(sentence.text) or "arbitrary" in properties:
            return sentence.place
        start = min(sentence.place, *(self.first_use[each.name] for each in symbols))
        return start if sentence.lead and start >= sentence.lead.place else sentence.place

    def _all_centred(self, sentence: Sentence) -> Iterator[Proposal]:
        """It is said of the letters that are variables by custom. Of a sample, it may mean their sample means."""
        if not descriptions.ALL_CENTRED.search(sentence.text):
            return
        used = self.memory.used
        names = sorted({*"uvwxze", "epsilon"} & used.keys() - self.memory.equated.keys())
        texts = [f"given E({used[name].latex}) = 0" for name in names]
        if not names or any(re.search("_(?:i|bar|hat)|^[Xb]", name) for name in used):
            texts = [f'unread {subject} "{sentence.quoted}"' for subject in ("errors", "sample")]
        yield from (Proposal(sentence.place, text, sentence.span) for text in texts)

    def _variance_estimates(self, sentence: Sentence) -> Iterator[Proposal]:
        """Which estimate of σ² a formula in the data is said to be."""
        if re.search(r"\b(?:if|whether|not|claim\w*|think\w*)\b", sentence.text):
            return
        for pattern, quantity in ((_IS_UNBIASED, "residual variance"), (_BY_LIKELIHOOD, "ML variance")):
            for found in pattern.finditer(sentence.text):
                token = sentence.tokens_in(found[1])[0]
                names = {family_name(node) for _, node in symbols_in(token.statement.sides[1])}
                if names.isdisjoint(("epsilon", "u", "beta", "mu")):
                    yield Proposal(token.place, f"let {token.latex} be {quantity}", sentence.span)

    def _unbiased_rival(self, sentence: Sentence) -> Iterator[Proposal]:
        """That the last estimator which the text has made from y is unbiased."""
        if not _UNBIASED.search(sentence.text):
            return
        defined = (line.statement for place, line in self.lines if place <= sentence.end + 6)
        if rivals := [each.sides[0] for each in defined if _defines_rival(each)]:
            yield Proposal(sentence.place, f"{spelled(rivals[-1])} : unbiased", sentence.span)


def _defines_rival(statement: s.Statement) -> bool:
    if not (statement.relations and target_of(name := statement.sides[0])):
        return False
    of_response = any(found.symbol.letter in ("y", "Y") for found, _ in symbols_in(statement.sides[1]))
    return of_response and family_name(name) not in ("y", "Y", "beta_hat", "beta_hat_1", "beta_hat_0", "e", "y_hat")


def outline_of(entries: Sequence[Entry]) -> tuple[list[Proposal], list[int]]:
    """The marker for each heading, and the places at which the words are read afresh."""
    headings = [(place, entry) for place, entry in enumerate(entries) if isinstance(entry, s.Heading)]
    titled = any(_marker(heading, True) == "problem" for _, heading in headings)
    levels = sorted(heading.level for _, heading in headings if heading.kind == "section")
    top = levels[1] if len(levels) > 1 else 0  # A lone heading above the rest is the title.
    lines = [place for place, entry in enumerate(entries) if isinstance(entry, Line)]
    markers, starts = list[Proposal](), [0]
    for place, heading in headings:
        if marker := _marker(heading, titled):
            if marker == "problem" or bisect_left(lines, place) - bisect_left(lines, starts[-1]) > MOST_FORMULAS:
                starts.append(place)
            marker = "subsection" if marker == "section" and heading.level > top else marker
            markers.append(Proposal(place + 1, marker, heading.span))
    return markers, starts


def proposals_for(entries: Sequence[Entry], every: bool = False) -> list[Proposal]:
    """For one problem. Only for the symbols that a formula uses, unless it is for `every` one."""
    sentences = sentences_of(entries)
    return list(_Problem(sentences, entries, every).proposals()) if sentences else []
