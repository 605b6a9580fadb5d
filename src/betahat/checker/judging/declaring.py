"""Putting declarations in force: properties and meanings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from betahat import model as m
from betahat.checker.declarations import forms as d
from betahat.checker.formulas.lines import Line
from betahat.checker.formulas.shorthand import NEW_POINT
from betahat.checker.formulas.symbols import Target, family_name, name_of, symbols_in, target_of
from betahat.checker.judging.record import Record, origin_of
from betahat.checker.judging.setting_up import built, normal_errors, whole_of
from betahat.checker.meanings import definitions
from betahat.checker.meanings.functions import is_reserved
from betahat.checker.meanings.hypotheses import Hypothesis
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.quantities import role_of
from betahat.checker.meanings.scope import Definition, Mark
from betahat.checker.meanings.spellings import FREE
from betahat.checker.meanings.variables import facts_of
from betahat.checker.setting.equations import Equation
from betahat.checker.setting.inference import main_equation
from betahat.checker.setting.usage import OWN_TERMS, PASSAGE
from betahat.model import Assumption, Expr
from betahat.model import assumptions as names
from betahat.model.random import JointlyNormal
from betahat.reader import syntax as s
from betahat.reader.trees import children


def register(scope: Meaning, meaning: d.Meaning, *marks: Mark) -> None:
    """The meaning is built when it is first needed."""
    target = target_of(meaning.symbol)
    assert target
    if target.parameters and is_reserved(target.node):
        return
    whole = isinstance(meaning.value, d.Quantity) and meaning.value.name not in d.INDEXED
    if isinstance(meaning.value, d.Quantity) and meaning.value.restriction:  # There is one fit for each βⱼ = 0.
        whole = whole and not any(
            found.symbol.sub in target.indices for found, _ in symbols_in(meaning.value.restriction.sides[0])
        )
    for key in (target.name, f"{target.name}[]"):
        scope.state.definitions.pop(key, None)
    scope.named.pop(target.name, None)
    scope.state.answers.pop(target.name, None)
    if role := role_of(meaning.value):
        if scope.regression or role != "epsilon":  # With no model, errors are variables like any other.
            scope.named[target.name] = role
        return
    scope.usage.meant.update((target.name, definitions.key_of(target)))
    key = target.name if whole else definitions.key_of(target)
    scope.pending[key] = partial(definitions.make_elsewhere, scope, None, target, meaning.value, *marks)


def check_meaning(scope: Meaning, meaning: d.Meaning) -> None:
    """Raises `Unknown` if it cannot be built."""
    target = target_of(meaning.symbol)
    if target and not (target.parameters or role_of(meaning.value)):
        built(scope, meaning.symbol)


def _accented(node: s.Node) -> s.Node:
    return (
        s.Sub(node.span, _accented(node.base), node.index)
        if isinstance(node, s.Sub)
        else s.Accent(node.span, "hat", node)
    )


def fitted_meanings(scope: Meaning, equation: Equation, statement: s.Statement) -> Iterator[d.Meaning]:
    """The estimates of an equation that is not the model's are those of the fit that it describes."""
    main, span = main_equation(scope.usage), statement.span
    regressors = [term.regressor for term in equation.terms]
    response = statement.sides[0]
    if (
        equation.dotted
        or not equation.slopes
        or scope.usage.has(OWN_TERMS, PASSAGE)
        or any(NEW_POINT.fullmatch(found.symbol.sub) for found, _ in symbols_in(response))
        or not target_of(response)
        or equation is main
    ):
        return
    if equation.fit and not equation.error:
        response = _unaccented(response)
    plain = family_name(response) in scope.letters.responses
    if main and plain and main.matrix != equation.matrix:
        return
    same = plain and (
        regressors == [term.regressor for term in main.terms] if main else set(regressors) <= {None, "x", "X"}
    )
    if same or scope.letters.fitted or (not main and plain and equation.terms[-1].coefficient.accent != "tilde"):
        return
    on = tuple(term.nodes[1] if term.nodes[1:] else s.Number(span, "1") for term in equation.terms)
    for term, part in zip(equation.terms, on, strict=True):
        symbol = term.nodes[0] if equation.fit else _accented(term.nodes[0])
        shared = main and not equation.fit and term.coefficient in [each.coefficient for each in main.terms]
        if not shared:
            yield d.Meaning(symbol, d.Quantity("coefficients", (response,), on, part), span=span)
    if equation.fit:
        named = children(statement.sides[1])[-1] if equation.error else statement.sides[0]
        yield d.Meaning(
            named, d.Quantity("residuals" if equation.error else "fitted values", (response,), on), span=span
        )


def _unaccented(node: s.Node) -> s.Node:
    if isinstance(node, s.Sub):
        return s.Sub(node.span, _unaccented(node.base), node.index)
    return node.base if isinstance(node, s.Accent) else node


def _is_own(scope: Meaning, target: Target) -> bool:
    """It is a variable of the text's own, which takes its properties wherever it is used."""
    known = target.name in scope.usage.meant or definitions.key_of(target) in scope.state.definitions
    return not known and definitions.standing_of(scope, target)[1] == FREE


def _name_width(scope: Meaning, name: str, width: s.Node) -> None:
    """A block of the design has its width already, so a declared one is another name for it."""
    for block, _ in getattr(scope.m, "parts", ()):
        count = name_of(width)
        if getattr(block, "name", "") == name and "_" in count and count != str(m.shape(block)[1]):
            scope.state.definitions[count] = Definition(m.written(m.shape(block)[1]))


def describe(record: Record, declaration: d.Described) -> None:
    scope, origin, properties = record.scope, origin_of(declaration), declaration.properties
    for node in declaration.symbols:
        name, target = family_name(node), target_of(node)
        scope.properties |= {(name, word): origin for word in sorted(properties)}
        if declaration.shape:
            _name_width(scope, name, declaration.shape[1])
        if "unbiased" in properties:
            record.unbiased.append((node, origin))
            if name in scope.usage.meant:
                built(scope, node)
        stated = sorted(properties - {*d.SHAPES, "arbitrary", "unknown", "unbiased", "independent", "uncorrelated"})
        if not name:
            value = built(scope, node)
            scope.hypotheses.add(*(origin.of(fact) for word in stated for fact in facts_of(value, word)))
            record.explain(value)
        if not (stated and target and name):
            continue
        scope.line = Line(s.Statement(node.span, (node,)))
        if not _is_own(scope, target):
            _describe_known(record, whole_of(built(scope, node)), stated, origin)
        elif name in scope.state.variables:
            built(scope, node)
    if declaration.factored:
        method, matrix = declaration.factored
        parts = getattr(m, method)(built(scope, matrix), names=" ".join(map(name_of, declaration.symbols)))
        scope.hypotheses.add(*map(origin.of, parts.assumptions))
        record.explained.update(parts.names.split())
    if declaration.solved:
        sides = [built(scope, side) for side in declaration.solved.sides]
        unknowns = tuple(built(scope, node) for node in declaration.symbols)
        scope.hypotheses.add(origin.of(m.Equal(sides[0], sides[1], unknowns)))
        record.explain(*sides)
    if len(declaration.symbols) > 1 and "jointly normal" in properties:
        scalars = filter(m.is_scalar, (whole_of(built(scope, node)) for node in declaration.symbols))
        scope.hypotheses.add(*(origin.of(JointlyNormal(*pair)) for pair in combinations(scalars, 2)))
    if len(declaration.symbols) > 1 and properties & {"independent", "uncorrelated"}:
        values = [whole_of(built(scope, node)) for node in declaration.symbols]
        record.explain(*values)
        scope.hypotheses.add(*map(origin.of, _unrelated(record, values, "independent" in properties)))


def _describe_known(record: Record, value: Expr, properties: list[str], origin: Hypothesis) -> None:
    """Of the design, the errors or a defined quantity. What already follows is not assumed again."""
    scope, model = record.scope, record.scope.m
    of_model = scope.regression and value in (model.y, model.epsilon)
    for word in properties:
        if value == model.X and word in ("full column rank", "fixed"):
            record.restate(origin, *record.defaults(names.FULL_RANK if word != "fixed" else names.FIXED_X))
        elif of_model and word == "normal":
            normal_errors(record, origin)
        elif scope.usage.has(PASSAGE) and word != "diagonal":
            scope.hypotheses.add(*map(origin.of, facts_of(value, word)))
        elif word not in d.OF_LAW and not (of_model or isinstance(value, m.Named) and not record.foreign(value)):
            facts = facts_of(value, word) if word != "diagonal" else []
            scope.hypotheses.add(*(origin.of(fact) for fact in facts if not _follows(record, fact)))


def _follows(record: Record, fact: Assumption) -> bool:
    return isinstance(fact, m.Equal) and record.plausible(fact.lhs, fact.rhs)


def _unrelated(record: Record, values: list[Expr], independent: bool) -> list[Assumption]:
    model = record.scope.m
    if independent and len(values) == 2 and record.scope.usage.has(PASSAGE):
        return [m.Independent(*values)]
    if record.scope.regression and model.regressors != "endogenous" and {model.y, model.epsilon} & set(values):
        return []  # The errors of the model have their law given all else.
    if independent:
        return list(m.MutuallyIndependent(*values).assumptions)
    if record.scope.regression or record.scope.usage.has("sampled"):
        values = [value if m.is_scalar(value) else m.Entry(value, model.i) for value in values]
    columns = [value if m.shape(value)[1] == 1 else m.Vec(value) for value in values]
    return [m.Equal(m.Covariance(*pair), 0) for pair in combinations(columns, 2)]


def end(record: Record) -> None:
    scope = record.scope
    scope.hypotheses.end()
    record.unread = [each for each in record.unread if not each.supposed]
    scope.properties = {key: origin for key, origin in scope.properties.items() if not origin.supposed}
    for name, implied in scope.state.implied.items():
        scope.hypotheses.lapsed += [each for each in implied if each.supposed]
        scope.state.implied[name] = tuple(each for each in implied if not each.supposed)
