"""The grammar of a noun phrase that describes a symbol: a determiner, modifiers, a head and complements."""

from __future__ import annotations

import re
from dataclasses import dataclass

from betahat.checker.meanings.quantities import ROLES
from betahat.checker.prose.sentences import NAMED, SYMBOL, VALUE, Sentence, Token
from betahat.checker.prose.words import listed

_ESTIMATE = r"(?:estimat(?:or|e)s?|solution|coefficients|(?:coefficient |weight )?vector|fit)"
_HEADS = {
    "residual sum of squares": r"(?:residual|error) sums? of squares|sums? of (?:the )?squared (?:residuals|errors)|"
    r"unexplained (?:variation|variability|sum of squares)|rss",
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
    "residual variance": r"unbiased (?:variance )?(?:estimat(?:or|e)|one|version)|"
    r"(?:usual )?variance estimat(?:or|e)|residual (?:variance|mean square)|"
    r"(?:restricted|residual) maximum.likelihood estimat(?:or|e)|reml estimat(?:or|e)",
    "residuals": r"residuals?(?: vectors?)?|vector of (?:ols |least.squares )?residuals|"
    r"⟦S\d+:[yY](?:_i)?⟧ minus (?:the|its) fitted values?",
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
    "coefficients": rf"(?:ols|least.squares) {_ESTIMATE}|coefficients?(?: vector)?|"
    r"ols(?! (?!and |so |with |for )[a-z])",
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
    "": r"hessian(?: matrix)?|derivative|standard error|"
    r"prediction(?: error)?|margin|trace|determinant|m(?:in|ax)imi[sz]er",
}
_HEAD = re.compile(
    "|".join(rf"(?P<h{number}>{words})\b" for number, words in enumerate(_HEADS.values())).replace(r"⟧)\b", "⟧)")
)
_NEUTRAL = frozenset([
    "usual", "ordinary", "ols", "least", "squares", "least-squares", "estimated", "fitted", "corresponding",
    "resulting", "familiar", "standard", "classical", "unrestricted", "unconstrained", "ith", "th", "regression",
    "overall", "sample", "population", "true", "orthogonal", "own", "observed", "unobserved", "vector", "old",
    "original", "full", "theoretical", "symmetric", "idempotent", "fixed", "known", "so-called", "centred",
    "corrected", "raw",
])  # fmt: skip
DETERMINER = r"(?:the|an?|each|its|their|our|her|his|this)"
STOP = r"(?:is|are|be|of|and|or|to|for|with|in|on|as|by|that|we|then|so|let|from|at|gives?|has|have|where|when|if)"
_PHRASE = re.compile(
    rf"(?:(?P<determiner>{DETERMINER}) )?"
    rf"(?P<modifiers>(?:(?!(?:{STOP}|{DETERMINER}) )(?:[a-z][\w'-]*|⟦M[^⟧]*⟧|{SYMBOL}-?th|\(\w+\)) ){{0,3}}?)"
    rf"(?P<head>{_HEAD.pattern})(?![\w-])"
)
_TERM = (
    rf"(?:{VALUE}|(?:an? |the )?(?:constant|intercept)(?: term)?|"
    rf"(?:the )?(?:same |new |fitted )?(?:[a-z]+ )?{VALUE}|(?:the )?(?:fitted values|(?!and |on |with )[a-z]+))"
)
_ON = (
    rf"(?P<response>{_TERM}) (?:(?:is |was |are |were )?regressed )?on "
    rf"(?P<regressors>{_TERM}(?:(?:,? and |, )(?!⟦D|(?:let|so|both|then|we|without|which|where|"
    rf"gets?|got|giv\w+|obtain\w*|report\w*|call|to)\b){_TERM}(?![^⟦]*⟧)(?! (?:the|be|for) ))*)"
)
FIT = re.compile(
    rf"(?:regress(?:ing|es|ed)?|regression of|ols of|fit of|line of|when|for(?= ⟦S)) {_ON}|"
    rf"(?=\S+ (?:is|was|are|were) regressed ){_ON.replace('P<', 'P<own_')}"
)
_COMPLEMENTS = re.compile(
    r" (?:(?:of|from|in|for) (?:the |a )?(?:(?:ols|least.squares|simple|linear|joint) )*"
    rf"(?:(?:regression|fit|line) of |regressing )|of |when ){_ON}|"
    rf" (?:of|on|for) (?P<part>{SYMBOL})(?= in | when )|"
    r" (?:of|from|in) (?P<same>that|this|the same|the (?:new|second|larger|long|auxiliary|short)) "
    r"(?:regression|fit|line)|"
    r" (?:of the fit )?(?:without|omitting|leaving out|deleting|when) (?:that |the )?"
    rf"(?:case|observation|row|point)(?: (?P<without>{SYMBOL}))?(?: is (?:left out|omitted|deleted))?|"
    rf" of (?:the )?(?:case|observation) {SYMBOL}|"
    rf" (?:over|among|for|of) (?:the |those )?(?:{SYMBOL} )?(?:[a-z]+s )?"
    r"(?:with|that have|where|for which) (?P<where>⟦D[^⟧]*⟧)|"
    r" (?:of|between|on(?:to)? the column spaces? of) "
    rf"(?P<of>{_TERM}(?:(?: and | with |, (?!⟦D)){_TERM}(?! (?:the|for) ))?)|"
    rf" with respect to (?P<by>{SYMBOL})|"
    r" (?:of|for|in) (?:the|an?|our) (?:model|regression|fit|design)(?: with (?:an )?intercept)?| as usual| vector"
)
_CLOSE = re.compile(
    r"\s*(?:$|[,;:.()]|(?:and|with|so|then|we|which|is|are|as|in|where|by|has|have|satisf\w+|for the)\b|⟦)"
)
_AFTER = re.compile(
    rf"(?P<symbols>{listed(NAMED)})(?:,? (?:is|are|be|denotes?|stands? for|means|represents?|for|as)"
    rf"(?: called| now| just)? |,? (?={DETERMINER} )| ?\()"
)
_BEFORE = re.compile(
    r"(?:,? |:? "
    r"(?:(?:is|are|be|by)(?: given by| defined (?:as|by)| denoted(?: by)?| called| therefore| then| now| thus)?:? )?)"
    rf"(?P<symbols>{listed(NAMED)})"
)
_ELLIPTIC = re.compile(
    rf"({SYMBOL}) (?:is|denotes|means|(?:stands )?for|(?=the )) ?(?:the )?"
    r"(explained|regression|model|residual|error|unexplained|total)(?: (?:one|part))?(?= *(?:[,;.)]|$)| and )"
)
_KINDS = rf"the (?P<kinds>{listed('(?:the )?(?:total|model|regression|explained|residual|error)')}) sums of squares"
_RESPECTIVELY = (
    re.compile(rf"(?P<symbols>{listed(SYMBOL)}) (?:are|be|denote|for) {_KINDS}"),
    re.compile(rf"{_KINDS}(?: by| are)? (?P<symbols>{listed(NAMED)})"),
)
_GIVES = re.compile(r"( gives) (?=⟦D)")
_LEFT_OUT = re.compile(
    r" (?:of the fit )?(?:without|omitting|leaving|deleting|when \w* ?(?:case|observation|row|point))"
)


@dataclass
class Phrase:
    """`parts` are its complements, and the "words" of its head. It is `closed` if nothing after it can qualify it."""

    determiner: str
    modifiers: set[str]
    head: str
    parts: dict[str, str]
    start: int
    end: int
    closed: bool

    @property
    def qualifiers(self) -> set[str]:
        """The modifiers that may change what it means."""
        return self.modifiers - _NEUTRAL


def _phrase(text: str, start: int) -> Phrase | None:
    if not (found := _PHRASE.match(text, start)):
        return None
    head = next(name for number, name in enumerate(_HEADS) if found[f"h{number}"])
    end, parts = found.end(), {"words": found["head"]}
    while complement := _COMPLEMENTS.match(text, end):
        end = complement.end()
        parts |= {key: value for key, value in complement.groupdict().items() if value}
        if _LEFT_OUT.match(complement[0]):
            parts["left out"] = "i"
    modifiers = set(re.sub(r"⟦[^⟧]*⟧-?|[()]", "", found["modifiers"]).split())
    return Phrase(found["determiner"] or "", modifiers, head, parts, start, end, bool(_CLOSE.match(text, end)))


def _one_by_one(found: re.Match[str]) -> str:
    pairs = zip(re.findall(NAMED, found["symbols"]), re.findall(r"\b(?!the|and)\w+", found["kinds"]), strict=False)
    return "; ".join(f"the {kind} sum of squares is {symbol}" for symbol, kind in pairs)


def written_out(text: str) -> str:
    """With a whole phrase wherever one is shared or understood."""
    for pattern in _RESPECTIVELY:
        text = pattern.sub(_one_by_one, text)
    if re.search(r"sums? of squares|:(?:SS|[RET]SS)", text):
        text = _ELLIPTIC.sub(r"\1 is the \2 sum of squares", text)
    if re.search(rf"regressing {SYMBOL} on ⟦S\d+:[a-z]⟧ gives ⟦D\d+:[a-d]", text):
        text = _GIVES.sub(r"\1 the slope ", text)
    return text


def _after_symbols(sentence: Sentence, text: str, found: re.Match[str]) -> tuple[list[Token], Phrase] | None:
    """As in "H is the hat matrix". `found` holds the symbols and the words that link them to the phrase."""
    link, before = found[0], text[: found.start()]
    governed = re.search(r"\b(?:of|on|to) $", before) and not re.search(r"\b(?:is|are|be|denotes?) $", link)
    if governed or not (phrase := _phrase(text, found.end())):
        return None
    has_verb = re.match(r" (?:is|are|has|have|becomes|satisf\w+|\w+s)\b", text[phrase.end :])
    opens_clause = has_verb and link.endswith((", ", "⟧ "))
    loose = link.endswith(("(", "for ", "as ")) and not phrase.determiner and phrase.head not in ROLES
    *others, last = sentence.tokens_in(found["symbols"])
    of_next = not re.search(r"\b(?:is|are|be|denotes?|for|as) $", link) and _BEFORE.match(text, phrase.end)
    if opens_clause or loose or (last.line and last.is_step and (last.line.display or of_next)):
        return None
    singular = re.search(r"\b(?:is|denotes|means|stands for|represents) $", link)
    return [each for each in others if not (singular or each.is_step)] + [last], phrase


def _before_symbols(sentence: Sentence, text: str, start: int) -> tuple[list[Token], Phrase] | None:
    """As in "the hat matrix H"."""
    before = text[:start]
    governed = re.search(r"\b(?:of|for|on|to|at|than|is|be|are|from|by|in) (?:the |an? )?$", before)
    opens = re.match(rf"{DETERMINER} ", text[start:]) or re.search(
        r"(?:^|\b(?:with|and|giv(?:es?|ing)|get|obtain|has|have|yields?|,)) ?$", before
    )
    if governed or not opens or not (phrase := _phrase(text, start)) or not (found := _BEFORE.match(text, phrase.end)):
        return None
    link, after = found[0], text[found.end() :]
    explained = phrase.determiner == "its" and link.startswith(":")
    of_one_term = phrase.head == "coefficients" and re.match(r" (?:for|on) ⟦", after)
    apart = link.startswith(",") and (phrase.determiner in ("a", "an") or re.match(r" (?:is|are|has|denotes) ", after))
    attached = phrase.determiner or (phrase.head in ROLES and link.startswith(" "))
    if explained or of_one_term or apart or not attached:
        return None
    phrase.closed, tokens = True, sentence.tokens_in(found["symbols"])
    plural = phrase.parts["words"].endswith("s") and not any(each.is_step for each in tokens)
    return tokens if plural else tokens[:1], phrase


def phrases_in(sentence: Sentence, text: str) -> list[tuple[list[Token], Phrase]]:
    """Each phrase with the symbols that it describes. One that follows its symbols describes no others."""
    found = [each for link in _AFTER.finditer(text) if (each := _after_symbols(sentence, text, link))]
    for word in re.finditer(r"(?:^|(?<=[ (]))(?=[a-z])", text):
        each = _before_symbols(sentence, text, word.start())
        if each and all(each[1].end != phrase.end for _, phrase in found):
            found.append(each)
    return found
