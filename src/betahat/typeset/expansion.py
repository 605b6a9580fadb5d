"""One model in every view, from the compact form down to the equation of each observation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import sympy as sp

from betahat.errors import BetahatError, unknown
from betahat.model import Column, Expr, LinearModel, Zeros, shape
from betahat.model.assumptions import ERROR_COVARIANCE, MEAN_ZERO_ERRORS
from betahat.model.views import Dot, Sized, WrittenOut
from betahat.typeset.document import Block, Display, Displayed, Paragraph, System, prose
from betahat.typeset.layout.displays import observation
from betahat.typeset.printing.assumptions import phrase
from betahat.typeset.statements import Conditional, Distribution, Relation, Size, Span, equal

VIEWS = ("compact", "matrices", "product", "equations", "observation", "dot", "sums")
_MOST_IN_A_MATRIX, _MOST_TERMS, _MOST_EQUATIONS, _MOST_RESPONSES, _MOST_CELLS = 8, 20, 1000, 4, 20_000


@dataclass(frozen=True)
class Expansion(Displayed):
    model: LinearModel
    views: tuple[str, ...]
    observation: Expr | int
    dimensions: bool
    most: int | None
    title = "The linear model"

    def blocks(self) -> list[Block]:
        return [block for view in self.views for block in _VIEWS[view](self)]

    def _sized(self, value: Expr) -> Expr:
        return Sized(value) if self.dimensions else value

    def _out(self, value: Expr, terms: bool = False) -> Expr:
        return self._sized(WrittenOut(value, self.most or _MOST_IN_A_MATRIX, terms))

    def _responses(self) -> list[int]:
        count = int(self.model.q)
        return [*range(1, count + 1)] if count <= max(_MOST_RESPONSES, self.most or 0) else [1, count]

    def _compact(self) -> Iterator[Block]:
        m = self.model
        y, X, beta, epsilon = map(self._sized, (m.y, m.X, m.beta, m.epsilon))
        errors = [phrase(fact, m)[0] for fact in m.assumptions if fact.name in (MEAN_ZERO_ERRORS, ERROR_COVARIANCE)]
        if m.errors == "normal" and len(errors) == 2:
            subject = m.epsilon if m.regressors == "fixed" else Conditional(m.epsilon, m.X)
            errors = [Relation(subject, "~", Distribution("N", Zeros(m.n), m.covariance))]
        yield Paragraph("In matrix form, the model is")
        yield Display(equal(y, X * beta + epsilon), *errors, end=",")
        sizes = [prose("{} is {}", part, Size(*shape(part))) for part in (m.X, m.beta)]
        yield prose("where {} and {} are {}, {} and {}.", m.y, m.epsilon, Size(*shape(m.y)), *sizes)

    def _matrices(self) -> Iterator[Block]:
        m = self.model
        y, X, beta, epsilon = map(self._out, (m.y, m.X, m.beta, m.epsilon))
        ones = "; the column of ones carries the intercept" if m.intercept else ""
        yield Paragraph(f"Written out, each row belongs to one observation{ones}:")
        yield Display(equal(y, X * beta + epsilon), end=".")

    def _product(self) -> Iterator[Block]:
        m = self.model
        which = "" if m.q == 1 else "a column of "
        yield prose("Each entry of {} is a row of {} times {}{}:", m.X * m.beta, m.X, which, m.beta)
        yield Display(equal(m.X * m.beta, self._out(m.X * m.beta, terms=True)), end=".")

    def _equations(self) -> Iterator[Block]:
        m = self.model
        each = "" if m.q == 1 else " and response"
        yield Paragraph(f"Adding the errors gives one equation for each observation{each}:")
        most = self.most or _MOST_EQUATIONS
        for response in self._responses():
            yield System(m.equations(response), most, terms=max(self.most or _MOST_TERMS, len(m.names)))

    def _observation(self) -> Iterator[Block]:
        m, i = self.model, self.observation
        yield prose("For observation {},", i if i != m.i else Span(i, 1, m.n) if m.n != 1 and m.n != 2 else i)
        for response in self._responses():
            spelled = observation(m, i, response, max(self.most or _MOST_TERMS, len(m.names)))
            summed = [] if m.names or m.k in (0, 1) else [observation(m, i, response).sides[1]]
            yield Display(equal(*spelled.sides, *summed), end=".")

    def _dot(self) -> Iterator[Block]:
        m, i, most = self.model, self.observation, self.most or _MOST_IN_A_MATRIX
        yield prose("The same is a dot product of row {} of {}, written {}, with the coefficients:", i, m.X, m.row(i))
        for response in self._responses():
            beta, error = m.beta if m.q == 1 else Column(m.beta, response), m.epsilon.at(i, response)
            pairs = Dot(WrittenOut(m.row(i), most), WrittenOut(beta, most))
            yield Display(equal(m.y.at(i, response), m.row(i).T * beta + error, pairs + error), end=".")

    def _sums(self) -> Iterator[Block]:
        m = self.model
        left = m.X.T * m.W if m.weighted else m.X.T
        yield prose("The normal equations {} are made of sums:", equal(left * m.X * m.beta_hat, left * m.y))
        yield Display(*(equal(product, self._out(product)) for product in (left * m.X, left * m.y)), end=".")


_VIEWS: dict[str, Callable[[Expansion], Iterator[Block]]] = {view: getattr(Expansion, f"_{view}") for view in VIEWS}


def expand(
    model: LinearModel,
    views: Iterable[str] | str | None = None,
    *,
    observation: Expr | int | None = None,
    dimensions: bool = False,
    most: int | None = None,
) -> Expansion:
    """The model in the chosen views: compact, matrices, product, equations, observation, dot and sums.

    `observation` is a number or a symbol. `dimensions` labels each matrix. Dots stand for the middle of anything longer
    than `most`; by default, of a matrix past 8 rows or columns, an equation past 20 terms and a system past 1000.
    """
    if not isinstance(model, LinearModel):
        raise BetahatError(f"expand takes a LinearModel, not {type(model).__name__}")
    chosen = VIEWS[:-1] if views is None else (views,) if isinstance(views, str) else tuple(views)
    for view in chosen:
        if view not in VIEWS:
            raise unknown("view", view, VIEWS)
    if most is not None and most < 3:
        raise BetahatError(f"most must be at least 3, not {most}; the nearest valid choice is 3")
    cells = [min(int(side), most) if side.is_Integer and most else 4 for side in (model.n, model.p, model.q)]
    if {"matrices", "product", "sums"} & set(chosen) and max(cells[:2]) * cells[1] * cells[2] > _MOST_CELLS * 4:
        raise BetahatError(
            f"with most = {most}, the matrices are too large to write out; choose fewer, or the view equations"
        )
    i = model.i if observation is None else observation
    if isinstance(i, bool) or not isinstance(i, (int, sp.Expr)):
        raise BetahatError(f"an observation is a whole number or a SymPy symbol, not {i!r}")
    model.y.at(i)  # Raises if there is no such observation.
    return Expansion(model, chosen, i, dimensions, most)
