"""What a noun phrase declares its symbol to be: a quantity of a fit, a moment of a variable, or a mean over a group.

If its head names something definite but the rest is not understood, the symbol is declared unknown, so that a formula
for it is neither trusted nor refuted.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from betahat.checker.declarations.forms import OF_FIT
from betahat.checker.formulas.spelling import spelled as latex
from betahat.checker.formulas.symbols import INDEX_LETTERS, LIKELIHOODS, Symbol, symbols_in, written, written_or_square
from betahat.checker.meanings.quantities import ROLES
from betahat.checker.meanings.spellings import DATA, FIRM, FREE, spelled
from betahat.checker.prose.memory import Memory
from betahat.checker.prose.phrases import FIT, Phrase, phrases_in, written_out
from betahat.checker.prose.sentences import SYMBOL, Sentence, Token

_NEW = frozenset(["new", "standardised", "standardized", "rescaled"])
_COEFFICIENTS = ("slope", "intercept", "coefficients")
_ESTIMATED_VARIANCES = ("ML variance", "residual variance")
_DECREE = re.compile(rf"\b(?:let {SYMBOL} (?:be|denote|stand for)|write {SYMBOL} for|denote by {SYMBOL}) ")
_OF_NO_FIT = ("errors", "error variance", "ones", "matrix of ones", "centring matrix", "t statistic")
_INDEFINITE = ("count", "projection", "errors", "t statistic", "log-likelihood")
_MOMENTS = {
    "variance": "Var",
    "covariance": "Cov",
    "deviation": "sd",
    "correlation": "Corr",
    "mean": "E",
    "bias": "bias",
}


def _is_usual(symbol: Symbol, head: str) -> bool:
    """Whether the symbol's spelling already gives it that meaning, or makes it data."""
    if symbol.letter in ("beta", "b", "alpha", "theta", "w") and head in _COEFFICIENTS:
        true = not symbol.accent and symbol.letter != "b"
        estimate = symbol.accent == "hat" and not symbol.sup and len(symbol.sub) < 2
        return true or estimate or symbol.sub[:1].isdigit()
    is_data = symbol.letter in "xXZ" or (symbol.letter in "yY" and not symbol.accent)
    return is_data or (head == "leverage" and symbol.letter == "h")


def _cannot_be(symbol: Symbol, standing: int, phrase: Phrase) -> bool:
    """Whether the phrase, though it stands beside the symbol, is no meaning for one that is spelled so."""
    if phrase.parts["words"].endswith(("miser", "mizer")):  # An estimate is the optimum of the criterion in force.
        return symbol.letter in ("beta", "theta", "w", "b")
    match phrase.head:
        case "ML variance" | "residual variance":
            return not (symbol.letter in ("sigma", "s", "S") and symbol.sup.endswith("squared"))
        case "residual standard error":
            return symbol.sup.endswith("squared")
        case "t statistic":
            return symbol.letter not in "tT"
        case "errors":
            return standing == DATA or symbol.letter not in "eruvwE"
        case "error variance":
            return bool(symbol.accent or symbol.letter in "sS" or (standing == DATA and symbol.sup))
        case "coefficients":
            return symbol.letter in "yY"
    return False


def _is_left_alone(token: Token, symbol: Symbol, head: str, meaning: str) -> bool:
    """A numbered symbol that is set to a number, or is a coefficient of which the phrase says no more."""
    if not symbol.sub.isdigit():
        return False
    is_number = token.is_step and not any(symbols_in(token.statement.sides[1]))
    is_entry = head == "coefficients" and " for " not in meaning and _is_usual(symbol, head)
    return is_number or is_entry or (not meaning and symbol.base.name in ("beta_hat", "b"))


@dataclass
class _Reading:
    """A phrase in its sentence. `nearby` is the fit that its clause has spoken of before it."""

    sentence: Sentence
    memory: Memory
    phrase: Phrase
    nearby: str

    def declaration(self, token: Token, laid_down: bool) -> str:
        if not (found := written_or_square(token.node)):
            return ""
        symbol, head = found.symbol, self.phrase.head
        name = re.sub("^([YU])_hat", lambda found: found[0].lower(), token.name)
        roles, standing = spelled(re.sub("^(?:theta|w)_hat", "beta_hat", name))
        if _cannot_be(symbol, standing, self.phrase):
            return ""
        meaning = self._meaning(symbol)
        if _is_left_alone(token, symbol, head, meaning):
            return ""
        has_role, usual = ROLES.get(head) in roles, _is_usual(symbol, head)
        if meaning in (f" be {head}", " be sample correlation"):  # The phrase names no fit.
            labelled = token.name == symbol.name and (symbol.sub or symbol.sup.removesuffix("squared"))
            owned = self.phrase.determiner in ("its", "her", "his", "their")
            in_doubt = self.memory.several or owned or (labelled and standing < FIRM)
            if in_doubt and head in OF_FIT and not has_role and not usual:
                known = self.memory.fit and self.phrase.determiner != "the" and not self.memory.several
                meaning = meaning + self.memory.fit if known else ""
            elif usual or not (self._is_decreed(token) or _may_take(symbol, roles, standing, head)):
                return ""
        if meaning:
            return f"let {token.latex}{meaning}"
        is_mean = symbol.accent == "bar" and (not symbol.sub or symbol.sub[0] in "ij·.")
        settled = standing >= FIRM or usual or is_mean or (standing > FREE and has_role)
        primitive = head in _MOMENTS and head != "bias" and not token.is_step and standing == FREE
        return "" if settled or laid_down or primitive or head in _INDEFINITE else f"{token.latex} : unknown"

    def _is_decreed(self, token: Token) -> bool:
        """The text gives the symbol this meaning in so many words, whatever its spelling suggests."""
        named = (each for found in _DECREE.finditer(self.sentence.text) for each in self.sentence.tokens_in(found[0]))
        return self.phrase.head.endswith(("sum of squares", "residuals")) and token in named

    def each_coefficient(self, tokens: list[Token]) -> Iterator[tuple[Token, str]]:
        """Those of a fit, in the order of its regressors."""
        fit = self._own_fit() if "response" in self.phrase.parts else self.nearby
        of, _, on = fit.partition(" on ")
        regressors = on.split(", ")
        if "respectively" in self.sentence.text and len(regressors) == len(tokens):  # One fit on each.
            for token, regressor in zip(tokens, regressors, strict=True):
                yield token, f"let {token.latex} be coefficients{of} on {regressor}"
        elif fit and len(regressors) - len(tokens) in (0, regressors[0] == "1"):
            for token, regressor in zip(tokens, regressors[-len(tokens) :], strict=True):
                yield token, f"let {token.latex} be coefficients for {regressor}{fit}"

    def _term(self, part: str) -> str:
        return self.memory.term(self.sentence, self.phrase.parts[part])

    def _operands(self) -> list[str]:
        return self.memory.terms(self.sentence, self.phrase.parts["of"]) if "of" in self.phrase.parts else []

    def _own_fit(self) -> str:
        return self.memory.fit_of(self.sentence, self.phrase.parts["response"], self.phrase.parts["regressors"])

    def _condition(self) -> str:
        return latex(self.sentence.tokens_in(self.phrase.parts["where"])[0].statement)

    def _is_of_new_fit(self) -> bool:
        phrase = self.phrase
        modified = "new" in phrase.modifiers or (phrase.modifiers & _NEW and phrase.head in _COEFFICIENTS)
        extended = self.memory.added and phrase.determiner == "its"
        return bool(modified or extended or phrase.parts.get("same") in ("the new", "the larger"))

    def _meaning(self, symbol: Symbol) -> str:
        """What follows `let NAME`; empty if the phrase is not understood."""
        head, parts, is_new = self.phrase.head, self.phrase.parts, self._is_of_new_fit()
        if self.phrase.qualifiers - (_NEW if is_new else set()) or not self.phrase.closed or not head:
            return ""
        if head in _MOMENTS:
            return "" if is_new or "same" in parts else self._moment(symbol)
        of = self._operands()
        match head:
            case "restricted":
                return f" be coefficients subject to {self.memory.restriction}" if self.memory.restriction else ""
            case "gradient":
                return rf" = \nabla_{{{self._term('by')}}} ({of[0]})" if "by" in parts and of and of[0] else ""
            case "count":
                quantity = "count" if parts["words"] == "number" else "share"
                return f" be {quantity} where {self._condition()}" if "where" in parts else ""
            case "eigenvalues" | "projection":
                return f" be {head} of {of[0]}" if len(of) == 1 and of[0] else ""
        of_parameter = of and re.match(r"(?:\\boldsymbol\{)?\\(?:beta|theta|sigma)|w$", of[0])
        estimates = of_parameter and head in ("coefficients", *_ESTIMATED_VARIANCES)
        return self._of_fit(is_new) if not of or of == ["X"] or estimates else ""

    def _of_fit(self, is_new: bool) -> str:
        head, parts, memory = self.phrase.head, self.phrase.parts, self.memory
        refers = is_new or "same" in parts
        if "response" in parts:
            fit = self._own_fit()
        elif is_new and not self.nearby:
            fit = f" of {memory.response} on {memory.regressors}" if memory.regressors else ""
        else:
            fit = memory.fit if refers else self.nearby
        if ("response" in parts or refers) and not fit:
            return ""
        if "left out" in parts:
            fit += f" without {self._term('without') if 'without' in parts else 'i'}"
        if not fit or head in _OF_NO_FIT:
            return f" be {head}"
        added = memory.added if is_new and parts["words"] == "coefficient" else ""
        part = self._term("part") if "part" in parts else added
        return f" be {head} for {part}{fit}" if part else f" be {head}{fit}"

    def _moment(self, symbol: Symbol) -> str:
        phrase, head = self.phrase, self.phrase.head
        of = self._operands() or ([self.memory.topic] if phrase.determiner == "its" else [])
        if symbol.accent == "bar" and "where" in phrase.parts:
            of = of or [symbol.letter if len(symbol.letter) == 1 else f"\\{symbol.letter}"]
            return f" be mean of {of[0]} where {self._condition()}"
        sampled = "sample" in phrase.modifiers or symbol.accent == "bar" or (symbol.letter in "srS" and head != "bias")
        if not of:
            return (
                " be sample correlation" if head == "correlation" and sampled and phrase.determiner != "their" else ""
            )
        counted = len(of) <= 2 if head == "covariance" else (len(of) == 2) == (head == "correlation")
        if not (all(of) and counted) or of[0] in INDEX_LETTERS:
            return ""
        if sampled:
            return f" be {head if head == 'mean' else f'sample {head}'} of {', '.join(of)}"
        return rf" = \mathrm{{{_MOMENTS[head]}}}({', '.join(of)})"


def _may_take(symbol: Symbol, roles: Sequence[str], standing: int, head: str) -> bool:
    """Whether the spelling leaves room for the model's quantity of that name."""
    is_estimator = head.endswith("estimator")
    if symbol.letter in LIKELIHOODS or (is_estimator and symbol.letter in ("W", "V", "Omega", "Sigma", "lambda")):
        return False
    possible = ROLES.get(head) in " ".join(roles).replace("?", "").split()
    return standing < FIRM or possible or (is_estimator and symbol.letter in ("beta", "theta", "w"))


def _decreed(sentence: Sentence, described: list[Token]) -> Iterator[tuple[Token, str]]:
    """A letter that is said to stand for a formula, or for something that no phrase of ours describes."""
    for found in _DECREE.finditer(sentence.text):
        token, rest = sentence.tokens_in(found[0])[0], sentence.text[found.end() :]
        if token in described or token.is_step or not written(token.node) or spelled(token.name)[1] != FREE:
            continue
        if formula := re.match(r"⟦[SX][^⟧]*⟧(?=\s*(?:$|[,;.]))", rest):
            body = sentence.tokens_in(formula[0])[0]
            if not written(body.node):
                yield token, f"let {token.latex} = {body.latex}"
        elif rest.startswith("the ") and " be " not in found[0]:
            yield token, f"{token.latex} : unknown"


def meanings(sentence: Sentence, memory: Memory, laid_down: set[int]) -> Iterator[tuple[Token, str]]:
    """Declarations, each with its symbol. `laid_down` are the places of the formulas that the words define."""
    text = written_out(sentence.text)
    memory.enter(sentence, text)
    fits = {found.start(): memory.fit_of(sentence, *filter(None, found.groups())) for found in FIT.finditer(text)}
    phrases = phrases_in(sentence, text)
    yield from _decreed(sentence, [token for tokens, _ in phrases for token in tokens])
    for tokens, phrase in phrases:
        clause = text.rfind(";", 0, phrase.start)
        nearby = next((fit for place, fit in reversed(fits.items()) if clause < place < phrase.start), "")
        memory.fit = nearby or memory.fit
        reading = _Reading(sentence, memory, phrase, nearby)
        if phrase.head == "coefficients" and len(tokens) > 1:
            yield from reading.each_coefficient(tokens)
            continue
        variables = re.split(r" and |, ", phrase.parts.get("of", ""))
        for number, token in enumerate(tokens):
            if len(variables) == len(tokens) > 1:  # The variances of x and z.
                phrase.parts["of"] = variables[number]
            if declaration := reading.declaration(token, token.place in laid_down):
                yield token, declaration
    memory.leave(sentence, [*fits.values()])
