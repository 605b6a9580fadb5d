"""`betahat serve [FILE]`: a page that checks as you type."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help=".tex .md .qmd .Rmd or plain text; it may be new")
    options.add_live(parser)
    parser.add_argument("--macros", action="append", default=[], metavar="FILE", help="a file of macros")
    options.add_hosting(parser)


def run(args: Namespace) -> int:
    options.require("serve", "starlette", "uvicorn")
    if args.assignment:
        options.refuse_beside(args, "assignment", ("notation", "macros"), "settles how the file is read")

    from betahat.live.page import serve

    serve(args.file, args.assignment, args.notation, args.macros, args.port, not args.no_browser)
    return 0
