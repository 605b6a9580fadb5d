"""How a topic is declared with `lesson`, and the variant of the model that it is derived for."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.lessons.derivation import Derivation, Items
from betahat.model import Assumption, LinearModel
from betahat.model.assumptions import ERROR_COVARIANCE, FIXED_X, MEAN_ZERO_ERRORS, NORMAL_ERRORS, RANDOM_X

MOST_ROWS, MOST_PREDICTORS = 30, 6

# Chains and models are immutable, so one that several topics recall is made once.
recalled = lru_cache(maxsize=64, typed=True)
_linear_model = recalled(LinearModel)


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    title: str
    function: Callable[[LinearModel], Items]
    place: float
    after: tuple[str, ...]
    needs: Mapping[str, Sequence[Any]]
    spare: int
    sized: bool
    columns: int

    def __repr__(self) -> str:
        return f"<topic {self.name}: {self.summary}>"

    @property
    def summary(self) -> str:
        return (self.function.__doc__ or self.title).strip().splitlines()[0]

    def objection(self, m: LinearModel) -> str:
        """Why the topic is not about this model; empty if it is."""
        counts = self.needs.get("k")
        if counts and None not in counts and m.k.is_Integer and m.k not in counts:
            return f"the topic {self.name!r} is for k = {' or '.join(map(str, counts))}, not k = {m.k}"
        if self.needs.get("intercept") == (True,) and not m.intercept:
            return f"the topic {self.name!r} is for a model with an intercept"
        if m.k == 0 or m.n == 1:
            return f"the topic {self.name!r} needs at least one predictor and two observations"
        own = self._model(m)
        if (own.p - self.columns).is_negative:
            return f"the topic {self.name!r} needs at least {self.columns} coefficients, but the model has {own.p}"
        if (own.n - own.p - self.spare).is_negative:
            return f"the topic {self.name!r} needs at least {own.p + self.spare} observations, but n = {own.n}"
        return ""

    def _model(self, m: LinearModel) -> LinearModel:
        present = _options(m) | ({"errors": None} if has_own_covariance(m) else {})
        return variant(m, **{key: fit[0] for key, fit in self.needs.items() if present.get(key) not in fit})

    def __call__(self, m: LinearModel) -> Derivation:
        if objection := self.objection(m):
            raise BetahatError(objection)
        asked, m = m, self._model(m)
        if not self.sized:
            large = {"n": m.n.is_Integer and m.n > MOST_ROWS, "k": m.k.is_Integer and m.k > MOST_PREDICTORS}
            m = variant(m, **{size: None for size, is_large in large.items() if is_large})
        return replace(Derivation.of(self.name, self.title, m, self.function(m)), imposed=_imposed(m, asked))


def _imposed(m: LinearModel, asked: LinearModel) -> tuple[Assumption, ...]:
    """What `m` assumes of the errors and the regressors, and `asked` does not."""
    if (m.errors, m.regressors) == (asked.errors, asked.regressors) and not has_own_covariance(asked):
        return ()
    kinds = (MEAN_ZERO_ERRORS, ERROR_COVARIANCE, NORMAL_ERRORS, FIXED_X, RANDOM_X)
    made = {(fact.name, str(fact.operands[1:])) for fact in variant(asked, responses=1).assumptions}
    return tuple(f for f in m.assumptions if f.name in kinds and (f.name, str(f.operands[1:])) not in made)


def lesson(
    name: str,
    title: str = "",
    *,
    place: float = float("inf"),
    after: Iterable[str] = (),
    needs: Mapping[str, Any] | None = None,
    spare: int = 0,
    sized: bool = False,
    columns: int = 1,
) -> Callable[[Callable[[LinearModel], Items]], Lesson]:
    """Declare a topic: a function of the model that yields prose, chains and the other items of a `Derivation`.

    `place` and `after` order the whole course. `needs` are the options of `LinearModel` that the topic insists on. Each
    is a value, or a tuple or range of values of which the first is taken when the model has none of them. A fixed n
    must be at least p + `spare`. A large n or k is made generic, which proves more and is quicker, unless `sized`.
    X must have at least so many `columns`.
    """
    wanted = {"responses": 1, "regressors": ("fixed", "random"), **(needs or {})}
    for key in wanted.keys() - _options(LinearModel()).keys():
        raise unknown("need", key, _options(LinearModel()))
    options = {key: value if isinstance(value, (tuple, range)) else (value,) for key, value in wanted.items()}
    earlier = (after,) if isinstance(after, str) else tuple(after)
    return lambda function: Lesson(name, title or name, function, place, earlier, options, spare, sized, columns)


def _options(m: LinearModel) -> dict[str, Any]:
    sizes = {"n": m.n, "k": m.k, "responses": int(m.q)}
    return {**sizes, "intercept": m.intercept, "errors": m.errors, "regressors": m.regressors}


def has_own_covariance(m: LinearModel) -> bool:
    """Whether the errors' covariance was given as a matrix, and so is not that of their kind."""
    return not m.weighted and m.covariance != LinearModel(m.n, errors=m.errors).covariance


def variant(m: LinearModel, **options: Any) -> LinearModel:
    """The model with other options. Names are kept as long as their number fits.

    Weights and a formula are not kept: to a topic, β̂ is the estimator of ordinary least squares on any X.
    """
    if not (options or m.weighted or m.design):
        return m
    chosen = {**_options(m), **options}
    if m.names and chosen["k"] == m.k:
        chosen.setdefault("names", m.names)
    if m.responses and chosen["responses"] in (1, m.q):
        chosen["responses"] = m.responses[: chosen["responses"]]
    if "errors" not in options and has_own_covariance(m):
        chosen.setdefault("covariance", m.covariance)
    return (_linear_model if all(isinstance(value, Hashable) for value in chosen.values()) else LinearModel)(**chosen)
