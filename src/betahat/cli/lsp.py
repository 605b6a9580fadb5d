"""`betahat lsp`: a language server on standard input and output."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # Some editors pass it to every server.


def run(args: Namespace) -> int:
    options.require("lsp", "pygls")

    from betahat.live.language_server import server

    server.start_io()
    return 0
