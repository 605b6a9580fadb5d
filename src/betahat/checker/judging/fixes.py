"""What would settle a step that is not accepted, and the declaration to add for it."""

from __future__ import annotations

import re
from contextlib import suppress

from betahat import model as m
from betahat.checker.declarations.forms import Faulty, Subject
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import Target, family_name, name_of, symbols_in
from betahat.checker.judging import doubts
from betahat.checker.judging.doubts import Needs
from betahat.checker.judging.links import Judged
from betahat.checker.meanings.scope import Scope
from betahat.checker.report import CARRIED, UNREADABLE, Step
from betahat.errors import BetahatError
from betahat.model import Assumption
from betahat.model import assumptions as names
from betahat.proof.verdict import UNDECIDED, WRONG

_OF_SUBJECT = {
    Subject.ERRORS: r"assume \mathrm{Var}(\epsilon) = …",
    Subject.COLUMNS: "model: full rank",
    Subject.INTERCEPT: "model: no intercept",
    Subject.MODEL: "model: none",
}
_OF_DEFAULT = {
    names.FULL_RANK: "model: full rank",
    names.MEAN_ZERO_ERRORS: "model: mean-zero errors",
    names.INTERCEPT: "model: intercept",
    names.NORMAL_ERRORS: "model: normal errors",
    names.FIXED_X: "model: fixed regressors",
    names.ERROR_COVARIANCE: "model: homoskedastic errors",
}


def assumption_for(scope: Scope, fact: Assumption) -> str:
    from betahat.typeset import latex

    if fact.name in _OF_DEFAULT:
        return _OF_DEFAULT[fact.name]
    with suppress(BetahatError):
        if isinstance(fact, m.Equal):
            lhs, rhs = (latex(side, scope.options.notation, model=scope.m, width=None) for side in fact.operands)
            return re.sub(r"\\(?:mathbf|boldsymbol)\{(\\?\w+)\}", r"\1", f"assume {lhs} = {rhs}")
    return "assume …"


def _symbol(step: Step, name: str) -> str:
    nodes = (node for side in step.syntax or () for _, node in symbols_in(side))
    return next(
        (spelled(node) for node in nodes if name in (name_of(node), family_name(node))), name if len(name) == 1 else "…"
    )


def _declaration(scope: Scope, step: Step, fix: object) -> str:
    match fix:
        case Assumption():
            return assumption_for(scope, fix)
        case Subject():
            return _OF_SUBJECT.get(fix, "assume …")
        case Target():
            return f"let {spelled(fix.node)} = …"
        case Needs(doubts.SIZE, name):
            return rf"{_symbol(step, name)} : … \times …"
        case Needs(doubts.MEANING, name):
            return f"let {_symbol(step, name)} = …"
        case Needs():
            return "assume …"
    return str(fix)


def fix_for(step: Step, judged: Judged) -> tuple[str | None, str | None]:
    """A wrong step that no hypothesis would mend needs a change to the formula, and so has no line to add."""
    scope, outcome = judged.record.scope, judged.outcome
    if outcome and outcome.fix and step.status in (WRONG, UNDECIDED):
        return outcome.needs or step.message, _declaration(scope, step, outcome.fix)
    if step.status == WRONG:
        return f"it holds as {step.repaired}" if step.repaired else "a change to the formula", None
    if step.status == CARRIED:
        return "the earlier wrong line to be put right", None
    if isinstance(judged.entry, Faulty):
        return "the declaration to be put right", None
    if step.status == UNREADABLE:
        return "a formula that can be read, or to be left out", "skip"
    return ("a smaller step, or to be left out", "skip") if step.status == UNDECIDED else (None, None)
