"""Word, Typst and HTML, through pandoc."""

import re
import zipfile

import pypandoc
import pytest

import betahat as bh
from betahat.cli.main import main

TEXT = r"""# Problem 1

The estimate is $\hat\beta = (X^TX)^{-1}X^Ty$.

So $E[\hat\beta] = (X^TX)^{-1}X^TE[y] = %s$.
"""


def written(tmp_path, suffix, text):
    path = tmp_path / f"a.{suffix}"
    pypandoc.convert_text(text, {"typ": "typst"}.get(suffix, suffix), "markdown", ["--mathml"], outputfile=path)
    return path


def edited(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["word/document.xml"] = change(parts["word/document.xml"].decode()).encode()
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("suffix", ["docx", "typ", "html"])
def test_a_wrong_step_is_found_at_its_paragraph(tmp_path, capsys, suffix):
    assert bh.check_file(written(tmp_path, suffix, TEXT % r"\beta")).verdict == "correct"
    path = written(tmp_path, suffix, TEXT % r"2\beta")
    assert [step.where for step in bh.check_file(path).steps if step.status == "wrong"] == ["paragraph 3"]
    assert main(["check", str(path)]) == 1 and f"a.{suffix}, paragraph 3" in capsys.readouterr().out


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml.replace(
            "<w:sectPr", '<w:p><w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r></w:p><w:sectPr', 1
        ),
        lambda xml: re.sub(
            "(?s)<m:oMath>.*?</m:oMath>", r"<w:r><w:txbxContent><w:p>\g<0></w:p></w:txbxContent></w:r>", xml, count=1
        ),
    ],
    ids=["MathType", "a text box"],
)
def test_an_equation_that_the_converter_drops_makes_the_file_incomplete(tmp_path, change):
    assert bh.check_file(edited(written(tmp_path, "docx", TEXT % r"\beta"), change)).verdict == "incomplete"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.docx", b"not a zip", "Word"), ("a.docx", b"", "Word|empty"), ("a.typ", b"$ x = #unknown( $", "converted")],
)
def test_a_damaged_file_is_a_clear_error(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(bh.BetahatError, match=message):
        bh.check_file(tmp_path / name)


def test_typst_reads_no_other_file(tmp_path):
    (tmp_path / "other.typ").write_text("$ H H = H $")
    (tmp_path / "a.typ").write_text(f'#include "{tmp_path / "other.typ"}"')
    with pytest.raises(bh.BetahatError, match="could not be converted"):
        bh.check_file(tmp_path / "a.typ")
