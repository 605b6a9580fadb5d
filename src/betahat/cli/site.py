"""`betahat site -o DIR`: the page of `serve`, as a folder that runs in the reader's own browser."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="a new folder, or an earlier site")
    options.add_live(parser)
    parser.add_argument("--pyodide", metavar="ARCHIVE", help="Pyodide's core, as a tar file (default: npm fetches it)")


def run(args: Namespace) -> int:
    if args.assignment:
        options.refuse_beside(args, "assignment", ("notation",), "settles how the file is read")

    from betahat.live.site import write_site

    size = write_site(args.output, args.assignment, args.notation, args.pyodide)
    print(f"Put {args.output} on any web host. A first visit loads {size / 1e6:.0f} MB.")
    return 0
