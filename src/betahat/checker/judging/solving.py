"""An equation that is being solved: each line must hold where the criterion in force has a zero gradient."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.formulas.lines import STATED, Role
from betahat.checker.formulas.symbols import factors, target_of, written
from betahat.checker.judging.links import Link, Outcome, Side, decided, mixes_accents
from betahat.checker.judging.record import Record, extras, holds, origin_of
from betahat.checker.meanings.calculus import SUMS_OF_SQUARES, is_function
from betahat.checker.meanings.hypotheses import substituted
from betahat.checker.meanings.optima import stationary_point
from betahat.checker.meanings.roles import ROLES
from betahat.checker.meanings.scope import Mark, Unknown
from betahat.checker.report import EQUATION, GIVEN
from betahat.model import Expr
from betahat.model.operators import varied
from betahat.proof.verdict import UNDECIDED

_METHODS = {"ridge": "ridge", "weights": "wls", "instruments": "iv"}


@dataclass
class Solving:
    """`standing` are the equations that the text states without a criterion. It is `under_way` from line to line.

    It is `cued` by the declaration `solve`, and `announced` by that or by a derivative that is set to zero.
    """

    record: Record
    criterion: Expr | None = None
    parameters: tuple[Expr, ...] = ()
    differentiated: tuple[Expr, ...] = ()
    standing: list[m.Equal] = field(default_factory=list)
    under_way: bool = False
    announced: bool = False
    cued: bool = False

    def stop(self) -> None:
        self.under_way = self.cued = False

    def take(self, criterion: Expr, parameters: tuple[Expr, ...]) -> None:
        if m.is_scalar(criterion) and criterion != self.criterion:
            self.criterion, self.differentiated, self.standing = criterion, (), []
            self.record.explain(criterion)
            self.parameters = tuple(dict.fromkeys(map(varied, filter(_variable, parameters))))

    def take_defined(self, name: str) -> None:
        """A function of the parameters becomes the criterion. So does the first scalar that depends on β and y."""
        scope = self.record.scope
        if not (made := scope.state.definitions.get(name)):
            return
        free, parameters = m.free(made.value), made.parameters or (scope.m.beta,)
        first = self.criterion is None and scope.m.y in free and not made.indices and not has_moment(made.value)
        varies = any(each in free and each.name != "x" for parameter in parameters for each in m.free(parameter))
        if varies and (made.parameters or first):
            self.take(made.value, parameters)

    def notice(self, subject: Expr, zero: bool) -> None:
        """A first derivative, of a function or set to zero, makes its operand the criterion."""
        subject = _core(subject)
        if not _is_first_derivative(subject):
            return
        body, model = subject.arg, self.record.scope.m
        named = isinstance(body.arg if isinstance(body, m.Log) else body, m.Named)
        if named or zero or self.criterion is None or not self.parameters:
            self.take(body, self.parameters if named and self.criterion is not None else ())
        if body == self.criterion:
            self.differentiated = tuple(dict.fromkeys((*self.differentiated, varied(subject.wrt))))
            self.parameters = self.parameters or tuple({model.beta} & m.free(body))
            self.under_way, self.announced = True, self.announced or zero

    @property
    def unknowns(self) -> set[Expr]:
        standing = {unknown for each in self.standing for unknown in each.unknowns}
        return {*self.differentiated, *self.parameters, *standing} if self.under_way else set()

    def point(self) -> dict[Expr, Expr] | None:
        if self.criterion is None:
            return None
        record, model = self.record, self.record.scope.m
        body, assumptions = record.valued(self.criterion), record.assumptions()
        every = [each for each in dict.fromkeys((*self.parameters, *self.differentiated)) if each in m.free(body)]
        every.sort(key=lambda each: (each != model.beta, each == model.sigma))
        if every[:1] == [model.beta] and record.plausible(
            m.At(m.Gradient(body, model.beta), model.beta, model.beta_hat), 0
        ):
            rest = stationary_point(substituted(body, {model.beta: model.beta_hat}), tuple(every[1:]), assumptions)
            if rest is not None or set(self.differentiated) <= {model.beta}:
                return {model.beta: model.beta_hat, **(rest or {})}
        differentiated = [each for each in every if each in self.differentiated]
        first = [] if self.differentiated else every[:1]
        for variables in dict.fromkeys(map(tuple, (every, differentiated, first))):
            if variables and (point := stationary_point(body, variables, assumptions)):
                return point
        return None

    def estimate(self, variable: Expr | None = None) -> Expr | None:
        variable = self.record.scope.m.beta if variable is None else variable
        point = self.point() if variable in (*self.parameters, *self.differentiated) else None
        return next((value for key, value in (point or {}).items() if varied(key) == variable), None)

    def _points(self) -> list[dict[Expr, Expr]]:
        """The solution. Where the text has no criterion and has not yet used an estimate, it is that of its topic."""
        scope = self.record.scope
        if point := self.point():
            return [point]
        if (
            self.criterion is not None
            or self.standing
            or not scope.regression
            or ("estimate" in scope.seen and scope.usage.equations)
        ):
            return []
        roles = [role for method, role in _METHODS.items() if scope.usage.has(method)] or ["beta_hat"]
        values = (scope.first(partial(ROLES[role], scope)).value for role in roles)
        return [{scope.m.beta: value} for value in values if value is not None]

    def _is_cued(self, link: Link, lhs: Expr, rhs: Expr) -> bool:
        """It is declared, or a text with no model gives β as a function of y."""
        scope = self.record.scope
        estimates = lhs == scope.m.beta and scope.m.y in m.free(rhs) and not scope.usage.equations
        return self.cued or link.relation.note in ("set", "!") or estimates

    def _may_be_equation(self, link: Link, left: Side, right: Side, cued: bool) -> bool:
        """It stands where an equation can, and is neither about the true β and the errors nor the criterion's value."""
        scope, chain = self.record.scope, link.chain
        if not (link.opens or chain.solving or (right.value == 0 and cued)):
            return False
        if not self.under_way and (not cued or mixes_accents(scope.letters.coefficient, *link.line.statement.sides)):
            return False
        if mixes_accents(scope.letters.coefficient, link.left, link.right) and not any(map(written, link.new_sides)):
            return False
        called = (target := target_of(chain.first)) and target.parameters and SUMS_OF_SQUARES.fullmatch(target.name)
        if not chain.differentiates and (called or is_function(scope, factors(chain.first)[0])):
            return False
        has_errors = "epsilon" in left.marked(Mark.ROLE) | right.marked(Mark.ROLE)
        if has_errors and (not self.under_way or "estimate" in scope.seen):
            return False
        return self.criterion is None or chain.differentiates or self.criterion not in m.subexpressions(left.value)

    def _is_announced(self, link: Link, left: Side, right: Side, cued: bool) -> bool:
        """A derivative alone does not make an equation of any line that happens to hold where it is zero."""
        solved = 0 in (left.value, right.value) or written(link.left) or link.line.role is Role.CLAIM
        self.announced = self.announced or cued or bool(solved) or not link.line.display
        return self.announced

    def judge(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """For a link that is no identity. None where it is not an equation being solved either."""
        record, chain, lhs, rhs = self.record, link.chain, left.value, right.value
        if link.sign != "=" or has_moment(lhs, rhs):
            return None
        cued = self._is_cued(link, lhs, rhs)
        if (chain.differentiates or isinstance(_core(lhs), m.Gradient)) and not chain.solving:
            return self._set_to_zero(link, left, right, cued)
        if not self._may_be_equation(link, left, right, cued):
            return None
        free, points, outcome = m.free(lhs) | m.free(rhs), self._points(), None
        for point in points:
            if any(not m.free(variable).isdisjoint(free) for variable in point):
                verdict = record.decide(substituted(lhs, point), substituted(rhs, point))
                outcome = replace(decided(verdict, left, right, EQUATION), point=point)
                if holds(verdict):
                    return outcome if self._is_announced(link, left, right, cued) else _unannounced(left, right)
        if outcome and self._holds_estimates_fixed(outcome.point):
            return Outcome(UNDECIDED, "we cannot tell which letters are solved for", EQUATION, left, right)
        if cued and self.criterion is not None and not points and not self.differentiated and free & {*self.parameters}:
            return Outcome(UNDECIDED, "we cannot find the optimum of this criterion", EQUATION, left, right)
        standing = self.standing or self._gradient_equations()
        if not outcome and any(unknown in free for each in standing for unknown in each.unknowns):
            verdict = record.decide(lhs, rhs, extra=extras(*standing))
            return decided(verdict, left, right, EQUATION)
        other = record.foreign(lhs, rhs) - {each for point in points for each in record.foreign(*point.values())}
        if other and self.criterion is None and not self.standing and _is_a_system(link, left, right):
            return self._stand(link, left, right, other) or outcome
        return outcome

    def _holds_estimates_fixed(self, point: dict[Expr, Expr]) -> bool:
        """In Σ(y − a − bx − cx²)² we may have taken a and b for the estimates of a line, and solved for c alone."""
        model = self.record.scope.m
        unsolved = model.beta in self.parameters and model.beta not in point
        return unsolved and self.criterion is not None and model.beta_hat in m.subexpressions(self.criterion)

    def _stand(self, link: Link, left: Side, right: Side, other: set[Expr]) -> Outcome | None:
        """The first equation of a system. X'(y − Xa − Zc) = 0 is one of the normal equations of its bracket."""
        record, lhs, rhs = self.record, left.value, right.value
        model, free = record.scope.m, m.free(lhs) | m.free(rhs)
        vectors = tuple(each for each in sorted(other, key=str) if m.shape(each)[1] == 1 and not m.is_scalar(each))
        bracket = lhs.args[-1] if isinstance(lhs, m.Times) and rhs == 0 else None
        if isinstance(bracket, m.Plus) and model.y in bracket.args and vectors:
            self.take(bracket.T * bracket, vectors)
            if (point := self.point()) and record.plausible(substituted(lhs, point), 0):
                return Outcome(GIVEN, "the equation to be solved", EQUATION, left, right)
            self.criterion = None
        unknowns = vectors[:1] if model.y not in free or len(vectors) == 1 else ()
        unknowns = (model.beta,) if model.beta in free else unknowns
        if not unknowns or isinstance(lhs, m.Variable) or link.line.role not in STATED:
            return None
        self.standing = [m.Equal(lhs, rhs, unknowns)]
        record.explain(*other)
        if model.beta not in unknowns:  # An unknown of the text's own is the solution from here on.
            record.scope.hypotheses.add(origin_of(link.line).of(m.Equal(lhs, rhs)))
        return Outcome(GIVEN, "the equation to be solved", EQUATION, left, right)

    def _gradient_equations(self) -> list[m.Equal]:
        unknowns = self.differentiated
        return [m.Equal(m.Gradient(self.criterion, each), 0, unknowns) for each in unknowns]

    def _set_to_zero(self, link: Link, left: Side, right: Side, cued: bool) -> Outcome | None:
        """A derivative is an identity up to the link that sets it to zero."""
        gradient = _core(right.value if left.value == 0 and link.opens else link.chain.subject or left.value)
        if not _is_first_derivative(gradient):
            return None
        if sp.S.Zero not in (left.value, right.value):
            return self._at_solution(link, left, right)
        self.notice(gradient, zero=True)
        if cued or self.point():
            return Outcome(GIVEN, "the derivative is set to zero", EQUATION, left, right)
        if any(1 not in m.shape(variable) for variable in self.differentiated):
            return Outcome(
                UNDECIDED, "we cannot solve for a matrix where its derivative is zero", EQUATION, left, right
            )
        return None

    def _at_solution(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """A derivative's chain may go on with its value at the solution, once the line has put hats on."""
        hatted = any(found.symbol.accent for found in link.line.symbols)
        if link.opens or not hatted or "beta_hat" in right.marked(Mark.ROLE):
            return None
        if not (point := self.point()) or m.free(right.value) & point.keys():
            return None
        verdict = self.record.decide(substituted(left.value, point), right.value)
        return replace(decided(verdict, left, right, EQUATION), point=point) if holds(verdict) else None


def _unannounced(left: Side, right: Side) -> Outcome:
    message = "it holds only where the derivative is zero, and the text does not set it to zero"
    return Outcome(UNDECIDED, message, EQUATION, left, right, fix="solve")


def _is_a_system(link: Link, left: Side, right: Side) -> bool:
    """It is one equation in the data and its unknowns."""
    fitted = (left.marked(Mark.ROLE) | right.marked(Mark.ROLE)) - {"y", "X", "beta"}
    return not fitted and link.opens and link.closes


def _is_first_derivative(expr: Expr) -> bool:
    return isinstance(expr, m.Gradient) and not isinstance(_core(expr.arg), m.Gradient)


def _is_constant_multiple(expr: Expr) -> bool:
    """A product whose factors before the last depend on sizes at most."""
    return isinstance(expr, m.Times) and all(each.is_integer for factor in expr.args[:-1] for each in m.free(factor))


def _core(expr: Expr) -> Expr:
    """A derivative without a constant factor or a transpose."""
    while isinstance(expr, (m.Transposed, m.Negated)) or _is_constant_multiple(expr):
        expr = expr.args[-1]
    return expr


def _variable(parameter: Expr) -> bool:
    try:
        varied(parameter)
    except (ValueError, Unknown):
        return False
    return True
