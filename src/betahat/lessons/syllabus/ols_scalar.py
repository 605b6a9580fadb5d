"""Least squares without matrices: partial derivatives, and the normal equations solved by hand."""

from betahat.lessons.derivation import Define, Heading, Items, Result
from betahat.lessons.registry import lesson, recalled
from betahat.lessons.syllabus.ols import candidate
from betahat.lessons.syllabus.ols_simple import shortcut
from betahat.model import Determinant, Expr, LinearModel, Over, blocks, gradient, plus, replace
from betahat.model.views import Applied
from betahat.rewrite import Chain, Solving, say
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
        .unfold(S, routine=True)
        .apply(r.differentiate, r.scalars_first, reason="The chain rule, on each term.")
    )


@recalled
def _normal_equation(m: LinearModel, j: int) -> Solving:
    at_estimates = replace(_partial(m, j).result, {candidate(m): m.beta_hat})
    return (
        Solving(at_estimates, 0, m, reason="The derivative is zero at the estimates.")
        .divide(-2)
        .apply(r.distribute, r.split_sum, r.pull_constants, r.sum_of_constant, reason="Sum term by term.")
    )


@recalled
def _intercept(m: LinearModel) -> Solving:
    return (
        _normal_equation(m, 0).apply(r.sum_as_mean, r.scalars_first, routine=False).divide(m.n).isolate(m.estimate(0))
    )


@recalled
def _centred_equation(m: LinearModel, j: int) -> Solving:
    """Equation j without the intercept, in centred sums."""
    predictors = range(1, m.k + 1)
    equation = (
        _normal_equation(m, j)
        .apply(r.sum_as_mean, r.scalars_first, routine=False)
        .use(_intercept(m), reason="Put in the intercept.")
        .apply(r.distribute)
    )
    short = [shortcut(m, centred) for centred in (m.s_xy(j), *(m.s_xx(*sorted((j, l))) for l in predictors))]
    return equation.factor_each(*map(m.estimate, predictors)).use(*short, backwards=True)


@lesson("ols-scalar", "The least-squares line by partial derivatives", place=22, needs={"k": 1, "intercept": True})
def ols_scalar(m: LinearModel) -> Items:
    """The slope and the intercept without matrices."""
    yield "The least-squares line is the one that minimises"
    yield Define(_criterion(m))
    yield "Differentiate with respect to each coefficient in turn."
    yield _partial(m, 0)
    yield _partial(m, 1)

    yield Heading("The intercept")
    yield say("The estimates {} and {} make both derivatives zero. Take the first.", m.estimate(0), m.estimate(1))
    intercept = _intercept(m)
    yield intercept

    yield Heading("The slope")
    yield "Now take the second, and write its answer in the centred sums"
    yield Define(m.s_xx(), m.s_xy())
    slope = _centred_equation(m, 1).isolate(m.estimate(1), routine=True).divide(m.s_xx(), routine=False)
    yield slope
    yield Result(slope, intercept)
    yield say("The division needs {} to be positive: the predictor must take at least two values.", m.s_xx())
    return blocks([[replace(intercept.result, {m.estimate(1): slope.result})], [slope.result]])


@lesson("ols-origin", "The line through the origin", place=23, needs={"k": 1, "intercept": False})
def ols_origin(m: LinearModel) -> Items:
    """The slope when there is no intercept."""
    squares = m.sum(m.x(m.i) ** 2)
    yield "A line that is forced through the origin has one coefficient, chosen to minimise"
    yield Define(_criterion(m))
    derivative = _partial(m, 1)
    yield derivative
    yield say("The estimate {} makes this zero.", m.estimate(1))
    slope = _normal_equation(m, 1).isolate(m.estimate(1), routine=True).divide(squares, routine=False)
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
    yield f"With {('two', 'three')[m.k - 2]} predictors the estimates minimise"
    yield Define(_criterion(m))
    if m.intercept:
        yield "Set each partial derivative to zero. The one for the intercept gives it in terms of the slopes."
        yield _intercept(m)
        yield "In the one for the first slope, this turns every sum into a centred sum, such as"
        yield Define(m.s_xx(1, 2), m.s_xy(1))
        yield _centred_equation(m, 1)
    else:
        yield "Set each partial derivative to zero. For the first slope,"
        yield _normal_equation(m, 1)

    equations = [(_centred_equation if m.intercept else _normal_equation)(m, j) for j in predictors]
    system = Solving.together(equations, [m.estimate(j) for j in predictors], reason="One row for each slope.")
    yield "The other slopes give equations of the same kind. Together they are a linear system."
    yield system

    yield Heading("Cramer's rule")
    matrix, right = system.sides[0].args[0], system.sides[1]
    D = m.named("D", Determinant(matrix))
    yield "Its determinant is"
    yield Chain(D, m).unfold(D).apply(r.expand_determinant)
    yield "Full rank keeps it from being zero. For each slope, put the right side in that slope's column."
    slopes = []
    for j in predictors:
        grid = [[*row[: j - 1], value, *row[j:]] for row, value in zip(matrix.grid, right.operands, strict=True)]
        cramer = Chain(m.estimate(j), m).becomes(Over(1, D) * Determinant(blocks(grid)), "Cramer's rule.")
        slopes.append(cramer.apply(r.expand_determinant))
        yield slopes[-1]
    if m.intercept:
        yield "The intercept then follows from the slopes."
        yield Result(_intercept(m))
    constant = [Chain(_intercept(m).result, m).use(*slopes)] if m.intercept else []
    return blocks([[chain.result] for chain in (*constant, *slopes)])
