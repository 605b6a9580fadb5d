"""Decompositions: each identity beside a near miss, with and without an intercept."""

import pickle

import pairs_spectra
import pytest
import sympy as sp

import betahat as bh
from betahat.model import Determinant as det
from betahat.model import Diagonal, Differ, Eye, Log, PositiveDefinite, ProductOver, SumOver, Zeros, blocks, column_of
from betahat.model import Trace as tr

lam, alpha = sp.symbols("lambda alpha", positive=True)
q = sp.Symbol("q", integer=True, positive=True)
j, half = sp.Symbol("j", integer=True), sp.S.Half


def identities(m):
    """The left side, the right side, a near miss, and the assumptions."""
    X, y, p, n, s2, H = m.X, m.y, m.p, m.n, m.sigma**2, m.hat_matrix
    S, I = X.T * X, Eye(p)  # noqa: E741
    svd, eigen, qr, of_H = bh.SVD(X), bh.Eigen(S), bh.QR(X), bh.Eigen(H)
    U, D, V, d, u, v = svd.U, svd.D, svd.V, svd.d.at(j), svd.u(j), svd.v(j)
    T, L, value, t, Q, R = eigen.T, eigen.Lambda, eigen.values.at(j), eigen.vector(j), qr.Q, qr.R
    ridge, smoother = (S + lam * I).inv() * X.T * y, X * (S + lam * I).inv() * X.T
    h, z = of_H.values.at(j), X * v

    def total(body):
        return SumOver(body, j, 1, p)

    def shrunk(power):
        return total(u * (d**power / (d**2 + lam)) * u.T * y)

    return {
        "hat matrix": (H, U * U.T, U * D * U.T, svd),
        "Gram matrix": (S, V * D**2 * V.T, V.T * D**2 * V, svd),
        "estimate": (m.beta_hat, V * D.inv() * U.T * y, V * D * U.T * y, svd),
        "estimate by components": (m.beta_hat, total(u.T * y / d * v), total(u.T * y / d**2 * v), svd),
        "variance": (bh.Var(m.beta_hat), s2 * total(v * v.T / d**2), s2 * total(v * v.T / d), svd),
        "ridge": (ridge, V * (D**2 + lam * I).inv() * D * U.T * y, V * (D + lam * I).inv() * D * U.T * y, svd),
        "ridge, diagonal": (ridge, V * Diagonal(column_of(d / (d**2 + lam), j, p)) * U.T * y, V * U.T * y, svd),
        "ridge, dual": (
            X.T * (X * X.T + lam * Eye(n)).inv() * y,
            total(d / (d**2 + lam) * v * u.T * y),
            m.beta_hat,
            svd,
        ),
        "shrinkage": (X * ridge, shrunk(2), shrunk(1), svd),
        "degrees of freedom": (tr(smoother), total(d**2 / (d**2 + lam)), total(d / (d + lam)), svd),
        "degrees of freedom, from p": (
            tr(smoother),
            p - lam * total(1 / (d**2 + lam)),
            p - total(1 / (d**2 + lam)),
            svd,
        ),
        "ridge, variance": (
            bh.Var(ridge),
            s2 * total(d**2 / (d**2 + lam) ** 2 * v * v.T),
            s2 * total(d**2 / (d**2 + lam) * v * v.T),
            svd,
        ),
        "ridge, bias": (
            bh.E(ridge) - m.beta,
            -total(lam / (d**2 + lam) * v * v.T * m.beta),
            total(lam / (d**2 + lam) * v * v.T * m.beta),
            svd,
        ),
        "ridge, risk": (
            bh.E((ridge - m.beta).T * (ridge - m.beta)),
            total((s2 * value + lam**2 * (t.T * m.beta) ** 2) / (value + lam) ** 2),
            total((s2 * value + lam * (t.T * m.beta) ** 2) / (value + lam) ** 2),
            eigen,
        ),
        "leverage": (H.at(m.i, m.i), total(U.at(m.i, j) ** 2), total(U.at(m.i, j)), svd),
        "singular vectors": (S * v, d**2 * v, d * v, svd),
        "component": (z.T * z, d**2, d, svd),
        "all components": (total(z.T * y / (z.T * z) * v), m.beta_hat, X.T * y, svd),
        "root": (S**half, V * D * V.T, V * D**2 * V.T, svd),
        "determinant, singular values": (det(S), ProductOver(d**2, j, 1, p), ProductOver(d, j, 1, p), svd),
        "trace": (tr(S), total(value), total(value**2), eigen),
        "trace of the inverse": (tr(S.inv()), total(1 / value), 1 / total(value), eigen),
        "inverse": (S.inv(), T * L.inv() * T.T, T.T * L.inv() * T, eigen),
        "diagonalised": (T.T * S * T, L, L.inv(), eigen),
        "eigenvector": (S * t, value * t, t, eigen),
        "cube": (S**3, T * L**3 * T.T, T * L**2 * T.T, eigen),
        "any power": (tr(S**q), total(value**q), total(value) ** q, eigen),
        "inverse root": (S**-half, T * L**-half * T.T, T * L**half * T.T, eigen),
        "determinant": (det(S), ProductOver(value, j, 1, p), total(value), eigen),
        "log determinant": (Log(det(S + lam * I)), total(Log(value + lam)), total(Log(value) + lam), eigen),
        "its derivative": (bh.gradient(Log(det(S + lam * I)), lam), total(1 / (value + lam)), total(1 / value), eigen),
        "orthogonal": (det(T) ** 2, 1, det(T), eigen),
        "zero or one": (h * (1 - h), 0, h, of_H),
        "how many ones": (SumOver(h, j, 1, n), p, n, of_H),
        "QR, hat matrix": (H, Q * Q.T, Q * R * Q.T, qr),
        "QR, estimate": (m.beta_hat, R.inv() * Q.T * y, R.inv().T * Q.T * y, qr),
        "QR, determinant": (det(S), det(R) ** 2, det(R), qr),
    }


MODELS = {"intercept": bh.LinearModel(), "none": bh.LinearModel(intercept=False), "k=2": bh.LinearModel(k=2)}
TABLES = {kind: identities(model) for kind, model in MODELS.items()}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("name", TABLES["none"])
def test_identity(name, kind):
    lhs, rhs, miss, assume = TABLES[kind][name]
    assert bh.prove(lhs, rhs, MODELS[kind], assume).status == "proved"
    assert bh.prove(lhs, miss, MODELS[kind], assume).status == "wrong"


m = MODELS["intercept"]
X, p, n = m.X, m.p, m.n
svd, ordered, unordered = bh.SVD(X), bh.Eigen(X.T * X, ordered=True), bh.Eigen(X.T * X)
values, spread, w = ordered.values, tr((X.T * X).inv()), bh.Variable("w", p)
d = svd.d.at(j)


@pytest.mark.parametrize(
    ("larger", "smaller", "assume"),
    [
        (spread, 1 / values.at(p), unordered),
        (p / values.at(p), spread, ordered),
        (values.at(1), values.at(j), ordered),
        (values.at(1) * w.T * w, w.T * X.T * X * w, ordered),
        (w.T * X.T * X * w, values.at(p) * w.T * w, ordered),
        (p, SumOver(d**2 / (d**2 + lam), j, 1, p), svd),
        (1, d**2 / (d**2 + lam), svd),
        (svd.d.at(1), svd.d.at(p), svd),
        (bh.Var(m.beta_hat), bh.Var((X.T * X + lam * Eye(p)).inv() * X.T * m.y), svd),
    ],
)
def test_inequality(larger, smaller, assume):
    assert bh.prove(larger, smaller, m, assume, relation=">=").status == "proved"
    assert bh.prove(larger, smaller, m, assume, relation="<=").status == "wrong"


A, P, a = bh.Variable("A", q, q), bh.Variable("P", q, q), bh.Variable("a", q)
F, v, e = bh.Variable("F", n, q), bh.Variable("v", n), sp.Symbol("e", real=True)
of_A, of_F = bh.Eigen(A), bh.Eigen(alpha * F.T * F)
own, root = of_A.values.at(j), of_A.Lambda**-half * of_A.T.T
first = svd.V * blocks([[Eye(q)], [Zeros(p - q, q)]])
scores = X * first
pcr = first * (scores.T * scores).inv() * scores.T * m.y
pair = [(m.hat_matrix * v, e * v), Differ(v, 0)]
OTHERS = {
    "determinant of any sign": (det(A), ProductOver(own, j, 1, q), det(A) ** 2, [of_A]),
    "any power": (A**q, of_A.T * of_A.Lambda**q * of_A.T.T, of_A.Lambda**q, [of_A]),
    "whitening": (root * A * root.T, Eye(q), A, [of_A, PositiveDefinite(A)]),
    "its square": (root.T * root, A.inv(), A, [of_A, PositiveDefinite(A)]),
    "root": (A**half, of_A.T * of_A.Lambda**half * of_A.T.T, of_A.Lambda**half, [of_A, PositiveDefinite(A)]),
    "idempotent": (own**2, own, 1, [of_A, (A * A, A)]),
    "eigenpair of H": (e * (1 - e), 0, e, pair),
    "eigenpair, twice": (m.hat_matrix**2 * v, e**2 * v, v, pair),
    "eigenpair of an idempotent": (e**2, e, 1, [(P * P, P), (P * a, e * a), Differ(a, 0)]),
    "effective parameters": (
        q - lam * bh.gradient(Log(det(lam * Eye(q) + alpha * F.T * F)), lam),
        SumOver(of_F.values.at(j) / (of_F.values.at(j) + lam), j, 1, q),
        SumOver(lam / (of_F.values.at(j) + lam), j, 1, q),
        [of_F],
    ),
    "principal components": (
        pcr,
        SumOver(svd.u(j).T * m.y / d * svd.v(j), j, 1, q),
        m.beta_hat,
        [svd, sp.Lt(q, p)],
    ),
    "their variance": (
        bh.Var(pcr),
        m.sigma**2 * SumOver(svd.v(j) * svd.v(j).T / d**2, j, 1, q),
        bh.Var(m.beta_hat),
        [svd, sp.Lt(q, p)],
    ),
    "what they leave out": (
        m.beta_hat - pcr,
        SumOver(svd.u(j).T * m.y / d * svd.v(j), j, q + 1, p),
        0,
        [svd, sp.Lt(q, p)],
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_matrices(name):
    lhs, rhs, miss, assume = OTHERS[name]
    assert bh.prove(lhs, rhs, m, assume).status == "proved"
    assert bh.prove(lhs, miss, m, assume).status == "wrong"


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "assume", "status"),
    [
        (values.at(1), ">=", values.at(p), unordered, "wrong"),
        (own, ">=", 0, of_A, "wrong"),
        (svd.U * svd.U.T, "=", Eye(n), svd, "wrong"),
        (e * (1 - e), "=", 0, pair[:1], "wrong"),
        (bh.QR(X).R.at(2, 1), "=", 0, bh.QR(X), "undecided"),
        (A, "=", P, [of_A, bh.Eigen(P)], "undecided"),
        (A, "=", P, [of_A, bh.Eigen(P, names="C mu")], "wrong"),
    ],
)
def test_nothing_more_is_assumed(lhs, relation, rhs, assume, status):
    assert bh.prove(lhs, rhs, m, assume, relation=relation).status == status


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: bh.Eigen(X), "not square"),
        (lambda: bh.QR(bh.Variable("A", 2, 3)), "more columns than rows"),
        (lambda: bh.SVD(X, names="U V"), "3 different names"),
        (lambda: bh.Eigen(bh.Variable("T", q, q)), "already in"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(bh.BetahatError, match=message):
        build()


def test_they_are_values():
    for one in (svd, ordered, bh.QR(X)):
        assert pickle.loads(pickle.dumps(one)) == one
        assert pickle.loads(pickle.dumps(one.assumptions)) == one.assumptions


def test_two_eigenvalues_by_name():
    simple = bh.LinearModel(k=1)
    gram = simple.X.T * simple.X
    first, second = (bh.Eigen(gram).values.at(place) for place in (1, 2))
    assert bh.prove(det(gram), first * second, simple, bh.Eigen(gram)).status == "proved"
    assert bh.prove(tr(gram), first + second, simple, bh.Eigen(gram)).status == "proved"
    assert bh.prove(det(gram), first + second, simple, bh.Eigen(gram)).status == "wrong"


def test_the_factors_of_a_random_matrix_are_not_constants():
    random = bh.LinearModel(regressors="random")
    assert bh.prove(bh.E(svd.d), svd.d, random, svd).status == "undecided"


@pytest.mark.parametrize(
    ("expr", "closed"),
    [
        (spread, "Σ_{i=1..k + 1} 1/λ_i"),
        (det(ordered.T * ordered.Lambda * ordered.T.T), "Π_{i=1..k + 1} λ_i"),
        (ordered.T.T * X.T * X * ordered.T, "Λ"),
    ],
)
def test_closed_forms(expr, closed):
    assert str(bh.simplify(expr, m, ordered)) == closed
    assert all(step.verdict for step in bh.explain(expr, m, ordered).steps)


def test_random_pairs():
    counts = pairs_spectra.run(range(100))
    assert counts[True, "proved"] > 40
    assert counts[False, "wrong"] > 30
