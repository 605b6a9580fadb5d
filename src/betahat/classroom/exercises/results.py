"""Show that, or find: a result of a lesson, with the lesson's proof as its key."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from betahat import model as m
from betahat.classroom.exercises.excerpts import Excerpt, excerpts
from betahat.lessons import Theorem
from betahat.lessons.blocks import blocks_of
from betahat.typeset import Block, Display, Paragraph, Relation, prose
from betahat.typeset.passages.cutting import topics_in
from betahat.typeset.printing.formulas import Formulas

SHOW, FIND, THEOREM = "show", "find", "theorem"
# The results that make an exercise by themselves, each known by its left side.
RESULTS: dict[str, dict[str, str]] = {
    "dummies": {"β̂_0": THEOREM, "Var(β̂_1)": SHOW},
    "one-way-anova": {"μ̂_g": SHOW, "SST": SHOW},
    "interactions": {"β̂_1": THEOREM},
    "restricted": {"RSS_R": SHOW, "E(β̂_R)": SHOW, "Var(β̂_R)": SHOW},
    "nested-f": {"RSS_R − RSS": SHOW, "HH_R": SHOW, "(H − H_R)(H − H_R)": SHOW, "tr(H − H_R)": FIND},
    "quadratic-forms": {"Var(z)": FIND, "tr(A)": FIND, "Cov(Bε, Aε)": SHOW},
    "intervals": {"1 − α": SHOW},
    "consistency": {"β̂": SHOW, "s²": SHOW},
    "asymptotic-normality": {"√n(β̂ − β)": SHOW, "Ω_X": SHOW},
    "measurement-error": {"Cov(x_i, y_i)": SHOW, "β̂_1": SHOW},
    "two-stage": {"β̂_2SLS": SHOW},
    "fixed-effects": {"E(β̂)": FIND, "β̂_FE": SHOW, "E(β̂_FE)": FIND, "Var(β̂_FE)": FIND},
    "svd": {"X'X": SHOW, "y\u0302": SHOW, "Var(β̂)": SHOW},
    "leave-one-out": {"D_i": SHOW, "e_{(i)}": THEOREM},
    "bayes": {"q(β)": SHOW, "m_1": SHOW},
}


@cache
def results(topic: str) -> list[Showing]:
    found = []
    for left, task in RESULTS[topic].items():
        own = (one for one in excerpts(topic) if isinstance(one.item, Theorem) == (task == THEOREM))
        found.append(Showing(next(one for one in own if m.text(one.shown[0].statement[0]) == left), task == FIND))
    return found


@dataclass(frozen=True)
class Showing:
    excerpt: Excerpt
    find: bool

    @staticmethod
    def topics() -> Iterable[str]:
        return RESULTS

    @classmethod
    def draw(cls, random: Random, k: int, topics: Sequence[str]) -> Showing:
        return random.choice(results(random.choice(topics)))

    @property
    def title(self) -> str:
        return self.excerpt.lesson.title

    @property
    def _claims(self) -> list[Relation]:
        return [Relation(*one.statement) for one in self.excerpt.shown]

    @property
    def _facts(self) -> list[Relation]:
        return [Relation(*statement) for statement in self.excerpt.earlier]

    def question(self) -> list[Block]:
        claims, facts, start = self._claims, self._facts, self.excerpt.shown[0].statement[0]
        usable = [Paragraph("You may use"), Display(*facts, end=".")] * bool(facts)
        task = [prose("Find {}, showing each step.", start)]
        task = task if self.find else [Paragraph("Show that"), Display(*claims, end=".")]
        return self.excerpt.lettered([*self.excerpt.setting([start if self.find else claims, facts]), *usable, *task])

    def solution(self) -> list[Block]:
        own = self.excerpt
        return own.lettered(blocks_of(own.proof))

    def answer(self) -> dict[str, Any]:
        lhs, relation, rhs = self.excerpt.shown[0].statement
        right = str(rhs) if isinstance(rhs, m.Distribution) else m.text(rhs)
        return {"topic": self.excerpt.topic, "result": f"{m.text(lhs)} {relation} {right}"}

    def problem(self, formulas: Formulas) -> dict[str, Any]:
        own, model = self.excerpt, self.excerpt.model
        formulas = next(topics_in(self.question(), formulas))[0][0].formulas
        options = {key: getattr(model, key) for key in ("intercept", "errors", "regressors")}
        asked = {"claim": [f"${formulas.tex(claim)}$" for claim in self._claims]}
        if self.find:
            asked = {"find": [f"${formulas.tex(own.item.start)}$"], "answer": [f"${formulas.tex(own.item.result)}$"]}
        return {
            "model": options | ({"k": int(model.k)} if model.k.is_Integer else {}),
            "given": own.declarations([self._claims, self._facts], formulas),
            "facts": [f"${formulas.tex(fact)}$" for fact in self._facts],
            **asked,
        }
