"""After an edit, a check gives what a first check would, and judges again only the parts that the edit bears on."""

import pytest
from edits import differences

import betahat as bh
from betahat.checker import check_document
from betahat.checker.judging import run
from betahat.reader import read_document

TEXT = r"""\newcommand{\two}{2}
Throughout, $y = X\beta + \varepsilon$.
\section*{Problem 1}
Let $A = X'X$. Then $A' = A$ and $HH = H$.
\section*{Problem 2}
We have $MX = 0$, and $\two H - H = H$.
\section*{Problem 3}
So $A\hat\beta = X'y$.
\section*{Problem 4}
So $q = y'y$, and hence $2q = 2y'y$. Also $E(\hat\beta) = \beta$.
"""


@pytest.mark.parametrize(
    ("old", "new", "problems"),
    [
        ("MX = 0", "MX = X", "2"),
        ("HH = H", "HHH = H", "1"),
        ("A = X'X", "A = 2X'X", "134"),
        ("We have", "Here we\n\nhave", "2"),
        ("We have", "% betahat: skip\nWe have", "2"),
        ("We have", r"\begin{verbatim} We have", ""),
        ("MX = 0", "MX = 0^", "24"),  # The more that was not followed, the less is called wrong.
        (r"{\two}{2}", r"{\two}{3}", "1234"),
        ("Throughout,", r"Assume $E(\varepsilon) = \mu$. Throughout,", "1234"),
    ],
)
def test_only_what_an_edit_bears_on_is_judged_again(monkeypatch, old, new, problems):
    edited, judged, real = TEXT.replace(old, new), set(), run.Run.run
    expected = check_document(read_document(edited)).to_json()
    bh.check(TEXT)

    def noting(self):
        judged.update(line.problem[-1:] for line in self.part.lines)
        real(self)

    monkeypatch.setattr(run.Run, "run", noting)
    assert bh.check(edited).to_json() == expected
    assert "".join(sorted(judged)) == problems


@pytest.mark.parametrize("options", [{"declare": "H : arbitrary"}, {"strict": True}, {"k": 1}, {"notation": "kutner"}])
def test_other_options_are_a_change(options):
    bh.check(TEXT)
    assert bh.check(TEXT, **options).to_json() == check_document(read_document(TEXT), **options).to_json()


def test_a_file_that_is_read_in_is_read_again(tmp_path):
    (main := tmp_path / "main.tex").write_text(
        "\\input{macros}\n\\section{One}\n\\input{one}\n\\section{Two}\n$\\c H = H$"
    )
    for macro, formula, statuses in [
        ("1", "H", ["proved"] * 2),
        ("2", "H", ["proved", "wrong"]),
        ("1", "I", ["wrong", "proved"]),
    ]:
        (tmp_path / "macros.tex").write_text(rf"\def\c{{{macro}}}")
        (tmp_path / "one.tex").write_text(rf"$X(X'X)^{{-1}}X'H = {formula}$")
        assert [step.status for step in bh.check_file(main).steps] == statuses


@pytest.mark.parametrize("seed", range(6))
def test_random_edits(seed):
    assert not list(differences(seed, edits=6))
