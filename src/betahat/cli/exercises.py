"""`betahat exercises --count N --seed S -o OUT`: distinct variants of an exercise sheet, with worked keys."""

from argparse import ArgumentParser, Namespace

from betahat.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=1, metavar="N", help="the number of variants (default: 1)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="the same seed gives the same variants")
    where = "a folder, for a file a variant; or one .tex .pdf .md .qmd or .html file"
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=where)
    parser.add_argument("--format", help="of the files in a folder: tex (default), pdf, md, qmd or html")
    kinds = "of fit, predict, numbers, show and mistake (default: all that the topics have)"
    parser.add_argument("--kinds", type=options.listed, metavar="A,B", help=kinds)
    parser.add_argument("--topics", type=options.listed, metavar="A,B", help="such as dummies,nested-f (default: all)")
    parser.add_argument(
        "--k", type=int, default=1, help="the number of predictors in fit and predict: 1 (default) or 2"
    )
    options.add_notation(parser)
    options.add_templates(parser)


def run(args: Namespace) -> int:
    from betahat.classroom.exercises import exercises, write_exercises

    variants = exercises(args.count, args.seed, args.kinds, args.k, args.topics)
    sheets, key = write_exercises(variants, args.output, args.format, args.notation, args.templates)
    print(f"Wrote {len(variants)} variant{'s' * (len(variants) > 1)} to {sheets}, and the key to {key}")
    return 0
