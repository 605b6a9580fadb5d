"""Our jobs as users of other tools would write them. Each imports only its own tool, so it can be timed as a script."""

import json
from decimal import Decimal
from importlib import import_module
from pathlib import Path


def equations(library: str, n: int, k: int) -> str:
    cas = import_module(library)
    beta = [cas.Symbol(f"beta_{j}") for j in range(k + 1)]

    def row(i: int) -> str:
        slopes = (beta[j] * cas.Symbol(f"x_{i}_{j}") for j in range(1, k + 1))
        return cas.latex(cas.Eq(cas.Symbol(f"y_{i}"), cas.Add(beta[0], *slopes, cas.Symbol(f"epsilon_{i}"))))

    return " \\\\\n".join(map(row, range(1, n + 1)))


def simplified_hat(power: int) -> object:
    """(I − H)ᵖy, a factor at a time: given all at once, SymPy leaves the power."""
    import sympy as sp

    n, p = sp.symbols("n p", integer=True, positive=True)
    X, y = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1)
    for _ in range(power):
        y = ((sp.Identity(n) - X * (X.T * X).inv() * X.T) * y).expand().doit()
    return y


def _exact(library: str, rows: list[list[float]]) -> object:
    cas = import_module(library)
    return cas.Matrix([[cas.Rational(*Decimal(str(value)).as_integer_ratio()) for value in row] for row in rows])


def estimates(library: str, predictors: list[list[float]], response: list[float]) -> object:
    X, y = _exact(library, [[1, *row] for row in predictors]), _exact(library, [[value] for value in response])
    return (X.T * X).solve(X.T * y)


def predictions(library: str, weights: list[float], predictors: list[list[float]]) -> object:
    return _exact(library, [[1, *row] for row in predictors]) * _exact(library, [[value] for value in weights])


def verified(path: str) -> list[bool]:
    """For a JSON file of the two sides of equations."""
    from math_verify import parse, verify

    return [verify(parse(lhs), parse(rhs)) for lhs, rhs in json.loads(Path(path).read_text())]


def fitted(table: object, formula: str, weights: str | None = None) -> str:
    import pandas
    import statsmodels.formula.api as smf
    from numpy import log  # noqa: F401  (For formulas.)

    if isinstance(table, str):
        table = pandas.read_excel(table, engine="calamine") if table.endswith(".xlsx") else pandas.read_csv(table)
    model = smf.wls(formula, table, weights=table[weights]) if weights else smf.ols(formula, table)
    return str(model.fit().summary())
