"""`betahat check FILE ...`: judge every step, and answer in the terminal, as JSON or as a page."""

import json
import os
import re
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from betahat.cli import options
from betahat.cli.grade import mark_files
from betahat.errors import BetahatError, unknown
from betahat.files import read_text, write_file

_OUTPUTS = (".html", ".htm", ".json", ".jsonl", ".txt")
_PINNED = ("n", "k", "intercept", "errors", "regressors", "notation")
_LARGEST_DECLARATIONS = 200_000
# The first that applies to any file is the command's.
EXIT_CODES = {"error": 2, "wrong": 1, "incomplete": 3, "correct": 0}


def add_arguments(parser: ArgumentParser) -> None:
    kinds = ".tex .md .qmd .Rmd .ipynb .docx .typ .html or plain text; - is standard input"
    parser.add_argument("files", nargs="*", metavar="FILE", help=kinds)
    parser.add_argument(
        "--json", action="store_true", default=None, help="print one JSON object for each file, a line each"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="also write the report, as .html, .json or .txt")
    parser.add_argument("-q", "--quiet", action="store_true", help="list only the steps that need attention")
    parser.add_argument(
        "--allow-incomplete", action="store_true", default=None, help="exit with 0, and not 3, if no step is wrong"
    )
    parser.add_argument(
        "--macros", action="append", default=[], metavar="FILE", help="a file of macros; may be repeated"
    )
    parser.add_argument("--format", metavar="KIND", help="tex, md, ipynb or txt (default: from the name or the text)")
    parser.add_argument(
        "--declare",
        action="append",
        default=[],
        metavar="TEXT_OR_FILE",
        help="a declaration for the whole document, such as 'A : symmetric', or a file of them; may be repeated",
    )
    parser.add_argument(
        "--strict", action="store_true", default=None, help="read no words: only formulas and declarations"
    )
    parser.add_argument(
        "--annotate", action="store_true", help="print the document with its reading written in; check nothing"
    )
    parser.add_argument("--assignment", metavar="TOML", help="mark the files as one submission, as betahat grade will")
    parser.add_argument("--mistakes", action="store_true", help="list the mistakes that can be named; check nothing")
    options.add_notation(parser, default=None)
    options.add_templates(parser)
    model = parser.add_argument_group("the model (default: as each document says or implies)")
    model.add_argument("--n", type=int, help="the number of observations")
    model.add_argument("--k", type=int, help="the number of predictors, without the intercept")
    model.add_argument("--intercept", action="store_true", default=None, help="the model has an intercept")
    model.add_argument("--no-intercept", action="store_false", dest="intercept", help="it goes through the origin")
    model.add_argument("--errors", metavar="KIND", help="spherical, normal, heteroskedastic or general")
    model.add_argument("--regressors", metavar="KIND", help="fixed or random")


def _files(args: Namespace) -> list[str]:
    if not args.files and (sys.stdin is None or sys.stdin.isatty()):
        raise BetahatError("name a file to check, or pipe its text in (see betahat check --help)")
    if args.output and not args.annotate and (suffix := Path(args.output).suffix.lower()) not in _OUTPUTS:
        raise unknown("kind of report", suffix or args.output, _OUTPUTS)
    options.refuse_overwriting(args.output, [*args.files, *args.macros, *args.declare, args.notation])
    return args.files or ["-"]


def _declarations(args: Namespace) -> list[str]:
    """Every declaration has a space, a colon or no dot in it, so anything else was meant for a file."""
    return [
        read_text(each, _LARGEST_DECLARATIONS) if os.path.isfile(each) or re.fullmatch(r"[^\s:]+\.\w+", each) else each
        for each in args.declare
    ]


def _annotate(args: Namespace, files: list[str]) -> int:
    options.refuse_beside(args, "annotate", ("json", "strict", "assignment", *_PINNED), "checks nothing")
    if len(files) > 1:
        raise BetahatError("--annotate takes one file")

    from betahat.checker.annotating import annotate_document
    from betahat.reader import read_file
    from betahat.reader.converting.converted import converter_of

    if converter_of(args.output or ""):
        raise BetahatError(f"--annotate cannot write {args.output}; it gives Word, Typst and HTML as Markdown (.md)")
    document = read_file(files[0], args.format, args.macros)
    options.refuse_overwriting(args.output, document.included)
    # As bytes, it keeps its line ends.
    content = annotate_document(document, _declarations(args)).encode(errors="replace")
    if args.output in (None, "-"):
        sys.stdout.buffer.write(content)
    else:
        write_file(args.output, content)
    return 0


def _write(reports: list[Any], lines: list[str], args: Namespace) -> None:
    suffix = Path(args.output).suffix.lower()
    if suffix in (".html", ".htm"):
        from betahat.checker.views.page import as_page

        content = as_page(reports, args.notation, args.templates)
    else:
        content = "\n".join(lines if suffix != ".txt" else map(str, reports)) + "\n"
    write_file(args.output, content)


def _cause(error: Exception) -> str:
    if isinstance(error, BetahatError):
        return str(error)
    return f"betahat itself failed on this file, which is no fault of the text: {error!r:.200}"


def run(args: Namespace) -> int:
    if args.mistakes:
        from betahat.checker.mistakes import RULES

        print("\n".join(f"{rule.name}: {rule.message}\n    {rule.example}" for rule in RULES.values()))
        return 0
    files = _files(args)
    if args.annotate:
        return _annotate(args, files)
    if args.assignment:
        return mark_files(args, files)

    from betahat.checker import Report, check_document
    from betahat.checker.checking import declared
    from betahat.checker.views.terminal import as_text, wants_colour
    from betahat.reader import read_document, read_file

    pinned = {name: getattr(args, name) for name in _PINNED}
    # A bad option is said once, and not blamed on each file.
    check_document(read_document("", args.format, macros=args.macros), **pinned)
    declare = _declarations(args)
    colour, width = wants_colour(sys.stdout), shutil.get_terminal_size((100, 0)).columns

    def shown(report: Report) -> tuple[Report, str, str]:
        line = json.dumps(report.to_json()) if args.json or args.output else ""
        return report, line, line if args.json else as_text(report, colour, width, args.quiet)

    reports, outcomes = [], set()
    lines: list[str] = []
    for file in files:
        document, is_read = None, False
        try:
            document = read_file(file, args.format, args.macros)
            declared(declare, document)  # They are read with its macros.
            is_read = True
            report, line, text = shown(check_document(document, declare=declare, strict=bool(args.strict), **pinned))
        except Exception as error:  # Whatever goes wrong, it costs only this file.
            report, line, text = shown(Report((), file=file, error=_cause(error)))
            if not is_read and isinstance(error, BetahatError):
                print(f"betahat: {error}", file=sys.stderr)
                outcomes.add("error")
                text = line if args.json else ""
        options.refuse_overwriting(args.output, document.included if document else ())
        if text:
            print("\n" * bool(lines and not args.quiet and not args.json) + text, flush=True)
        outcomes.add(report.verdict)
        reports += [report] if args.output else []
        lines.append(line)
    if args.output and ("error" not in outcomes or not all(report.error for report in reports)):
        _write(reports, lines, args)
    worst = next(outcome for outcome in EXIT_CODES if outcome in outcomes)
    return 0 if worst == "incomplete" and args.allow_incomplete else EXIT_CODES[worst]
