import json
from pathlib import Path

import pytest

from betahat.errors import BetahatError
from betahat.reader import anchor, annotated, read_document, read_file
from betahat.reader.directives import without_directives
from betahat.reader.printing import show
from betahat.reader.syntax import Directive, Math, Name
from betahat.reader.trees import walk


def place_of(document, letter="q"):
    return next(node.span for item in document.items for node in walk(item) if node == Name(item.span, letter))


def said(document):
    return [item.text for item in document.items if isinstance(item, Directive)]


# Each text is given as it should be with the note N put for the letter q.
WRITTEN = [
    ("tex", "$a$\n  % betahat: N\n  so $q$"),
    ("tex", "$a$\r\n% betahat: N\r\n\\begin{align}\r\na &= b \\\\\r\n&= q\r\n\\end{align}\r\n"),
    ("tex", "\ufeff% betahat: N\n$a =\nb$ and $c =\nq$"),
    ("tex", "Data\n% betahat: N\n\\begin{tabular}{c}\n$a$ \\\\\n$q = 1$\n\\end{tabular}"),
    ("tex", "$a$\n% betahat: N\n\\begin{verbatim}\nx\n\\end{verbatim} $q$"),
    ("tex", "\\iffalse\nx\n\\fi\n% betahat: M\n% betahat: N\n$q$"),
    ("txt", "a = b\n  betahat: N\n  = q"),
    ("md", "---\ntitle: t\n---\n<!-- betahat: N -->\n$q$"),
    ("md", "> Words.\n>\n> <!-- betahat: N -->\n> $$\n> q\n> $$"),
    ("md", "Words\n> <!-- betahat: N -->\n> $q$"),
    ("md", "Words and\n    <!-- betahat: N -->\n$q$ in one paragraph."),
    ("md", "<!-- betahat: N -->\n```{=tex}\n\\[q\\]\n```"),
    ("md", "\\begin{proof}\n% betahat: N\n$q$\n\\end{proof}"),
    ("txt", "> a = b\n> betahat: N\n> = q"),
    ("md", "> i. $a$\n>\n>    <!-- betahat: N -->\n> ii. $q$"),
    ("md", "Words.\n\n<!-- betahat: N -->\n  1. $q$"),
    ("md", "$$a$$\n<!-- betahat: N -->\n$q$"),
    ("md", "1. $a$\n\n   <!-- betahat: N -->\n2. $q$"),
    ("md", "Words.\n\n<!-- betahat: N -->\n-   $q$"),
    ("md", "$a$\n\n<!-- betahat: N -->\n| a |\n|---|\n| $q = 1$ |"),
    ("md", "$a$\n\n<!-- betahat: N -->\n```math\nq\n```"),
    ("md", "<!-- betahat: N -->\n<!--\nbetahat: M\n--> $q$"),
]


@pytest.mark.parametrize(("format", "expected"), WRITTEN)
def test_a_note_is_written_above_its_line(format, expected):
    lines = expected.removeprefix("\ufeff").splitlines(True)
    text = "\ufeff" * expected.startswith("\ufeff") + "".join(line for line in lines if "betahat: N" not in line)
    document = read_document(text, format)
    assert annotated(document, [(place_of(document), "N")]) == expected
    assert anchor(document, place_of(document)).line == 1 + ["betahat: N" in line for line in lines].index(True)
    assert annotated(document, []) == text


def test_a_note_for_an_included_file_goes_above_its_input(tmp_path):
    (tmp_path / "inner.tex").write_text("$q$")
    (tmp_path / "part.tex").write_text("% betahat: M\n\n\\input{inner}")
    (tmp_path / "main.tex").write_text("% betahat: L\n$a$\n\\input{part}\n")
    document = read_file(tmp_path / "main.tex")
    assert annotated(document, [(place_of(document), "N")]) == "% betahat: L\n$a$\n% betahat: N\n\\input{part}\n"


def notebook(source, kind="markdown", **options):
    cells = [{"cell_type": "code", "source": ["q = 1"]}, {"cell_type": "markdown", "source": ["# é"]}]
    return json.dumps({"cells": [*cells, {"cell_type": kind, "source": source}]}, **options)


NOTE = "<!-- betahat: N -->\n"
CELLS = [
    (["$a$\n", "\n", "$q$"], ["$a$\n", "\n", NOTE, "$q$"], "markdown"),
    (["$q$"], [NOTE, "$q$"], "markdown"),
    ("$q$", NOTE + "$q$", "markdown"),
    ('𝐗 "é"\n\n$q$', f'𝐗 "é"\n\n{NOTE}$q$', "markdown"),
    (["%%latex\n", "$q$"], ["%%latex\n", "% betahat: N\n", "$q$"], "code"),
]


@pytest.mark.parametrize("options", [{}, {"indent": 1, "ensure_ascii": False}])
@pytest.mark.parametrize(("before", "after", "kind"), CELLS)
def test_a_notebook_keeps_its_layout(before, after, kind, options):
    document = read_document(notebook(before, kind, **options), "ipynb")
    assert annotated(document, [(place_of(document), "N")]) == notebook(after, kind, **options)


def test_a_notebook_without_text_has_no_place_for_a_note():
    with pytest.raises(BetahatError, match="no text cell"):
        annotated(read_document('{"cells": []}', "ipynb"), [(place_of(read_document("$q$")), "N")])


NOTES = [
    "a --> b",
    "<!-- 5% ---",
    "one\n\n$x = 1$\rtwo",
    '&#10; \\" β $$',
    "`r q()` \\Sexpr{q()} {{< include x >}}",
    "= b",
]


@pytest.mark.parametrize("format", ["tex", "md", "txt", "ipynb"])
def test_any_note_is_inert_and_reads_back(format):
    document = read_document({"ipynb": notebook(["$q$"]), "txt": "q = 1"}.get(format, "$q$"), format)
    text = annotated(document, [(place_of(document), note) for note in NOTES])
    again = read_document(text, format)
    assert said(again) == NOTES
    assert without_directives(again.items) == list(document.items)
    assert not any(code in text for code in (("`r", "{{<") if format in ("md", "ipynb") else ("\\Sexpr",)))
    assert show(next(item for item in again.items if getattr(item, "text", "") == NOTES[2]).read(5, 12)) == "x = 1"


def test_every_formula_of_the_labelled_documents_can_take_a_note():
    for line in (Path(__file__).parents[1] / "checker" / "derivations.jsonl").read_text().splitlines():
        case = json.loads(line)
        document = read_document(case["text"], case["suffix"])
        places = [each.span for item in document.items if isinstance(item, Math) for each in item.statements]
        notes = [(span, f"note {number}") for number, span in enumerate(places)]
        again = read_document(annotated(document, notes), case["suffix"])
        assert said(again) == [note for _, note in notes], case["id"]
        assert without_directives(again.items) == list(document.items), case["id"]
