"""`betahat symbols`: what a topic uses, as a table to paste into a notation file."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options

_WIDEST = 70


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topics", nargs="+", metavar="TOPIC", help="such as restricted or two-stage")
    options.add_model(parser)
    options.add_notation(parser)


def run(args: Namespace) -> int:
    from betahat.lessons import derive
    from betahat.typeset import glossary

    tables = []
    for topic in args.topics:
        terms = glossary(derive(topic, options.model(args)), args.notation)
        lines = {f"{name} = '{term.symbol}'": term.about for name, term in terms.items()}
        width = max(map(len, lines), default=0)
        rows = (f"{line:<{width}}  # {about[:_WIDEST]}{'…' * (len(about) > _WIDEST)}" for line, about in lines.items())
        tables.append("\n".join([f"[topics.{topic}]", *rows]))
    print("\n\n".join(tables))
    return 0
