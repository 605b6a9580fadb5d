"""`betahat render`: fill in the lecturer's own LaTeX, Markdown or Quarto file."""

import json
import shutil
import sys
from argparse import ArgumentParser, Namespace

from betahat.cli import options
from betahat.cli.check import EXIT_CODES
from betahat.errors import BetahatError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("template", metavar="TEMPLATE", help="your document with << tags >> in it: lecture.tex.j2, .md.j2 or .qmd.j2")
    add("-o", "--output", metavar="FILE", help="the filled document (default: standard output, unless --check)")
    add("--data", metavar="TABLE", help="the table that `fit` is fitted to, by --formula")
    add("--formula", help="as in R or statsmodels: 'demand ~ price'")
    options.add_table(parser)
    add("--instruments", metavar="TERMS", help="two-stage least squares; list the exogenous predictors too: 'z + w'")
    options.add_notation(parser)
    add("--check", action="store_true", help="judge every step of the result, and report at the template's lines")
    add("--json", action="store_true", help="give the report of --check as JSON")
    add("-q", "--quiet", action="store_true", help="list only the steps that need attention")
    options.add_model(parser)


def run(args: Namespace) -> int:
    from betahat.lectures import Lecture

    output = None if args.output == "-" else args.output
    if args.data is not None and args.formula is None:
        raise BetahatError("--data needs --formula, as in --data demand.csv --formula 'demand ~ price'")
    if (args.json or args.quiet) and not args.check:
        raise BetahatError("--json and --quiet are about the report, so they need --check")
    if args.data is not None and options.model_if_given(args):
        raise BetahatError("the data and the formula fix the model, so leave out its options")
    m = options.model(args, formula=args.formula) if args.data is None else None
    table = {name: getattr(args, name) for name in ("data", "formula", "weights", "instruments", "decimal", "sheet")}
    rendered = Lecture(m, notation=args.notation, **table).render(args.template, output, check=args.check)
    report = rendered.report
    for note in rendered.notes:
        print(f"betahat: {note}", file=sys.stderr)
    if report is None:
        sys.stdout.buffer.write(b"" if output else bytes(rendered))
        return 0

    from betahat.checker.views.terminal import as_text, wants_colour

    colour, width = wants_colour(sys.stdout), shutil.get_terminal_size((100, 0)).columns
    print(json.dumps(report.to_json()) if args.json else as_text(report, colour, width, args.quiet))
    return EXIT_CODES[report.verdict]
