"""`betahat lsp`: a language server on standard input and output."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from importlib.util import find_spec

from betahat.errors import BetahatError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # Some editors pass it to every server.


def run(args: Namespace) -> int:
    if not find_spec("pygls"):
        raise BetahatError("this needs the extra 'lsp': in betahat's own folder, run pip install '.[lsp]'")

    from betahat.live.language_server import server

    server.start_io()
    return 0
