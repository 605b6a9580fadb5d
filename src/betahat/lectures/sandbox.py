"""Jinja's sandbox, with nothing allowed but what is listed.

Invariant: text reaches only a parameter that is listed as taking it, and never meets mathematics in an operator, an
index or a comparison, for SymPy would run it as Python. Every route from a template to a value passes through here.
"""

from __future__ import annotations

import inspect
import operator
import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import sympy as sp
from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, nodes, pass_context
from jinja2.runtime import Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from betahat.errors import BetahatError, unknown
from betahat.lectures import limits, numbers
from betahat.lectures.limits import MATHEMATICS, TEXT, TURNS, Budget, kinds_in, within
from betahat.lectures.template import Piece, Template, as_text
from betahat.model import LinearModel
from betahat.typeset.templating import DELIMITERS

_FILE = "<lecture>"
_OTHER_FILES = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)
_UNLISTED = (nodes.FilterBlock, nodes.EvalContextModifier, nodes.Block)
_SIGNS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "lteq": operator.le, "gt": operator.gt}
_SIGNS |= {"gteq": operator.ge, "in": lambda a, b: a in as_list(b), "notin": lambda a, b: a not in as_list(b)}


@dataclass(frozen=True)
class Listed:
    """A function that a template may call. `texts` names the parameters that take text.

    Those in `scoped`, of `m` and `fit`, default to the ones in force where it is called.
    """

    function: Callable[..., Any]
    texts: str = ""
    scoped: str = ""

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    def __call__(self, scope: tuple[Any, ...], /, *args: Any, **named: Any) -> Any:
        given = self.signature.bind_partial(*args, **named).arguments
        in_force = dict(zip(("m", "fit"), scope, strict=False))
        implied = {name: in_force[name] for name in self.scoped.split() if name not in given}
        for name, value in self.signature.bind(*args, **named, **implied).arguments.items():
            if name in implied and isinstance(value, Undefined):  # There may be no fit.
                continue
            is_named = self.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
            if TEXT in kinds_in(value.values() if is_named else [value]) and name not in self.texts.split():
                raise BetahatError(f"the argument {name} cannot be text")
        return self.function(*args, **named, **implied)


class Run(tuple[Any, ...]):
    """Values to print one after another."""


class _Body(Run):
    """The pieces that a macro, a block or the whole template put out. None is itself a body."""


def run_of(values: Iterable[Any]) -> Run | str:
    parts = tuple(values)
    kinds_in(parts)
    return "".join(map(str, parts)) if {*map(type, parts)} <= {str, int} else Run(parts)


def as_list(value: Any) -> Any:
    """SymPy's matrices are iterable too, at any size."""
    if not isinstance(value, (list, tuple, dict, range, str, Undefined)):
        raise BetahatError(f"this needs a list, not {str(value)[:40]!r}")
    return value


def _apart(*values: Any) -> None:
    if kinds_in(values) >= {TEXT, MATHEMATICS}:
        raise BetahatError("text and mathematics do not mix here; build the mathematics from m")


def _compare(left: Any, *rest: Any) -> Any:
    holds = True
    for sign, right in zip(rest[::2], rest[1::2], strict=True):
        _apart(left, right)
        sides = [numbers.exact(side) if isinstance(side, float) else side for side in (left, right)]
        holds, left = holds and _SIGNS[sign](*sides), right
    return holds


def _checked(value: Any) -> Any:
    kinds_in([value])
    return value


def _never_folded(route: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja runs a filter of constants while it compiles, unless the filter wants the context."""
    return pass_context(lambda _, /, *args, **named: route(*args, **named))


def _through(name: str, node: nodes.Node, *args: nodes.Expr) -> nodes.Filter:
    """A filter whose name no template can spell."""
    return nodes.Filter(node, f"({name})", list(args), [], None, None, lineno=node.lineno)


def _name(name: str) -> nodes.Name:
    return nodes.Name(name, "load")


def _printed(node: nodes.Expr) -> nodes.Filter:
    return _through("print", node, nodes.Const(node.lineno), _name("m"))


class _Rerouting(NodeTransformer):
    """Jinja compiles these without asking its sandbox."""

    def __init__(self, filters: Iterable[str], tests: Iterable[str]) -> None:
        self.names = {nodes.Filter: ("filter", filters), nodes.Test: ("test", tests)}

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(node, _OTHER_FILES):
            raise TemplateSyntaxError(r"a template reads no other file; use \input or Quarto's include", node.lineno)
        if isinstance(node, _UNLISTED) or getattr(node, "recursive", False):
            raise TemplateSyntaxError("the statements are if, for, set, with, macro and call", node.lineno)
        if getattr(node, "dyn_args", None) or getattr(node, "dyn_kwargs", None):
            raise TemplateSyntaxError("give the arguments one by one, without *", node.lineno)
        if type(node) in self.names and node.name not in self.names[type(node)][1]:
            kind, choices = self.names[type(node)]
            raise TemplateSyntaxError(str(unknown(kind, node.name, choices)), node.lineno)
        return self._rerouted(self.generic_visit(node))

    def _rerouted(self, node: Any) -> Any:
        match node:
            case nodes.Output():
                node.nodes = [one if isinstance(one, nodes.TemplateData) else _printed(one) for one in node.nodes]
            case nodes.For():
                node.iter = _through("loop", node.iter)
            case nodes.CondExpr(expr2=None):
                node.expr2 = nodes.Const("")
            case nodes.Pair():
                node.key = _through("checked", node.key)
            case nodes.Call():
                node.args.insert(0, nodes.Tuple([_name("m"), _name("fit")], "load"))
            case nodes.Concat():
                return _through("concat", *node.nodes)
            case nodes.Compare():
                return _through("compare", node.expr, *(x for on in node.ops for x in (nodes.Const(on.op), on.expr)))
            case nodes.Getitem(arg=nodes.Slice() as part):
                ends = (end or nodes.Const(None) for end in (part.start, part.stop, part.step))
                return _through("slice", node.node, *ends)
            case nodes.List() | nodes.Dict() | nodes.Tuple(ctx="load"):
                return _through("checked", node)
        return node


class Sandbox(ImmutableSandboxedEnvironment):
    """For one run of one template. `attributes` gives those that a type allows, each with its reader."""

    intercepted_binops = frozenset(ImmutableSandboxedEnvironment.default_binop_table)

    def __init__(
        self,
        names: Mapping[str, Any],
        filters: Mapping[str, Listed],
        attributes: Callable[[type], Mapping[str, Callable[[Any], Any]]],
        budget: Budget,
    ) -> None:
        class Unknown(StrictUndefined):
            @property
            def _undefined_message(self) -> str:
                name = str(self._undefined_name)
                return self._undefined_hint or f"{unknown('name', name, names)} Or, {as_text('<<')}"

        super().__init__(**DELIMITERS, undefined=Unknown, optimized=False)
        self.globals = {**names, "namespace": Namespace}
        self.tests = {name: self.tests[name] for name in ("defined", "undefined", "none")}
        self.tests |= {
            "even": lambda count: operator.index(count) % 2 == 0,
            "odd": lambda count: operator.index(count) % 2 == 1,
        }
        self.attributes, self.budget = attributes, budget
        routes: dict[str, Callable[..., Any]] = {
            **{name: partial(self.call, None, listed, ()) for name, listed in filters.items()},
            "default": lambda value, other="": other if value is None or isinstance(value, Undefined) else value,
        }
        self.rerouting = _Rerouting([*routes], self.tests)
        routes |= {
            "(print)": self._print,
            "(loop)": self._loop,
            "(concat)": lambda *values: run_of(values),
            "(compare)": _compare,
            "(slice)": lambda value, *ends: self.getitem(value, slice(*ends)),
            "(checked)": _checked,
        }
        self.filters = {name: _never_folded(route) for name, route in routes.items()}
        self.pieces: list[Piece] = []
        self.tags: list[Piece] = []

    def _loop(self, values: Any) -> Iterator[Any]:
        for value in as_list(values):
            self.budget.spend(TURNS)
            yield value

    def _print(self, value: Any, line: int, m: Any) -> str:
        """Jinja puts out only the numbers of pieces."""
        self.budget.spend(TURNS)
        own = value if isinstance(value, _Body) else _checked(value)
        self.pieces.append(Piece(own, self.tags[line - 1].start, False, m if isinstance(m, LinearModel) else None))
        return f" {len(self.pieces) - 1} "

    def concat(self, output: Iterable[Any]) -> Any:
        found: list[Piece] = []
        for part in output:
            for piece in part if isinstance(part, _Body) else (self.pieces[int(number)] for number in part.split()):
                found += piece.value if isinstance(piece.value, _Body) else [piece]
            within(len(found), 3 * limits.IN_ALL[TURNS], "pieces of output")
        return _Body(found)

    def call(self, context: Any, function: Any, scope: tuple[Any, ...], /, *args: Any, **named: Any) -> Any:
        self.budget.spend(TURNS)
        if function is Namespace or isinstance(function, (Macro, Undefined)):
            return context.call(function, *map(_checked, args) if function is Namespace else args, **named)
        if not isinstance(function, Listed):
            raise BetahatError(f"{str(function)[:40]!r} is not a function")
        named.pop("_loop_vars", None)
        return _checked(function(scope, *args, **named))

    def getattr(self, value: Any, name: str) -> Any:
        if isinstance(value, dict) and name in value:
            return value[name]
        if isinstance(value, Undefined):
            return value[name]
        if isinstance(value, Namespace) and not name.startswith("_") and hasattr(value, name):
            return getattr(value, name)
        if name not in (listed := self.attributes(type(value))):
            return self.undefined(str(unknown(f"attribute of {type(value).__name__}", name, listed)))
        return listed[name](value)

    def getitem(self, value: Any, key: Any) -> Any:
        if isinstance(key, str):
            return self.getattr(value, key)
        _apart(value if isinstance(value, sp.Basic) else None, key)
        try:
            return (value if isinstance(value, sp.Basic) else as_list(value))[key]
        except LookupError:
            size = f": they count from 0, and there are {len(value)}" if isinstance(value, (list, tuple)) else ""
            return self.undefined(f"there is no entry {key!r}{size}")

    def call_binop(self, context: Any, sign: str, left: Any, right: Any) -> Any:
        kinds_in([left, right])
        joins = sign == "+" and type(left) is type(right) and isinstance(left, (str, list))
        return _checked(left + right if joins else numbers.calculated(self.binop_table[sign], left, right))

    def run(self, template: Template) -> list[Piece]:
        """Tag n stands on line n of what Jinja is given, after the number of the text before it."""
        cut = template.cut()
        self.pieces, self.tags = [text for text, _ in cut], [tag for _, tag in cut]
        self.tags[-1] = self.tags[-1]._replace(value='<< "" >>')  # So that the last `m` is seen.
        source = "\n".join(f"{number} {tag.value}" for number, tag in enumerate(self.tags))
        try:
            tree = self.rerouting.visit(self.parse(source, filename=_FILE)).set_environment(self)
            code = self.compile(tree, filename=_FILE)
            pieces: Any = self.template_class.from_code(self, code, self.make_globals(None)).render()
            return list(pieces)
        except TemplateSyntaxError as error:
            raise template.error(*self._misread(error)) from None
        except Exception as error:  # A template can raise anything.
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _FILE]
            cause = "this is nested too deeply" if isinstance(error, (RecursionError, SyntaxError)) else error
            raise template.error(self.tags[(lines[-1] or 1) - 1 if lines else 0].start, cause) from None

    def _misread(self, error: TemplateSyntaxError) -> tuple[int, str]:
        tag, message = self.tags[error.lineno - 1], str(error.message)
        if message.startswith("Unexpected end of template"):
            opened: list[tuple[int, str]] = []
            for tag in self.tags:
                word = re.match(r"<%[-+]?\s*(end|(?:if|for|with|macro|call)\b|set(?=[^=]*$))", tag.value)
                opened = opened if not word else opened[:-1] if word[1] == "end" else [*opened, (tag.start, word[1])]
            if opened:
                return opened[-1][0], f"this {opened[-1][1]} has no <% end{opened[-1][1]} %>"
        if re.match("unexpected|expected|Expected|Encountered|tag name", message):
            message = f"{re.sub(r' at [0-9]+$', '', message).rstrip('.')}; {as_text(tag.value[:2])}"
        return tag.start, message
