"""Thirty textbook identities and their false twins, beside plain SymPy's best strategy for each.

Every attempt runs in a forked child with cold caches, and is timed in CPU seconds from the built statement on.
"""

import multiprocessing
import signal
import time

import sympy as sp
from sympy.core.cache import clear_cache
from sympy.stats import Expectation, Variance
from sympy.stats.rv import RandomMatrixSymbol
from timing import ratio, shown

import betahat as bh
from betahat import model
from betahat.api.proving import prove

CAP, SHORT_CAP = 5, 1
m = bh.LinearModel()
n, s2, lam = m.n, m.sigma**2, sp.Symbol("lambda", positive=True)


class Ours:
    p, X, y, b, eye, zeros = m.p, m.X, m.y, m.beta, model.Eye, model.Zeros

    def mean(f):
        return bh.E(f(m.epsilon))

    def var(f):
        return bh.Var(f(m.epsilon))

    def grad(f):
        return bh.gradient(f(m.beta), m.beta)


class Plain:
    p = sp.Symbol("p", integer=True, positive=True)
    X, y, b = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("b", p, 1)
    eye, zeros, eps = sp.Identity, sp.ZeroMatrix, RandomMatrixSymbol("eps", n, 1)
    moments = {Variance(eps): s2 * eye(n), Expectation(eps * eps.T): s2 * eye(n), Expectation(eps): zeros(n, 1)}

    def mean(f):
        return Expectation(f(Plain.eps).expand()).expand().subs(Plain.moments)

    def var(f):
        return Variance(f(Plain.eps).expand()).expand().subs(Plain.moments)

    def grad(f):
        return f(Plain.b).diff(Plain.b)


def matrix_identities(c):
    """Each name has a function that gives the left side, the true right side and a false one."""
    X, y, b, p, I = c.X, c.y, c.b, c.p, c.eye(n)
    G = (X.T * X).inv()
    H = X * G * X.T
    M, bh_ = I - H, G * X.T * y
    e = y - X * bh_
    ridge = (X.T * X + lam * c.eye(p)).inv() * X.T

    def estimate(eps):
        return G * X.T * (X * b + eps)

    def sse(v):
        return (y - X * v).T * (y - X * v)

    return {
        "HH = H": lambda: (H * H, H, I),
        "H' = H": lambda: (H.T, H, M),
        "MM = M": lambda: (M * M, M, I + H),
        "HX = X": lambda: (H * X, X, X * G),
        "X'e = 0": lambda: (X.T * e, c.zeros(p, 1), X.T * y),
        "tr H = p": lambda: (H.trace() if c is Ours else sp.trace(H), p, n),
        "y'Xb = b'X'y": lambda: (y.T * X * b, b.T * X.T * y, -b.T * X.T * y),
        "e'e by estimates": lambda: (e.T * e, *(y.T * y - times * bh_.T * X.T * y for times in (1, 2))),
        "e'e = y'My": lambda: (e.T * e, y.T * M * y, y.T * H * y),
        "S(b)": lambda: (sse(b), *(y.T * y - times * b.T * X.T * y + b.T * X.T * X * b for times in (2, 1))),
        "gradient": lambda: (c.grad(sse), *(-2 * X.T * y + times * X.T * X * b for times in (2, 1))),
        "push-through": lambda: (ridge, *(X.T * (X * X.T + sign * lam * I).inv() for sign in (1, -1))),
        "unbiased": lambda: (c.mean(estimate), b, G * b),
        "variance": lambda: (c.var(estimate), s2 * G, s2 * X.T * X),
        "E e'e": lambda: (c.mean(lambda eps: eps.T * M * eps), (n - p) * s2 * c.eye(1), n * s2 * c.eye(1)),
    }


def sum_identities():
    """The same plain SymPy sums go to both sides. One index serves all of them, which is SymPy's best case."""
    i, (a0, a1) = m.i, sp.symbols("a0 a1")
    x, y = sp.IndexedBase("x", real=True)[i], sp.IndexedBase("y", real=True)[i]

    def S(body):
        return sp.Sum(body, (i, 1, n))

    xb, yb = S(x) / n, S(y) / n
    Sxx, Syy, Sxy = S((x - xb) ** 2), S((y - yb) ** 2), S((x - xb) * (y - yb))
    b1 = Sxy / Sxx
    fit = yb - b1 * xb + b1 * x
    e, u, zero, one = y - fit, y - a0 - a1 * x, sp.S.Zero, sp.S.One
    sse, ssr = S(e**2), S((fit - yb) ** 2)
    return {
        "linearity": lambda: (S(a0 + a1 * x), n * a0 + a1 * S(x), a0 + a1 * S(x)),
        "deviations": lambda: (S(x - xb), zero, (n - 1) * xb),
        "Sxx": lambda: (Sxx, S(x**2) - n * xb**2, S(x**2) - xb**2),
        "Sxy": lambda: (Sxy, S(x * y) - n * xb * yb, S(x * y) - xb * yb),
        "Sxy, half centred": lambda: (Sxy, S((x - xb) * y), S(x * y)),
        "partial derivative": lambda: (S(u**2).diff(a1), -2 * S(x * u), -2 * S(u)),
        "raw slope": lambda: ((n * S(x * y) - S(x) * S(y)) / (n * S(x**2) - S(x) ** 2), b1, Sxy / Syy),
        "sum e": lambda: (S(e), zero, yb),
        "sum x e": lambda: (S(x * e), zero, Sxy),
        "sum fit e": lambda: (S(fit * e), zero, Syy),
        "weights": lambda: (S((x - xb) / Sxx * x), one, zero),
        "leverages": lambda: (S(one / n + (x - xb) ** 2 / Sxx), 2 * one, one),
        "SSR": lambda: (ssr, b1**2 * Sxx, b1 * Sxx),
        "SSE": lambda: (sse, Syy - Sxy**2 / Sxx, Syy - Sxy / Sxx),
        "SST": lambda: (Syy, ssr + sse, ssr - sse),
    }


def _verdict(rest):
    if getattr(rest, "is_ZeroMatrix", False) or rest == 0:
        return True
    return False if rest.is_Number and rest is not sp.nan else None


def _split_sums(rest):
    for _ in range(3):
        rest = sp.factor_terms(rest.expand()).doit()
    return rest if isinstance(rest, sp.MatrixExpr) else sp.cancel(sp.together(rest))


STRATEGIES = [
    lambda l, r: _verdict((l - r).doit()),
    lambda l, r: _verdict((l - r).expand().doit()),
    lambda l, r: _verdict(sp.simplify(l - r)),
    lambda l, r: _verdict(sp.simplify((l - r).doit().expand().doit())),
    lambda l, r: _verdict(_split_sums(l - r)),
    lambda l, r: l.equals(r),
]


def ours(left, right):
    return {"proved": True, "wrong": False}.get(prove(left, right, m).status)


def cold(strategy, left, right, cap):
    """The answer and the CPU seconds."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child():
        clear_cache()
        signal.setitimer(signal.ITIMER_PROF, cap)
        start = time.thread_time()
        try:
            answer = strategy(left, right)
        except Exception:
            answer = None
        sender.send((answer, time.thread_time() - start))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None, cap
    finally:
        process.join()


def best(strategies, build, truth):
    """The time of the fastest right answer; None if there is none, or if any answer is wrong."""
    try:
        left, *rights = build()
    except Exception:
        return None
    times = []
    for strategy in strategies:  # After a right answer, the others matter only if they are faster, or wrong.
        cap = max(SHORT_CAP, min([CAP if truth else SHORT_CAP, *times]))
        answer, seconds = cold(strategy, left, rights[not truth], cap)
        if answer is (not truth):
            return None
        times += [seconds] * (answer is truth)
    return min(times, default=None)


def rows():
    statements = {"betahat": matrix_identities(Ours) | sum_identities()}
    statements["SymPy"] = matrix_identities(Plain) | sum_identities()
    times = {
        (tool, truth): {name: best(strategies, build, truth) for name, build in statements[tool].items()}
        for tool, strategies in (("betahat", [ours]), ("SymPy", STRATEGIES))
        for truth in (True, False)
    }
    shared = [name for name, seconds in times["SymPy", True].items() if seconds is not None]
    totals = {tool: sum(times[tool, True][name] for name in shared) for tool in statements}
    for tool, total in totals.items():
        proved, refuted = (
            sum(seconds is not None for seconds in times[tool, truth].values()) for truth in (True, False)
        )
        row = {"Tool": tool, "Proved": str(proved), "Twins refuted": str(refuted)}
        yield row | {f"The {len(shared)} that SymPy proves": shown(total), "Speed": ratio(totals["SymPy"] / total)}
