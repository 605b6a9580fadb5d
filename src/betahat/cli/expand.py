"""`betahat expand`: the model written out as matrices and equations."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--formula", help="the columns, as in 'y ~ x + I(x^2)', in place of --k and --names")
    summary = "the levels of a factor in the formula, the base first; once for each factor"
    parser.add_argument("--levels", action="append", default=[], metavar="G=A,B", help=summary)
    parser.add_argument("--weights", metavar="VARIABLE", help="with --formula: a variable, or arithmetic such as 1/x")
    views = "compact, matrices, product, equations, observation, dot, sums (default: all but sums)"
    parser.add_argument("--view", type=options.listed, action="extend", metavar="A,B", help=views)
    parser.add_argument("--observation", type=int, metavar="I", help="the observation to show (default: a general one)")
    parser.add_argument("--dimensions", action="store_true", help="put each matrix's size beneath it")
    parser.add_argument("--most", type=int, metavar="N", help="the most rows, columns or terms to show without dots")
    options.add_output(parser)


def run(args: Namespace) -> int:
    from betahat.typeset import expand

    factors = (factor.partition("=") for factor in args.levels)
    levels = {name.strip(): options.listed(own) for name, _, own in factors}
    model = options.model(args, formula=args.formula, levels=levels or None, weights=args.weights)
    expansion = expand(model, args.view, observation=args.observation, dimensions=args.dimensions, most=args.most)
    options.emit(expansion, args)
    return 0
