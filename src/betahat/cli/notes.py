"""`betahat notes`: a whole document, on topics or on a table of data."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options, topics
from betahat.errors import BetahatError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("topics", nargs="*", metavar="TOPIC", help=f"in order; each {topics.HELP} (default: the whole course)")
    add("--data", metavar="TABLE", help="derive the estimator for this table and --formula, and put its numbers in")
    add("--formula", help="as in R or statsmodels: 'demand ~ price'")
    options.add_table(parser)
    add("--brief", action="store_true", help="leave out the routine steps")
    add("--title", help="the title of the document")
    add("--author", default="", help="its author")
    add("--date", default="", help="its date, or the term")
    options.add_model(parser)
    options.add_output(parser)
    options.add_handout(parser)
    parser.set_defaults(standalone=True)


def run(args: Namespace) -> int:
    from betahat.lessons.notes import notes

    if (args.data is None) != (args.formula is None):
        raise BetahatError("--data and --formula go together, as in --data demand.csv --formula 'demand ~ price'")
    if args.data is None and (args.weights or args.decimal or args.sheet):
        raise BetahatError("--weights, --decimal and --sheet describe a table, so they need --data and --formula")
    inputs = [args.data, *filter(topics.is_file, args.topics)]
    options.refuse_overwriting(args.output, inputs)
    m, found = options.model_if_given(args), None
    if args.data is not None:
        from betahat.data import fit

        found = fit(args.data, args.formula, args.weights, decimal=args.decimal, sheet=args.sheet)
    chosen = [topics.topic(name, m, found, args.notation) for name in dict.fromkeys(args.topics)]
    document = notes(chosen, m, data=found, brief=args.brief, title=args.title, author=args.author, date=args.date)
    options.emit(document, args, inputs)
    return 0
