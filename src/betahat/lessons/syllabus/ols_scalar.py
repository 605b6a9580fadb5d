"""Least squares without matrices: partial derivatives, and the normal equations solved by hand."""

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.syllabus.ols import candidate
from betahat.lessons.syllabus.ols_simple import shortcut
from betahat.lessons.topic import lesson, recalled
from betahat.model import Determinant, Expr, LinearModel, Over, blocks, gradient, plus, replace, written
from betahat.model.views import Applied
from betahat.rewrite import Chain, Solving, Topic, say
from betahat.rewrite import rules as r


def _coefficients(m: LinearModel) -> list[Expr]:
    return [candidate(m).at(place) for place in range(1, m.p + 1)]


def _criterion(m: LinearModel) -> Expr:
    b = _coefficients(m)
    line = [*b[: m.intercept], *(slope * m.x(m.i, j) for j, slope in enumerate(b[m.intercept :], 1))]
    return Applied(m.sum(plus(m.y.at(m.i), *(-term for term in line)) ** 2), "criterion", *b)


@recalled
def _partial(m: LinearModel, j: int) -> Chain:
    """By coefficient j, of which the intercept is number 0."""
    S = _criterion(m)
    return (
        Chain(gradient(S, candidate(m).at(j + m.intercept)), m)
        .unfold(S)
        .apply(r.differentiate, r.scalars_first)
        .merge("The chain rule, on each term.")
    )


@recalled
def _normal_equation(m: LinearModel, j: int) -> Solving:
    at_estimates = replace(_partial(m, j).result, {candidate(m): m.beta_hat})
    return (
        Solving(at_estimates, 0, m, reason="The derivative is zero at the estimates.")
        .divide(-2)
        .apply(r.distribute, r.split_sum, r.pull_constants, r.sum_of_constant)
        .merge(say("Divide by {}, and sum term by term.", written(-2)))
    )


@recalled
def _intercept(m: LinearModel) -> Solving:
    in_means = _normal_equation(m, 0).apply(r.sum_as_mean, r.scalars_first, routine=False)
    return in_means.divide(m.n).isolate(m.estimate(0)).merge(say("Divide by {} and rearrange.", m.n))


@recalled
def _centred_equation(m: LinearModel, j: int) -> Solving:
    """Equation j without the intercept, in centred sums."""
    predictors = range(1, m.k + 1)
    short = [shortcut(m, centred) for centred in (m.s_xy(j), *(m.s_xx(*sorted((j, l))) for l in predictors))]
    return (
        _normal_equation(m, j)
        .apply(r.sum_as_mean, r.scalars_first)
        .use(_intercept(m))
        .merge("Substitute for the intercept.")
        .apply(r.distribute)
        .factor_each(*map(m.estimate, predictors))
        .merge()
        .use(*short, backwards=True)
    )


def _solved_for_slope(m: LinearModel, equation: Solving, divisor: Expr) -> Solving:
    return equation.isolate(m.estimate(1)).divide(divisor).merge("Solve for the slope.")


@lesson("ols-scalar", "The least-squares line by partial derivatives", place=22, needs={"k": 1, "intercept": True})
def ols_scalar(m: LinearModel) -> Items:
    """The slope and the intercept without matrices."""
    intercept, slope = _intercept(m), _solved_for_slope(m, _centred_equation(m, 1), m.s_xx())
    yield "The least-squares line minimises the sum of the squared vertical distances from the points to the line,"
    yield Define(_criterion(m))
    yield pictures.fitted_line(m)
    yield "Write the sums of squares and products about the means as"
    yield Define(m.s_xx(), m.s_xy())
    yield Theorem("If the predictor takes at least two values, the minimum is at", slope, intercept)
    yield "Differentiate with respect to each coefficient in turn."
    yield _partial(m, 0)
    yield _partial(m, 1)

    yield Heading("The intercept")
    yield say(
        "Setting both derivatives to zero at {} and {} gives the normal equations. The first gives the intercept.",
        *(m.estimate(0), m.estimate(1)),
    )
    yield intercept

    yield Heading("The slope")
    yield "Eliminate the intercept from the second."
    yield slope
    yield say("The sum of squares is convex, as {} shows, so this solution is its minimum.", Topic("ols"))
    yield Result(slope, intercept)
    return blocks([[replace(intercept.result, {m.estimate(1): slope.result})], [slope.result]])


@lesson("ols-origin", "The line through the origin", place=23, needs={"k": 1, "intercept": False})
def ols_origin(m: LinearModel) -> Items:
    """The slope when there is no intercept."""
    derivative = _partial(m, 1)
    slope = _solved_for_slope(m, _normal_equation(m, 1), m.sum(m.x(m.i) ** 2))
    yield "A line that is forced through the origin has one coefficient, chosen to minimise"
    yield Define(_criterion(m))
    yield Theorem("Unless the predictor is zero throughout, the minimum is at", slope)
    yield "Differentiate."
    yield derivative
    yield say("The estimate {} makes this zero.", m.estimate(1))
    yield slope
    yield "It is a minimum, because the second derivative is positive."
    yield (
        Chain(gradient(derivative.start, _coefficients(m)[0]), m)
        .use(derivative, reason="Use the first derivative.")
        .apply(r.differentiate)
        .becomes(0, "The predictor is not zero throughout.", ">")
    )
    yield Result(slope)
    yield "The sums are not centred, and the line need not pass through the point of means."
    return slope.result


@lesson("ols-closed-form", "Closed forms for several predictors", place=24, needs={"k": (2, 3)})
def ols_closed_form(m: LinearModel) -> Items:
    """Every estimate in sums of squares and products, for two or three predictors."""
    predictors = range(1, m.k + 1)
    equations = [(_centred_equation if m.intercept else _normal_equation)(m, j) for j in predictors]
    system = Solving.together(equations, [m.estimate(j) for j in predictors], reason="One row for each slope.")
    yield f"With {('two', 'three')[m.k - 2]} predictors the estimates minimise"
    yield Define(_criterion(m))
    if m.intercept:
        yield "The answer is in sums of squares and products about the means, such as"
        yield Define(m.s_xx(1, 2), m.s_xy(1))
    yield Theorem("The slopes solve the linear system", system)
    if m.intercept:
        yield "Set each partial derivative to zero. The one for the intercept gives it in terms of the slopes."
        yield _intercept(m)
        yield "Eliminating the intercept from the equation for the first slope centres every sum."
    else:
        yield "Set each partial derivative to zero. For the first slope,"
    yield equations[0]
    yield "This is the first row of the system, and each other slope gives its row in the same way."

    yield Heading("Cramer's rule")
    matrix, right = system.sides[0].args[0], system.sides[1]
    D = m.named("D", Determinant(matrix))
    yield "The determinant of the system is"
    yield Chain(D, m).unfold(D).apply(r.expand_determinant)
    yield "Full rank keeps it from being zero. For each slope, replace that slope's column by the right-hand side."
    ratios, slopes = [], []
    for j in predictors:
        grid = [[*row[: j - 1], value, *row[j:]] for row, value in zip(matrix.grid, right.operands, strict=True)]
        ratios.append(Chain(m.estimate(j), m).becomes(Over(1, D) * Determinant(blocks(grid)), "Cramer's rule."))
        slopes.append(ratios[-1].apply(r.expand_determinant))
    yield from slopes
    yield Result(*(slopes if m.k == 2 else ratios), *([_intercept(m)] if m.intercept else []))
    constant = [Chain(_intercept(m).result, m).use(*slopes)] if m.intercept else []
    return blocks([[chain.result] for chain in (*constant, *slopes)])
