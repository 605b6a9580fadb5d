"""Hypotheses. What is laid down in so many words is assumed if data can meet it; anything else only by its form."""

from __future__ import annotations

from betahat import model as m
from betahat.checker.arithmetic.comparing import ORDERS
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.declarations.forms import Subject
from betahat.checker.formulas.lines import LAID_DOWN, STATED, Line, Role
from betahat.checker.formulas.symbols import INDEX_LETTERS, name_of, spelled_in, symbols_in
from betahat.checker.judging import moments
from betahat.checker.judging.links import Link, Outcome, Side
from betahat.checker.judging.record import Record, extras, is_constant, origin_of
from betahat.checker.meanings.hypotheses import Hypothesis, is_index
from betahat.checker.meanings.scope import index_symbol
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.setting.usage import PASSAGE
from betahat.model import Assumption, Expr
from betahat.model.assumptions import MEAN_ZERO_ERRORS
from betahat.proof.verdict import UNDECIDED


def given(fact: object, left: Side | None = None, right: Side | None = None) -> Outcome:
    return Outcome(GIVEN, f"assumed: {fact}" if fact else "assumed", ASSUMPTION, left, right)


def not_understood(record: Record, line: Line, why: str, subject: Subject = Subject.ERRORS) -> Outcome:
    """What is assumed but cannot be put in force."""
    record.doubt_model(line, subject)
    return Outcome(UNDECIDED, f"{why}, so nothing below makes use of it", ASSUMPTION)


def index_condition(line: Line) -> list[Hypothesis]:
    """i ≠ j or i = j."""
    statement = line.statement
    names = [name_of(side) for side in statement.sides[:3]]
    if len(names) != 2 or not set(names) <= INDEX_LETTERS or statement.relations[0].sign not in ("=", "≠"):
        return []
    first, second = map(index_symbol, names)
    differ = statement.relations[0].sign == "≠"
    return [origin_of(line).of(m.Differ(first, second) if differ else m.Equal(second, first), value=not differ)]


def comparison(lhs: Expr, rhs: Expr, sign: str) -> Assumption | None:
    """A relation as a fact. wᵢ > 0 is said of every i."""
    if sign == "≠" and rhs == 0 and m.shape(lhs)[1] == 1 != m.shape(lhs)[0]:
        return m.Greater(m.Norm(lhs).square, 0, words=f"{lhs} ≠ 0")
    if sign not in ORDERS:
        return m.Equal(lhs, rhs) if sign == "=" else m.Differ(lhs, rhs) if sign == "≠" else None
    big, small = (rhs, lhs) if "<" in sign else (lhs, rhs)
    if m.shape(big)[1] != 1:
        return m.PositiveDefinite(big) if small == 0 and "=" not in sign else m.Greater(big, small, "=" not in sign)
    every = isinstance(big, m.Entry) and small == 0 and big.row.is_Symbol and m.shape(big.matrix)[1] == 1
    return m.Greater(big.matrix if every and isinstance(big.matrix, m.Variable) else big, small, "=" not in sign)


def restated(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    """The text of a passage shows a hypothesis that it has declared."""
    if link.line.declared or not (link.opens and link.closes and record.scope.usage.has(PASSAGE)):
        return None
    fact = comparison(left.value, right.value, link.sign)
    declared = (each.content for each in record.scope.hypotheses.stated if each.stated)
    return given(fact, left, right) if fact in declared else None


def _is_atomic(record: Record, value: Expr) -> bool:
    """A number, a size, a parameter or a free variable, rather than something computed from the data."""
    value = value.arg if isinstance(value, (m.Abs, m.Negated)) else value
    value = value.matrix if isinstance(value, m.Entry) else value
    if isinstance(value, m.Power) and value.base.is_Symbol:
        return True
    sizes = all(each.is_Symbol and each.is_integer for each in m.free(value)) and not has_moment(value)
    return sizes or value.is_Symbol or (isinstance(value, m.Variable) and value != record.scope.m.y)


def is_plain(value: Expr) -> bool:
    """0, 1, I, nI and the like."""
    return all(each.is_Symbol for each in m.free(value)) and not has_moment(value)


def _is_lone(value: Expr) -> bool:
    """One variable, perhaps scaled, transposed or inverted."""
    while isinstance(value, (m.Transposed, m.Power)) or (
        isinstance(value, m.Times) and len(value.args) == 2 and is_plain(value.args[0])
    ):
        value = value.args[-1] if isinstance(value, m.Times) else value.args[0]
    return isinstance(value, m.Variable)


def _may_be_set_up(record: Record, link: Link, lhs: Expr, rhs: Expr) -> bool:
    """A condition on the design, the parameters or the text's own letters, such as x̄ = 0, CX = 0 or A' = A."""
    scope, model = record.scope, record.scope.m
    if has_moment(lhs, rhs) or m.nodes_of(m.Gradient, lhs, rhs):
        return False
    of_response = scope.regression and model.y in m.free(lhs) | m.free(rhs)
    centred = lhs == model.y_bar or (isinstance(lhs, m.SumOver) and lhs.body == m.Entry(model.y, lhs.index))
    if of_response and not (centred or scope.usage.has("restrictions") and record.foreign(lhs, rhs)):
        return False
    if record.foreign(lhs, rhs):
        own = record.foreign(rhs)
        factored = (
            isinstance(rhs, m.Times)
            and not m.is_scalar(rhs)
            and m.shape(rhs)[1] != 1
            and len(own) > 1
            and all(scope.properties_of(each.name) or scope.properties_of(each.name.capitalize()) for each in own)
        )
        # With the same letters on both sides, a formula is worked out, and no value is given.
        is_value = (is_plain(rhs) or isinstance(rhs, m.Blocks)) and not own & record.foreign(lhs)
        return is_value or factored or (link.closes and (_is_lone(rhs) or _is_lone(lhs) or isinstance(rhs, m.Entry)))
    inverts = any(node.exponent == -1 and not m.is_scalar(node) for node in m.nodes_of(m.Power, lhs))
    return is_plain(rhs) and not inverts


def _is_rescaled(record: Record, value: Expr) -> bool:
    """σ³I, 2σ² and a bare I say nothing new of the errors: unless they are laid down, they are slips."""
    model = record.scope.m
    dropped = isinstance(value, m.Eye) and "sigma" in record.scope.usage.used
    return dropped or (
        m.free(value) - {model.n} == {model.sigma} and not m.nodes_of((m.Ones, m.Blocks, m.Diagonal), value)
    )


def _states_moment(record: Record, link: Link, lhs: Expr, rhs: Expr) -> bool:
    """Whether a moment of the variables that data arise from is a hypothesis here, and no result."""
    role, model = link.line.role, record.scope.m
    if role in (Role.ASSUME, Role.SUPPOSE):
        return True
    if (
        any(found.symbol.accent in ("hat", "tilde") for found, _ in symbols_in(link.left))
        and role is not Role.DEFINE
        and record.scope.regression
    ):
        return False
    if role is Role.CLAIM and not record.foreign(rhs) or link.line.label and not record.foreign(rhs):
        return False
    if not record.scope.regression or model.y not in m.free(lhs) or model.regressors == "endogenous":
        if any(isinstance(fact, m.Equal) and fact.lhs == lhs for fact in record.assumptions()):
            return False
        early = record.setting_up or not link.line.display
        return (role in STATED or early and role is Role.OPEN) and not has_moment(rhs) and moments.is_open(record, lhs)
    if record.plausible(lhs, rhs):
        return role in STATED or (
            role is Role.OPEN
            and record.setting_up
            and link.right is link.line.statement.sides[-1]
            and model.epsilon in m.subexpressions(lhs)
        )
    spread = moments.spread_of(record, lhs)
    is_mean = isinstance(lhs, m.Expectation) and lhs.arg in (model.epsilon, m.Entry(model.epsilon, model.i))
    if (moments.is_of_two_errors(record, lhs) or (is_mean and role in STATED)) and record.foreign(rhs):
        return True
    if not spread or not (role in STATED or record.defaults("error-covariance")) or _is_rescaled(record, rhs):
        return role is Role.DEFINE and bool(spread)
    of_design = model.X in m.free(rhs) and (not spread[1] or model.hat_matrix in m.subexpressions(rhs))
    return bool(record.foreign(rhs)) or role in STATED or (link.closes and not of_design)


def stated_limit(record: Record, link: Link, limit: Expr, left: Side, right: Side) -> Outcome:
    """One that the defaults make zero cannot be assumed beside them: they would make its value zero too."""
    if right.value != 0 and record.defaults(MEAN_ZERO_ERRORS) and record.decide(limit, 0):
        return not_understood(record, link.line, "this limit is zero if the errors have mean zero, as by default")
    record.explain(right.value)
    record.scope.hypotheses.add(origin_of(link.line).of(fact := m.Equal(limit, right.value)))
    return given(fact, left, right)


def stated_moment(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    lhs, rhs = left.value, right.value
    if link.sign != "=" or not (link.opens or link.chain.assumes):
        return None
    if not link.opens and link.chain.subject is not None and not moments.is_primitive(record, lhs):
        return None
    if not (moments.is_primitive(record, lhs) and _states_moment(record, link, lhs, rhs)):
        return None
    if isinstance(lhs, m.Plim):
        link.chain.assumes = True
        record.explain(lhs)
        return stated_limit(record, link, lhs, left, right)
    if not moments.state(record, lhs, rhs, origin_of(link.line)):
        return not_understood(record, link.line, f"we cannot take {m.text(rhs)} for this variance")
    link.chain.assumes = True
    return given(f"{m.text(lhs)} = {m.text(rhs)}", left, right)


def _is_bound(record: Record, link: Link, lhs: Expr, rhs: Expr) -> bool:
    """λ > 0 and Cov(z, x) ≠ 0. Only one on a size may follow "so"."""
    variables, concluded = m.free(lhs) | m.free(rhs), link.line.role is Role.CLAIM
    if _is_atomic(record, lhs) and _is_atomic(record, rhs) and variables:
        return not concluded or any(each.is_integer for each in variables)
    nonzero = not concluded and rhs == 0 and link.sign == "≠"
    return nonzero and moments.is_primitive(record, lhs) and moments.is_open(record, lhs)


def _is_restriction(record: Record, lhs: Expr, rhs: Expr) -> bool:
    """No data can make an identity of β₁ + β₂ = 1 or Rβ = r."""
    model, usage = record.scope.m, record.scope.usage
    if usage.equations and m.free(lhs) == {model.beta} >= m.free(rhs):
        return not m.nodes_of(m.Gradient, lhs)
    is_linear = isinstance(lhs, m.Times) and lhs.args[-1] == model.beta and model.X not in m.free(lhs)
    return usage.has("restrictions") and is_linear and _is_lone(rhs)


def _is_premise(record: Record, link: Link, lhs: Expr, rhs: Expr) -> bool:
    """A series arises by a recursion. And a sentence may tie one letter to new ones, as in n = 2m or t² = F."""
    lagged = {node.matrix for node in m.nodes_of(m.Entry, rhs) if isinstance(node.row, m.Plus) or node.row.is_Add}
    if isinstance(lhs, m.Entry) and lhs.matrix in lagged:
        return bool(record.foreign(lhs))
    scope, names = record.scope, spelled_in(link.left) - {"ln", "log"}
    if scope.regression or link.line.set_off or not link.closes or has_moment(lhs, rhs) or len(names) != 1:
        return False
    new = spelled_in(link.right) - scope.seen - names
    return (
        bool(new)
        and not m.nodes_of((m.Named, m.SumOver, m.Gradient), lhs)
        and "unknown" not in scope.properties_of(min(names))
    )


def _is_allowed(record: Record, link: Link, lhs: Expr, rhs: Expr) -> bool:
    line, role, chain = link.line, link.line.role, link.chain
    if role in (Role.ASSUME, Role.SUPPOSE) and (link.opens or (chain.assumes and not line.display)):
        is_short = len(line.statement.relations) == 2 and not line.display
        is_whole = link.closes or link.sign != "=" or is_plain(rhs) or _is_lone(rhs) or is_short
        return is_whole and not m.nodes_of(m.Gradient, lhs, rhs)
    if link.sign != "=":
        return _is_bound(record, link, lhs, rhs)
    is_case = rhs in (0, 1) and "binary" in record.scope.properties_of(name_of(link.left))
    inline = not line.display and (link.opens or chain.assumes)
    if inline and role in (Role.OPEN, Role.GIVEN) and is_case:
        return True
    if inline and role is Role.OPEN and _is_restriction(record, lhs, rhs):
        return True
    if role in (*STATED, Role.OPEN) and link.opens and record.setting_up and _is_premise(record, link, lhs, rhs):
        return True
    ends = link.closes and chain.length == 1 and is_plain(rhs) and chain.assumes  # a = b = 0.
    return role in (Role.GIVEN, Role.DEFINE) and (link.opens or ends) and _may_be_set_up(record, link, lhs, rhs)


def _is_excluded(record: Record, fact: Assumption) -> bool:
    return isinstance(fact, m.Greater) and bool(record.decide(fact.rhs, fact.lhs, ">=" if fact.strict else ">"))


def assume(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    """None where the link is no hypothesis."""
    scope, model, line, lhs, rhs = record.scope, record.scope.m, link.line, left.value, right.value
    if link.sign == "≈" or not _is_allowed(record, link, lhs, rhs) or (fact := comparison(lhs, rhs, link.sign)) is None:
        return None
    is_equation = isinstance(fact, m.Equal) and link.sign == "="
    if (
        is_equation
        and is_constant(rhs)
        and rhs not in (0, 1)
        and m.is_scalar(rhs)
        and line.role not in LAID_DOWN
        and not record.foreign(lhs)
    ):
        return None
    rearranged = len(fact.names) > 1 and m.free(lhs) == m.free(rhs) and all(each.is_integer for each in fact.names)
    if is_equation and rearranged and line.role not in LAID_DOWN:  # Of sizes, as in nk − k = k(n − 1).
        return None
    is_value = is_equation and scope.regression and lhs in (model.sigma, m.Power(model.sigma, 2))
    if (
        isinstance(fact, m.Greater)
        and line.role is Role.OPEN
        and not link.line.in_sentence
        and record.decide(fact.lhs, fact.rhs, ">" if fact.strict else ">=")
    ):
        return None
    if line.role is Role.SUPPOSE and _is_excluded(record, fact):  # As "if a < 0" is after "if a > 0".
        scope.hypotheses.leave_case(fact)
    if _is_excluded(record, fact):
        if line.role is Role.CLAIM or not all(each.is_integer for each in fact.names) and line.role is Role.OPEN:
            return None
        record.doubt_model(line, Subject.SAMPLE)
        return given(fact, left, right)
    if is_equation and not is_value and not record.plausible(lhs, rhs, extra=extras(fact)):
        if line.role not in (Role.ASSUME, Role.SUPPOSE) and not record.foreign(lhs):
            return None
        return not_understood(record, line, "we found no data that meet this and the other hypotheses", Subject.SAMPLE)
    if is_equation and lhs.is_integer and rhs.is_Integer and not is_index(lhs):  # The model cannot change its size.
        record.doubt_model(line, Subject.SAMPLE)
    if not any(map(is_index, fact.operands)):
        scope.hypotheses.add(origin_of(line).of(fact, value=is_value))
    if is_equation:
        record.explain(lhs, rhs)
    if is_equation and isinstance(lhs, m.Entry) and lhs.matrix in m.free(rhs):
        moments.of_recursion(record, lhs, rhs, origin_of(line))
    link.chain.assumes = True
    return given(fact, left, right)
