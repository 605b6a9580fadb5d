"""The numbers of each topic of the course, for one table. `NUMBERS` finds them by the topic's name."""

from collections.abc import Callable, Iterable

from betahat.lessons.fit_example.context import Example
from betahat.lessons.fit_example.topics import groups, hypotheses, influence, laws, samples, shrinkage
from betahat.typeset import Block, Section, Setting

NUMBERS: dict[str, tuple[str, Callable[[Example], Iterable[Block]]]] = {
    "dummies": ("Dummies and group means", groups.dummies),
    "one-way-anova": ("The groups compared", groups.one_way_anova),
    "interactions": ("Slopes that vary", groups.interactions),
    "fixed-effects": ("The slopes within units", groups.fixed_effects),
    "restricted": ("The restricted estimates", hypotheses.restricted),
    "nested-f": ("The test of a smaller model", hypotheses.nested),
    "quadratic-forms": ("The sums of squares as quadratic forms", laws.quadratic_forms),
    "intervals": ("Confidence and prediction intervals", laws.intervals),
    "consistency": ("The estimates as the sample grows", samples.consistency),
    "asymptotic-normality": ("Tests and intervals for a large sample", samples.asymptotic_normality),
    "measurement-error": ("The slope corrected for noise", samples.measurement_error),
    "two-stage": ("The two stages", samples.two_stage),
    "leave-one-out": ("Each observation left out", influence.leave_one_out),
    "svd": ("The singular values", shrinkage.svd),
    "ridge": ("The ridge estimates", shrinkage.ridge),
    "bayes": ("From the prior to the posterior", shrinkage.bayes),
}


def numbers_for(topic: str, ex: Example) -> Section:
    title, blocks = NUMBERS[topic]
    return Section(title, [Setting(topic), *blocks(ex), Setting()])
