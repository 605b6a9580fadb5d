import random
import re

import pytest

import betahat as bh
from betahat.data.tables.sources import read_table
from betahat.data.tables.table import BLOCK

NORTH = "a,36.0,33.75\nb,39.0,102.5\nc,57.0,32.5\nd,70.5,51.25\ne,3.0,80.0\nf,12.0,67.5\n"
SOUTH = "g,61.5,11.25\nh,70.5,3.75\ni,19.5,106.25\nj,24.0,92.5\nk,64.5,103.75\nl,31.5,66.25\n"
ALL = NORTH + SOUTH
SUMS, MEANS = "489.0,751.25\n", "40.75,62.604166666666664\n"
NORTH_SUMS, SOUTH_SUMS = "217.5,367.5\n", "271.5,383.75\n"


def fit(rows):
    return bh.fit("id,x,y\n" + rows, "y ~ x")


@pytest.mark.parametrize(
    "rows, left_out",
    [
        (f"{ALL}Total,{SUMS}Mean,{MEANS}", "Rows 14, 15"),
        (f"{ALL}Average,40.8,62.6\n\nGRAND TOTAL:,{SUMS}", "Rows 14, 16"),
        (f"{ALL}Mean,41,63\n", "Row 14"),
        (f"{ALL}Total (12 firms),489,751\n", "Row 14"),
        (f"{ALL}Total,489.0,62.6\n", "Row 14"),
        (f"{ALL}Total,489.0,58.1\n", "Row 14"),
        (f"{ALL}Summe,{SUMS}Mittelwert,{MEANS}", "Rows 14, 15"),
        (f"{ALL}合计,{SUMS}", "Row 14"),
        (f"{ALL}Mean,{MEANS}Std. dev.,23.59,36.17\nMin,3,3.75\nMax,70.5,106.25\nN,12,12\n", "Rows 14, 15, 16, 17, 18"),
        (f"{ALL}Median,37.5,66.875\n", "Row 14"),
        (f"Total,{SUMS}{ALL}", "Row 2"),
        (f"{NORTH}Total,{SUMS}{SOUTH}", "Row 8"),
        (f"{NORTH}Subtotal,{NORTH_SUMS}{SOUTH}Subtotal,{SOUTH_SUMS}Total,{SUMS}", "Rows 8, 15, 16"),
        (f"{NORTH}North total,{NORTH_SUMS}{SOUTH}South total,{SOUTH_SUMS}", "Rows 8, 15"),
        (f"Total,{NORTH_SUMS}{NORTH}Total,{SOUTH_SUMS}{SOUTH}", "Rows 2, 9"),
        (f"{NORTH}Sum,{NORTH_SUMS}Mean,36.25,61.25\n{SOUTH}Sum,{SOUTH_SUMS}Mean,45.25,63.96\n", "Rows 8, 9, 16, 17"),
    ],
)
def test_summaries_are_left_out_with_a_note(rows, left_out):
    continental = ("id,x,y\n" + rows).replace(",", ";")
    for found in (fit(rows), bh.fit(re.sub(r"\.(?=\d)", ",", continental), "y ~ x")):
        assert found.coefficients == fit(ALL).coefficients
        assert found.notes[0].startswith(f"{left_out} of the data")


@pytest.mark.parametrize(
    "rows",
    [
        f"{NORTH}Total,31.5,66.25\n{SOUTH}",
        f"{ALL}Total Energies,31.5,66.25\n",
        f"{ALL}Max,31.5,66.25\nSD,12,40\nAverage,50,60\n",
        re.sub("(?m)^[a-f]", "total", SOUTH + NORTH),
        "poor,1,2\ngood,3,6\naverage,2,4\naverage,5,1\naverage,4,4\n",
        "a,1,2\nb,2,4\nc,3,6\n",
        "a,1,100\nb,5,500\nc,2,200\nd,4,400\ne,3,300\n",
        f"{ALL},31.5,66.25\n",
    ],
)
def test_observations_that_look_like_summaries_are_kept(rows):
    assert fit(rows).n == rows.count("\n")


@pytest.mark.parametrize(
    "rows, message",
    [
        (f"{ALL}Total,31.5,66.25\n", "row 14 of the table ('Total,31.5,66.25') is labelled 'Total', but does not hold"),
        (f"{ALL}Total,400,700\nMean,33.3,58.3\n", "row 14 "),
        (f"{NORTH}Subtotal,200,300\n{SOUTH}", "row 8 "),
        (f"{ALL},{SUMS}", "row 14 of the table (',489.0,751.25') holds the sums or the means of rows 2 to 13; delete"),
        ("poor,1,2\ngood,3,6\naverage,2,4\n", "row 4 of the table ('average,2,4') is labelled 'average', and"),
        (f"{ALL},41,63\n", "row 14 "),
        (f"{ALL}Yhteensä,{SUMS}Keskiarvo,{MEANS}", "row 14 "),
        (f"{ALL}Keskiarvo,40.8,62.6\n", "row 14 "),
        (f"{NORTH},{NORTH_SUMS}{SOUTH},{SOUTH_SUMS}", "row 8 "),
        (f"{ALL}Mean,{MEANS}Kurtosis,4,5\nMax,70.5,106.25\n", "row 15 "),
        (f"{ALL}SD,20,30\nAverage,{MEANS}", "row 14 "),
        (
            f"{ALL}Mean,{MEANS}Skewness,-0.1,-0.3\n",
            "row 15 of the table ('Skewness,-0.1,-0.3') is not counted in",
        ),
    ],
)
def test_a_row_in_doubt_is_named(rows, message):
    with pytest.raises(bh.BetahatError, match=re.escape(message)):
        fit(rows)


def test_a_total_below_a_large_table():
    rows = [(i % 97, i % 13) for i in range(2 * BLOCK)]
    text = "".join(f"r,{x},{y}\n" for x, y in rows)
    x, y = map(sum, zip(*rows, strict=True))
    assert fit(f"{text}Total,{x},{y}\n").coefficients == fit(text).coefficients
    with pytest.raises(bh.BetahatError, match=f"row {2 * BLOCK + 2} "):
        fit(f"{text}Yhteensä,{x},{y}\n")


@pytest.mark.parametrize("labels", [["a", "b"], ["poor", "average", "good"], ["Y", "N"], ["min", "mid", "max"]])
def test_random_observations_are_kept(labels):
    draw = random.Random(0)
    for _ in range(300):
        count, top = draw.randint(8, 30), draw.choice([3, 10, 100])
        rows = [f"{draw.choice(labels)},{draw.randint(0, top)},{draw.randint(0, top)}" for _ in range(count)]
        assert len(read_table("\n".join(["g,x,y", *rows]), "y ~ x").rows) == count
