"""Dummy variables, alone and in interactions. Each topic sets up a small model of its own, whatever the course's."""

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import SPHERICAL, error_covariance
from betahat.lessons.topic import lesson
from betahat.model import (
    Cov,
    Dummy,
    Equal,
    Expr,
    Greater,
    LinearModel,
    Named,
    PositiveDefinite,
    Regression,
    Var,
    Variable,
    column_of,
    plus,
)
from betahat.model.assumptions import FULL_RANK
from betahat.rewrite import Chain, Topic, say

_GENERIC = LinearModel()
y, i, n = _GENERIC.y, _GENERIC.i, _GENERIC.n
d = Dummy("d", n)
LEVELS = (0, 1)
ANY_SIZE = {"n": None, "k": None}


class _Model:
    """The regression of y on an intercept and some terms, each written for observation i."""

    def __init__(self, *terms: Expr) -> None:
        self.terms, self.fit = terms, Regression(y, [1, *(column_of(term, i, n) for term in terms)])
        X, self.beta = self.fit.X, Variable("beta", self.fit.p, 1, self.fit.labels)
        self.error = Named(y - X * self.beta, "epsilon").at(i)
        self.equation = Assume(Equal(y.at(i), plus(*self.line(self.beta), self.error)))
        rank = next(fact for fact in _GENERIC.assumptions if fact.name == FULL_RANK)
        self.facts = [d, PositiveDefinite(X.T * X, name=rank.name, words=rank.words)]

    def line(self, coefficients: Expr) -> list[Expr]:
        return [coefficients.at(1), *(coefficients.at(place) * term for place, term in enumerate(self.terms, 2))]

    def residual(self, coefficients: Expr) -> Expr:
        return plus(y.at(i), *(-term for term in self.line(coefficients)))


def _two_groups(*variables: Expr) -> Items:
    yield (
        "A sum over one group is a sum over all, with the dummy or its complement as a factor. The sizes and the "
        "means are"
    )
    yield Define(d.n0, d.n1)
    for values in variables:
        yield Define(*(d.mean(values, level) for level in LEVELS))
    yield "Both groups must occur:"
    yield Assume(*d.assumptions[:3])


@lesson("dummies", "Dummy variables", place=60, after=["ols-scalar", "variance"], needs=SPHERICAL | ANY_SIZE)
def dummies(m: LinearModel) -> Items:
    """The coefficient of a 0/1 variable is a difference of two group means."""
    model = _Model(d.at(i))
    base, step = model.fit.estimate(0), model.fit.estimate(1)
    means = [d.mean(y, level) for level in LEVELS]
    intercept = Chain(base, None, model.facts).becomes(means[0], "The fitted value of the base group.")
    slope = Chain(step, None, model.facts).becomes(means[1] - means[0], "Subtract the two fitted values.")

    yield say(
        "A category enters a regression as a dummy variable: {} is 1 in one group, and 0 in the other, the base. "
        "Take it as the only predictor:",
        d.at(i),
    )
    yield model.equation
    yield from _two_groups(y)
    yield Theorem(
        "The intercept is the mean of the base group, and the slope is the difference of the group means:",
        intercept,
        slope,
    )
    yield (
        "By the normal equations the residuals add up to zero, and so do their products with the dummy. "
        "So they add up to zero within each group."
    )
    for level, height in enumerate((base, base + step)):
        yield (
            Chain(0, None, model.facts)
            .becomes(d.sum(model.residual(model.fit.beta_hat), level), "The residuals of one group.")
            .becomes(d.sum(y.at(i) - height, level), say("In the terms that count, {} is {}.", d.at(i), level))
            .becomes(d.count(level) * (means[level] - height), "Sum term by term.")
        )
    yield "So the fitted value of each group is its mean."
    yield Result(intercept, slope)

    yield Heading("The two-sample t test")
    spread = (
        Chain(Var(step), None, [*model.facts, error_covariance(_GENERIC)])
        .use(slope, reason="From above.")
        .becomes(Var(means[1]) + Var(means[0]) - 2 * Cov(means[1], means[0]), "The variance of a difference.")
        .merge()
        .becomes(Var(means[1]) + Var(means[0]), "The groups share no observation.")
        .work_out(Var(means[1]), Var(means[0]), reason="The variance of a mean.")
        .factor(m.sigma**2)
    )
    yield "The variance of the slope is that of a difference of two means."
    yield spread
    yield Result(spread)
    yield say(
        "The residuals are the deviations from the group means, so their mean square is the pooled variance. "
        "The test of this slope in {} is therefore the two-sample t test.",
        Topic("t-test"),
    )

    yield Heading("Other predictors, and more groups")
    yield (
        "Beside a numerical predictor, a dummy gives the groups parallel lines. Its coefficient is then the gap "
        "between the groups at equal values of that predictor."
    )
    yield pictures.dummies(m)
    yield say(
        "A second dummy {} for the base group would add nothing: the two add up to the intercept's column, so the "
        "columns would be dependent. This is the dummy variable trap. With any number of groups, leave out the dummy "
        "of one, and each coefficient compares a group with that base. Or leave out the intercept, as in {}.",
        *(1 - d.at(i), Topic("one-way-anova")),
    )
    return slope.result


@lesson("interactions", "Interactions", place=62, after=["dummies"], needs=ANY_SIZE)
def interactions(m: LinearModel) -> Items:
    """A product with a dummy gives each group its own slope."""
    x = Variable("x", n)
    model = _Model(x.at(i), d.at(i), d.at(i) * x.at(i))
    beta = [model.beta.at(place) for place in range(1, 5)]
    yield say(
        "A dummy {} shifts a line. Its product with the predictor {}, an interaction, also tilts it:", d.at(i), x.at(i)
    )
    by_group = plus(beta[0], beta[2] * d.at(i), (beta[1] + beta[3] * d.at(i)) * x.at(i), model.error)
    yield model.equation
    yield Chain(y.at(i)).becomes(by_group, say("Gather the terms in {}.", x.at(i)))
    yield say(
        "So the effect of the predictor depends on the group: the slope is {} in the base group, and {} in the other. "
        "And {} is now the gap between the lines only where the predictor is zero.",
        *(beta[1], beta[1] + beta[3], beta[2]),
    )
    yield pictures.interactions(m, slopes=(beta[1], beta[1] + beta[3]))
    yield Heading("Two separate fits")
    slopes = yield from _separate_fits(model, x)
    yield say(
        "One regression thus holds both lines, and can compare them. A t test of {} asks whether they are parallel, "
        "and the F test of {}, dropping {} too, whether they are one line. Both take the error variance to be the "
        "same in the two groups.",
        *(beta[3], Topic("nested-f"), beta[2]),
    )
    return slopes[1].result - slopes[0].result


def _lines(coefficients: Expr) -> list[tuple[Expr, Expr]]:
    """The intercept and the slope of each group."""
    first, second, shift, tilt = (coefficients.at(place) for place in range(1, 5))
    return [(first, second), (first + shift, second + tilt)]


def _separate_fits(model: _Model, x: Expr) -> Items:
    b = Variable("beta_tilde", model.fit.p, 1, model.fit.labels)  # The usual candidate is d in some books.
    deviations = [[values.at(i) - d.mean(values, level) for values in (x, y)] for level in LEVELS]
    squares = [d.sum(dx**2, level) for level, (dx, _) in enumerate(deviations)]
    varies = [Greater(square, 0) for square in squares]
    slopes, intercepts = [], []
    for level, (intercept, slope) in enumerate(_lines(model.fit.beta_hat)):
        (dx, dy), reason = deviations[level], "The least-squares line of one group."
        slopes.append(Chain(slope, None, model.facts).becomes(d.sum(dx * dy, level) / squares[level], reason))
        intercepts.append(
            Chain(intercept, None, model.facts).becomes(d.mean(y, level) - slope * d.mean(x, level), reason)
        )

    yield from _two_groups(x, y)
    yield "And the predictor must vary within each:"
    yield Assume(*varies)
    yield Theorem("Least squares fits each group the line that it would have alone. The two slopes are", *slopes)
    yield say("For any coefficients {}, split the sum of squares by group, and substitute the value of the dummy.", b)
    parts = (d.sum(plus(y.at(i), -a, -(c * x.at(i))) ** 2, level) for level, (a, c) in enumerate(_lines(b)))
    yield Chain(_GENERIC.sum(model.residual(b) ** 2), None, [d]).becomes(
        plus(*parts), "Each observation is in one group."
    )
    yield say(
        "The line of one group can be chosen freely, whatever that of the other. So each sum is minimised by itself, "
        "as in {}: each line has its group's slope, and passes through its group's means.",
        Topic("ols-scalar"),
    )
    yield from intercepts
    yield Result(*slopes)
    return slopes
