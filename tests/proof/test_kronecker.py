"""Kronecker products, vec and rank: each identity beside a near miss."""

import pickle

import numpy as np
import pytest
import sympy as sp

import betahat as bh
from betahat.model import Determinant as det
from betahat.model import Differ, Equal, Eye, HasCovariance, HasMean, Nonsingular, Ones, PositiveDefinite, blocks
from betahat.model import Trace as tr

kron, vec, rank, matrix = bh.Kronecker, bh.Vec, bh.Rank, bh.Variable
m = bh.LinearModel()
X, n, p, H, M = m.X, m.n, m.p, m.hat_matrix, m.residual_maker
q, r, g = sp.symbols("q r g", integer=True, positive=True)
c, s = sp.Symbol("c", real=True), sp.Symbol("s", positive=True)
A, A2, B, B2 = matrix("A", q, q), matrix("A_2", q, q), matrix("B", r, r), matrix("B_2", r, r)
F, G, W = matrix("F", q, r), matrix("G", r, q), matrix("W", q, r)
a, b = matrix("a", q), matrix("b", r)
R, P = matrix("R", q, p), matrix("P", q, q)

Sigma, Y, stacked = matrix("Sigma", g, g), matrix("Y", n, g), matrix("w", g * n)
gamma = matrix("gamma", sp.expand(g * p))
Z, Omega, ols = kron(Eye(g), X), kron(Sigma, Eye(n)), (X.T * X).inv() * X.T
gls = (Z.T * Omega.inv() * Z).inv() * Z.T * Omega.inv()
SUR = [PositiveDefinite(Sigma), HasMean(stacked, Z * gamma), HasCovariance(stacked, Omega)]
gap = stacked - Z * gamma
Coef, two = matrix("C", p, g), matrix("S", 2, 2)
Z2, Omega2 = kron(Eye(2), X), kron(two, Eye(n))
O = bh.model.Zeros(n, p)  # noqa: E741
means = kron(Eye(q), Ones(r, r) / r)
qr = Eye(q * r)

IDENTITIES = {  # The left side, the right side, a near miss, and the assumptions.
    "mixed product": (kron(A, B) * kron(A2, B2), kron(A * A2, B * B2), kron(A2 * A, B * B2), []),
    "mixed product, oblong": (kron(F, G) * kron(G, W), kron(F * G, G * W), kron(W * G, G * F), []),
    "transpose": (kron(F, B).T, kron(F.T, B.T), kron(F.T, B), []),
    "inverse": (kron(A, B).inv(), kron(A.inv(), B.inv()), kron(B.inv(), A.inv()), []),
    "inverse of sums": (kron(A + A2, s * B).inv(), kron((A + A2).inv(), B.inv()) / s, kron(A + A2, B).inv() * s, []),
    "trace": (tr(kron(A, B)), tr(A) * tr(B), tr(A) + tr(B), []),
    "trace of products": (tr(kron(F, G) * kron(G, W)), tr(F * G) * tr(W * G), tr(F * G) ** 2, []),
    "determinant": (det(kron(A, B)), det(A) ** r * det(B) ** q, det(A) ** q * det(B) ** r, []),
    "determinant with I": (det(Omega), det(Sigma) ** n, det(Sigma) ** g, SUR),
    "bilinear": (kron(A + c * A2, B), kron(A, B) + kron(A2, c * B), kron(A, B) + kron(c * A2, c * B), []),
    "associative": (kron(kron(a, F), B), kron(a, F, B), kron(F, a, B), []),
    "identities": (kron(Eye(q), Eye(r)), qr, 2 * qr, []),
    "in two steps": (kron(A, Eye(r)) * kron(Eye(q), B), kron(A, B), kron(B, A), []),
    "column and row": (kron(a, b.T), a * b.T, -a * b.T, []),
    "square": (kron(A, B) ** 2, kron(A**2, B**2), kron(A**2, B), []),
    "vec of a product": (vec(A * F * B), kron(B.T, A) * vec(F), kron(B, A) * vec(F), []),
    "vec of two": (vec(F * G), kron(Eye(q), F) * vec(G), kron(F, Eye(q)) * vec(G), []),
    "vec of an outer product": (vec(a * b.T), kron(b, a), kron(a, b), []),
    "vec is linear": (vec(F + c * W), vec(F) + c * vec(W), c * vec(F) + vec(W), []),
    "trace as vec": (tr(F.T * W), vec(F).T * vec(W), vec(F.T).T * vec(W), []),
    "trace of four": (tr(F.T * A * W * B), vec(F).T * kron(B.T, A) * vec(W), vec(F).T * kron(B, A) * vec(W), []),
    "bilinear form": (a.T * F * b, kron(b, a).T * vec(F), kron(a, b).T * vec(F), []),
    "group means": (means * means, means, r * means, []),
    "within, trace": (tr(qr - means), q * (r - 1), q * r - 1, []),
    "within, ones": (means * Ones(q * r), Ones(q * r), r * Ones(q * r), []),
    "dummies": (kron(Eye(q), Ones(r)).T * kron(Eye(q), Ones(r)), r * Eye(q), q * Eye(q), []),
    "random effects": ((qr + s * r * means).inv(), qr - s * r / (1 + s * r) * means, qr - s / (1 + s) * means, []),
    "SUR, information": (Z.T * Omega.inv() * Z, kron(Sigma.inv(), X.T * X), kron(Sigma, X.T * X), SUR),
    "SUR is OLS": (gls * stacked, kron(Eye(g), ols) * stacked, kron(Sigma, ols) * stacked, SUR),
    "SUR by columns": (gls * vec(Y), vec(ols * Y), vec(ols * Y * Sigma), SUR),
    "SUR, mean": (bh.E(gls * stacked), gamma, 2 * gamma, SUR),
    "SUR, variance": (bh.Var(gls * stacked), kron(Sigma, (X.T * X).inv()), kron(Sigma.inv(), (X.T * X).inv()), SUR),
    "SUR, squares": (bh.E(gap.T * gap), n * tr(Sigma), g * tr(Sigma), SUR),
    "SUR, two equations": (
        (Z2.T * Omega2.inv() * Z2).inv() * Z2.T * Omega2.inv(),
        kron(Eye(2), ols),
        kron(two, ols),
        [PositiveDefinite(two)],
    ),
    "variance of vec": (
        bh.Var(vec(ols * Y)),
        kron(Sigma, (X.T * X).inv()),
        kron((X.T * X).inv(), Sigma),
        [(bh.Var(vec(Y)), Omega), PositiveDefinite(Sigma)],
    ),
    "mean of vec": (bh.E(vec(ols * Y)), vec(Coef), vec(Coef.T), [(bh.E(Y), X * Coef), (bh.Var(vec(Y)), Omega)]),
    "blocks": (Z2, blocks([[X, O], [O, X]]), blocks([[O, X], [X, O]]), []),
    "mean": (bh.E(kron(a, m.y)), kron(a, X * m.beta), kron(X * m.beta, a), []),
    "variance": (bh.Var(kron(a, m.y)), m.sigma**2 * kron(a * a.T, Eye(n)), m.sigma**2 * kron(Eye(n), a * a.T), []),
    "second moment": (bh.E(kron(m.epsilon, m.epsilon.T)), m.sigma**2 * Eye(n), m.sigma * Eye(n), []),
    "gradient": (bh.gradient(gap.T * Omega.inv() * gap, gamma), -2 * Z.T * Omega.inv() * gap, -2 * Z.T * gap, SUR[:1]),
    "gradient by a matrix": (
        bh.gradient(vec(Y - X * Coef).T * Omega * vec(Y - X * Coef), Coef),
        -2 * X.T * (Y - X * Coef) * Sigma,
        -2 * X.T * (Y - X * Coef),
        SUR[:1],
    ),
    "derivative": (bh.gradient(kron(c * A, c * B), c), 2 * c * kron(A, B), c * kron(A, B), []),
    "rank of X": (rank(X), p, n, []),
    "rank of X'X": (rank(X.T * X), p, p - 1, []),
    "rank of XX'": (rank(X * X.T), p, n, []),
    "rank of H": (rank(H), p, p - 1, []),
    "rank of M": (rank(M / m.sigma**2), n - p, n - p + 1, []),
    "rank of centring": (rank(m.centering), n - 1, n, []),
    "rank of H − J/n": (rank(H - Ones(n, n) / n), m.k, p, []),
    "rank of J": (rank(Ones(n, n)), 1, n, []),
    "rank of a Gram matrix": (rank(F.T * F), rank(F), r, []),
    "rank of a weighted one": (rank(F.T * A.inv() * F), rank(F.T), q, [PositiveDefinite(A)]),
    "rank with an invertible factor": (rank(A * F * B), rank(F), q, [Nonsingular(A), Nonsingular(B)]),
    "rank of an idempotent": (rank(P), tr(P), q, [Equal(P * P, P)]),
    "rank of ridge": (rank(F.T * F + s * Eye(r)), r, rank(F), []),
    "rank of a Kronecker product": (rank(kron(F, B)), rank(F) * rank(B), rank(F) + rank(B), []),
    "rank of within": (rank(qr - means), q * r - q, q * r - 1, []),
    "rank of numbers": (rank(blocks([[1, 2, 3], [4, 5, 6], [7, 8, 9]])), 2, 3, []),
    "rank of a column": (rank(a), 1, q, [Differ(a, 0)]),
    "full row rank": (rank(R * (X.T * X).inv() * R.T), q, p, [(rank(R), q)]),
    "right inverse": (R * R.T * (R * R.T).inv(), Eye(q), 2 * Eye(q), [(rank(R), q)]),
    "full column rank": (rank(F * B), rank(B), q, [(rank(F), r)]),
    "a stated rank": (rank(F.T * F), g, r, [(rank(F), g)]),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_identity(name):
    lhs, rhs, miss, assume = IDENTITIES[name]
    assert bh.prove(lhs, rhs, m, assume).status == "proved"
    assert bh.prove(lhs, miss, m, assume).status == "wrong"


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "status"),
    [
        (rank(A), "=", q, "wrong"),
        (rank(A * A2), "=", rank(A2 * A), "undecided"),
        (rank(A * A), "=", rank(A), "wrong"),
        (rank(c * Eye(q)), "=", q, "wrong"),
        (rank(A - A.T + Eye(q)), "=", q, "undecided"),
        (rank(F), "<=", r, "proved"),
        (rank(F), "<", r, "undecided"),
        (rank(F * G), "<=", rank(G), "proved"),
        (rank(F * G), ">=", rank(G), "wrong"),
        (rank(F + W), "<=", rank(F) + rank(W), "proved"),
    ],
)
def test_a_rank_is_never_accepted_by_luck(lhs, relation, rhs, status):
    assert bh.prove(lhs, rhs, m, relation=relation).status == status


def test_numbers():
    left, right = np.array([[1, 2], [2, 4]]), np.array([[0, 1, 5], [2, 3, 7]])
    one, other = matrix("A", 2, 2), matrix("B", 2, 3)
    for expr, expected in [
        (kron(one, other), np.kron(left, right)),
        (vec(other), right.T.reshape(6, 1)),
        (rank(one), 1),
    ]:
        assert np.array_equal(sp.lambdify([one, other], expr)(left, right), expected)
        assert np.array_equal(np.array(bh.substitute(expr, values={one: left, other: right})), expected)
        assert pickle.loads(pickle.dumps(expr)) == expr
    assert bh.substitute(kron(one, other), values={one: [[c, 0], [0, 1]], other: right})[1, 2] == 7 * c
    with pytest.raises(bh.BetahatError, match="rational"):
        bh.substitute(rank(one), values={one: [[c, 0], [0, 1]]})
    with pytest.raises(bh.BetahatError, match="no plain SymPy form"):
        bh.to_sympy(vec(one))
    assert bh.prove(bh.to_sympy(kron(one, other)), kron(one, other)).status == "proved"


@pytest.mark.parametrize(
    ("expr", "closed"),
    [(rank(M), "-k + n - 1"), (Z.T * Omega.inv() * Z, "Σ⁻¹ ⊗ X'X"), (gls, "I ⊗ (X'X)⁻¹X'")],
)
def test_closed_forms(expr, closed):
    assert str(bh.simplify(expr, m, SUR[:1])) == closed
    assert all(step.verdict for step in bh.explain(expr, m, SUR[:1]).steps)
