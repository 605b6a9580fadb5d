"""`betahat explain`: a short proved chain from an expression to its closed form."""

from argparse import ArgumentParser, Namespace
from functools import partial

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPRESSION", help=r"in LaTeX or plain text, such as 'Cov(e, \hat y)'")
    parser.add_argument("--assume", action="append", default=[], metavar="FACT", help="such as 'CX = 0'; repeatable")
    parser.add_argument("--latex", action="store_true", help="print LaTeX, not plain text")
    parser.add_argument("--brief", action="store_true", help="leave the routine steps out of the LaTeX")
    options.add_model(parser)
    options.add_output(parser)


def run(args: Namespace) -> int:
    from betahat.api import explain
    from betahat.typeset import Document, unicode

    chain = explain(args.expression, options.model_if_given(args), args.assume, notation=args.notation)
    document = Document("Step by step", chain.blocks(args.brief), chain.model)
    if args.latex or args.output or args.slides or args.standalone:
        options.emit(document, args, tex="fragment")
    else:
        in_book = partial(unicode, notation=args.notation, model=chain.model)
        text = str(chain) if args.notation == "default" else chain.as_text(in_book)
        print(text if "\n" in text else f"{text}    No shorter form was found.")
    return 0
