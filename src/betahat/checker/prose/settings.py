"""What a sentence says of the model as a whole."""

from __future__ import annotations

import re
from collections.abc import Iterator

from betahat.checker.prose.sentences import Sentence
from betahat.checker.prose.words import DESIGN, ERRORS, REGRESSORS, matching, phrase, table

_CENTRED = (
    r"(?:are|is|be|ha(?:ve|s) been|were) (?:both |all |already |mean.)?"
    r"(?:centred|demeaned|standardi[sz]ed|measured (?:from|about) (?:its|their) (?:sample )?means?)"
)
_ALL_CENTRED = (
    rf"(?:data|variables|both(?: variables)?) {_CENTRED}|"
    r"after subtracting (?:the|its) mean from (?:each|every) variable|(?:data|variables) (?:are )?in deviations?"
)
# "The design matrix (without the intercept)" names some columns of a model that has one.
_NO_INTERCEPT = (
    r"(?:no|(?<!matrix \()without(?: an?| the| any)?|not (?:include|contain|have)(?: an?)?|"
    r"(?:drop|omit|suppress)\w* the)[ -]"
    r"(?:intercept|constant(?: term| column)?(?! var)|column of ones|bias term)|weights? and no bias|"
    r"(?:line|regression|fit\w*|model|plane|squares|slope)s? (?:\w+ ){0,3}through the origin|zero.intercept|"
    r"(?:intercept|constant)(?: term)? (?:is |was )?"
    r"(?:suppressed|omitted|(?:forced|set|fixed|constrained) (?:to|at) (?:be )?(?:zero|0))"
)
REGRESSION = phrase(
    r"regress\w+|least.squares?|ols|gls|wls|residuals?|hat matrix|design matrix|the design|fitted|slopes?|intercepts?|"
    r"predictors?|ridge|disturbances?|normal equations?|sums? of squares|leverages?|linear (?:estimators?|model)|"
    r"gauss.{1,2}markov|instrument\w*|squared (?:error|loss)|error variance|annihilator"
)
_CHOICES = table({
    "1 predictor": r"simple(?: linear)? (?:regression|model|least)|slr|"
    rf"(?<!adding )(?<!adding a )(?<!add )(?:one|single) {REGRESSORS}|straight.line|"
    r"least.squares line|bivariate regression|regression line",
    "several predictors": r"multiple (?:linear )?regression",
    "2 predictors": rf"two (?:centred )?{REGRESSORS}",
    "3 predictors": rf"three {REGRESSORS}",
    "no intercept": _NO_INTERCEPT,
    "random regressors": rf"(?<!non-)(?<!non )(?:random|stochastic) (?:{REGRESSORS}|design)|"
    rf"{DESIGN} (?:is|are|be|as) (?:now |also )?(?:random|stochastic)",
    "fixed regressors": rf"(?:fixed|non-?random|non-?stochastic) (?:full.rank )?{DESIGN}|"
    rf"{DESIGN} (?:is |are |be )?(?:treated |regarded |held )?(?:as )?"
    r"(?:fixed|non-?random|non-?stochastic|deterministic|(?:known )?constants)",
    "full rank": r"full.(?:column.)?rank design|design (?:matrix )?(?:is of |has |of )full (?:column )?rank",
    "stationary": r"(?<!non-)(?<!not )\bstationary(?! point)",
    "iid rows": r"random sampl\w+|iid (?:data|sample|observations|pairs)|"
    r"(?:pairs|observations|data) [^,;]{0,40}are iid",
    "ridge": r"ridge|tikhonov|regulari[sz]\w+|penal\w+|weight decay",
    "weights": r"gls|wls|"
    r"(?:generali[sz]ed|weighted) (?:least|ls|regression|sum of squares?d?|(?:straight )?line|estimat\w+)|"
    r"aitken|whiten\w*",
    "instruments": r"(?<!\()iv|2sls|tsls|instrument(?:s(?! of)|al|ed)|"
    r"(?:an|the|valid|one|single|weak) instrument(?! is calibr| reads)|endogen\w+",
    "omitted variables": r"regress\w* .{0,30}on \S+ (?:only|alone)|omit\w+|short regression|misspecif\w+|underfit\w*|"
    r"true model|le(?:ave|aves|aving|ft) out(?! of the fit|$)|only \S+ is (?:used|included)",
    "likelihood": r"(?:log.?)?likelihood|mles?|log.?lik",
    "least squares": r"ols|ordinary|unpenali[sz]ed|unregulari[sz]ed|"
    r"usual (?:least|estim\w+)|least.squares (?:estimat\w+|solution)",
    "restrictions": r"restrict\w+|constrain\w+|lagrang\w+",
})  # fmt: skip
_HYPOTHESES = table({
    "centred predictors": rf"{DESIGN}(?: and \S+)? (?:{_CENTRED}|ha(?:ve|s) (?:mean zero|zero mean))|"
    rf"{_ALL_CENTRED}|(?<!the )centred {REGRESSORS}(?! ⟦)|"
    rf"(?:provided|if|when|suppose|assume)(?: that)? the {DESIGN} sum to zero",
    "centred response": rf"(?:response|⟦S\d+:[yY](?:_i)?⟧)(?: and \S+)? {_CENTRED}|{_ALL_CENTRED}",
    "orthonormal design": rf"{DESIGN} (?:are|is|be) orthonormal|orthonormal design",
    "zero slopes": r"all (?:the )?slopes are zero|slope (?:is zero|vanishes)",
    "heteroskedastic errors": r"(?:(?:errors?|they) (?:are|is)|under|with|of) (?:conditional )?heteroskedastic\w*|"
    rf"{ERRORS} (?:have|with) (?:unequal|different|non.?constant) variances?",
    "homoskedastic errors": rf"(?:(?:{ERRORS}|they) are|under|with|assum\w+) (?:conditional )?homoskedastic\w*|"
    rf"spherical errors|{ERRORS} are spherical",
    "mean-zero errors": rf"{ERRORS} (?:that )?(?:averages? (?:out )?(?:to )?zero|are (?:centred|unbiased))",
    "uncorrelated errors": rf"{ERRORS} [^;]*?\b"
    r"(?:no correlation|unrelated to (?:one another|each other)|no two (?:of them )?are correlated)",
    "normal errors": r"(?:under|assum\w+|by|with) normality|"
    r"normal (?:linear )?(?:regression )?model|gaussian (?:linear )?model",
})  # fmt: skip
_INTERCEPT = phrase(
    r"(?<!not )(?:with|plus|and|ha(?:s|ve|ving)|includ\w+|contain\w+|counting|on|is(?= an? ))"
    r"(?:, in addition,)?(?: an?| the)? "
    r"(?:intercepts?|constant(?: term| column)?(?! var| matrix| vector| ⟦)|column of (?:ones|1s))|"
    r"(?:intercept|constant)(?: term)? (?:is )?included"
)
_COUNTED = re.compile(
    r"⟦[SX]\d+:[^⟧]*⟧ (?:\w+ ){0,2}?(?:(predictors|slopes|regressors(?=,? (?:plus|and an?|besides))|explanatory|"
    r"covariates|features|inputs)|columns|coefficients|parameters|(observations|cases|rows|examples))"
)
_NUMBER_OF = re.compile(
    r"(⟦S[^⟧]*⟧) (?:is |be |denotes? |counts )?the (?:number of )?"
    rf"(?:({REGRESSORS})|(observations|cases|rows)|columns|coefficients|parameters)"
    r"(?:,? \(?(?:(not counting|not including|excluding|apart from|besides)|(counting|including)) the "
    r"(?:intercept|constant))?"
)
_R_CALL = re.compile(r"\blm\([^~]{0,80}~(.{0,400})", re.DOTALL)
PASSING = phrase(r"if|when(?:ever)?|under|in the (?:special )?case")
DENIED = phrase(r"not|no longer|unless|without|even|whether|never")
_CONDITIONAL = phrase(r"if|unless")


def _counts(sentence: Sentence) -> Iterator[str]:
    """Phrases such as "p columns" and "k predictors", to which the intercept adds a column."""
    for found in _NUMBER_OF.finditer(sentence.text):
        letter, predictors, rows, left_out, counted = sentence.tokens_in(found[1])[0].latex, *found.groups()[1:]
        if len(letter) == 1:
            counts = "observations" if rows else "predictors" if predictors and not counted else "columns"
            yield f"{letter} counts {counts}"
            if left_out:
                yield "intercept"
    for found in _COUNTED.finditer(sentence.text):
        count = re.fullmatch(r"\(?([kKpdD])(?: ([+-]) 1)?\)?", sentence.tokens_in(found[0])[0].latex)
        included = re.match(
            r"[ (,]*(?:including|counting) the|[ (,]*(?:intercept|constant) included", sentence.text[found.end() :]
        )
        if count and not found[2] and not (found[1] and count[2] == "+"):
            predictors = (count[2] == "+") or (found[1] and count[2] != "-" and not included)
            yield f"{count[1]} counts {'predictors' if predictors else 'columns'}"


def _drops_intercept(call: str) -> bool:
    """Whether the R formula that `call` opens with has the term 0 or −1. Within brackets, − is arithmetic."""
    while (outer := re.sub(r"\([^()]*\)", "", call)) != call:
        call = outer
    formula = re.sub(r"\s", "", re.split(r"[,)]", call)[0])
    return not {"0", "+0", "-1"}.isdisjoint(re.split(r"(?=[-+])", formula))


def choices(sentence: Sentence) -> list[str]:
    """What holds for the whole problem."""
    text = sentence.text
    found = [*matching(_CHOICES, text), *_counts(sentence)]
    found = [word for word in found if word != "several predictors" or not any(each[0].isdigit() for each in found)]
    if "lm(" in text and any(map(_drops_intercept, _R_CALL.findall(sentence.span.text))):
        found.append("no intercept")
    if _INTERCEPT.search(_CHOICES["no intercept"].sub("…", text)):
        found.append("intercept")
    return [word for word in found if "intercept" not in word or not _CONDITIONAL.search(text)]


def hypotheses(sentence: Sentence) -> list[str]:
    """What holds from the sentence on."""
    return [] if DENIED.search(sentence.text) or "?" in sentence.text else matching(_HYPOTHESES, sentence.text)


def understood(text: str) -> str:
    """The text less the phrases that are read here."""
    for pattern in (*_CHOICES.values(), *_HYPOTHESES.values(), _INTERCEPT, _NUMBER_OF):
        text = pattern.sub(" ", text)
    return text
