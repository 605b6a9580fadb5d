"""Options that several commands share. Importing this does not import SymPy."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

from betahat.errors import BetahatError
from betahat.files import refuse_overwriting as refuse_overwriting
from betahat.notation import PRESETS
from betahat.typeset.formats import suffixes


def add_notation(parser: ArgumentParser, default: str | None = "default") -> None:
    summary = f"a textbook's conventions ({', '.join(PRESETS)}) or a TOML file"
    parser.add_argument("--notation", default=default, metavar="NAME_OR_FILE", help=summary)


def add_templates(parser: ArgumentParser) -> None:
    parser.add_argument("--templates", metavar="DIR", help="a folder of templates that replace those of the same name")


def add_output(parser: ArgumentParser) -> None:
    """--notation, --templates, -o, --slides and --standalone, for `emit`."""
    add_notation(parser)
    add_templates(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help=f"write {' '.join(suffixes())}")
    parser.add_argument("--slides", action="store_true", help="Beamer slides")
    parser.add_argument("--standalone", action="store_true", help="a whole LaTeX document, with its preamble")


def add_handout(parser: ArgumentParser) -> None:
    """--blank and --solution, for `emit`."""
    parser.add_argument("--blank", metavar="STEPS", help="a handout with steps left blank: 2,5-7 or alternate or all")
    parser.add_argument("--solution", action="store_true", help="the handout's solution; it numbers every step")


def add_table(parser: ArgumentParser) -> None:
    """How a table is read and fitted."""
    add = parser.add_argument
    add("--weights", metavar="COLUMN", help="weighted least squares; a column, or arithmetic such as 1/x")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , for a file in which 1,234 could mean either")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")


def add_live(parser: ArgumentParser) -> None:
    parser.add_argument("--assignment", metavar="TOML", help="show its problems, and the marks so far")
    add_notation(parser, default=None)


def add_hosting(parser: ArgumentParser) -> None:
    """--port and --no-browser, for `live.hosting.host`."""
    parser.add_argument("--port", type=int, help="the port on 127.0.0.1 (default: the usual one, or any that is free)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def require(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise BetahatError(f"this needs the extra '{extra}': in betahat's own folder, run pip install '.[{extra}]'")


def listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def add_model(parser: ArgumentParser) -> None:
    """The options that `model` reads."""
    parser.add_argument("--n", type=int, help="the number of observations (default: generic)")
    parser.add_argument("--k", type=int, help="the number of predictors, without the intercept (default: generic)")
    parser.add_argument("--no-intercept", action="store_true", help="a model through the origin")
    parser.add_argument("--names", type=listed, metavar="A,B", help="the names of the predictors")
    parser.add_argument("--responses", type=listed, metavar="Y1,Y2", help="the names of the responses")
    parser.add_argument("--errors", metavar="KIND", help="spherical (default), normal, heteroskedastic or general")


def model(args: Namespace, **further: Any) -> Any:
    from betahat.model import LinearModel

    given = {"names": args.names, "responses": args.responses, "errors": args.errors or "spherical", **further}
    return LinearModel(args.n, args.k, not args.no_intercept, **given)


def model_if_given(args: Namespace) -> Any:
    """None when no option describes the model."""
    given = (args.n, args.k, args.names, args.responses, args.errors)
    return model(args) if args.no_intercept or any(value is not None for value in given) else None


def refuse_beside(args: Namespace, option: str, others: Iterable[str], reason: str) -> None:
    """Each of `others` is None or an empty list unless it was given."""
    if clash := next((name for name in others if getattr(args, name) not in (None, [])), None):
        raise BetahatError(f"--{clash} cannot be given with --{option}, which {reason}")


def emit(document: Any, args: Namespace, inputs: Iterable[str | None] = (), tex: str = "article") -> None:
    """Write to -o in the format of its suffix, or print LaTeX. `tex` is "article" or "fragment", for a .tex file."""
    from betahat.typeset import handout, render, write

    blank, solution = getattr(args, "blank", None), getattr(args, "solution", False)
    if blank is not None or solution:
        document = handout(document, "all" if blank is None else blank, solution)
    whole = "slides" if args.slides else "article" if args.standalone else None
    if args.output in (None, "-"):
        print(render(document, whole or "fragment", args.notation, args.templates), end="")
    else:
        refuse_overwriting(args.output, [*inputs, args.notation])
        write(document, args.output, args.notation, args.templates, tex=whole or tex)
