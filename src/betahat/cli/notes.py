"""`betahat notes`: a whole document, on topics or on a table of data."""

import gc
import os
from argparse import ArgumentParser, Namespace

from betahat.cli import options, topics
from betahat.cli.fit import add_estimator
from betahat.errors import BetahatError

MOST_JOBS = 8
_CHOICES = ("robust", "restrict", "compare", "level", "prior", "penalty", "reliability")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("topics", nargs="*", metavar="TOPIC", help=f"in order; each {topics.HELP} (default: the whole course)")
    add("--data", metavar="TABLE", help="derive the estimator for this table and --formula, and put its numbers in")
    add("--formula", help="as in R or statsmodels: 'demand ~ price'")
    options.add_table(parser)
    add_estimator(parser)
    add("--level", help="the confidence level (default: 0.95)")
    add("--prior", help="for bayes: 'x = 1 +- 0.5, z = 0 +- 2', or one standard deviation for every coefficient")
    add("--penalty", metavar="NUMBER", help="for ridge and svd (default: 1)")
    add("--reliability", metavar="SHARE", help="for measurement-error: of the first predictor, such as 0.8")
    add("--brief", action="store_true", help="leave out the routine steps")
    add("--title", help="the title of the document")
    add("--author", default="", help="its author")
    add("--date", default="", help="its date, or the term")
    options.add_model(parser)
    options.add_output(parser)
    options.add_handout(parser)
    parser.set_defaults(standalone=True)


def _collect_young() -> None:
    """Each proof leaves cycles behind. Collecting them while they are fresh takes a fifth of the time that one late
    collection does.
    """
    gc.set_threshold(3000, 1000, 1000)
    gc.freeze()


def run(args: Namespace) -> int:
    from betahat.lessons.notes.course import notes

    if (args.data is None) != (args.formula is None):
        raise BetahatError("--data and --formula go together, as in --data demand.csv --formula 'demand ~ price'")
    if args.data is None and (args.weights or args.decimal or args.sheet or args.instruments or args.predict):
        raise BetahatError("--weights, --instruments, --predict, --decimal and --sheet need --data and --formula")
    inputs = [args.data, args.predict, *filter(topics.is_file, args.topics)]
    options.refuse_overwriting(args.output, inputs)
    m, found = options.model_if_given(args), None
    if args.data is not None:
        from betahat.data import fit
        from betahat.data.prediction import new_rows

        reading = {"instruments": args.instruments, "decimal": args.decimal, "sheet": args.sheet}
        found = fit(args.data, args.formula, args.weights, **reading)
    chosen = [topics.topic(name, m, found, args.notation) for name in dict.fromkeys(args.topics)]
    heading = {"title": args.title, "author": args.author, "date": args.date}
    choices = {name: getattr(args, name) for name in _CHOICES}
    if found and args.predict:
        new = new_rows(args.predict)
        choices["predict"] = found.least_squares.predict(new, args.level or 0.95, decimal=args.decimal)
    _collect_young()
    jobs = min(len(os.sched_getaffinity(0)), MOST_JOBS) if hasattr(os, "sched_getaffinity") else 1
    document = notes(chosen, m, data=found, brief=args.brief, jobs=jobs, **heading, **choices)
    options.emit(document, args, inputs)
    return 0
