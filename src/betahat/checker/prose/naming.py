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
from betahat.checker.formulas.symbols import (
    INDEX_LETTERS,
    LIKELIHOODS,
    Symbol,
    symbols_in,
    written_or_square,
)
from betahat.checker.meanings.quantities import ROLES
from betahat.checker.meanings.spellings import DATA, FIRM, FREE, spelled
from betahat.checker.prose import matrices, undescribed
from betahat.checker.prose.memory import Memory
from betahat.checker.prose.phrases import FIT, OF_MATRIX, OTHERS, Phrase, phrases_in, written_out
from betahat.checker.prose.sentences import Sentence, Token

_NEW = frozenset(["new", "standardised", "standardized", "rescaled"])
_OLD = frozenset(["old", "original", "usual", "full", "true", "population"])
_RESPONSE = r"(?:\\boldsymbol\{)?[yY]"
_COEFFICIENTS = ("slope", "intercept", "coefficients")
_ESTIMATED_VARIANCES = ("ML variance", "residual variance")
_OF_NO_FIT = ("errors", "error variance", "t statistic")
_INDEFINITE = (
    "count",
    "projection",
    "errors",
    "t statistic",
    "log-likelihood",
    "entries",
    "width",
    "columns",
    "singular values",
)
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
        case "variance" | "covariance":  # That of the errors is set-up.
            return not phrase.modifiers.isdisjoint(("error", "noise", "disturbance"))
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

    def declarations(self, tokens: list[Token], laid_down: set[int]) -> Iterator[tuple[Token, str]]:
        phrase = self.phrase
        variables = re.split(r" and |, ", phrase.parts.get("of", ""))
        one_each = len(variables) == len(tokens) > 1  # The variances of x and z.
        if len(variables) == 2 and all(pair := self._operands()):
            self.memory.pair = pair
        if phrase.head == "coefficients" and tokens[1:] and not one_each:
            yield from self._each_coefficient(tokens)
            return
        for number, token in enumerate(tokens):
            if one_each:
                phrase.parts["of"] = variables[number]
            if declaration := self._declaration(token, token.place in laid_down, bool(tokens[1:]) and not one_each):
                yield token, declaration

    def _declaration(self, token: Token, laid_down: bool, shared: bool) -> str:
        """It is `shared` if the phrase describes other symbols too, which cannot all be one quantity."""
        if not (found := written_or_square(token.node)):
            return ""
        symbol, head = found.symbol, self.phrase.head
        name = re.sub("^([YU])_hat", lambda found: found[0].lower(), token.name)
        roles, standing = spelled(re.sub("^(?:theta|w)_hat", "beta_hat", name))
        if _cannot_be(symbol, standing, self.phrase):
            return ""
        meaning = "" if shared and symbol.accent != "bar" else self._meaning(token, symbol)
        if _is_left_alone(token, symbol, head, meaning):
            return ""
        has_role, usual = ROLES.get(head) in roles, _is_usual(symbol, head)
        if meaning in (f" be {head}", " be sample correlation"):  # The phrase names no fit.
            labelled = token.name == symbol.name and (symbol.sub or symbol.sup.removesuffix("squared"))
            owned = self.phrase.determiner in ("its", "her", "his", "their")
            in_doubt = self.memory.several or owned or (labelled and standing < FIRM)
            if in_doubt and head in OF_FIT and not has_role and not usual:
                is_last = self.phrase.determiner != "the" and not self.memory.several
                known = self.memory.fit and (is_last or self.memory.has_one_fit) and not self.phrase.modifiers & _OLD
                meaning = meaning + self.memory.fit if known else ""
            elif usual or not (self._is_decreed(token) or _may_take(symbol, roles, standing, head)):
                return ""
        if meaning:
            return f"let {token.latex}{meaning}"
        is_mean = symbol.accent == "bar" and (not symbol.sub or symbol.sub[0] in "ij·.(-")
        settled = standing >= FIRM or usual or is_mean or (standing > FREE and has_role)
        primitive = head in _MOMENTS and head != "bias" and not token.is_step and standing == FREE
        is_open = (primitive or head in _INDEFINITE) and not undescribed.awaits_formula(self.memory, token)
        return "" if settled or laid_down or is_open else f"{token.latex} : unknown"

    def _is_decreed(self, token: Token) -> bool:
        """The text gives the symbol this meaning in so many words, whatever its spelling suggests."""
        named = (
            each
            for found in undescribed.DECREE.finditer(self.sentence.text)
            for each in self.sentence.tokens_in(found[0])
        )
        return self.phrase.head.endswith(("sum of squares", "residuals")) and token in named

    def _each_coefficient(self, tokens: list[Token]) -> Iterator[tuple[Token, str]]:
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

    def _meaning(self, token: Token, symbol: Symbol) -> str:
        """What follows `let NAME`; empty if the phrase is not understood."""
        head, parts, is_new = self.phrase.head, self.phrase.parts, self._is_of_new_fit()
        if self.phrase.qualifiers - (_NEW if is_new else set()) or not self.phrase.closed or not head:
            return ""
        if head in _MOMENTS:
            return "" if is_new or "same" in parts or "left out" in parts else self._moment(symbol)
        of = self._operands()
        match head:
            case "restricted":
                return f" be coefficients subject to {self.memory.restriction}" if self.memory.restriction else ""
            case "gradient":
                return rf" = \nabla_{{{self._term('by')}}} ({of[0]})" if "by" in parts and of and of[0] else ""
            case "count":
                quantity = "count" if parts["words"] == "number" else "share"
                return f" be {quantity} where {self._condition()}" if "where" in parts else ""
            case "ones" | "matrix of ones" | "centring matrix":
                return "" if of else f" be {head}{matrices.size_of(self.sentence, self.memory, token, self.phrase)}"
            case "hat matrix" | "residual maker" if "-j" in symbol.sub and re.fullmatch(OTHERS, parts.get("of", "")):
                return rf" be {head} subject to \beta_j = 0"
            case _ if head in OF_MATRIX or of[1:] or not all(of):
                return ""
            case "trace" | "determinant":
                return rf" = \mathrm{{{'tr' if head == 'trace' else 'det'}}}({of[0]})" if of else ""
            case "projection":
                return f" be {head} of {of[0]}" if of else ""
            case "hat matrix" | "residual maker" if of and of != ["X"] and not re.match(_RESPONSE, of[0]):
                return f" be {head} on {of[0]}"
            case _ if of and re.match(_RESPONSE, of[0]) and head in OF_FIT and "total" not in head:
                return f" be {head}" if of[0] in "yY" else f" be {head} of {of[0]}"
            case "coefficients" if of and (one := re.fullmatch(r"(\\(?:alpha|gamma|delta)|\\beta(?=_))(_\w)?", of[0])):
                return "" if symbol.accent == "hat" or symbol.letter == "b" else rf" = \hat{{{one[1]}}}{one[2] or ''}"
        of_parameter = of and re.match(r"(?:\\boldsymbol\{)?\\(?:beta|theta|sigma)|w$", of[0])
        estimates = of_parameter and head in ("coefficients", *_ESTIMATED_VARIANCES)
        return self._of_fit(is_new) if not of or of == ["X"] or estimates else ""

    def _of_fit(self, is_new: bool) -> str:
        head, parts, memory = self.phrase.head, self.phrase.parts, self.memory
        refers = is_new or "same" in parts
        if "response" in parts:
            fit = self._own_fit()
        elif "origin" in parts and not self.nearby:  # Only a slope shows that there is one regressor.
            return " be slope of y on x" if head == "slope" and not (refers or memory.fit) else ""
        elif is_new and not self.nearby:
            fit = f" of {memory.response} on {memory.regressors}" if memory.regressors else ""
            memory.fit = fit
        else:
            fit = memory.fit if refers else self.nearby
        if ("response" in parts or refers) and not fit:
            return ""
        if "left out" in parts:
            fit += f" without {self._term('left out') if parts['left out'] else 'i'}"
        if not fit or head in _OF_NO_FIT:
            return f" be {head}"
        added = memory.added if is_new and parts["words"] == "coefficient" else ""
        part = self._term("part") if "part" in parts else added
        return f" be {head} for {part}{fit}" if part else f" be {head}{fit}"

    def _variables(self) -> list[str]:
        """Those of a moment. "Its" is of the first thing that a sentence speaks of, and "their" of the last two."""
        phrase, memory = self.phrase, self.memory
        if words := phrase.parts.get("of"):
            if re.fullmatch(r"(?:the )?(?:ols|least.squares)(?: estimat\w+)?", words):
                return [r"\hat{\beta}"]
            if one := re.fullmatch(r"the (?:(?:ols|least.squares) )?(slope|intercept)(?: estimat\w+)?", words):
                return [] if memory.several else [rf"\mathrm{{{one[1]}}}"]
            return [each if each != "1" else "" for each in self._operands()]
        if phrase.determiner == "its":
            return [] if "own" in phrase.modifiers else [memory.topic]
        return memory.pair if phrase.determiner == "their" and phrase.head in ("covariance", "correlation") else []

    def _moment(self, symbol: Symbol) -> str:
        phrase, head = self.phrase, self.phrase.head
        of = self._variables()
        if symbol.accent == "bar" and "where" in phrase.parts:
            of = of or [symbol.letter if len(symbol.letter) == 1 else f"\\{symbol.letter}"]
            return f" be mean of {of[0]} where {self._condition()}"
        sampled = "sample" in phrase.modifiers or symbol.accent == "bar" or (symbol.letter in "srS" and head != "bias")
        sampled = sampled and phrase.modifiers.isdisjoint(("true", "population"))
        if not of:
            return (
                " be sample correlation" if head == "correlation" and sampled and phrase.determiner != "their" else ""
            )
        counted = len(of) <= 2 if head == "covariance" else (len(of) == 2) == (head == "correlation")
        if not (all(of) and counted) or of[0] in INDEX_LETTERS or ("estimated" in phrase.modifiers and not sampled):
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


def meanings(sentence: Sentence, memory: Memory, laid_down: set[int]) -> Iterator[tuple[Token, str]]:
    """Declarations, each with its symbol. `laid_down` are the places of the formulas that the words define."""
    text = written_out(sentence.text)
    memory.enter(sentence, text)
    fits = {found.start(): memory.fit_of(sentence, *filter(None, found.groups())) for found in FIT.finditer(text)}
    phrases = phrases_in(sentence, text)
    own = list(matrices.declarations(sentence, memory, text, [each for each in phrases if each[1].head in OF_MATRIX]))
    of_matrices = {each.name for each, _ in own}
    for tokens, phrase in phrases:
        if of_matrices.isdisjoint(token.name for token in tokens):
            clause = text.rfind(";", 0, phrase.start) if not memory.has_one_fit else -1
            nearby = next((fit for place, fit in reversed(fits.items()) if clause < place < phrase.start), "")
            memory.fit = nearby or memory.fit
            own += _Reading(sentence, memory, phrase, nearby).declarations(tokens, laid_down)
    own += undescribed.definite(sentence, memory, [token for tokens, _ in phrases for token in tokens])
    memory.meant |= {each.latex for each, line in own if line.startswith("let ")}
    yield from ((each, line) for each, line in own if not (line.endswith("unknown") and each.latex in memory.meant))
    yield from (*undescribed.considered(sentence, memory.meant), *undescribed.likewise(sentence))
    yield from undescribed.samples(sentence, memory)
    if fits and not any(
        phrase.head in _COEFFICIENTS and tokens[0].name not in undescribed.ESTIMATES for tokens, phrase in phrases
    ):
        yield from undescribed.usual_estimates(sentence, memory, [*fits.values()][0])
    memory.leave(sentence, [*fits.values()])
