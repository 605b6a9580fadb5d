"""A fit with any of instruments, restrictions and robust errors, and the F test of a hypothesis about it.

Invariant: every standard error, test and interval here is of this estimator and this covariance. What holds only for
plain least squares, such as the analysis of variance, is absent.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from flint import ctx

from betahat.data import hypotheses, robust
from betahat.data.arithmetic.precision import precisely, result, results, root
from betahat.data.design import Design
from betahat.data.estimates import DIGITS, Estimates, Rows, as_rows, common_notes, over
from betahat.data.estimator import Estimate, distance, estimate
from betahat.data.fitting import Fit
from betahat.data.hypotheses import Hypothesis, Nesting, Restrictions
from betahat.errors import BetahatError
from betahat.hooks import Displayed, hook
from betahat.precision import working
from betahat.rounding import Number


@dataclass(frozen=True, repr=False)
class FTest(Displayed):
    """Of `q` restrictions. The residual sums of squares, with and without them, are None unless F compares those."""

    hypothesis: str
    method: str
    f: Number | None
    q: int
    df_residual: int
    p_value: Number | None
    ss_restricted: Number | None = None
    ss_residual: Number | None = None

    def summary(self, digits: int = DIGITS) -> str:
        return hook("test text")(self, digits)

    def __repr__(self) -> str:
        return self.summary()

    def blocks(self) -> list[Any]:
        return [hook("paragraph")(". ".join(self.summary().replace("    ", ", ").split("\n")) + ".")]


@dataclass(frozen=True)
class FirstStage:
    """An endogenous column's fit on the instruments, and the test that those which X lacks are irrelevant."""

    fit: Fit | GeneralFit
    test: FTest | None


class GeneralFit(Estimates):
    """`kind` is HC0 to HC3, or None for the classical covariance."""

    def __init__(
        self, design: Design, remarks: Sequence[str] = (), kind: str | None = None, imposed: Restrictions | None = None
    ) -> None:
        self.kind = kind = None if kind is None else robust.named(kind, bool(design.instruments))
        self._imposed, self._at = imposed, cache(lambda bits: estimate(design, imposed, kind))
        bits, found = precisely(lambda: (ctx.prec, self._estimate()))
        super().__init__(design, remarks, found.df_residual)
        self._report(bits, found.coefficients, [found.covariance and found.covariance[j][j] for j in range(self.p)])
        self.instruments = tuple(instrument.label for instrument in design.instruments)
        self.endogenous = tuple(self.terms[place] for place in found.endogenous)
        self.restrictions = imposed.equations if imposed else ()
        self.R: Rows = tuple(row[:-1] for row in imposed.rows) if imposed else ()
        self.r: tuple[Number, ...] = tuple(row[-1] for row in imposed.rows) if imposed else ()
        if imposed:  # A coefficient that the restrictions fix is not estimated.
            self._t = [None if error == 0 else t for t, error in zip(self._t, self._errors, strict=True)]
        with working(bits):
            self.t_values = results(self._t)
            sums = [found.ss_residual, found.ss_total, found.variance]
            self.ss_residual, self.ss_total, self.s_squared = results(sums)
            self.residual_sd = None if found.variance is None else result(root(found.variance))
            self.r_squared = None if found.ss_total == 0 else result(1 - found.ss_residual / found.ss_total)

    def __reduce__(self) -> tuple[Any, ...]:
        return GeneralFit, (self.design, self._remarks, self.kind, self._imposed)

    def _estimate(self) -> Estimate:
        return self._at(ctx.prec)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        found = [*self._remarks, *common_notes(self)]
        if self.instruments:
            found.append(
                f"Endogenous: {', '.join(self.endogenous)}. Instruments: {', '.join(self.instruments)}. The residuals "
                "are taken with the predictors themselves, not with the first stage's fitted values."
            )
        if self.restrictions:
            found.append(f"The estimates and their standard errors assume that {self._imposed}.")
        if self.df_residual and (self.kind or self.instruments):
            found.append(f"The tests and intervals are for large samples. They use t and F on {self.df_residual:,} df.")
        if self.df_residual and not self.test and (self.restrictions or self.p > self.intercept):
            found.append(f"There is no F test: {self._why_no_test}.")
        return tuple(found)

    def summary(self, digits: int = DIGITS, level: Any = 0.95) -> str:
        return hook("general fit text")(self, digits, level)

    @cached_property
    def covariance(self) -> Rows | None:
        with working(self._bits):
            found = self._estimate().covariance
            return None if found is None else as_rows(found)

    @cached_property
    def least_squares(self) -> Fit:
        formula = replace(self.design.formula, instruments=())
        return Fit(replace(self.design, formula=formula, instruments=()), self._remarks)

    @cached_property
    def unrestricted(self) -> GeneralFit:
        return GeneralFit(self.design, self._remarks, self.kind) if self._imposed else self

    def robust(self, kind: str = "HC1") -> GeneralFit:
        return GeneralFit(self.design, self._remarks, str(kind), self._imposed)

    def restricted(self, R: Any, r: Any = None) -> GeneralFit:
        self._refuse_restricted()
        found = GeneralFit(self.design, self._remarks, self.kind, hypotheses.restrictions(self.terms, R, r))
        found.unrestricted = self
        return found

    def compare(self, smaller: str | Estimates) -> FTest:
        self._refuse_restricted()
        if isinstance(smaller, str):
            design = hypotheses.on_the_same_rows(self.design, smaller)
        elif isinstance(smaller, Estimates) and not smaller.restrictions:
            design = smaller.design
        else:
            raise BetahatError("the smaller model is a formula, such as 'y ~ x', or a fit without restrictions")
        return self._required(hypotheses.nesting(self.design, design))

    def _refuse_restricted(self) -> None:
        if self._imposed:
            raise BetahatError("this fit is restricted already; give all the restrictions at once, to the full fit")

    @cached_property
    def test(self) -> FTest | None:
        """Of the restrictions or, without any, of every slope being zero. None if there is none."""
        if self._imposed:
            return self.unrestricted._tested(self._imposed)
        if self.intercept and self.p == 1:
            return None
        name = f"every {'slope' if self.intercept else 'coefficient'} is zero"
        return self._tested(Nesting(self.design, self.design.regressors[: self.intercept], name))

    def _required(self, hypothesis: Hypothesis) -> FTest:
        if test := self._tested(hypothesis):
            return test
        raise BetahatError(f"there is no F test: {self._why_no_test}")

    @property
    def _why_no_test(self) -> str:
        if not self.unrestricted.df_residual:
            return "the full fit leaves no degrees of freedom for the error variance"
        return "too few residuals differ from zero, so the robust covariance of what is tested is singular"

    def _tested(self, hypothesis: Hypothesis) -> FTest | None:
        def tested() -> FTest | None:
            found = self._estimate()
            if not (gap := distance(found, hypothesis, bool(self.kind))):
                return None
            f = over(gap.squares / gap.q, gap.unit)
            test = FTest(str(hypothesis), "F test", results([f])[0], gap.q, self.df_residual, self._tail(f, gap.q, 1))
            if self.kind or self.instruments:
                return replace(test, method="Wald F test" + f" ({self.kind})" * bool(self.kind))
            restricted, full = results([found.ss_residual + gap.squares, found.ss_residual])
            return replace(test, ss_restricted=restricted, ss_residual=full)

        return precisely(tested)

    @cached_property
    def first_stages(self) -> dict[str, FirstStage]:
        """For each endogenous term, with this fit's kind of errors."""
        design, found = self.design, {}
        exogenous = [column for column in design.regressors if column.label not in self.endogenous]
        for column in (column for column in design.regressors if column.label in self.endogenous):
            own = design.regression(column, design.instruments)
            stage = GeneralFit(own, kind=self.kind)
            test = stage._tested(Nesting(own, exogenous, "the excluded instruments are irrelevant"))
            found[column.label] = FirstStage(stage if self.kind else stage.least_squares, test)
        return found
