"""What the words round a formula say of it: its mood, and the tables of phrases by which prose declares things.

A sentence reaches these patterns with its formulas replaced: ⟦name⟧ for one symbol, n×p for a shape, § for a
statement (⟦name⟧§ where it has one symbol on its left), and ¤ for any other expression.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

DEFINE, NAME, ASSUME, SUPPOSE, BESIDE, BECAUSE, CLAIM, DENY = (
    "define",
    "name",
    "assume",
    "suppose",
    "beside",
    "because",
    "claim",
    "deny",
)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w⟦])(?:{text})(?![\w⟧])", re.IGNORECASE)


def _table(**phrases: str) -> dict[str, re.Pattern[str]]:
    return {key: _pattern(text) for key, text in phrases.items()}


def matching(table: Mapping[str, re.Pattern[str]], text: str) -> set[str]:
    return {key for key, pattern in table.items() if pattern.search(text)}


# The last of these before a formula gives its mood. SUPPOSE holds only for the paragraph.
_MOODS = {
    DEFINE: r"let(?!'s| us)|letting|defin(?:e|ed|es|ing)|denot(?:e|ed|es|ing)|put|abbreviat\w+|call|redefine",
    NAME: r"writ(?:e|ing)|set|setting|tak(?:e|ing)|consider|choose|choosing|pick|introduc\w+|fix|partition\w*",
    ASSUME: r"assum\w+|suppos\w+|satisf\w+|such that|s\.t\.|requir\w+|obeys?|subject to|constraints?|conditions?|"
    r"restrictions?|impos\w+|given(?! by)|provided|(?:chosen|scaled|normali[sz]ed|cent(?:e?red)) so(?: that)?|"
    r"must(?: have)?|needs?|forces?|demands?|propert(?:y|ies)|hypothes[ie]s|throughout|iff|only if",
    SUPPOSE: r"if|when(?:ever)?|under|unless|in (?:the|this) (?:special )?case|for(?: any| all| every| each| some)?",
    BESIDE: r"where|with|here",
    BECAUSE: r"since|because|using|uses?|used|as|recall(?:ing)?|by",
    CLAIM: r"then|so|thus|hence|therefore|giv(?:es|ing)|get|obtain\w*|yield\w*|show[sn]?|showed|prove[sd]?|verify|"
    r"follows|implies|becomes?|find|found|conclude|have|leads?|reduces?|simplif\w+|expand\w*|substitut\w+|"
    r"equals|comput\w+|can be written|can write|rewrit\w+|note|notice|observe|see|claim|consequently",
    DENY: r"not (?:true|the case|generally|in general|follow|satisfy|have|imply|conclude)|false|"
    r"incorrect(?:ly)?|wrong(?:ly)?|"
    r"tempt\w+|cannot (?:write|say|conclude|use)|whether(?=[^:]*$)|mistake\w*|rather than|instead of|"
    r"for (?:a )?contradiction|student (?:wrote|claims)|reject|"
    r"^ ?(?:is|does|can)(?= [⟦§]| *$| it| the| we)",
}
_MOOD = _pattern("|".join(f"(?P<{mood}>{words})" for mood, words in _MOODS.items()))
_NOT_ASSUMED = re.compile(r"\b(?:not|never|without)\W+(?:assum|suppos|impos)\w+(?: that)? *$")
_LOOSE = _pattern(r"needs?|must(?: have)?|propert\w+|given|for.*")
_OPEN_LIST = _pattern(r"assume|suppose|let|define|put|given|satisf\w+|conditions|constraints|assumptions")


class Mood(NamedTuple):
    """A `direct` cue stands next to the formula. A `loose` one may also open a result."""

    kind: str = ""
    direct: bool = False
    loose: bool = False

    @property
    def insists(self) -> bool:
        """It leaves no doubt that the formula is laid down, as "suppose that" and "let" do."""
        return self.kind in (ASSUME, SUPPOSE, DEFINE) and self.direct and not self.loose


def mood_of(before: str, after: str = "") -> Mood:
    """The mood that the words before a formula give it, within one sentence."""
    if re.match(r"\W*(?:is|would be) (?:false|wrong|incorrect|not true)|\W*(?:does not|need not|fails to) hold", after):
        return Mood(DENY)
    if re.match(r",? (?:so|and|which) (?:we |let us |let's )?(?:\w+ )?assume(?: that| this| so)?\s*$", after):
        return Mood(ASSUME, True)
    cues = list(_MOOD.finditer(before))
    if any(cue.lastgroup == DENY for cue in cues[-2:]) or _NOT_ASSUMED.search(before):
        return Mood(DENY)
    for cue in reversed(cues):
        kind, rest = cue.lastgroup or "", before[cue.end() :]
        if cue[0].lower() == "have" and cues[0].lastgroup == ASSUME and not re.search(r"we (\w+ )?have", before):
            continue
        if cue[0].lower() in ("as", "by") and cue is not cues[0]:
            continue
        listing = (
            _OPEN_LIST.fullmatch(cue[0]) or re.match(r"\W*(¤|§|⟦)?[^.]*\band\b[^.]*§", after) or rest[-4:] == "and "
        )
        if kind != CLAIM and re.search(r"[,;]\s*(?:the [\w -]+ (?:is|are):?\s*)?$", rest) and not listing:
            return Mood(CLAIM)
        words = re.sub(r"⟦[^⟧]*⟧|\b(?:and|that|also|now|further|both)\b", "", rest)
        listed = kind == BESIDE and rest.rstrip().endswith(" and")
        next_row = rest.rstrip().endswith("§")
        return Mood(
            kind, not next_row and (listed or len(re.findall(r"[A-Za-z]+", words)) <= 1), bool(_LOOSE.fullmatch(cue[0]))
        )
    return Mood()


SOLVING = _pattern(
    r"to (?:be )?(?:zero|0|¤)|(?:is|are|be|equals?) (?:zero|0)|vanish\w*|first.order|FOCs?|(?:normal|"
    r"estimating) equations?|moment conditions?|orthogonal to|solv\w+|"
    r"solutions?|minimi[sz]\w+|maximi[sz]\w+|minimum|maximum|optim\w+|stationar\w+|critical|closed.form|equat(?:e|ing)"
)
SYSTEM = _pattern(r"(?:normal|estimating) equations?|(?:moment|first.order) conditions?|FOCs?|solves?|system")
UNBIASED = _pattern(  # Taken for granted, rather than concluded.
    r"(?<!show )(?<!prove )(?<!of )(?<!check )unbiasedness|(?:another|any|other|let|assum\w+|suppos\w+|"
    r"requir\w+|want|need|to be|to make|since|because|"
    r"if|among|consider|take)\b(?:(?!show|prove|check|then|so )[^.]){0,50}\bunbiased"
)
SPECIAL_CASE = _pattern(
    r"dumm(?:y|ies)|indicators?|binary|intercept.only|only an intercept|known intercept|"
    r"intercept (?:\S+ )?is known|sums? to one|(?<!residuals )sums? to zero|unit length|test set|"
    r"averages? to zero|symmetric about|whitened|factorial|0 or 1|slope is zero|horizontal|robust|"
    r"uncent(?:e?red)|population ⟦R_squared⟧|without loss of generality|WLOG|(?:wrongly|mistakenly) fit|"
    r"diagonal matrices|probability model|cent(?:e?red) data|deviations from (?:their )?means|balanced|"
    r"(?:reduced|restricted|null) model|under the null|equally spaced|equicorrelat\w+|proportional to|"
    r"perfect fit has|fit is perfect|"
    r"(?:columns|blocks|regressors|predictors|⟦(?!e|[yYu]_hat)\w+⟧)(?: of \S+)? (?:are|"
    r"be) (?:\w+ )?(?:orthogonal|diagonal)(?! to)|"
    r"orthogonal (?:design|blocks|columns)|uncorrelated in the sample|(?:two|2) (?:observations|points)|"
    r"doubl(?:e|ed|ing)(?! (?:sum|frac))|regress\w* ⟦[xX]⟧ on|dropping (?:\w+ )?(?:terms|constants)|"
    r"up to (?:an? )?(?:additive )?constants?|(?:is|are) (?:normali[sz]ed|rescaled)|in the limit|initiali[sz]e|"
    # Of data, and not of a program.
    r"(?:is|are|was|were|be|been|effects?|contrast|sum)[ -](?:\w+ )?coded|(?<=⟧ )coded|"
    r"coded (?:[^\s:,]+ ){0,3}(?:as|so|[-+−±]?[01]|§|¤|⟦\w+⟧§|units|levels|values|variables?|factors?|predictors?)"
)
SEVERAL_PREDICTORS = _pattern(  # With no later word that narrows it to a special case.
    r"^\W*(?:in|for|with) (?:a |the )?(?:multiple(?: linear)? regression|"
    r"(?:two|three|several) (?:predictors|regressors))"
    r"(?!.*\b(?:if|when|case|only|one|single|simple|unlike|orthogonal|uncorrelated)\b)"
)
REGRESSION = _pattern(
    r"regress\w+|least.squares?|OLS|GLS|WLS|residuals?|hat matrix|design matrix|the design|fitted|slopes?|"
    r"intercepts?|predictors?|ridge|disturbances?|"
    r"normal equations?|sums? of squares|leverages?|linear estimators?|linear model|Gauss.{1,2}Markov|instrument\w*|"
    r"squared (?:error|loss)|error variance|annihilator|column spaces? of ⟦X⟧"
)

TOPICS = _table(
    ridge=r"ridge|tikhonov|regulari[sz]\w+|penal\w+|weight decay",
    gls=r"GLS|WLS|(?:generali[sz]ed|weighted) (?:least|LS|regression|sum of squares?d?|"
    r"(?:straight )?line|estimat\w+)|Aitken|whiten\w*",
    iv=r"(?<!\()(?-i:IV)|2SLS|TSLS|instrument\w*|endogen\w+",
    omitted=r"regress\w* .{0,12}on \S+ (?:only|alone)|omit\w+|short regression|misspecif\w+|leav(?:e|es|ing) out|"
    r"left out|underfit\w*|true model",
    likelihood=r"(?:log.?)?likelihood|MLE?s?|log.?lik",
    ols=r"OLS|ordinary|unpenali[sz]ed|unregulari[sz]ed|usual (?:least|estim\w+)|least.squares (?:estimat\w+|solution)",
    normal=r"normal(?:ly|ity)?(?! (?:equation|system))|Gaussian",
    unnormal=r"(?:not|without|no) (?:\w+ ){0,3}normal(?:ly|ity)?(?! equation)",
    residual=r"residuals?|(?:minus|less) (?:the|its|their) fit(?:ted)?",
    minimum=r"minimi[sz]\w+|candidate",
    both=r"on both",
    heteroskedastic=r"heteros[kc]edastic\w*|(?:unequal|different|non.?constant) variances?",
    orthonormal=r"orthonormal|orthogonal (?:design|regressors|predictors|columns|blocks)|(?:columns|blocks|regressors|"
    r"predictors|⟦X_2⟧) (?:of ⟦\w+⟧ )?are (?:mutually )?(?:orthogonal|uncorrelated)|standardi[sz]ed",
    centred=r"cent(?:e?red|e?ring)|demeaned|standardi[sz]ed",
    overidentified=r"over-?identif\w+|more instruments",
    columns=r"column (?:gradient|convention)|gradients? (?:\w+ ){0,3}columns?|denominator layout|\(column\)",
    restricted=r"restrict\w+|constrain\w+|Lagrang\w+",
    null=r"null(?: hypothesis)?|⟦H_0⟧",
    svd=r"SVD|singular value decomposition",
    qr=r"QR",
    spectral=r"spectral|eigen-?decomposition|eigenvectors",
    # Our model is not the text's, so that a refutation may be our own misreading.
    other=r"logistic|logit|probit|poisson|GLMs?|lasso|prior|posterior|bayes\w*|mixed.(?:effects?|models?)|"
    r"random.effects?|panel|autoregress\w+|AR\(1\)|splines?|kernel smooth\w+|neural|classif\w+|generali[sz]ed inverse|"
    r"rank.deficien\w+|less than full rank|measurement error|one.way|two.way|perceptron|discriminant|trees?|boosting|"
    r"sigmoid|softmax|nearest.neighbou?rs?|total least.squares|linear probability model",
)

# (question, answer) for the phrases that declare part of the reading.
DECLARATIONS = {
    ("design", 1): _pattern(
        r"simple(?: linear)? (?:regression|model|least)|SLR|(?:one|single|a single) (?:predictor|regressor|covariate|"
        r"explanatory variable|feature)|straight.line|least.squares line|bivariate regression|regression line"
    ),
    ("design", 2): _pattern(r"two (?:predictors|regressors|covariates|explanatory variables)"),
    ("design", 3): _pattern(r"three (?:predictors|regressors|covariates|explanatory variables)"),
    ("design", None): _pattern(r"multiple(?: linear)? regression|MLR|general linear model"),
    ("intercept", False): _pattern(
        r"(?:no|without(?: an?| the| any)?|not (?:include|contain|have)(?: an?)?|drop(?:ping)? the)[ -](?:intercept|"
        r"constant(?: term| column)?(?! var)|column of ones|bias term)|through the origin|zero.intercept|"
        r"intercept (?:term )?(?:is |was )?(?:suppressed|(?:forced|set|fixed|constrained|known) (?:to|at) (?:be )?"
        r"(?:zero|0))|(?:forc|constrain|fix)\w* the intercept (?:to|at) (?:be )?(?:zero|0)|"
        r"suppress\w* the (?:intercept|constant term)|constant (?:term )?(?:is|was) (?:suppressed|omitted)|"
        r"(?:omit|drop)\w* ⟦beta_0⟧"
    ),
    ("intercept", True): _pattern(
        r"(?<!not )(?:with|plus|and|ha(?:s|ving)|includ\w+|contain\w+|counting|is(?= an? ))(?: an?| the)? (?:intercept|"
        r"constant(?: term| column)?(?! var| matrix| vector)|column of (?:ones|1s))"
    ),
    ("regressors", "random"): _pattern(
        r"(?<!non-)(?<!non )(?:random|stochastic) (?:regressors?|design|predictors?|covariates?)|"
        r"(?:⟦[Xx](?:_i)?⟧|X|regressors?|design|predictors?) (?:is|are|be|as) (?:now |also )?(?:random|stochastic)"
    ),
    ("regressors", "fixed"): _pattern(
        r"(?:fixed|non-?random|non-?stochastic) (?:regressors?|design|predictors?|⟦[Xx](?:_i)?⟧)|"
        r"(?:⟦[Xx](?:_i)?⟧|X|x|regressors?|design|predictors?) (?:is |are |be |as )?(?:fixed|non-?random|"
        r"non-?stochastic)"
    ),
}

# What a phrase says of the symbol that it describes.
PROPERTIES = _table(
    definite=r"positive.definite|p\.d\.|SPD|(?:variance.)?covariance(?: matrix)?",
    symmetric=r"(?<!not )(?<!non-)(?<!necessarily )symmetric|semi.?definite|square.root|(?:orthogonal )?projection",
    idempotent=r"(?<!not )idempotent|projection",
    independent=r"full column rank|independent columns",
    invertible=r"invertible|non-?singular",
    orthogonal=r"(?:orthogonal|orthonormal)(?! (?:to|projection|columns|complement))",
    orthonormal=r"orthonormal columns",
    diagonal=r"(?<!the )(?<!off-)diagonal(?! (?:entr|elem))",
    positive=r"(?<!semi-)positive(?!.(?:semi|def))|weights?",
    square=r"square(?! root)",
    matrix=r"matri(?:x|ces)",
    vector=r"vectors?|contrast",
    scalar=r"scalars?|(?:real )?numbers?|real|constants?(?! (?:\S+ )?(?:matri|vector))",
    share=r"fraction|proportion|share|probability",
    random=r"(?<!non-)(?<!non )random(?! sampl)",
    fixed=r"fixed|constants?|non-?random|non-?stochastic|known|arbitrary|any|deterministic|conformable",
    special=r"eigen\w+|null space|kernel|unit (?:vector|length|norm)|sum(?:ming|s)? to (?:one|1|zero)|"
    r"(?:orthogonal|perpendicular) to|(?:column space|span) of",
    arbitrary=r"arbitrary|any (?:other )?(?:\S+ )?(?:vector|scalar|number|matrix)|candidate|trial",
    estimator=r"estimat(?:or|e)s?|competitor",
)

# The phrases that name a quantity of the vocabulary.
NAMES = _table(
    free=r"Hessian(?: matrix)?",
    hat_matrix=r"hat matrix|hat-matrix",
    residual_maker=r"residual.maker(?: matrix)?|annihilator(?: matrix)?",
    centering=r"(?:cente?ring|demeaning) matrix",
    all_ones=r"matrix of (?:all )?(?:ones|1'?s)|all.ones matrix",
    ones=r"(?:vector|column) of (?:\S+ )?(?:ones|1'?s)|(?:all.)?ones vector",
    residuals=r"residuals?(?: vector)?|vector of residuals",
    fitted=r"fitted (?:values?|vector)",
    ss_residual=r"(?:residual|error) sum of squares|sum of (?:the )?squared (?:residuals|errors)|"
    r"unexplained (?:variation|variability|sum of squares)",
    ss_regression=r"(?:regression|explained|model) sum of squares|explained (?:variation|variability)",
    ss_total=r"total sum of squares",
    f_statistic=r"(?:overall|global|ANOVA) (?:⟦F⟧|F).statistic(?: of the regression)?",
    ml_variance=r"(?:maximum.likelihood|ML) estimat(?:or|e)|MLE",
    s_squared=r"unbiased estimat(?:or|e)",
    epsilon=r"(?:errors?|disturbances?)(?: terms?| vector)?",
    correlation=r"(?:sample )?correlation(?: coefficient)?",
    beta_hat=r"(?:OLS|(?<!weighted )(?<!ized )(?<!ised )(?<!stage )(?<!restricted )(?<!constrained )least.squares) "
    r"(?:estimat(?:or|e)|solution|coefficient vector)",
    ridge=r"ridge(?: regression)? (?:estimat(?:or|e)|solution)",
    gls=r"(?:GLS|WLS|(?:generali[sz]ed|weighted) least.squares)(?: \(\w+\))? (?:estimat(?:or|e)|solution)",
    iv=r"(?:IV|2SLS|instrumental.variables?|two.stage least.squares)(?: \(\w+\))? estimat(?:or|e)",
)
