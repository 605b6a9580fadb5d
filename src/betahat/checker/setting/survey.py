"""Going once through a stretch, and noting how it uses its symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from betahat.checker.declarations import forms as d
from betahat.checker.formulas.lines import LAID_DOWN, Line, Role
from betahat.checker.formulas.symbols import (
    LIKELIHOODS,
    OBSERVATION_LETTERS,
    Written,
    factors,
    family_name,
    index_letters,
    index_parts,
    inside,
    is_literal,
    is_number,
    is_transposed,
    name_of,
    size_text,
    symbols_in,
    written,
)
from betahat.checker.setting.arrays import note_array, note_factors, note_table
from betahat.checker.setting.equations import equation_in, is_layout
from betahat.checker.setting.usage import COEFFICIENT_LETTERS, HINT, NUMBERED, PASSAGE, STATED, Usage
from betahat.reader import syntax as s
from betahat.reader.trees import children, spelling, walk

_SIMPLE_NAMES = re.compile(r"(?:S|SS|SP|s)_(?:xx|xy|XX|XY)|SXX|SXY")
_INTERCEPT_NAMES = re.compile(r"[xyXY]_bar|SSTO?|TSS|SS_\w+|J|iota|M_0|SSR|ESS|MSR")
_LAST_INDEX = re.compile(r"\(?([kKpdD])(-1)?\)?")
_MATRIX = re.compile("[A-DF-UW-Z]")  # E and V may be functions.
_LOWER_CASE = re.compile(r"[a-z]+(?:_hat)?")
_MODEL_VECTOR = re.compile(r"(?:beta|b|theta|w)(?:_hat|_0)?|[yY]")
_LATER_COEFFICIENT = re.compile(r"(?:beta|b|theta|w)(?:_hat)?_[2-9]")
_NORMAL_KIN = frozenset(["N", "MVN", "Normal", "NID", "IN", "t", "chi", "F"])  # They imply normal errors.
_MOMENTS = ("e", "var", "cov", "corr", "v")


def usage_of(entries: Iterable[object]) -> Usage:
    usage = Usage()
    for entry in entries:
        if isinstance(entry, Line):
            _line(usage, entry)
        elif isinstance(entry, s.Table):
            note_table(usage, entry)
        elif isinstance(entry, d.Declaration):
            _declaration(usage, entry)
    return usage


def _declaration(usage: Usage, declaration: d.Declaration) -> None:
    if isinstance(declaration, d.Marker) and declaration.word == d.BEGIN_PASSAGE:
        usage.features.add(PASSAGE)
    elif isinstance(declaration, d.Model):
        usage.features.update(declaration.words)
        for question, answer in declaration.choices:
            usage.vote(question, answer, STATED)
            if question == "first":
                usage.features.add(NUMBERED)
            if question.startswith("counts") or question == "rows":
                usage.sizes.add(str(answer) if question == "rows" else question[-1])
            if question.startswith("counts"):
                usage.vote("design", None, HINT)
                if answer == "predictors":
                    usage.vote("intercept", True, HINT)
    elif isinstance(declaration, d.Described):
        for symbol in declaration.symbols:
            name = family_name(symbol)
            usage.properties.update((name, word) for word in declaration.properties)
            if usage.has(PASSAGE) and name != "X" and (declaration.shape or "scalar" in declaration.properties):
                usage.properties.add((name, "arbitrary"))
            if name == "X" and "fixed" in declaration.properties:
                usage.vote("regressors", "fixed", STATED)
            if "count" in declaration.properties:
                usage.sizes.add(name)
            if declaration.shape and _is_family_of_vectors(symbol, declaration.shape[1]):
                usage.vectors.add(f"{name}_i")
            elif declaration.shape:
                usage.set_shape(name, *declaration.shape)
    elif isinstance(declaration, d.Meaning):
        usage.meant.add(name_of(declaration.symbol))
        value = declaration.value
        if isinstance(value, s.Node) and isinstance(declaration.symbol, s.Product):
            usage.calls.append((declaration.symbol, value))
        if isinstance(value, d.Quantity) and value.size:
            usage.sizes.update(found.symbol.name for found, _ in symbols_in(value.size))
        for node in (*value.of, *value.on) if isinstance(value, d.Quantity) else (value,):
            usage.used.update(found.symbol.name for found, _ in symbols_in(node))


def _line(usage: Usage, line: Line) -> None:
    statement = line.statement
    may_be_model = line.role is Role.GIVEN or not usage.has(PASSAGE)
    if may_be_model and is_layout(statement):
        usage.features.add("layout")
        usage.errors.append(children(statement.sides[1])[-1])
    elif may_be_model and (equation := equation_in(statement)):
        (usage.fits if equation.fit else usage.equations).append(equation)
        if not equation.fit:
            usage.fixed.update(["model"] * (line.role is not Role.CLAIM))
            usage.errors += children(statement.sides[1])[-1:] if equation.error else []
    if usage.has(PASSAGE) and (equal := len([*takewhile(lambda each: each.sign == "=", statement.relations)])):
        usage.forms.append((statement.sides[0], statement.sides[equal]))
    member, total = written(statement.sides[0]), statement.sides[-1]
    if member and index_letters(member) and isinstance(total, s.Sum) and "_" in name_of(total.terms[-1]):
        usage.shared.update(map(name_of, total.terms[:-1]))
    products = (node.factors for node in line.nodes if isinstance(node, s.Product))
    called = {id(head) for parts in products for head, group in pairwise(parts) if isinstance(group, s.Group)}
    for found, node in (pair for side in statement.sides for pair in symbols_in(side)):
        _symbol(usage, found)
        _entry_of_design(usage, found)
        _last_coefficient(usage, found, line)
        if id(node) not in called and statement.relations:
            usage.uncalled.add(found.symbol.name)
    spelled = {found.symbol.name for found in line.symbols}
    if {"pi", "sigma"} <= spelled and not spelled.isdisjoint(LIKELIHOODS):
        usage.features.add("likelihood")
    labels = {id(node.index) for node in line.nodes if isinstance(node, s.Sub)}
    labels |= {
        id(head)
        for node in line.nodes
        if isinstance(node, s.Product)
        for head, call in pairwise(node.factors)
        if _is_derivative(head, call)
    }
    for node in line.nodes:
        if id(node) not in labels:
            _node(usage, node)
    for left, relation, right in zip(statement.sides, statement.relations, statement.sides[1:], strict=False):
        _relation(usage, line, left, relation, right)


def _is_derivative(head: s.Node, call: s.Node) -> bool:
    """The prime of Q'(b) transposes nothing."""
    primed = isinstance(head, s.Sup) and "'" in getattr(head.script, "text", "") and name_of(head.base) not in "X"
    return primed and isinstance(call, s.Group) and all(written(item) or is_literal(item) for item in call.items)


def _symbol(usage: Usage, found: Written) -> None:
    symbol = found.symbol
    usage.used.add(symbol.name)
    usage.sizes.update(re.findall(r"^t[-+](h)$", symbol.sub))  # A horizon.
    if indices := index_letters(found):
        usage.indexed.add(symbol.base.name)
        if len(indices) == 2:
            usage.paired.add(symbol.base.name)
    if found.bold:
        usage.vectors.add(symbol.name)
    if symbol.name in ("I", "H", "I_n"):
        usage.features.add("matrices")
    if symbol.letter == "I" and found.index and symbol.sub not in ("i", "t"):
        usage.sizes.update(re.findall(r"[A-Za-z]", symbol.sub)[:1])
    if _SIMPLE_NAMES.fullmatch(symbol.name) and not found.bold:
        usage.vote("design", 1, STATED)
    if _INTERCEPT_NAMES.fullmatch(symbol.name):
        usage.vote("intercept", True, HINT)


def _entry_of_design(usage: Usage, found: Written) -> None:
    """xᵢⱼ shows which index comes first, and that there are several predictors."""
    parts = [spelling(part) for part in index_parts(found.index)]
    if found.symbol.letter not in "xX" or len(parts) + bool(found.upper) != 2 or "".join(parts) == "new":
        return
    if len(parts) == 2 and (parts[0] in OBSERVATION_LETTERS) != (parts[1] in OBSERVATION_LETTERS):
        usage.vote("order", "observation" if parts[0] in OBSERVATION_LETTERS else "predictor", STATED)
    if set(parts) & set("jkKpd"):
        usage.vote("design", None, STATED)


def _last_coefficient(usage: Usage, found: Written, line: Line) -> None:
    """The end of β₀, …, βₖ shows what k counts."""
    letter, last = found.symbol.letter, _LAST_INDEX.fullmatch(found.symbol.sub)
    if letter not in COEFFICIENT_LETTERS or not last or not line.has_dots:
        return
    count, less_one = last.groups()
    ranges = (node.lower for node in line.nodes if isinstance(node, s.BigOperator) and node.lower)
    if any(isinstance(lower, s.Chain) and name_of(lower.sides[0]) == count for lower in ranges):
        return
    usage.sizes.add(count)
    usage.vote("design", None, STATED)
    from_zero = any(other.symbol.letter == letter and other.symbol.sub == "0" for other in line.symbols)
    usage.count_columns(f"{count}+1" if from_zero and not less_one else count)


def _node(usage: Usage, node: s.Node) -> None:
    if is_transposed(node):
        usage.features.add("matrices")
        usage.vectors.add("1" if isinstance(node.base, s.Number) else name_of(inside(node.base)))
        _family_of_vectors(usage, inside(node.base))
    elif isinstance(node, s.Sup) and name_of(node) in ("R_squared", "R_bar_squared"):
        usage.vote("intercept", True, HINT)
    elif isinstance(node, s.Group) and node.bracket in ("‖", "⟨"):
        usage.features.add("matrices")
        terms = (term for item in node.items for term in (item.terms if isinstance(item, s.Sum) else [item]))
        usage.vectors.update(name_of(factors(term)[-1]) for term in terms)
    elif isinstance(node, s.Binary) and node.operator == "⊗":
        usage.features |= {"⊗", "matrices"}
    elif isinstance(node, s.Derivative):  # What is varied is no count.
        usage.usual |= {(name, "scalar") for name in map(name_of, node.variables) if name in ("m", "k", "p")}
    elif isinstance(node, s.BigOperator):
        _big_operator(usage, node)
    elif isinstance(node, s.Sum):
        _sum(usage, node)
    elif isinstance(node, s.Product):
        for part, following in pairwise(node.factors):
            _neighbours(usage, part, following)


def _big_operator(usage: Usage, node: s.BigOperator) -> None:
    usage.features.add("limits" if node.kind == "plim" else node.kind)
    if node.upper and (limit := written(node.upper)) and index_letters(limit):
        usage.features.update(["groups"] * all(word != "indicator" for _, word in usage.properties))
    elif node.upper:
        usage.sizes.update(re.findall(r"^[A-Za-z](?:_\d)?", size_text(node.upper)))
        usage.sizes -= {"t"} if any(name.endswith("_t") for name in usage.used) else set()  # A sum up to a date.
        if isinstance(node.lower, s.Chain) and spelling(node.lower.sides[0]) in OBSERVATION_LETTERS:
            inner = (each.upper for each in walk(node.body) if isinstance(each, s.BigOperator) and each.upper)
            of_groups = any((limit := written(each)) and index_letters(limit) for each in inner)
            usage.limits += [] if of_groups else [size_text(node.upper)]


def _family_of_vectors(usage: Usage, node: s.Node) -> None:
    """If xⱼ or x⁽ⁱ⁾ is a vector, so is xᵢ."""
    if (found := written(node)) and (found.upper or index_letters(found)):
        usage.vectors.add(found.symbol._replace(sub="i").name)


def _note_vectors(usage: Usage, nodes: Sequence[s.Node]) -> None:
    """A letter that is added or equated to a matrix times a vector is a vector."""
    for parts in map(factors, nodes):
        first = parts[0].base if isinstance(parts[0], s.Sup) else parts[0]
        if len(parts) > 1 and _MATRIX.fullmatch(name_of(first)) and _LOWER_CASE.fullmatch(name_of(parts[-1])):
            usage.applied.update(name for name in map(name_of, nodes) if name.islower())


def _sum(usage: Usage, node: s.Sum) -> None:
    if len(node.terms) > 1 and any(isinstance(term, s.Product) for term in node.terms):
        _note_vectors(usage, node.terms)
        gram, penalty = (factors(term) for term in node.terms[:2])
        if any(map(is_transposed, gram)) and len(penalty) > 1 and name_of(penalty[-1]).partition("_")[0] == "I":
            usage.penalties.add(name_of(penalty[-2]))
    elif size_text(node) in ("n-2", "N-2"):
        usage.vote("design", 1, HINT)
    elif found := re.search(r"\b([kKp])\+1$|.\b([kKp])-1$|^[nN]-([kK])$", size_text(node)):  # k + 1, n − k − 1, n − k.
        usage.vote(f"counts {found[found.lastindex or 0]}", "columns" if found[3] else "predictors", HINT)
        if not found[3]:
            usage.vote("intercept", True, HINT)


def _neighbours(usage: Usage, part: s.Node, following: s.Node) -> None:
    """Two factors of a product, side by side."""
    name, after = name_of(part), name_of(following)
    if isinstance(following, s.Group) and name.lower() in _MOMENTS:
        _moment(usage, following, name.lower() in ("e", "cov"))
    if name == "X" and after in ("B", "B_hat", "W_hat"):
        usage.features |= {"responses", "gram"}
    if name in ("X", "H") and _MODEL_VECTOR.fullmatch(after):
        usage.features.add("matrices")
    if isinstance(part, s.Sup) and name_of(part.base) in ("X", "Phi") and after in (name_of(part.base), "y", "Y"):
        usage.features.add("gram")
    if after in ("x", "x_i", "X_i"):
        usage.slopes.add(name.removesuffix("_hat"))
    if name == "x_i" and after in ("beta", "beta_hat", "b"):
        usage.features.add("row times coefficients")
    raised = isinstance(following, s.Sup) and isinstance(following.script, s.Number)
    if raised and _LATER_COEFFICIENT.fullmatch(name) and name_of(children(following)[0]) in ("x_i", "X_i", "x_t"):
        usage.features.add("powers")
    if is_transposed(part) or (len(name) == 1 and name.isupper() and name not in "EVN"):
        usage.applied.add("1" if is_number(following, "1") else after)
    if is_transposed(part):
        _family_of_vectors(usage, following)


def _moment(usage: Usage, call: s.Group, may_be_cross: bool) -> None:
    usage.features.add("moments")
    usage.conditions.update(family_name(each.sides[0] if isinstance(each, s.Chain) else each) for each in call.given)
    names = list(map(family_name, call.items))
    usage.covaried.update(names[:1] if len(names) == 2 and names[0] == names[1] else ())
    usage.in_moments.update(name for name in names if name and not re.match("beta|theta|w$", name))
    for item in call.items:
        letters = {found.symbol.letter.lower() for found, _ in symbols_in(item)}
        parts = factors(item)
        x_times_y = letters == {"x", "y"} and len(parts) == 2 and not call.given and not is_transposed(parts[0])
        if letters == {"x"} or x_times_y:
            usage.vote("regressors", "random", HINT)
    if may_be_cross and _is_cross_moment(call):
        usage.features.add("cross moments")
    if {"X", "Z"} <= set(map(name_of, call.given)):
        usage.features.add("given X")


def _is_cross_moment(call: s.Group) -> bool:
    """That of a regressor or an instrument with the true error, given nothing."""
    symbols = [found.symbol for item in call.items for found, _ in symbols_in(item)]
    letters = {symbol.letter.lower() for symbol in symbols}
    if call.given or any(symbol.accent for symbol in symbols) or sum(len(factors(item)) for item in call.items) != 2:
        return False
    return len(letters) == 2 and bool(letters & {"x", "z"} and letters & {"u", "epsilon", "e"})


def _leading_name(node: s.Node) -> str:
    """The name that a formula opens with, less its scripts."""
    while isinstance(node, (s.Product, s.Binary, s.Sum, s.Fraction, s.Sub, s.Sup)):
        node = children(node)[0]
    return node.text if isinstance(node, s.Name) else ""


def _relation(usage: Usage, line: Line, left: s.Node, relation: s.Relation, right: s.Node) -> None:
    letters = {found.symbol.letter for found, _ in symbols_in(left)}
    if relation.sign in ("~", "→") and isinstance(law := factors(right)[-1], s.Group) and len(law.items) == 2:
        usage.usual.update((name_of(item), "fixed") for item in law.items if name_of(item) in ("u", "v"))
    if relation.sign == "∈" and isinstance(right, (s.Sup, s.Name)):
        _member(usage, left if name_of(left) or isinstance(left, s.Group) else line.statement.sides[0], right)
    elif relation.sign == "→" or relation.note == "a":
        if relation.note:
            usage.features.add("limits")
    elif relation.sign == "∝":
        usage.features.add("proportional")
    elif relation.sign == "~":
        _law(usage, line, left, right)
    elif relation.sign == "≠" and _leading_name(left).lower() in ("cov", "e"):
        if letters & {"x", "X"} and letters & {"u", "epsilon", "e"}:
            usage.vote("regressors", "endogenous", STATED)
    elif relation.sign in "<≤>≥" and len(sides := [each for each in (left, right) if not is_literal(each)]) == 1:
        name = name_of(children(sides[0])[0] if getattr(sides[0], "bracket", "") == "|" else sides[0])
        usage.usual.update([(name, "scalar")] * (name in ("b", "e", "r")))  # Only a scalar lies within bounds.
    elif relation.sign in ("=", "≡", ":="):
        _equality(usage, line, left, right)


def _law(usage: Usage, line: Line, left: s.Node, right: s.Node) -> None:
    name, law, of_errors = name_of(left), _leading_name(right), family_name(left) in ("epsilon", "u")
    normal = law in _NORMAL_KIN and not (of_errors and law in ("t", "chi", "F"))
    if normal or of_errors:
        usage.features.add("normal" if normal else "non-normal")
    usage.used.update(node.text for node in walk(right) if isinstance(node, s.Name) and node.text in ("p", "k", "K"))
    if isinstance(factors(right)[0], s.Sub) and law == "N":  # Nₙ(μ, Σ).
        usage.features.add("matrices")
    if name == "X":
        usage.features.add("law of X")
    if name and not line.continued:
        usage.in_moments.add(family_name(left))


def _equality(usage: Usage, line: Line, left: s.Node, right: s.Node) -> None:
    name = name_of(left)
    note_factors(usage, left, right)
    note_array(usage, line.statement.sides[0], right)
    _note_vectors(usage, (left, right))
    if name in ("X", "y", "Y") and is_literal(right):
        usage.fixed.add(name)
    if name == "beta_0" and is_number(right, "0") and line.role in LAID_DOWN and not line.statement.label:
        usage.vote("intercept", False, STATED)
    traced = any(name_of(part) in ("tr", "rank", "trace") for part in factors(right))
    if not (traced or {found.symbol.name for found, _ in symbols_in(right)} <= {*"nNkKpqm", name}):
        usage.assigned.add(name)
    digits = right.digits if isinstance(right, s.Number) else ""
    if name in ("k", "p", "K") and digits.isdigit() and int(digits) > (1 if name == "k" else 2):
        usage.vote("design", None, STATED)


def _is_family_of_vectors(symbol: s.Node, width: s.Node | None) -> bool:
    """In vⱼ : p × 1, the shape is that of each vⱼ, which is then no entry of v. The xᵢ are the design's own."""
    found, is_column = written(symbol), width is None or size_text(width) == "1"
    return bool(found and index_letters(found) and is_column and found.symbol.letter not in "xX")


def _member(usage: Usage, left: s.Node, space: s.Node) -> None:
    script = inside(space.script) if isinstance(space, s.Sup) else None
    for name in map(name_of, left.items if isinstance(left, s.Group) else [left]):
        if isinstance(script, s.Binary):
            usage.set_shape(name, script.left, script.right)
        elif script and not isinstance(script, s.Sign):
            usage.set_shape(name, script, None)
            usage.vectors.add(name)
        else:
            usage.properties.add((name, "scalar"))
