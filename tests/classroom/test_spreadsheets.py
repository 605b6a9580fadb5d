import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from betahat import BetahatError
from betahat.classroom.records.spreadsheets import _rows, read_spreadsheet


@given(st.text('a ,;"\r\n', max_size=12))
def test_cells_are_cut_as_the_csv_module_cuts_them(text):
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=True)
    try:
        rows = [(reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row])]
    except csv.Error:
        with pytest.raises(BetahatError, match="quotation mark"):
            list(_rows("a.csv", text, ","))
    else:
        assert list(_rows("a.csv", text, ",")) == rows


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


def test_a_long_cell_is_read_and_the_limit_of_the_csv_module_stays(tmp_path):
    limit = csv.field_size_limit()
    (path := tmp_path / "a.csv").write_text(f'a,b,c\n1,2,"{"x" * 2 * limit}"\n')
    assert len(read_spreadsheet(path, [])[0][1].cells[2]) == 2 * limit
    assert csv.field_size_limit() == limit
