"""`betahat fit`: a table and a formula in; a summary, JSON or a worked example out."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from betahat.cli import options


def add_estimator(parser: ArgumentParser) -> None:
    """What is done beyond plain least squares."""
    add = parser.add_argument
    add("--robust", nargs="?", const="HC1", metavar="KIND", help="robust errors: HC0, HC1 (if none is named), HC2, HC3")
    add("--restrict", action="append", metavar="EQUATIONS", help="impose and test restrictions: 'x1 = x2, x3 = 0'")
    add("--compare", metavar="FORMULA", help="the F test of this smaller model, on the same rows")
    add("--instruments", metavar="TERMS", help="two-stage least squares; list the exogenous predictors too: 'z + w'")
    add("--predict", metavar="TABLE", help="a table of new rows, or values such as 'price=128'")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="CSV, TSV, aligned text, a Markdown table or a workbook; - for standard input")
    add("formula", metavar="FORMULA", help="as in R or statsmodels: 'y ~ x + I(x^2) + log(z) * group'")
    options.add_table(parser)
    add_estimator(parser)
    add("--level", default="0.95", help="the confidence level (default: 0.95)")
    add("--digits", type=int, help="significant digits shown (default: 6; in a worked example, 5)")
    add("--json", action="store_true", help="print one JSON object, with exact values")
    add("--full", action="store_true", help="add X'X, its inverse, X'y and the results for each row to the JSON")
    options.add_output(parser)
    style = parser.add_mutually_exclusive_group().add_argument
    for numbers in ("fractions", "decimals"):
        style(
            f"--{numbers}", dest="numbers", action="store_const", const=numbers, help=f"a worked example in {numbers}"
        )
    parser.set_defaults(numbers="auto")
    add("--standard-errors", action="store_true", help="set them beneath the coefficients of the fitted equation")
    add("--plot", action=BooleanOptionalAction, help="plots in the worked example (default: in a file)")
    add("--equation", action="store_true", help="only the fitted equation, in LaTeX")


def run(args: Namespace) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrix products are too small to gain from threads.
    from betahat.data import Fit, fit, summary
    from betahat.data.estimates import DIGITS
    from betahat.data.prediction import new_rows

    inputs = [args.data, args.predict]
    options.refuse_overwriting(args.output, inputs)
    if args.restrict:
        options.refuse_beside(args, "restrict", ["compare"], "has a test of its own")
    if args.predict:
        options.refuse_beside(args, "predict", ["robust", "restrict", "instruments"], "is for plain least squares")
    reading = {"instruments": args.instruments, "decimal": args.decimal, "sheet": args.sheet}
    found = fit(args.data, args.formula, args.weights, **reading)
    found = found if args.robust is None else found.robust(args.robust)
    found = found.restricted(args.restrict) if args.restrict else found
    comparison = None if args.compare is None else found.compare(args.compare)
    new = found.predict(new_rows(args.predict), args.level, decimal=args.decimal) if args.predict else ()
    wants_document = args.output or args.slides or args.standalone or args.plot or args.equation
    wants_document = wants_document or args.standard_errors or args.numbers != "auto"
    if wants_document:
        from betahat.lessons import fit_example

        style = {"numbers": args.numbers, "digits": args.digits, "standard_errors": args.standard_errors}
        if args.equation:
            options.emit(fit_example.brief(found, **style), args, inputs, tex="fragment")
        else:
            drawn = args.output not in (None, "-") if args.plot is None else args.plot
            style |= {"level": args.level, "predictions": new, "plots": drawn, "compare": args.compare}
            options.emit(fit_example.document(found, **style), args, inputs)
    if args.json or args.full:
        print(summary.as_json(found, args.level, new, args.full, comparison))
    elif not wants_document:
        digits = DIGITS if args.digits is None else args.digits
        if isinstance(found, Fit):
            print(summary.as_text(found, digits, args.level, new, comparison))
        else:
            print(summary.general_as_text(found, digits, args.level, comparison))
    return 0
