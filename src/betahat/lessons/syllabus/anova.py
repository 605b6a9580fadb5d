"""The table of the analysis of variance, in matrix terms."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Cited, Define, Result
from betahat.lessons.syllabus.sums_of_squares import quadratic_forms
from betahat.lessons.topic import lesson, recalled
from betahat.model import Expr, LinearModel, Ones, Trace, subexpressions
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r
from betahat.rewrite.words import listed
from betahat.typeset import Tabular, equal


@recalled
def degrees_of_freedom(m: LinearModel, matrix: Expr) -> Chain:
    chain = Chain(matrix.trace(), m).unfold(m.residual_maker, m.centering).apply(r.split_trace)
    traces = [part for part in subexpressions(chain.result, through_names=False) if isinstance(part, Trace)]
    chain = chain.summary("The trace is linear.")
    return chain.work_out(*traces).apply(r.merge_scalars, r.distribute, r.collect, reason="Simplify.")


@lesson("anova", "The analysis of variance", place=33, after=["sums-of-squares"], spare=1)
def anova(m: LinearModel) -> Items:
    """Degrees of freedom, mean squares and F, in one table."""
    forms = quadratic_forms(m)
    yield say(
        "In {}, each sum of squares is a quadratic form with an idempotent matrix: {}. Its degrees of freedom are the "
        "rank of that matrix.",
        *(Topic("sums-of-squares"), listed([form.statement for form in forms.values()])),
    )
    if m.intercept:
        yield say("Here {} is the matrix of ones, and {}.", Ones(m.n, m.n), (m.centering, "=", m.centering.definition))
    names = (m.ss_regression, m.ss_residual, m.ss_total)
    matrices = {name: next(iter(forms[name].result.args[1:-1]), m.identity) for name in names}
    idempotent = [(A * A, "=", A) for A in matrices.values()]
    yield Cited("The rank of an idempotent matrix is its trace.", hypotheses=idempotent)
    freedom = {name: degrees_of_freedom(m, A) for name, A in matrices.items()}
    yield from freedom.values()
    yield "A mean square is a sum of squares divided by its degrees of freedom."
    yield Define(m.ms_regression, m.s_squared)

    def row(source: str, name: Expr, *rest: Expr | str) -> list[object]:
        return [source, equal(name, forms[name].result), freedom[name].result, *rest]

    yield Tabular(
        ["Source", "Sum of squares", "Degrees of freedom", "Mean square", m.f_statistic],
        [
            row("Regression", m.ss_regression, m.ms_regression, m.f_statistic.definition),
            row("Residual", m.ss_residual, m.s_squared, ""),
        ],
        align="llccc",
        footer=[row("Total", m.ss_total, "", "")],
    )
    yield say(
        "A large {} is evidence against the hypothesis that every slope is zero. For its distribution, see {}.",
        *(m.f_statistic, Topic("f-test")),
    )
    yield "The coefficient of determination is the proportion of the total that the regression explains."
    share = Chain(m.r_squared, m).unfold(m.r_squared)
    share = share.becomes(
        m.ss_regression / m.ss_total, say("Since {}.", (m.ss_total, "=", m.ss_regression + m.ss_residual))
    )
    yield share
    yield Result(Chain(m.f_statistic, m).unfold(m.f_statistic), share)
    return m.f_statistic.definition
