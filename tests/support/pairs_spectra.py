"""Random statements about decompositions, Kronecker products, rank and stationary errors, judged by NumPy.

Run `python tests/support/pairs_spectra.py 2000` for a longer sample.
"""

import sys
from collections import Counter
from random import Random

import numpy as np
import sympy as sp
from numeric import Numeric, Shaky, agree, array

import betahat as bh
from betahat import model as b

m = bh.LinearModel()
X, n, p, j = m.X, m.n, m.p, m.j
q, r, s = sp.symbols("q r s", integer=True, positive=True)
lam, rho = sp.Symbol("lambda", positive=True), sp.Symbol("rho", real=True)
SIDES = (q, r, q, r, sp.S.One)
LETTERS = {
    (rows, cols): [bh.Variable(f"{name}{rows}{cols}", rows, cols) for name in "AB"] for rows in SIDES for cols in SIDES
}
svd, eigen = bh.SVD(X), bh.Eigen(X.T * X)
kron, vec, rank, tr, det = b.Kronecker, b.Vec, b.Rank, b.Trace, b.Determinant


class Judge(Numeric):
    def given(self, values):
        return Judge(self.values | values, self.laws)

    def compute(self, node):
        match node:
            case b.Kronecker():
                return np.kron(*map(self, node.args))
            case b.Vec():
                return self(node.arg).reshape(-1, 1, order="F")
            case b.Rank():
                values = np.linalg.svd(self(node.arg), compute_uv=False)
                if ((values > 1e-10) & (values < 1e-5)).any():
                    raise Shaky
                return (values >= 1e-5).sum()
            case b.AR1():
                lags = np.abs(np.subtract.outer(*[np.arange(self.whole(node.rows))] * 2))
                return self(node.rho) ** lags / (1 - self(node.rho) ** 2)
            case b.Equicorrelated():
                return np.where(np.eye(self.whole(node.rows)), 1, self(node.rho))
            case b.Power() if not b.is_scalar(node) and not node.exponent.is_integer:
                values, vectors = np.linalg.eigh(self(node.base))
                if values.min() < 1e-4:
                    raise Shaky
                return vectors * values ** self(node.exponent) @ vectors.T
        return super().compute(node)


def data(seed):
    """Every other data set is sparse, so that ranks drop."""
    rng = np.random.default_rng(seed)
    values = {q: 2 + seed % 2, r: 3 + seed % 3, s: 1 + seed % 4, n: 9, m.k: 2, m.i: 6, lam: rng.uniform(0.5, 3)}
    values |= {rho: rng.uniform(-0.1, 0.8) if seed % 3 else -0.1, m.y: rng.normal(size=(9, 1))}
    for letter in (letter for pair in LETTERS.values() for letter in pair):
        size = [values.get(side, 1) for side in letter.shape]
        values[letter] = rng.normal(size=size) * (rng.random(size) < 0.4 if seed % 2 else 1)
    values[X] = np.column_stack([np.ones(9), rng.normal(size=(9, 2))])
    left, singular, right = np.linalg.svd(values[X], full_matrices=False)
    squares, vectors = np.linalg.eigh(values[X].T @ values[X])
    factors = {svd.U: left, svd.d: singular[:, None], svd.V: right.T, eigen.T: vectors, eigen.values: squares[:, None]}
    return Judge(values | factors)


def matrix(rng, rows, cols, depth=2):
    inner = rng.choice(SIDES)
    makers = [lambda: rng.choice(LETTERS[rows, cols])] * 3 + [lambda: b.Ones(rows, cols)]
    makers += [lambda: b.Eye(rows)] * (rows == cols)
    makers += depth * [
        lambda: b.Transposed(matrix(rng, cols, rows, depth - 1)),
        lambda: b.Times(matrix(rng, rows, inner, depth - 1), matrix(rng, inner, cols, depth - 1)),
        lambda: b.Plus(matrix(rng, rows, cols, depth - 1), b.Times(rho, matrix(rng, rows, cols, depth - 1))),
    ]
    return rng.choice(makers)()


def structure(rng):
    """A left side, what it equals, and near misses."""
    u, v, w, x, y, z = (rng.choice(SIDES) for _ in range(6))
    shapes = [(u, v), (w, x), (v, y), (x, z), (v, x), (u, v), (u, u), (w, w)]
    A, B, C, D, E, F, P, Q = (matrix(rng, *shape, rng.randint(0, 2)) for shape in shapes)
    return rng.choice(
        [
            lambda: (kron(A, B) * kron(C, D), kron(A * C, B * D), kron(B * D, A * C), kron(F * C, B * D)),
            lambda: (kron(A, B).T, kron(A.T, B.T), kron(B.T, A.T)),
            lambda: (kron(A + F, B), kron(A, B) + kron(F, B), kron(A, B) + kron(B, F)),
            lambda: (kron(kron(A, B), C), kron(A, B, C), kron(A, C, B)),
            lambda: (kron(P, Q).inv(), kron(P.inv(), Q.inv()), kron(Q, P).inv(), kron(P.T, Q).inv()),
            lambda: (det(kron(P, Q)), det(P) ** w * det(Q) ** u, det(P) ** u * det(Q) ** w, det(P) * det(Q)),
            lambda: (tr(kron(P, Q) ** 2), tr(P * P) * tr(Q * Q), tr(P * P.T) * tr(Q * Q)),
            lambda: (vec(b.Times(A, E, D)), kron(D.T, A) * vec(E), kron(A, D.T) * vec(E), kron(A, D.T) * vec(E.T)),
            lambda: (vec(A).T * vec(F), tr(A.T * F), vec(A.T).T * vec(F)),
            lambda: (rank(A.T * A), rank(A), rank(F), v),
            lambda: (rank(kron(A, B)), rank(A) * rank(B), rank(A) * x),
            lambda: (rank(b.Times(P, A).T), rank(b.Times(P, A)), rank(A), rank(P)),
            lambda: (rank(P * P.T + lam * b.Eye(u)), u, rank(P + lam * b.Eye(u)), rank(P * P.T + rho * b.Eye(u))),
        ]
    )()


def function(rng, depth):
    """The same function of a definite matrix and of a positive number, given its one."""
    if not depth:
        return lambda x, one: x
    f, g, power = function(rng, depth - 1), function(rng, rng.randrange(depth)), rng.choice([-1, -1, 2])
    return rng.choice(
        [
            lambda x, one: b.Power(f(x, one), power),
            lambda x, one: b.Plus(f(x, one), b.Times(lam, one)),
            lambda x, one: b.Times(f(x, one), g(x, one)),
            lambda x, one: b.Times(b.Power(x, sp.S.Half), f(x, one)),
        ]
    )


def spectrum(rng):
    one, value, v = rng.choice([(svd, svd.d.at(j) ** 2, svd.v(j)), (eigen, eigen.values.at(j), eigen.vector(j))])
    f, g = (function(rng, rng.randint(1, 3)) for _ in range(2))
    F, terms = f(X.T * X, b.Eye(p)), (f(value, 1), g(value, 1), f(value + 1, 1))
    lhs, term = rng.choice(
        [
            (F, lambda t: b.Times(t, v * v.T)),
            (tr(F), lambda t: t),
            (b.Log(det(F)), b.Log),
            (X * F * X.T * m.y, lambda t: t * X * v * v.T * X.T * m.y),
        ]
    )
    return one, lhs, *(b.SumOver(term(t), j, 1, p) for t in terms)


def stationary(rng):
    first, second, C, J = rng.choice([0, 1, 2, s]), rng.choice([0, 1, 2]), bh.Equicorrelated(n, rho), b.Ones(n, n)
    entry, scale, effect = bh.AR1(n, rho).at(m.i - first, m.i + second), 1 - rho**2, 1 + (n - 1) * rho
    return rng.choice(
        [
            (entry, rho ** (first + second) / scale, rho ** (first + 1) / scale, (-rho) ** (first + second) / scale),
            (C.inv() * X, (X - rho / effect * J * X) / (1 - rho), X / effect, X / (1 - rho)),
            (det(C * C), (1 - rho) ** (2 * n - 2) * effect**2, (1 - rho) ** (2 * n) * effect**2),
        ]
    )


def case(seed):
    """Whether the statement is meant to be true, and its status. Raises if NumPy contradicts the status."""
    rng = Random(seed)
    kind = rng.choice([structure] * 6 + [spectrum] * 3 + [stationary])
    assume, lhs, rhs, *misses = kind(rng) if kind is spectrum else ([], *kind(rng))
    true = rng.random() < 0.5
    rhs = b.written(rhs if true else rng.choice(misses))
    verdict = bh.prove(lhs, rhs, m, assume)
    statement = f"seed {seed}: {lhs} = {rhs} is {verdict}"
    if example := verdict.counterexample:
        assert not true, statement
        judges = [Judge({name: array(value) for name, value in example.values.items()})]
    else:
        judges = map(data, range(6)) if verdict.status in ("proved", "tested") else ()
    for judge in judges:
        try:
            same = agree(judge(lhs), judge(rhs))
            shown = not example or agree(judge(lhs), array(example.lhs)) is not False
        except Shaky:
            continue
        assert shown and (example or same is not False), statement
    return true, verdict.status


def run(seeds):
    return Counter(map(case, seeds))


if __name__ == "__main__":
    print(sorted(run(range(int(sys.argv[1]))).items()))
