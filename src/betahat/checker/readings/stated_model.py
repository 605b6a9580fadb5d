"""The `LinearModel` that a setting describes, with several responses or a partitioned design where it has them."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import sympy as sp

from betahat import model as m
from betahat.checker.readings.setting import Setting, size_symbol
from betahat.model import LinearModel


@lru_cache(maxsize=64)
def model_of(setting: Setting) -> LinearModel:
    k: Any = setting.design
    if k is None:
        k = size_symbol(setting.count) - int(setting.intercept and setting.counts == "columns")
    n = setting.n or size_symbol(setting.rows)
    if setting.blocks:
        return _Partitioned(n, k, setting)
    model = LinearModel(n, k, setting.intercept, errors=setting.errors, regressors=setting.regressors)
    if setting.responses != "1":
        model.q = sp.Integer(setting.responses) if setting.responses.isdigit() else size_symbol(setting.responses)
        model.y, model.beta = (
            m.Variable(name, rows, model.q, model.labels) for name, rows in (("y", model.n), ("beta", model.p))
        )
    return model


class _Partitioned(LinearModel):
    """y = X₁β₁ + X₂β₂ + ε. Where the first part is plain X, the named quantities are those of the fit on X alone."""

    def __init__(self, n: Any, k: Any, setting: Setting) -> None:
        (first, first_beta), (second, second_beta) = setting.blocks
        short = first == "X" and not setting.long
        widths = [
            sp.S.One if one else size_symbol(f"{setting.count}_{part}") for part, one in enumerate(setting.single, 1)
        ]
        super().__init__(
            n,
            k if short else sum(widths),
            short and setting.intercept,
            errors=setting.errors,
            regressors=setting.regressors,
        )
        self.parts = [
            (self.X, self.beta) if short else (m.Variable(first, n, widths[0]), m.Variable(first_beta, widths[0])),
            (m.Variable(second, n, widths[1]), m.Variable(second_beta, widths[1])),
        ]
        (A, a), (B, b) = self.parts
        self.epsilon = self.named("epsilon", self.y - A * a - B * b)
        whole = m.blocks([[A, B]])
        kept = [fact for fact in self.assumptions if short or self.X not in m.free(fact.operands[0])]
        found = [
            m.HasMean(self.y, A * a + B * b, name=f.name, words=f.words) if isinstance(f, m.HasMean) else f
            for f in kept
        ]
        found += [m.PositiveDefinite(part.T * part) for part in ([B] if short else [A, B])]
        found.append(m.Greater(n, m.shape(whole)[1]))
        if not short:
            self.X, self.beta = m.Named(whole, "X"), m.Named(m.blocks([[a], [b]]), "beta")
        if setting.intercept and not short:
            found.append(m.Equal(A * m.Unit(1, widths[0]), self.ones, words=f"{first} holds the intercept"))
        self.assumptions = tuple(dict.fromkeys(found))
