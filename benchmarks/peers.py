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


def beyond(path: str, formula: str, option: str, value: str) -> str:
    """What `betahat fit` prints with that option. statsmodels imposes restrictions only on a GLM."""
    import pandas
    import statsmodels.formula.api as smf

    table = pandas.read_csv(path)
    model = smf.ols(formula, table)
    if option == "robust":
        return str(model.fit(cov_type=value, use_t=True).summary())
    if option == "compare":
        return f"{(full := model.fit()).summary()} {full.compare_f_test(smf.ols(value, table).fit())}"
    if option == "restrict":
        return f"{smf.glm(formula, table).fit_constrained(value).summary()} {model.fit().f_test(value)}"
    from statsmodels.sandbox.regression.gmm import IV2SLS

    first = smf.ols(f"x1 ~ {value}", table)
    return f"{IV2SLS(model.endog, model.exog, first.exog).fit().summary()} {first.fit().summary()}"
