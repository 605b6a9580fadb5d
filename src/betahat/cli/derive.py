"""`betahat derive`: one topic, as a fragment to paste."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options
from betahat.cli import topics as named
from betahat.errors import BetahatError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topic", nargs="?", metavar="TOPIC", help=named.HELP)
    parser.add_argument("--list", action="store_true", help="list the topics, one a line")
    parser.add_argument("--brief", action="store_true", help="leave out the routine steps")
    options.add_model(parser)
    options.add_output(parser)
    options.add_handout(parser)


def run(args: Namespace) -> int:
    from betahat.lessons import derive, topics
    from betahat.lessons.blocks import prose_of
    from betahat.typeset import Document

    if args.list:
        width = max(len(topic.name) for topic in topics())
        print("\n".join(f"{topic.name:<{width}}  {topic.summary}" for topic in topics()))
        return 0
    if args.topic is None:
        raise BetahatError("name a topic, such as ols; betahat derive --list shows them all")
    m = options.model(args)
    derivation = derive(named.topic(args.topic, m, None, args.notation), m)
    document = Document(prose_of(derivation.title), derivation.blocks(args.brief), derivation.model)
    options.emit(document, args, [args.topic] if named.is_file(args.topic) else [], tex="fragment")
    return 0
