"""`betahat expand`: the model written out as matrices and equations."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    views = "compact, matrices, product, equations, observation, dot, sums (default: all but sums)"
    parser.add_argument("--view", type=options.listed, action="extend", metavar="A,B", help=views)
    parser.add_argument("--observation", type=int, metavar="I", help="the observation to show (default: a general one)")
    parser.add_argument("--dimensions", action="store_true", help="put each matrix's size beneath it")
    parser.add_argument("--most", type=int, metavar="N", help="the most rows, columns or terms to show without dots")
    options.add_output(parser)


def run(args: Namespace) -> int:
    from betahat.typeset import expand

    model = options.model(args)
    expansion = expand(model, args.view, observation=args.observation, dimensions=args.dimensions, most=args.most)
    options.emit(expansion, args)
    return 0
