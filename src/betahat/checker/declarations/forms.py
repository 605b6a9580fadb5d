"""The forms of a declaration, and the words that each can take."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field
from enum import Enum

from betahat.checker.formulas.lines import Role
from betahat.reader import Span
from betahat.reader import syntax as s

CUTS = ("problem", "section", "subsection")
BEGIN_PASSAGE, END_PASSAGE, SKIP_ALL = "begin passage", "end passage", "skip all"
SHAPES = ("matrix", "square", "vector", "row vector", "scalar", "count")
OF_SQUARE = ("symmetric", "idempotent", "invertible", "positive definite", "semidefinite", "orthogonal", "diagonal")
OF_LAW = ("random", "fixed", "normal", "jointly normal", "iid", "independent", "uncorrelated", "unbiased")
OF_VALUES = (
    *("orthonormal columns", "full column rank", "full row rank", "indicator"),
    *("positive", "nonzero", "binary", "descending"),
)
PROPERTIES = (*SHAPES, *OF_SQUARE, *OF_LAW, *OF_VALUES, "arbitrary", "unknown")

# What `model:` can say. Each answers one question, for the whole problem.
CHOICES: dict[str, tuple[str, object]] = {
    "regression": ("regression", True),
    "none": ("regression", False),
    "not stated": ("regression", None),  # Then only its formulas can show that it is one.
    "intercept": ("intercept", True),
    "no intercept": ("intercept", False),
    "coefficients from 0": ("first", 0),
    "coefficients from 1": ("first", 1),
    "observation first": ("order", "observation"),
    "predictor first": ("order", "predictor"),
    "several predictors": ("design", None),
    "fixed regressors": ("regressors", "fixed"),
    "random regressors": ("regressors", "random"),
    "endogenous regressors": ("regressors", "endogenous"),
}
METHODS = ("least squares", "ridge", "weights", "instruments", "restrictions", "likelihood", "omitted variables")
# These hold from their place on.
HYPOTHESES = (
    *("mean-zero errors", "homoskedastic errors", "heteroskedastic errors", "uncorrelated errors", "correlated errors"),
    *("normal errors", "full rank", "centred predictors", "centred response", "orthonormal design", "zero slopes"),
    *("iid rows", "stationary"),
)
OF_FIT = (
    *("coefficients", "slope", "intercept", "fitted values", "residuals", "hat matrix", "residual maker", "leverage"),
    *(
        "residual sum of squares",
        "regression sum of squares",
        "total sum of squares",
        "R squared",
        "adjusted R squared",
    ),
    *("residual variance", "ML variance", "residual standard error", "degrees of freedom", "F statistic"),
)
OF_SAMPLE = ("mean", "sample variance", "sample deviation", "sample covariance", "sample correlation", "count", "share")
OF_MODEL = (
    "errors",
    "ridge estimator",
    "GLS estimator",
    "IV estimator",
    "log-likelihood",
    "error variance",
    "t statistic",
)
DECOMPOSITIONS = {"SVD": "SVD", "QR": "QR", "eigendecomposition": "Eigen"}
CONSTANTS = ("ones", "matrix of ones", "centring matrix", "unit vector")
OF_EIGEN = ("eigenvalues", "ordered eigenvalues", "eigenvalue", "eigenvector", "unit eigenvector")
QUANTITIES = (*OF_FIT, *OF_SAMPLE, *OF_MODEL, *CONSTANTS, *OF_EIGEN, "singular values", "projection")
# A name with an index is a family of these.
INDEXED = ("leverage", "mean", "unit vector", *OF_EIGEN, "singular values")


class Subject(Enum):
    """What a set-up can be about."""

    ERRORS = "errors"
    REGRESSORS = "regressors"
    COLUMNS = "columns"  # What the design is made of, which bears on its rank.
    INTERCEPT = "intercept"
    SAMPLE = "sample"
    FIT = "fit"
    MODEL = "model"
    LETTERS = "letters"  # Whatever its subject, it may change what they mean.


@dataclass(frozen=True)
class Declaration:
    """`span` is the comment, or the words that proposed it. One that is `supposed` holds until `end`."""

    _: KW_ONLY
    span: Span = field(compare=False)
    text: str = field(default="", compare=False)
    note: str = ""
    supposed: bool = False
    worded: bool = False


@dataclass(frozen=True)
class Marker(Declaration):
    """`word` is problem, section, subsection, end, solve, or one of those of a passage."""

    word: str


@dataclass(frozen=True)
class Respelling(Declaration):
    written: s.Node
    meant: s.Node


@dataclass(frozen=True)
class ForNextFormula(Declaration):
    """The role of the next formula, and its left side if that is missing."""

    role: Role
    left: s.Node | None = None


@dataclass(frozen=True)
class Stated(Declaration):
    """A formula of the declaration's own."""

    role: Role
    statements: tuple[s.Statement, ...]


@dataclass(frozen=True)
class Described(Declaration):
    """Without a shape, `symbols` may be formulas. They may be the unknowns that an equation is `solved` for.

    Or they are the parts of a matrix that is `factored` by a method.
    """

    symbols: tuple[s.Node, ...]
    shape: tuple[s.Node, s.Node] | None
    properties: frozenset[str]
    solved: s.Statement | None = None
    factored: tuple[str, s.Node] | None = None


@dataclass(frozen=True)
class Quantity:
    """`name` of `of` on `on`. Without those it is the model's. `part` is the regressor whose coefficient is meant."""

    name: str
    of: tuple[s.Node, ...] = ()
    on: tuple[s.Node, ...] = ()
    part: s.Node | None = None
    without: s.Node | None = None
    where: s.Statement | None = None
    weights: s.Node | None = None
    penalty: s.Node | None = None
    instruments: tuple[s.Node, ...] = ()
    restriction: s.Statement | None = None
    size: s.Node | None = None


@dataclass(frozen=True)
class Meaning(Declaration):
    symbol: s.Node
    value: s.Node | Quantity


@dataclass(frozen=True)
class Model(Declaration):
    """`choices` are answers to questions, and `words` are methods and hypotheses."""

    choices: tuple[tuple[str, object], ...]
    words: tuple[str, ...]


@dataclass(frozen=True)
class Unread(Declaration):
    """The words in `note`, or a `formula` that is assumed, set something up that was not understood."""

    subject: Subject
    formula: bool = False


@dataclass(frozen=True)
class Faulty(Declaration):
    cause: str
