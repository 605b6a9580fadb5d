"""The matrix algebra that the course uses, on small examples."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading
from betahat.lessons.topic import lesson
from betahat.model import Blocks, Expr, Eye, LinearModel, Named, Node, Norm, Plus, Times, blocks, is_scalar
from betahat.model.views import Multiplied
from betahat.proof import evaluate
from betahat.rewrite import Chain, Dimensions, Known, rule, say
from betahat.rewrite import rules as r


@rule("Multiply each row by each column.", routine=False)
def rows_by_columns(node: Expr, known: Known) -> Expr | None:
    """A product of two matrices of numbers, with every multiplication still to be done."""
    if not isinstance(node, Times) or len(node.args) != 2 or not all(isinstance(part, Blocks) for part in node.args):
        return None
    rows, columns = node.args[0].grid, [*zip(*node.args[1].grid, strict=True)]
    grid = [[Plus(*map(Multiplied, row, column)) for column in columns] for row in rows]
    return grid[0][0] if is_scalar(node) else blocks(grid)


@rule("Do the arithmetic.")
def arithmetic(node: Expr, known: Known) -> Expr | None:
    return evaluate(node, {}).to_sympy() if isinstance(node, Node) and is_scalar(node) and not node.free else None


def _numbers(start: Expr, *names: Expr) -> Chain:
    return Chain(start).unfold(*names, reason="Write out the entries.")


@lesson("matrix-primer", "A primer on matrices", place=1)
def matrix_primer(m: LinearModel) -> Items:
    """Sums, products, transposes and inverses, on small examples."""
    A, G = Named(blocks([[2, 1], [5, 3]]), "A"), Named(blocks([[1, 0], [-2, 4]]), "G")
    Z, c = Named(blocks([[1, 4], [1, -2], [1, 3]]), "Z"), Named(blocks([[2], [3]]), "c")
    yield "A matrix is a table of numbers, a vector is a matrix with one column, and a scalar is a single number."
    yield Define(A, G, Z, c)
    yield say(
        "Dimensions give the rows first: {} is {} and {} is {}. So do subscripts: {}.",
        *(Z, Dimensions(Z), c, Dimensions(c), (Z.at(2, 2), "=", Z.definition.grid[1][1])),
    )

    yield Heading("Sums and multiples")
    yield "Matrices of the same size are added entry by entry, and a scalar multiplies every entry."
    yield _numbers(A + G, A, G).apply(r.multiply_blocks).apply(arithmetic)
    yield _numbers(3 * A, A).apply(r.scale_blocks)

    yield Heading("Products")
    yield say(
        "A product exists if the first factor has as many columns as the second has rows. "
        "So {} exists and is {}, but these two factors in the other order have no product.",
        *(Z * c, Dimensions(Z * c)),
    )
    yield _numbers(Z * c, Z, c).apply(rows_by_columns).apply(arithmetic)
    yield "Even where both orders exist, they usually differ."
    for product in (A * G, G * A):
        yield _numbers(product, A, G).apply(r.multiply_blocks, arithmetic, reason="Multiply each row by each column.")

    yield Heading("The transpose")
    yield "Transposing turns rows into columns. A matrix that equals its transpose is symmetric."
    yield _numbers(Z.T, Z).apply(r.multiply_blocks)
    yield say(
        "The transpose of a product is the product of the transposes in reverse order, {}. "
        "A vector's transpose times the vector is the sum of its squares, its squared length {}.",
        *(((Z * c).T, "=", c.T * Z.T), Norm(c) ** 2),
    )
    yield _numbers(c.T * c, c).apply(r.multiply_blocks, at=c.definition.T).apply(rows_by_columns).apply(arithmetic)

    yield Heading("The identity and the inverse")
    yield say(
        "The identity matrix {} has ones on its diagonal and zeros elsewhere, and it changes nothing: {}. "
        "The inverse of a square matrix is the matrix whose product with it is the identity. "
        "It exists unless the determinant is zero.",
        *(Eye(2), (Eye(2) * A, "=", A)),
    )
    inverse = _numbers(A.inv(), A).apply(r.inverse_2x2).apply(arithmetic, r.scale_blocks, r.drop_identities)
    yield inverse
    yield "Multiply back, as a check."
    yield (
        Chain(A.inv() * A)
        .use(inverse, (A, "=", A.definition), reason="Write out the entries.")
        .apply(rows_by_columns)
        .apply(arithmetic)
    )

    yield Heading("The trace")
    yield say(
        "The trace of a square matrix is the sum of its diagonal, so {}. "
        "The trace of a product is unchanged by a cyclic permutation of its factors: {}.",
        *((A.trace(), "=", evaluate(A.trace(), {}).to_sympy()), ((A * G).trace(), "=", (G * A).trace())),
    )
