"""Standard errors that allow each error its own variance: the sandwich estimate, with no small-sample factor (HC0)."""

from __future__ import annotations

from betahat.data import vectors
from betahat.data.fitting import Fit
from betahat.data.precision import results, root
from betahat.data.products import combinations, inner_products
from betahat.data.solution import solve
from betahat.precision import working
from betahat.rounding import Number


def robust_variances(fit: Fit) -> tuple[tuple[Number, ...], tuple[Number, ...]]:
    """The diagonal of (X'WX)⁻¹(Σ wᵢ²eᵢ²xᵢxᵢ')(X'WX)⁻¹, and its roots.

    Each entry is summed as the squares of (X'WX)⁻¹xᵢwᵢeᵢ, so nothing cancels.
    """
    solution = solve(fit.design)
    totals = [0] * fit.p
    with working(solution.bits):
        for block in fit.design.sample.blocks:
            X, y, weights = fit.design.columns(block)
            residuals = vectors.subtract(y, solution.fitted(X))
            scores = residuals if weights is None else vectors.multiply(weights, residuals)
            for place, row in enumerate(combinations(solution.inverse, X)):
                influence = [vectors.multiply(row, scores)]
                totals[place] += inner_products(influence, influence)[0][0]
        return results(totals), results(map(root, totals))
