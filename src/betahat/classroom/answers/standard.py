"""The first results of every course, which an answer may quote. Each is proved in the problem's own setting."""

from __future__ import annotations

from functools import lru_cache

from betahat import model as m
from betahat.classroom.answers.effort import Equation
from betahat.model import Assumption, LinearModel
from betahat.proof import provable


@lru_cache(maxsize=256)
def standard_results(model: LinearModel, assumptions: tuple[Assumption, ...]) -> tuple[Equation, ...]:
    X, H, estimate = model.X, model.hat_matrix, model.beta_hat
    candidates = [(H.T, H), (H * H, H), (H * X, X), (m.Expectation(estimate), model.beta)]
    candidates.append((m.Variance(estimate), model.sigma**2 * (X.T * X).inv()))
    return tuple(each for each in candidates if model.k != 1 and provable(*each, assumptions))
