import pytest

from betahat import BetahatError
from betahat.classroom.records.spreadsheets import read_spreadsheet


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("Stats, section A, spring\nName;ID\nAnn;1\n", ["Name", "ID"]),
        ('"a";"b";"c"\n"1";"2";"3"\n', ["a", "b", "c"]),
        ("Title\na;b;c\n1;x, y, z, w;3\n", ["a", "b", "c"]),
        ('a,b,c\n1,2,"pasted:\nname,id\n"\n', ["a", "b", "c"]),
        ("a;b\n1;2,5\n", ["a", "b"]),
    ],
)
def test_the_headings_are_found(tmp_path, text, headings):
    (path := tmp_path / "a.csv").write_text(text)
    assert read_spreadsheet(path, [{"name", "id"}])[0][0].cells == headings


def test_a_long_cell_is_read(tmp_path):
    (path := tmp_path / "a.csv").write_text(f'a,b,c\n1,2,"{"x" * 300_000}"\n')
    assert len(read_spreadsheet(path, [])[0][1].cells[2]) == 300_000


def test_a_quotation_mark_that_is_never_closed_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_text('a,b,c\n1,2,"3\n')
    with pytest.raises(BetahatError, match="line 2: .*quotation mark"):
        read_spreadsheet(path, [])
