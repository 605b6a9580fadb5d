import json
from pathlib import Path

import pytest

from betahat.reader import directive, read_document, read_file, read_formula
from betahat.reader.directives import without_directives
from betahat.reader.printing import show
from betahat.reader.syntax import Directive, Math
from betahat.reader.trees import walk

CASES = [
    json.loads(line)
    for name in ("derivations", "homework")
    for line in (Path(__file__).parents[1] / "checker" / f"{name}.jsonl").read_text().splitlines()
]
AWKWARD = r"let $Q$ = \frac{a}{b} | \item $$ c"
FORMS = {".tex": "% betahat: {}\n", ".txt": "betahat: {}\n", ".md": "<!-- betahat: {} -->\n"}


def order(document):
    kept = [item for item in document.items if isinstance(item, Math | Directive)]
    assert all(item.span.text == item.text for item in kept if isinstance(item, Directive))
    return [show(item) if isinstance(item, Math) else f"!{item.text}" for item in kept]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]})


FOUND = [
    ("tex", "$a$\n  %BetaHat :  X fixed \n$b$ % betahat: n > 2\n$c$", ["a", "!X fixed", "b", "!n > 2", "c"]),
    ("tex", "\\documentclass{article}\n% betahat: p\n\\begin{document}$a$\\end{document}\n% betahat: no", ["!p", "a"]),
    ("tex", "$a$ \\[ b % betahat: p\n = c \\]", ["a", "!p", "b = c"]),
    ("tex", "5\\% betahat: no $a$ % see % betahat: no\n\\verb|% betahat: no| $b$\nbetahat: no", ["a", "b"]),
    ("tex", "\\begin{verbatim}\n% betahat: no\n\\end{verbatim}\n% betahat: p\n$a$", ["!p", "a"]),
    ("tex", "% betahat: p\n\\iffalse\n% betahat: no\n\\else\n% betahat: q\n\\fi $a$", ["!p", "!q", "a"]),
    ("tex", "\\iftrue % betahat: p\n\\else\n% betahat: no\n\\fi\n% betahat: q\n$a$", ["!p", "!q", "a"]),
    ("tex", "\\iffalse% betahat: no\n\\fi% betahat: p\n$a$", ["!p", "a"]),
    ("tex", "\\ifthenelse{\\equal{a}{b}}{\n% betahat: no\n}{\n% betahat: p\n} $a$", ["!p", "a"]),
    ("tex", "<<a>>=\n% betahat: no\n@\n% betahat: p\n$a$", ["!p", "a"]),
    ("tex", "betahat: $p$\na = b", ["!$p$", "a = b"]),
    ("md", "$a$ <!-- betahat: p\n  q --> $b$\n> <!--betahat:r-->\n> $c$", ["a", "!p\n  q", "b", "!r", "c"]),
    ("md", "$$\na % betahat: p\n= b % betahat: q $$", ["!p", "!q", "a = b"]),
    ("md", "```r\n<!-- betahat: no -->\n```\n<!-- betahat: p -->\n`<!-- betahat: no -->` $a$", ["!p", "a"]),
    ("md", "<!-- % betahat: no -->\nbetahat: no\n$a$", ["a"]),
    ("md", "betahat: $p$\na = b", ["!$p$", "a = b"]),
    ("txt", "Betahat: p\n% betahat: q\n<!-- betahat: r -->\nbetahat := b", ["!p", "!q", "!r", "hat(beta) := b"]),
    (None, "% betahat: \\section $p$\na = b", ["!\\section $p$", "a = b"]),
    (
        "ipynb",
        notebook(("markdown", "$a$\n<!-- betahat: p -->"), ("code", "% betahat: no"), ("markdown", "$b$")),
        ["a", "!p", "b"],
    ),
]


@pytest.mark.parametrize(("format", "text", "expected"), FOUND)
def test_directives_are_found_in_order(format, text, expected):
    assert order(read_document(text, format)) == expected


def places(items):
    return [
        node.span.text for item in items if isinstance(item, Math) for node in walk(item) if "\n" not in node.span.text
    ]


def test_a_directive_before_every_line_changes_nothing_else():
    for case in CASES:
        suffix = case["suffix"]
        if suffix != ".ipynb":
            line = FORMS.get(suffix, FORMS[".md"]).format(AWKWARD)
            text = "".join(line + each for each in case["text"].splitlines(True))
            for format in (suffix, None) if suffix == ".txt" else (suffix,):
                plain, declared = read_document(case["text"], format), read_document(text, format)
                assert without_directives(declared.items) == list(plain.items), case["id"]
                assert places(declared.items) == places(plain.items), case["id"]
                assert {item.text for item in declared.items if isinstance(item, Directive)} == {AWKWARD}


def test_an_included_file_has_directives_in_its_place(tmp_path):
    (tmp_path / "part.tex").write_text("Words.\n% betahat: q\n$b$\n% betahat: r")
    (tmp_path / "main.tex").write_text("$a$ Words\n% betahat: p\n\\input{part}\n% betahat: s\nand $c$")
    document = read_file(tmp_path / "main.tex")
    assert order(document) == ["a", "!p", "!q", "b", "!r", "!s", "c"]
    assert [item.span.line for item in document.items if isinstance(item, Directive)] == [2, 2, 4, 4]


def test_formulas_are_read_with_the_macros_of_their_place():
    document = read_document("\\def\\a{x}\n% betahat: let \\a = xbar\n\\def\\a{y}\n% betahat: \\def\\a{z}\\a\n$\\a$")
    first, second = (item for item in document.items if isinstance(item, Directive))
    assert (show(first.read(4, 6)), show(first.read(9, 13))) == ("x", "bar(x)")
    assert (first.read(9, 13).span.line, first.read(9, 13).span.column) == (2, 21)
    assert (show(second.read(0, 11)), show(second.read(9, 11))) == ("z", "y")
    assert show(directive(" $\\a$ ", like=document).read(0, 4)) == "y"
    assert "unknown command" in show(directive("\\a").read(0, 2))


BOXED = {
    r"\boxed{a = (b + c)^2}.": True,
    r"a = b = \boxed{\frac{c}{d}}": True,
    r"a = \fbox{$b$}": True,
    r"\bbox[red]{a = b}": True,
    r"a = \boxed{b} + c": False,
    r"\boxed{a} = b": False,
}


@pytest.mark.parametrize(("text", "boxed"), BOXED.items())
def test_boxed(text, boxed):
    assert [statement.boxed for statement in read_formula(text).statements] == [boxed]


def test_a_frame_among_the_words_boxes_its_formula():
    items = read_document(r"So \fbox{$a = b$} and $c = d$.").items
    assert [item.statements[0].boxed for item in items if isinstance(item, Math)] == [True, False]
