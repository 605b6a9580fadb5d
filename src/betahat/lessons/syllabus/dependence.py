"""Columns that are linearly dependent, or nearly so."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading
from betahat.lessons.syllabus.primer import arithmetic, rows_by_columns
from betahat.lessons.topic import lesson
from betahat.model import Determinant, Expr, LinearModel, Named, Plus, Variable, blocks, to_sympy
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r

_ROWS = [[1, 1, 3], [1, 2, 5], [1, 3, 7], [1, 4, 9]]


@lesson("linear-dependence", "Linear dependence", place=28, after=["ols"])
def linear_dependence(m: LinearModel) -> Items:
    """Why the estimates are not unique when one column is a combination of the others."""
    Z = Named(blocks(_ROWS), "Z")
    (relation,) = sp.Matrix(_ROWS).nullspace()
    c = Named(blocks((-relation).tolist()), "c")
    yield say(
        "The estimator of {} needs {} to have full column rank: no column may be a linear combination of the others. "
        "In the design below, one is: the combination with coefficients {} is zero.",
        *(Topic("ols"), m.X, c),
    )
    yield Define(Z, c)
    null = (
        Chain(Z * c)
        .unfold(Z, c, reason="Write out the entries.")
        .apply(rows_by_columns)
        .work_out(reason="Do the arithmetic.")
    )
    yield null

    g, t = Variable("g", Z.cols), sp.Symbol("t", real=True)
    yield say("Take any coefficients {} and add any multiple {}. The fitted values do not change.", g, t * c)
    yield Chain(Z * (g + t * c)).apply(r.distribute, r.scalars_first).becomes(Z * g, say("Since {}.", null.statement))
    yield (
        "Infinitely many coefficient vectors fit equally well, so they are not identified. "
        "The formula for the estimator fails too: the matrix to be inverted has determinant zero."
    )
    yield _determinant(Z).apply(r.expand_determinant, arithmetic, reason="Expand the determinant.")

    yield Heading("Near dependence, or multicollinearity")
    h = sp.Symbol("h", positive=True)
    near = Named(blocks([*_ROWS[:-1], [*_ROWS[-1][:-1], Plus(_ROWS[-1][-1], h)]]), "Z_1")
    yield say("Move one entry by a small amount {}.", h)
    yield Define(near)
    yield "The columns are now independent, but only just."
    yield _determinant(near).work_out(reason="Expand the determinant.")
    last = Chain((near.T * near).inv().at(3, 3)).work_out()
    yield say(
        "An inverse divides by the determinant, so its entries grow without bound as {} shrinks: {}. "
        "The estimates are unique, but a small change in the responses can move them a long way.",
        h,
        last.statement,
    )


def _determinant(Z: Expr) -> Chain:
    entries = sp.Matrix([[*map(to_sympy, row)] for row in Z.definition.grid])
    gram = blocks((entries.T * entries).expand().tolist())
    return Chain(Determinant(Z.T * Z)).use(Z.T * Z, gram, reason="Multiply each row by each column.")
