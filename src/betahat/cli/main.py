"""The `betahat` command. Each subcommand is a module here with `add_arguments(parser)` and `run(args) -> int`.

Only the chosen one is imported, and it imports the engine inside `run`, so that help needs no SymPy.
"""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn, TextIO

from betahat import __version__
from betahat.errors import BetahatError, unknown

COMMANDS = {
    "expand": "write the model out as matrices and equations",
    "derive": "derive one topic, as a fragment to paste",
    "notes": "write lecture notes as .tex, .pdf, .md, .qmd or .html",
    "render": "fill in your own .tex, .md or .qmd file",
    "symbols": "list the symbols of a topic, to rename them",
    "explain": "simplify an expression, step by step",
    "check": "judge every step of a derivation",
    "serve": "open a page that checks as you type",
    "site": "write that page as a folder for any web host",
    "lsp": "run a language server, which checks as you type in your own editor",
    "fit": "fit a table exactly, as a summary or a worked example",
    "grade": "mark a folder of submissions",
    "gradescope": "build a Gradescope autograder",
    "exercises": "make seeded exercises with a worked key",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BetahatError(f"{message} (see {self.prog} --help)")


def _collect_seldom() -> None:
    """Loading SymPy and proving make many objects and little garbage. Searching them takes a fifth of a short run.

    This costs up to about 100 MB in a long one.
    """
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def _run(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name = arguments[0]
        if name not in ("grade", "lsp", "serve"):  # They and their workers run long, and each would pay the memory.
            _collect_seldom()
        command = import_module(f"betahat.cli.{name}")
        parser = _Parser(prog=f"betahat {name}", description=COMMANDS[name])
        command.add_arguments(parser)
        return command.run(parser.parse_intermixed_args(arguments[1:]))
    if arguments and not arguments[0].startswith("-"):
        raise unknown("command", arguments[0], COMMANDS)
    parser = _Parser(
        prog="betahat",
        description="Derive, typeset and check the algebra of linear regression.",
        epilog="Exit codes: 0 success or correct, 1 wrong, 2 bad usage or input, 3 incomplete.",
    )
    parser.add_argument("--version", action="version", version=f"betahat {__version__}")
    listing = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        listing.add_parser(name, help=summary)
    parser.parse_args(arguments)
    parser.print_help(sys.stderr)
    return 2


def _silence(stream: TextIO) -> None:
    """Drop what a stream could not write, or the flush at exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _refuse(cause: object) -> int:
    try:
        print(f"betahat: {cause}", file=sys.stderr)
    except OSError:
        _silence(sys.stderr)
    return 2


def main(arguments: Sequence[str] | None = None) -> int:
    if sys.stdout is None:
        return _refuse("cannot write the output: it is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", write_through=False)
    try:
        try:
            return _run(list(sys.argv[1:] if arguments is None else arguments))
        finally:
            sys.stdout.flush()
    except BetahatError as error:
        return _refuse(error)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.filename:
            return _refuse(f"cannot use {error.filename}: {error.strerror}")
        _silence(sys.stdout)
        return _refuse(f"cannot write the output: {error.strerror or error}")
