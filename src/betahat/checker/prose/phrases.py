"""Noun phrases that give a symbol its meaning: a quantity of a fit, a moment of a variable, or a mean over a group.

A phrase is modifiers, a head and complements. If its head names something definite but the rest is not understood, the
symbol is declared unknown, so that a formula for it is neither trusted nor refuted.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from betahat.checker.declarations.forms import OF_FIT
from betahat.checker.formulas.spelling import spelled as latex
from betahat.checker.formulas.symbols import (
    INDEX_LETTERS,
    LIKELIHOODS,
    factors,
    index_letters,
    name_of,
    symbols_in,
    written,
    written_or_square,
)
from betahat.checker.meanings.quantities import ROLES
from betahat.checker.meanings.spellings import DATA, FIRM, FREE, spelled
from betahat.checker.prose.sentences import NAMED, SYMBOL, VALUE, Sentence, Token
from betahat.checker.prose.words import listed
from betahat.reader import syntax as s

_ESTIMATE = r"(?:estimat(?:or|e)s?|solution|coefficients|(?:coefficient |weight )?vector|fit)"
_HEADS = {
    "residual sum of squares": r"(?:residual|error) sums? of squares|sums? of (?:the )?squared (?:residuals|errors)|unexplained (?:variation|variability|sum of squares)|rss",
    "regression sum of squares": r"(?:regression|explained|model) sums? of squares|explained (?:variation|variability)",
    "total sum of squares": r"total sums? of squares",
    "hat matrix": r"hat.matri(?:x|ces)",
    "residual maker": r"residual.maker(?: matrix)?|annihilator(?: matrix)?",
    "centring matrix": r"(?:centring|demeaning) matrix",
    "matrix of ones": r"matrix of (?:all )?(?:ones|1'?s)|all.ones matrix",
    "ones": r"(?:vector|column) of (?:\S+ )?(?:ones|1'?s)|(?:all.)?ones vector",
    "residual standard error": r"residual standard (?:error|deviation)",
    "degrees of freedom": r"(?:residual|error) degrees of freedom",
    "error variance": r"(?:error|noise) variance",
    "ML variance": r"(?:maximum.likelihood|ml) (?:variance )?(?:estimat(?:or|e)|one|version)|mle",
    "residual variance": r"unbiased (?:variance )?(?:estimat(?:or|e)|one|version)|(?:usual )?variance estimat(?:or|e)|residual (?:variance|mean square)|(?:restricted|residual) maximum.likelihood estimat(?:or|e)|reml estimat(?:or|e)",
    "residuals": r"residuals?(?: vectors?)?|vector of residuals|⟦S\d+:[yY](?:_i)?⟧ minus (?:the|its) fitted values?",
    "errors": r"(?:errors|disturbances?)(?: terms?)?|error (?:vector|term)|vector of errors",
    "fitted values": r"fitted (?:values?|vector)",
    "leverage": r"leverage",
    "R squared": r"r.squared|coefficient of determination",
    "F statistic": r"(?:overall|global|anova) (?:f|⟦S\d+:F⟧).statistic",
    "t statistic": r"(?:(?:t|⟦S\d+:t⟧|test).)?statistic|(?:t|⟦S\d+:t⟧).ratio",
    "log-likelihood": r"log.likelihood(?: function)?",
    "ridge estimator": rf"ridge(?: regression)? {_ESTIMATE}",
    "GLS estimator": rf"(?:gls|wls|(?:generali[sz]ed|weighted) least.squares)(?: \(\w+\))? {_ESTIMATE}",
    "IV estimator": rf"(?:iv|2sls|instrumental.variables?|two.stage least.squares)(?: \(\w+\))? {_ESTIMATE}",
    "restricted": rf"(?:restricted|constrained)(?: least.squares| ols)? {_ESTIMATE}",
    "coefficients": rf"(?:ols|least.squares) {_ESTIMATE}|coefficients?(?: vector)?|ols(?! (?!and |so |with |for )[a-z])",
    "slope": r"slope(?: coefficient| estimat(?:or|e))?",
    "intercept": r"intercept(?: estimat(?:or|e))?",
    "variance": r"(?:variance.)?covariance matrix|variances?",
    "covariance": r"covariance",
    "deviation": r"standard deviations?",
    "correlation": r"correlation(?: coefficient)?",
    "mean": r"means?|averages?|expectation|expected value",
    "bias": r"bias",
    "gradient": r"gradient",
    "eigenvalues": r"eigenvalues",
    "projection": r"(?:orthogonal )?project(?:ion|or)s?(?: matrix)?",
    "count": r"number|fraction|proportion|share",
    "": r"hessian(?: matrix)?|derivative|standard error|prediction(?: error)?|margin|trace|determinant|m(?:in|ax)imi[sz]er",
}
_HEAD = re.compile(
    "|".join(rf"(?P<h{number}>{words})\b" for number, words in enumerate(_HEADS.values())).replace(r"⟧)\b", "⟧)")
)
_NEUTRAL = frozenset(
    ["usual", "ordinary", "ols", "least", "squares", "least-squares", "estimated", "fitted", "corresponding", "resulting", "familiar", "standard", "classical", "unrestricted", "unconstrained", "ith", "th", "regression", "overall", "sample", "population", "true", "orthogonal", "own", "observed", "unobserved", "vector", "old", "original", "full", "theoretical", "symmetric", "idempotent", "fixed", "known", "so-called", "centred", "corrected", "raw"]
)
_DETERMINER = r"(?:the|an?|each|its|their|our|her|his|this)"
_STOP = r"(?:is|are|be|of|and|or|to|for|with|in|on|as|by|that|we|then|so|let|from|at|gives?|has|have|where|when|if)"
_PHRASE = re.compile(
    rf"(?:(?P<determiner>{_DETERMINER}) )?(?P<modifiers>(?:(?!(?:{_STOP}|{_DETERMINER}) )(?:[a-z][\w'-]*|⟦M[^⟧]*⟧|{SYMBOL}-?th|\(\w+\)) ){{0,3}}?)(?P<head>{_HEAD.pattern})(?![\w-])"
)
_TERM = rf"(?:{VALUE}|(?:an? |the )?(?:constant|intercept)(?: term)?|(?:the )?(?:same |new |fitted )?(?:[a-z]+ )?{VALUE}|(?:the )?(?:fitted values|(?!and |on |with )[a-z]+))"
_ON = rf"(?P<response>{_TERM}) (?:(?:is |was |are |were )?regressed )?on (?P<regressors>{_TERM}(?:(?:,? and |, )(?!⟦D|(?:let|so|both|then|we|without|which|where|gets?|got|giv\w+|obtain\w*|report\w*|call|to)\b){_TERM}(?![^⟦]*⟧)(?! (?:the|be|for) ))*)"
_FIT = re.compile(
    rf"(?:regress(?:ing|es|ed)?|regression of|ols of|fit of|line of|when|for(?= ⟦S)) {_ON}|(?=\S+ (?:is|was|are|were) regressed ){_ON.replace('P<', 'P<own_')}"
)
_COMPLEMENTS = re.compile(
    rf" (?:(?:of|from|in|for) (?:the |a )?(?:(?:ols|least.squares|simple|linear|joint) )*(?:(?:regression|fit|line) of |regressing )|of |when ){_ON}|"
    rf" (?:of|on|for) (?P<part>{SYMBOL})(?= in | when )|"
    r" (?:of|from|in) (?P<same>that|this|the same|the (?:new|second|larger|long|auxiliary|short)) (?:regression|fit|line)|"
    rf" (?:of the fit )?(?:without|omitting|leaving out|deleting|when) (?:that |the )?(?:case|observation|row|point)(?: (?P<without>{SYMBOL}))?(?: is (?:left out|omitted|deleted))?|"
    rf" of (?:the )?(?:case|observation) {SYMBOL}|"
    rf" (?:over|among|for|of) (?:the |those )?(?:{SYMBOL} )?(?:[a-z]+s )?(?:with|that have|where|for which) (?P<where>⟦D[^⟧]*⟧)|"
    rf" (?:of|between|on(?:to)? the column spaces? of) (?P<of>{_TERM}(?:(?: and | with |, (?!⟦D)){_TERM}(?! (?:the|for) ))?)|"
    rf" with respect to (?P<by>{SYMBOL})|"
    r" (?:of|for|in) (?:the|an?|our) (?:model|regression|fit|design)(?: with (?:an )?intercept)?| as usual| vector"
)
_CLOSE = re.compile(
    r"\s*(?:$|[,;:.()]|(?:and|with|so|then|we|which|is|are|as|in|where|by|has|have|satisf\w+|for the)\b|⟦)"
)
_AFTER = re.compile(
    rf"(?P<symbols>{listed(NAMED)})(?:,? (?:is|are|be|denotes?|stands? for|means|represents?|for|as)(?: called| now| just)? |,? (?={_DETERMINER} )| ?\()"
)
_BEFORE = re.compile(
    rf"(?:,? |:? (?:(?:is|are|be|by)(?: given by| defined (?:as|by)| denoted(?: by)?| called| therefore| then| now| thus)?:? )?)(?P<symbols>{listed(NAMED)})"
)
_ELLIPTIC = re.compile(
    rf"({SYMBOL}) (?:is|denotes|means|(?:stands )?for|(?=the )) ?(?:the )?(explained|regression|model|residual|error|unexplained|total)(?: (?:one|part))?(?= *(?:[,;.)]|$)| and )"
)
_KINDS = rf"the (?P<kinds>{listed('(?:the )?(?:total|model|regression|explained|residual|error)')}) sums of squares"
_RESPECTIVELY = (
    re.compile(rf"(?P<symbols>{listed(SYMBOL)}) (?:are|be|denote|for) {_KINDS}"),
    re.compile(rf"{_KINDS}(?: by| are)? (?P<symbols>{listed(NAMED)})"),
)
_OTHER_FIT = re.compile(
    r"\b(?:new|auxiliary|second|short|long|reverse|extra|another|rescal\w+|instead|one more)\b|:x⟧ on ⟦S\d+:y⟧"
)
_NEW = frozenset(["new", "standardised", "standardized", "rescaled"])
_ADDED = re.compile(
    rf"(?:\b(?:add|append)\w* (?:\w+ ){{0,3}}|\b(?:extra|additional|new) )(?:column|regressor|variable) ({SYMBOL})|({SYMBOL}) be the (?:new|extra) column"
)
_GIVES = re.compile(r"( gives) (?=⟦D)")
_GLOSS = re.compile(rf"\b([a-z]{{3,}}) ({SYMBOL})")


@dataclass
class Memory:
    """What earlier sentences of the problem give a later one to refer to."""

    nouns: dict[str, str] = field(default_factory=dict)
    fit: str = ""
    restriction: str = ""
    response: str = "y"  # These three are of the fit that is called new.
    regressors: str = ""
    added: str = ""
    topic: str = ""  # The last thing that "its" can mean.
    several: bool = False  # There is more than one fit, so "the slope" need not be the model's.


@dataclass
class Phrase:
    head: str
    modifiers: set[str]
    parts: dict[str, str]
    end: int
    closed: bool
    determiner: str


def _phrase(text: str, start: int) -> Phrase | None:
    found = _PHRASE.match(text, start)
    if not found:
        return None
    head = next(name for number, name in enumerate(_HEADS) if found[f"h{number}"])
    end, parts = found.end(), dict[str, str]()
    while complement := _COMPLEMENTS.match(text, end):
        end = complement.end()
        parts |= {key: value for key, value in complement.groupdict().items() if value}
        parts |= (
            {"left out": "i"}
            if re.match(
                r" (?:of the fit )?(?:without|omitting|leaving|deleting|when \w* ?(?:case|observation))", complement[0]
            )
            else {}
        )
    modifiers = set(re.sub(r"⟦[^⟧]*⟧-?|[()]", "", found["modifiers"]).split())
    return Phrase(
        head, modifiers, parts | {"words": found["head"]}, end, bool(_CLOSE.match(text, end)), found["determiner"] or ""
    )


def _term(sentence: Sentence, memory: Memory, text: str) -> str:
    if tokens := sentence.tokens_in(text):
        return tokens[-1].latex
    noun = text.split()[-1].replace("term", "constant")
    return {"constant": "1", "intercept": "1", "residuals": r"y - \hat{y}", "values": r"\hat{y}"}.get(
        noun
    ) or memory.nouns.get(noun, "")


def _terms(sentence: Sentence, memory: Memory, text: str) -> list[str]:
    return [_term(sentence, memory, each) for each in re.split(r",? and |, | with ", text)]


def _fit(sentence: Sentence, memory: Memory, response: str, regressors: str) -> str:
    """A fit on variables has a constant, unless the sentence says otherwise. One on matrices has only those."""
    of, on = _term(sentence, memory, response), _terms(sentence, memory, regressors)
    while on and not on[-1]:
        on.pop()
    if not (of and on and all(on)):
        return ""
    matrices = any(re.match(r"(?:\\boldsymbol\{)?[A-Z](?!_[it])|\\begin", each) for each in on) and not of.isupper()
    origin = re.search(r"no (?:constant|intercept)|origin|without (?:an? )?(?:constant|intercept)", sentence.text)
    on = ["1"] * ("1" in on or not (matrices or origin)) + [each for each in on if each != "1"]
    return f" of {of} on {', '.join(on)}"


def _is_usual(token: Token, quantity: str) -> bool:
    """Whether the symbol's spelling already gives it that meaning, or makes it data."""
    found = written_or_square(token.node)
    if not found:
        return True
    symbol = found.symbol
    if symbol.letter in ("beta", "b", "alpha", "theta", "w") and quantity in ("slope", "intercept", "coefficients"):
        return (
            not symbol.accent
            and symbol.letter != "b"
            or symbol.accent == "hat"
            and not symbol.sup
            and symbol.sub[1:] == ""
            or symbol.sub[:1].isdigit()
        )
    return (
        symbol.letter in "xXZ"
        or (symbol.letter in "yY" and not symbol.accent)
        or (quantity == "leverage" and symbol.letter == "h")
    )


def _moment(sentence: Sentence, memory: Memory, token: Token, phrase: Phrase) -> str:
    of = (
        _terms(sentence, memory, phrase.parts["of"])
        if "of" in phrase.parts
        else [memory.topic] * (phrase.determiner == "its")
    )
    symbol = written_or_square(token.node).symbol  # type: ignore[union-attr]
    sampled = (
        "sample" in phrase.modifiers or symbol.accent == "bar" or (symbol.letter in "srS" and phrase.head != "bias")
    )
    if symbol.accent == "bar" and "where" in phrase.parts:
        of = of or [symbol.letter if len(symbol.letter) == 1 else f"\\{symbol.letter}"]
        return f" be mean of {of[0]} where {_condition(sentence, phrase)}"
    if (
        not of
        or not all(of)
        or of[0] in INDEX_LETTERS
        or (len(of) == 2) != (phrase.head in ("covariance", "correlation"))
        and not (phrase.head == "covariance" and len(of) == 1)
    ):
        return (
            " be sample correlation"
            if phrase.head == "correlation" and not of and sampled and phrase.determiner != "their"
            else ""
        )
    if sampled:
        return f" be {'sample ' * (phrase.head != 'mean')}{phrase.head} of {', '.join(of)}"
    operator = {
        "variance": "Var",
        "covariance": "Cov",
        "deviation": "sd",
        "correlation": "Corr",
        "mean": "E",
        "bias": "bias",
    }
    return rf" = \mathrm{{{operator[phrase.head]}}}({', '.join(of)})"


def _condition(sentence: Sentence, phrase: Phrase) -> str:
    return latex(sentence.tokens_in(phrase.parts["where"])[0].line.statement)  # type: ignore[union-attr]


def _meaning(sentence: Sentence, memory: Memory, token: Token, phrase: Phrase, nearby: str) -> str:
    """What follows `let NAME`; empty if the phrase is not understood."""
    head, parts, modifiers = phrase.head, phrase.parts, phrase.modifiers - _NEUTRAL
    is_new = (
        bool(modifiers & _NEW and (head in ("slope", "intercept", "coefficients") or "new" in modifiers))
        or parts.get("same") in ("the new", "the larger")
        or bool(memory.added and phrase.determiner == "its")
    )
    refers = "same" in parts or is_new
    if modifiers - (_NEW if is_new else set()) or not phrase.closed or not head:
        return ""
    if head in ("variance", "covariance", "deviation", "correlation", "mean", "bias"):
        return "" if refers else _moment(sentence, memory, token, phrase)
    of = _terms(sentence, memory, parts["of"]) if "of" in parts else []
    if head == "restricted":
        return f" be coefficients subject to {memory.restriction}" if memory.restriction else ""
    if head == "gradient":
        return (
            rf" = \nabla_{{{_term(sentence, memory, parts['by'])}}} ({of[0]})" if "by" in parts and of and of[0] else ""
        )
    if head == "count":
        return (
            f" be {'count' if parts['words'] == 'number' else 'share'} where {_condition(sentence, phrase)}"
            if "where" in parts
            else ""
        )
    if head in ("eigenvalues", "projection"):
        return f" be {head} of {of[0]}" if len(of) == 1 and of[0] else ""
    fit = (
        _fit(sentence, memory, parts["response"], parts["regressors"])
        if "response" in parts
        else memory.fit
        if refers
        else nearby
    )
    if is_new and "response" not in parts and not nearby:
        fit = f" of {memory.response} on {memory.regressors}" * bool(memory.regressors)
    if ("response" in parts or refers) and not fit:
        return ""
    part = (
        _term(sentence, memory, parts["part"])
        if "part" in parts
        else memory.added * (is_new and parts["words"] == "coefficient")
    )
    estimated = re.match(r"(?:\\boldsymbol\{)?\\(?:beta|theta|sigma)|w$", of[0]) if of else None
    if of and not (estimated and head in ("coefficients", "ML variance", "residual variance") or of == ["X"]):
        return ""
    if "left out" in parts:
        fit += f" without {_term(sentence, memory, parts.get('without', '')) if 'without' in parts else 'i'}"
    if fit and head in ("errors", "error variance", "ones", "matrix of ones", "centring matrix", "t statistic"):
        fit = ""
    return f" be {head}{f' for {part}' * bool(part and fit)}{fit}"


def _named(sentence: Sentence, text: str) -> Iterator[tuple[list[Token], Phrase, int]]:
    """Each phrase with the symbols that it describes, and where it starts."""
    taken = set[int]()
    for found in _AFTER.finditer(text):
        governed = re.search(r"\b(?:of|on|to) $", text[: found.start()]) and not re.search(
            r"\b(?:is|are|be|denotes?) $", found[0]
        )
        phrase = None if governed else _phrase(text, found.end())
        opens_clause = (
            phrase
            and found[0].endswith((", ", "⟧ "))
            and re.match(r" (?:is|are|has|have|becomes|satisf\w+|\w+s)\b", text[phrase.end :])
        )
        if (
            phrase
            and not opens_clause
            and (phrase.determiner or not found[0].endswith(("(", "for ", "as ")) or phrase.head in ROLES)
        ):
            tokens = sentence.tokens_in(found["symbols"])
            if not (
                tokens[-1].line
                and tokens[-1].line.is_step
                and (
                    tokens[-1].line.display
                    or not re.search(r"\b(?:is|are|be|denotes?|for|as) $", found[0])
                    and _BEFORE.match(text, phrase.end)
                )
            ):
                taken.add(phrase.end)
                tokens = (
                    tokens[-1:] if re.search(r"\b(?:is|denotes|means|stands for|represents) $", found[0]) else tokens
                )
                yield (
                    [each for each in tokens if each is tokens[-1] or not (each.line and each.line.is_step)],
                    phrase,
                    found.end(),
                )
    for start in re.finditer(r"(?:^|(?<=[ (]))(?=[a-z])", text):
        governed = re.search(r"\b(?:of|for|on|to|at|than|is|be|are|from|by|in) (?:the |an? )?$", text[: start.start()])
        bare = not re.match(rf"{_DETERMINER} ", text[start.start() :]) and not re.search(
            r"(?:^|\b(?:with|and|giv(?:es?|ing)|get|obtain|has|have|yields?|,)) ?$", text[: start.start()]
        )
        if governed or bare or not (phrase := _phrase(text, start.start())) or phrase.end in taken:
            continue
        found = _BEFORE.match(text, phrase.end)
        if found and (
            phrase.determiner == "its"
            and found[0].startswith(":")
            or re.match(r" (?:for|on) ⟦", text[found.end() :])
            and phrase.head == "coefficients"
        ):
            continue
        if (
            found
            and found[0].startswith(",")
            and (phrase.determiner in ("a", "an") or re.match(r" (?:is|are|has|denotes) ", text[found.end() :]))
        ):
            continue
        if found and (phrase.determiner or phrase.head in ROLES and found[0][0] == " "):
            taken.add(phrase.end)
            phrase.closed, tokens = True, sentence.tokens_in(found["symbols"])
            yield (
                tokens[:1]
                if any(each.line and each.line.is_step for each in tokens) or not phrase.parts["words"].endswith("s")
                else tokens,
                phrase,
                start.start(),
            )


def _note_changes(sentence: Sentence, memory: Memory) -> None:
    """A variable made from x alone or from y alone, a design made from X, or a further column, makes a new fit."""
    if added := _ADDED.search(sentence.text):
        memory.added = sentence.tokens_in(added[0])[-1].latex
        memory.regressors = f"X, {memory.added}"
    for token, _, _ in sentence.formulas():
        found, statement = written(token.node), token.line and token.line.statement
        if not (found and statement and len(statement.sides) == 2) or found.symbol.accent not in ("", "tilde"):
            continue
        letters = {each.symbol.letter for each, _ in symbols_in(statement.sides[1])}
        if (
            token.name in ("x", "y", "Y", "X", "e")
            or not letters.isdisjoint(("beta", "b", "epsilon", "S"))
            or {"x", "X"} <= letters
        ):
            continue
        if index_letters(found) and len(data := letters & {"x", "y"}) == 1:
            memory.response, memory.regressors = (
                (token.latex, memory.regressors or "1, x") if "y" in data else (memory.response, f"1, {token.latex}")
            )
        elif found.symbol.capital and [*map(name_of, factors(statement.sides[1]))][:-1] == ["X"]:
            memory.regressors = token.latex


def _is_restriction(statement: s.Statement) -> bool:
    """Rβ = r."""
    names = [name_of(part) for side in statement.sides for part in factors(side)]
    return (
        len(names) == 3
        and len(statement.sides) == 2
        and names[1] == "beta"
        and names[0].isupper()
        and names[0] != "X"
        and statement.relations[0].sign == "="
    )


def _equation(statement: s.Statement) -> str:
    return " = ".join(map(latex, statement.sides))


def _one_by_one(found: re.Match[str]) -> str:
    pairs = zip(re.findall(NAMED, found["symbols"]), re.findall(r"\b(?!the|and)\w+", found["kinds"]), strict=False)
    return "; ".join(f"the {kind} sum of squares is {symbol}" for symbol, kind in pairs)


def _each_coefficient(
    sentence: Sentence, memory: Memory, tokens: list[Token], phrase: Phrase, nearby: str
) -> Iterator[tuple[Token, str]]:
    """Those of a fit, in the order of its regressors."""
    parts = phrase.parts
    fit = _fit(sentence, memory, parts["response"], parts["regressors"]) if "response" in parts else nearby
    regressors = fit.partition(" on ")[2].split(", ")
    if "respectively" in sentence.text and len(regressors) == len(tokens):  # One fit on each.
        yield from (
            (token, f"let {token.latex} be coefficients{fit.partition(' on ')[0]} on {each}")
            for token, each in zip(tokens, regressors, strict=True)
        )
    elif fit and len(regressors) - len(tokens) in (0, regressors[0] == "1"):
        for token, regressor in zip(tokens, regressors[-len(tokens) :], strict=True):
            yield token, f"let {token.latex} be coefficients for {regressor}{fit}"


def meanings(sentence: Sentence, memory: Memory, laid_down: set[int]) -> Iterator[tuple[Token, str]]:
    """Declarations, each with its symbol. `laid_down` are the places of the formulas that the words make definitions."""
    text = sentence.text
    for pattern in _RESPECTIVELY:
        text = pattern.sub(_one_by_one, text)
    if re.search(r"sums? of squares|:(?:SS|[RET]SS)", text):
        text = _ELLIPTIC.sub(r"\1 is the \2 sum of squares", text)
    restrictions = (
        each.line.statement for each in sentence.tokens if each.line and _is_restriction(each.line.statement)
    )
    memory.restriction = next(map(_equation, restrictions), memory.restriction)
    _note_changes(sentence, memory)
    text = (
        _GIVES.sub(r"\1 the slope ", text)
        if re.search(rf"regressing {SYMBOL} on ⟦S\d+:[a-z]⟧ gives ⟦D\d+:[a-d]", text)
        else text
    )
    memory.several = memory.several or bool(_OTHER_FIT.search(text))
    memory.nouns |= {
        noun: sentence.tokens_in(token)[0].latex
        for noun, token in _GLOSS.findall(text)
        if not re.fullmatch(f"{_STOP}|{_DETERMINER}", noun)
    }
    fits = [(found.start(), _fit(sentence, memory, *filter(None, found.groups()))) for found in _FIT.finditer(text)]
    for tokens, phrase, start in _named(sentence, text):
        clause = text.rfind(";", 0, start)
        nearby = next((fit for place, fit in reversed(fits) if clause < place < start), "")
        memory.fit = nearby or memory.fit
        if phrase.head == "coefficients" and len(tokens) > 1:
            yield from _each_coefficient(sentence, memory, tokens, phrase, nearby)
            continue
        variables = re.split(r" and |, ", phrase.parts.get("of", ""))
        for number, token in enumerate(tokens):
            if len(variables) == len(tokens) > 1:  # The variances of x and z.
                phrase.parts["of"] = variables[number]
            if declaration := _declaration(sentence, memory, token, phrase, nearby, token.place in laid_down):
                yield token, declaration
    memory.fit = fits[-1][1] if fits else memory.fit
    values = sentence.tokens_in("".join(re.findall(VALUE, sentence.text)))
    memory.topic = values[0].latex if values else memory.topic


def _declaration(sentence: Sentence, memory: Memory, token: Token, phrase: Phrase, nearby: str, laid_down: bool) -> str:
    if not (found := written_or_square(token.node)):
        return ""
    symbol, head = found.symbol, phrase.head
    if phrase.parts["words"].endswith(("miser", "mizer")) and symbol.letter in ("beta", "theta", "w", "b"):
        return ""  # An estimate is the optimum of the criterion in force.
    roles, standing = spelled(
        re.sub("^(?:theta|w)_hat", "beta_hat", re.sub("^([YU])_hat", lambda found: found[0].lower(), token.name))
    )
    is_variance = symbol.letter in ("sigma", "s", "S") and symbol.sup.endswith("squared")
    if (
        head in ("ML variance", "residual variance")
        and not is_variance
        or head == "t statistic"
        and symbol.letter not in "tT"
    ):
        return ""
    if (
        head == "errors"
        and (standing == DATA or symbol.letter not in "eruvwE")
        or head == "error variance"
        and (symbol.accent or symbol.letter in "sS" or standing == DATA and symbol.sup)
    ):
        return ""
    meaning = _meaning(sentence, memory, token, phrase, nearby)
    numbers = token.line and token.line.is_step and not any(symbols_in(token.line.statement.sides[1]))
    if (
        head == "coefficients"
        and symbol.letter in "yY"
        or symbol.sub.isdigit()
        and (numbers or not meaning and symbol.base.name in ("beta_hat", "b"))
    ):
        return ""
    if head == "coefficients" and symbol.sub.isdigit() and " for " not in meaning and _is_usual(token, head):
        return ""
    if meaning == f" be {head}" or meaning == " be sample correlation":
        fits = (
            standing < FIRM or ROLES.get(head) in " ".join(roles).replace("?", "").split()
            if head in ROLES
            else standing < FIRM
        )
        fits = fits or (head.endswith("estimator") and symbol.letter in ("beta", "theta", "w"))
        labelled = token.name == symbol.name and (symbol.sub or symbol.sup.removesuffix("squared")) and standing < FIRM
        if (
            (memory.several or labelled or phrase.determiner in ("its", "her", "his", "their"))
            and head in OF_FIT
            and ROLES.get(head) not in roles
            and not _is_usual(token, head)
        ):
            meaning = meaning + memory.fit if memory.fit and phrase.determiner != "the" and not memory.several else ""
        elif (
            _is_usual(token, head)
            or symbol.letter in LIKELIHOODS
            or not fits
            or (head.endswith("estimator") and symbol.letter in ("W", "V", "Omega", "Sigma", "lambda"))
        ):
            return ""
    if meaning:
        return f"let {token.latex}{meaning}"
    usual = (
        standing >= FIRM
        or _is_usual(token, head)
        or symbol.accent == "bar"
        and (not symbol.sub or symbol.sub[0] in "ij·.")
        or (standing > FREE and ROLES.get(head) in roles)
    )
    primitive = (
        head in ("variance", "covariance", "deviation", "mean", "correlation")
        and not (token.line and token.line.is_step)
        and standing == FREE
    )
    return (
        ""
        if usual or laid_down or primitive or head in ("count", "projection", "errors", "t statistic", "log-likelihood")
        else f"{token.latex} : unknown"
    )
