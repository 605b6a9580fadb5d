import io
import re
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import betahat as bh
from betahat.data import spelling
from betahat.data.tables.cells import as_numbers
from betahat.data.tables.sources import read_table
from betahat.data.tables.table import BLOCK

CLEAN = "price,demand\n1200.5,-3\n0.25,10\n7,2500\n"
X, Y = [1200.5, 0.25, 7], [-3, 10, 2500]
FRAME = pd.DataFrame({"price": X, "demand": Y})


def read(source, formula="demand ~ price", **options):
    fit = bh.fit(source, formula, **options)
    return [row[1] for row in fit.X], list(fit.y), len(fit.left_out)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n") + ",,,\n",
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("-", "−"),
        CLEAN.upper(),
        "Demand and price\nSpring term, week 2\n\n" + CLEAN,
        "price,demand in 2024\n" + CLEAN,
        "Survey,\n,\n" + CLEAN + "\nSource: our own\n",
        "# made by hand\n" + CLEAN + "# the end\n",
        CLEAN + "Total,2507\n",
        "shop,price,demand\na,1200.5,-3\nb,0.25,10\nc,7,2500\nSum,1207.75,2507\n",
        "shop,price,demand\na,1200.5,-3\nb,0.25,10\nc,7,2500\nMean,402.58,835.7\n",
        "rating,price,demand\nPoor,1200.5,-3\nGood,0.25,10\nAverage,7,2500\n",
        "|price|demand|\n|-|-|\n|1200.5|-3|\n|0.25|10|\n|7|2500|\n",
        "sep=;\nprice;demand\n1.200,5;-3\n0,25;10\n7;2.500\n",
        "price\tdemand\n1 200,5\t-3\n,25\t10\n7\t2\u00a0500\n",
        'price,demand\n"1,200.5" ,-3\n.25,+10\n7.,"2,500"\n',
        'price,demand\n"1200,5",-3\n"0,25",10\n7,2500\n',
        'price,demand\n"$1,200.50",(3)\n$0.25,1e1\n$7,0.25E+04\n',
        "price;demand\n1'200.5;-3\n1/4;10\n7;2'500\n",
        'note,price,demand\n"two\nlines",1200.5,-3\n"a ""b"", c",0.25,10\n,7,2500\n',
        "Data:\n\n| **price** | demand |\n|--:|:-|\n| 1200.5 | -3 |\n| 0.25 | 10 |\n| 7 | 2500 |\n\nSo, 3 rows.\n",
        "shop name    price   demand\n---------   ------   ------\n"
        "New York    1200.5       -3\nRome          0.25       10\nSan Juan         7     2500\n",
        '"price" "demand"\n"1" 1200.5 -3\n"2" 0.25 10\n"3" 7 2500\n',
        "# price demand\n1.200500e+03 -3\n2.5e-01 10\n7 2500\n",
        FRAME.to_string(),
        FRAME.to_csv(),
    ],
)
def test_text_as_people_save_it(text, tmp_path):
    (tmp_path / "table").write_bytes(text.encode())
    assert read(tmp_path / "table") == (X, Y, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    content = CLEAN.replace("price", "Größe (m²)").encode(encoding)
    assert read(io.BytesIO(content), "demand ~ `Größe (m²)`") == (X, Y, 0)


@pytest.mark.parametrize(
    "source",
    [
        {"price": X, "demand": Y},
        {"price": np.array(X), "demand": iter(Y)},
        {"price": np.array([X]).T, "demand": Y},
        {"price": [Decimal("1200.5"), F(1, 4), "7"], "demand": tuple(Y)},
        FRAME,
        FRAME.convert_dtypes().set_axis([5, 3, 1]),
        FRAME.to_records(),
        FRAME.to_dict("records"),
        FRAME.to_dict(),
        pl.DataFrame({"price": [1200.5, 0.25, 7.0], "demand": Y}),
        CLEAN,
    ],
    ids=lambda source: type(source).__name__,
)
def test_tables_in_memory(source):
    assert read(source) == (X, Y, 0)


def test_a_plain_array_is_numbered_or_named():
    assert read(FRAME.to_numpy(), "x2 ~ x1") == read(FRAME.to_numpy(), columns=["price", "demand"]) == (X, Y, 0)


@pytest.mark.parametrize("x", [[0.1, 0.7], np.float32([0.1, 0.7]), pl.Series([0.1, 0.7], dtype=pl.Float32)])
def test_a_float_is_the_decimal_that_was_typed(x):
    assert read({"price": x, "demand": [1, 2]})[0] == [F(1, 10), F(7, 10)]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read the next sheet"])
    sheet = book.create_sheet("Data")
    for row in [
        ["Demand"],
        [],
        [None, "Price ", "demand"],
        [None, 1200.5, -3],
        [None, "0.25", 10],
        [],
        [None, 7, 2500],
    ]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx") == read(tmp_path / "book.xlsx", sheet="Data") == (X, Y, 0)
    with pytest.raises(bh.BetahatError, match="unknown sheet 'data2'; did you mean 'Data'"):
        read(tmp_path / "book.xlsx", sheet="data2")


@pytest.mark.parametrize("gap", ["", " ", "NA", "n/a", "NaN", ".", "-", "#N/A", None, float("nan"), pd.NA])
def test_a_missing_value_counts_only_in_a_used_column(gap):
    table = {"price": [*X, gap], "demand": [*Y, 1], "other": [gap] * 4}
    assert read(table) == (X, Y, 1)
    assert "1 row left out for a missing value (row 4 of the data)." in str(bh.fit(table, "demand ~ price"))


def test_categories():
    assert "0.5 and 0.50 count as different levels of g." in bh.fit(table_of("0.5 0.50 1"), "y ~ C(g)").notes
    assert "A and a count as different levels of g." in bh.fit({"g": list("aAb"), "y": [1, 2, 4]}, "y ~ g").notes
    declared = pd.Categorical(["low", "high", "high", None], ["low", "unused", "high"])
    assert bh.fit(pd.DataFrame({"g": declared, "y": [1, 2, 3, 4]}), "y ~ g").terms == ("Intercept", "g[high]")
    assert bh.fit({"g": ["None", " some", "some "], "y": [1, 2, 4]}, "y ~ g").coefficients == (1, 2)
    assert bh.fit({"g": ["1", "2.0", "2"], "y": [1, 2, 4]}, "y ~ C(g)").coefficients == (1, 2)
    assert bh.fit({"g": [False, True, True], "y": [True, True, False]}, "y ~ g").coefficients == (1, F(-1, 2))


@pytest.mark.parametrize(
    "text, decimal, x",
    [
        ("price,demand\n1.234,1\n2.500,2\n", None, "1.234"),
        ('price,demand\n"1,234",1\n"2,500",2\n', None, "1234"),
        ('price,demand\n"1,234",1\n"2,500",2\n', ",", "1.234"),
        ("price;demand\n1,234;1\n2,500;2\n", None, "1.234"),
        ("price;demand\n1.234;1,5\n2.500;2\n", None, "1234"),
        ("price;demand\n1.234;1.5\n2.500;2\n", None, "1.234"),
        ("price;demand\n1.234;1\n0.500;2\n", None, "1.234"),
        ("price;demand\n1.234;1\n2.500;2\n", ",", "1234"),
        ("price;demand\n1.234;1\n2.500;2\n", ".", "1.234"),
        ("price\tdemand\n1,234\t1.5\n2,500\t2\n", None, "1234"),
        ("price,demand\n12.5%,1\n3%,2\n", None, "0.125"),
    ],
)
def test_the_decimal_mark(text, decimal, x):
    assert read(text, decimal=decimal)[0][0] == F(x)


@pytest.mark.parametrize(
    "text, message",
    [
        ("price;demand\n900;1\n1.234;2\n", "row 3 of the table, column 'price': '1.234' could be 1.234 or 1234"),
        ("price\tdemand\n1,234\t1\n900\t2\n", "'1,234' could be 1.234 or 1234"),
        ("price;demand\n1.5;1\n2.5;2\n3,5;3\n", "row 4 of the table, column 'price': '3,5' has another decimal mark"),
        ('price,demand\n1.234,1\n2.345,2\n"3,5",3\n', "row 4 of the table, column 'price': '3,5'"),
        (CLEAN.replace("0.25", "O.25"), "row 3 of the table, column 'price': 'O.25' is not a number"),
        (CLEAN.replace("1200.5", "l200.5"), "row 2 of the table, column 'price': 'l200.5' is not a number"),
        (CLEAN.replace("0.25", "25%"), "are not both percentages"),
        (CLEAN.replace("0.25", "inf"), "'inf' is not a number"),
        (CLEAN.replace("0.25", "1_0"), "'1_0' is not a number"),
        (CLEAN.replace("0.25", "2²"), "'2²' is not a number"),
        (CLEAN.replace("0.25", "1e99999999"), "past the limit"),
        (CLEAN.replace("0.25", "0,25"), "row 3 of the table ('0,25,10') has 3 cells but the header has 2"),
        (CLEAN.replace("0.25,10", "0.25"), "row 3 of the table ('0.25') has 1 cell"),
        (CLEAN.replace("0.25,10", "oops"), "row 3 of the table ('oops') has 1 cell"),
        (CLEAN.replace("0.25", '"0.25'), "row 3 of the table has a quote"),
        ("price,demand\n3 kg,1\n4 kg,2\n5 kg,4\n", "'3 kg' is not a number"),
        ("price,demand\n2024-01-01,1\n2024-02-01,2\n2024-03-01,4\n", "'2024-01-01' is not a number"),
        ("price,demand\n2019/20,1\n2020/21,2\n2021/22,4\n", "'2019/20' is not a number"),
        ("price,demand,price\n1,2,3\n", "2 columns that could be 'price'"),
        ("prize,demand\n1,2\n", "unknown column 'price'; did you mean 'prize'"),
        ("price,demand\n,2\nNA,3\n", "column 'price' of the table has no values"),
        ("price,demand\n", "no rows"),
        ("1,2\n3,4\n", "has no header"),
        ({"price": [1, 10**5000], "demand": [1, 2]}, "past the limit"),
        ("\n\n", "is empty"),
        (io.BytesIO(b"PK\x03\x04 and no more"), "as a workbook"),
        ({"price": [1, 2], "demand": [1]}, "'price' has 2 but 'demand' has 1"),
        (7, "a table is a path"),
        ("absent.csv", "cannot read absent.csv"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(bh.BetahatError, match=re.escape(message)):
        read(text)


def test_rows_keep_their_numbers_deep_in_a_file():
    lines = ["price,demand", *(f"{i % 97}.5,{i % 13}" for i in range(3 * BLOCK))]
    lines[BLOCK + 5], lines[BLOCK + 9] = ",", "NA,1"
    assert list(bh.fit("\n".join(lines), "demand ~ price").left_out) == [BLOCK + 10]
    lines[2 * BLOCK + 7] = "1..5,2"
    with pytest.raises(bh.BetahatError, match=f"row {2 * BLOCK + 8} "):
        read("\n".join(lines))


@pytest.mark.parametrize("ending, separator", [("\n", ","), ("\r\n", ", "), ("\r", "\t"), ("\n", ";"), ("\n", "  ")])
def test_a_large_file_gives_what_its_columns_give(ending, separator, monkeypatch):
    table = {
        "price": [(i * i % 1009 - 300) / 8 for i in range(4 * BLOCK)],
        "demand": [i % 13 for i in range(4 * BLOCK)],
    }
    table["g"] = ["ab"[i % 7 < 3] for i in range(4 * BLOCK)]
    lines = [separator.join(map(str, row)) for row in (table, *zip(*table.values(), strict=True))]
    lines[2 * BLOCK] = f'{lines[2 * BLOCK][:-1]}"{lines[2 * BLOCK][-1]}"'
    expected = bh.fit(table, "demand ~ price * g").coefficients
    monkeypatch.setattr("betahat.data.packed._WORTH_NUMPY", 0)
    assert bh.fit(io.StringIO(ending.join(lines), newline=""), "demand ~ price * g").coefficients == expected


def test_a_stored_number_is_never_read_as_thousands(tmp_path):
    stored, typed = {"price": [1.234, 2.345], "demand": ["1,5", "2"]}, {"price": ["1.234", "2.345"]}
    pd.DataFrame(stored).to_excel(tmp_path / "stored.xlsx")
    pd.DataFrame(stored | typed).to_excel(tmp_path / "typed.xlsx")
    for source in (stored, tmp_path / "stored.xlsx"):
        assert read(source)[0][0] == read(source, decimal=",")[0][0] == F("1.234")
    assert read(tmp_path / "typed.xlsx", decimal=",")[0][0] == 1234
    with pytest.raises(bh.BetahatError, match="could be 1.234 or 1234"):
        read(tmp_path / "typed.xlsx")


def with_a_stray_cell(path, cell):
    book = openpyxl.Workbook()
    for row in [("price", "demand"), *zip(X, Y, strict=True)]:
        book.active.append(row)
    book.active[cell] = "note"
    book.save(path)
    return path


@pytest.mark.parametrize(("cell", "left_out"), [("XFD3", 0), ("Z20000", 1)])
def test_a_stray_cell_changes_no_number(cell, left_out, tmp_path):
    assert read(with_a_stray_cell(tmp_path / "book.xlsx", cell)) == (X, Y, left_out)


@pytest.mark.parametrize(
    ("cell", "place"), [("XFD1048576", "column XFD and row 1,048,576"), ("CA1000000", "column CA and row 1,000,000")]
)
def test_a_stray_cell_past_the_limit_is_named_as_the_cause(cell, place, tmp_path):
    with pytest.raises(bh.BetahatError, match=f"reaches to {place}.*stray cell"):
        read(with_a_stray_cell(tmp_path / "book.xlsx", cell))


def test_formatting_and_other_sheets_do_not_count_against_the_limit(tmp_path):
    book = openpyxl.load_workbook(path := with_a_stray_cell(tmp_path / "book.xlsx", "C1"))
    book.active["CA1000000"].number_format = "0.00"
    other = book.create_sheet("other")
    other["A1"] = other["CA1000000"] = 1
    book.save(path)
    assert bh.fit(path, "demand ~ price", sheet="Sheet").n == len(X)


def table_of(cells):
    return "g,y\n" + "".join(f"{cell},{place * place}\n" for place, cell in enumerate(cells.split()))


@pytest.mark.parametrize(
    "cells, levels",
    [
        ("1.1 1.10 1.2", ["1.1", "1.10", "1.2"]),
        ("1 01 10 2", ["01", "1", "2", "10"]),
        ("1000 1e3 5", ["5", "1000", "1e3"]),
        ("3/1 6/2 3/4", ["3/4", "3/1", "6/2"]),
        ("1-2 3-4", ["1-2", "3-4"]),
        ("2 2.0 2.000e+00 .5 0.5", ["0.5", "2"]),
    ],
)
def test_levels_that_look_like_numbers(cells, levels):
    fit = bh.fit(table_of(cells), "y ~ 0 + C(g)")
    assert fit.terms == tuple(f"g[{level}]" for level in levels)
    assert tuple(fit.predict({"g": [level]})[0].value for level in levels) == fit.coefficients


@pytest.mark.parametrize("cells", ["3/1 3/2 3/4", "1/5 1/12 NA 1/19", "28/2 1/3", "1/2 1/3 1/4"])
def test_what_may_be_dates_is_not_taken_for_fractions(cells):
    with pytest.raises(bh.BetahatError, match="row 2 of the table, column 'g': .* may be dates"):
        bh.fit(table_of(cells), "y ~ g")


@pytest.mark.parametrize("cells", ["1/2 1/4 3/4", "1/3 2/3 1", "+1/2 1/3 1/4", "1/3 1/50", "13/20 17/20"])
def test_fractions_that_are_no_dates(cells):
    fit = bh.fit(table_of(cells), "y ~ g")
    assert [row[1] for row in fit.X] == list(map(F, cells.split()))
    assert fit.predict({"g": ["1/3"]})[0].x[1] == F(1, 3)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "   "])
def test_spaces_in_names_and_cells_do_not_split_them(separator):
    course = "Intro to statistics for economists"
    rows = [("Hours of study per week", "course", "score"), *zip(X, [course, "Algebra", course], Y, strict=True)]
    text = "\n".join(separator.join(map(str, row)) for row in rows)
    assert read(text, "score ~ Hours of study per week") == read(text, "score ~ `Hours of study per week`") == (X, Y, 0)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(state, tmp_path):
    book = openpyxl.Workbook()
    old, new = book.active, book.create_sheet("new")
    for row in [("price", "demand"), *zip(X, Y, strict=True)]:
        new.append(row)
    for row in [("price", "demand", "a", "b"), (1, 5, 1, 2), (2, 7, 3, 5)]:
        old.append(row)
    book.active, old.sheet_state = new, state
    book.save(path := tmp_path / "book.xlsx")
    assert read(path) == (X, Y, 0)
    assert read(path, sheet="Sheet") == ([1, 2], [5, 7], 0)
    with pytest.raises(bh.BetahatError, match="no visible sheet .* --sheet 'Sheet'"):
        read(path, "a ~ b")


@pytest.mark.parametrize(
    "content, formula",
    [
        (table_of("Zürich Bern").encode() + b"Z\xfcrich,3\n", "y ~ g"),
        (table_of("18–24 25–34").encode() + b"caf\xe9,3\n", "y ~ g"),
        (table_of("北京 上海").encode("gbk"), "y ~ g"),
        (table_of("Łódź Kraków").encode("cp1250"), "y ~ g"),
        (table_of("Plzeň Brno").encode("cp1250"), "y ~ g"),
        (table_of("šťáva voda").encode("cp1250"), "y ~ g"),
        (table_of("Москва Омск").encode("cp1251"), "y ~ g"),
        ("身高,体重\n1,2\n3,5\n".encode("gbk"), "体重 ~ 身高"),
        ("věk,y\n1,2\n3,5\n".encode("cp1250"), "y ~ věk"),
        ("věk,y\n1,2\n3,5\n".encode("cp1250"), "y ~ ."),
        ("x,y,g\n1,2,a\n".encode("utf-8-sig") + b"3,5,\xe9\n", "y ~ x"),
    ],
)
def test_letters_that_may_be_garbled_are_refused(content, formula):
    with pytest.raises(bh.BetahatError, match="Windows-1252.*save .* as UTF-8"):
        bh.fit(io.BytesIO(content), formula)


@pytest.mark.parametrize(
    "content, formula, term",
    [
        (table_of("Bern Zürich Zürich").encode("cp1252"), "y ~ g", "g[Zürich]"),
        ("año,y\n£1,2\n£3,5\n".encode("cp1252"), "y ~ año", "año"),
        ("sex,x,y\n男,1,2\n女,3,5\n".encode("gbk"), "y ~ x", "x"),
    ],
)
def test_letters_that_are_certain_or_unused_are_read(content, formula, term):
    assert bh.fit(io.BytesIO(content), formula).terms == ("Intercept", term)


def test_the_work_on_a_wide_table_is_linear(monkeypatch):
    cells = []
    readings = spelling.readings
    monkeypatch.setattr("betahat.data.tables.table.readings", lambda cell: cells.append(cell) or readings(cell))
    rows = [[f"x{j}" for j in range(30)], *([f"{10 + j}.{100 + i}" for j in range(29)] + [str(i)] for i in range(20))]
    table = read_table("\n".join(map(",".join, rows)))
    assert [as_numbers(table, column)[0][:6] for column in table.columns[:2]] == ["10.100", "11.100"]
    assert 0 < len(cells) == len(set(cells))
