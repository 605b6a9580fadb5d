"""`betahat explain`: a short proved chain from an expression to its closed form."""

from argparse import ArgumentParser, Namespace
from functools import partial

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPRESSION", help=r"in LaTeX or plain text, such as 'Cov(e, \hat y)'")
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        metavar="FACT",
        help="a formula or a declaration, such as 'CX = 0' or 'A : symmetric'; may be repeated",
    )
    parser.add_argument("--latex", action="store_true", help="print LaTeX, not plain text")
    parser.add_argument("--brief", action="store_true", help="leave the routine steps out of the LaTeX")
    options.add_model(parser)
    parser.add_argument("--regressors", metavar="KIND", help="fixed (default), random or endogenous")
    options.add_output(parser)


def run(args: Namespace) -> int:
    from betahat.api.proving import explain
    from betahat.typeset import Document, unicode

    model = options.model(args, regressors=args.regressors) if args.regressors else options.model_if_given(args)
    chain = explain(args.expression, model, args.assume, notation=args.notation)
    document = Document("Step by step", chain.blocks(args.brief), chain.model)
    if args.latex or args.output or args.slides or args.standalone:
        options.emit(document, args, tex="fragment")
    else:
        in_book = partial(unicode, notation=args.notation, model=chain.model)
        text = str(chain) if args.notation == "default" else chain.as_text(in_book)
        print(text if "\n" in text else f"{text}    No shorter form was found.")
    return 0
