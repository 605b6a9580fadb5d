import json
from itertools import pairwise

import pytest
import sympy as sp

import betahat as bh
from betahat.classroom.exercises import write_exercises


@pytest.mark.parametrize("k", [1, 2])
def test_the_numbers_are_distinct_tidy_and_right(k):
    answers = [variant.answers() for variant in bh.exercises(25, 4, ["fit", "predict"], k)]
    assert all(len({json.dumps(own[kind]) for own in answers}) == 25 for kind in ("fit", "predict"))
    for fit, prediction in ((own["fit"], own["predict"]) for own in answers):
        X, y = sp.Matrix([[1] * len(fit["response"]), *fit["predictors"]]).T, sp.Matrix(fit["response"])
        inverse = (X.T * X).inv()
        estimates = inverse * X.T * y
        assert [*map(int, fit["estimates"])] == [*estimates] and X * estimates != y
        assert all((10**4 * entry).is_Integer for entry in inverse)
        rows = sp.Matrix([[1, *row] for row in prediction["rows"]])
        assert [*map(int, prediction["predictions"])] == [*rows * sp.Matrix(prediction["weights"])]


def test_the_checker_finds_the_mistake_at_exactly_that_step():
    found = [variant.exercises["mistake"] for variant in bh.exercises(12, 1, "mistake")]
    assert len(set(found)) == 12 and len({own.mistake.name for own in found}) > 5
    for own in found:
        expected = ["wrong" if step == own.step else "proved" for step in range(1, len(own.lines))]
        assert [bh.prove(*pair, own.model).status for pair in pairwise(own.lines)] == expected
        printed = bh.render(own.question(), "fragment")
        assert [step.status for step in bh.check(printed, model=own.model).steps[-len(expected) :]] == expected, printed


def test_a_seed_fixes_the_variants():
    def answers(count, seed):
        return [variant.answers() for variant in bh.exercises(count, seed)]

    assert answers(3, 1)[:2] == answers(2, 1) != answers(2, 2)


def test_the_sheet_hides_what_the_key_shows(tmp_path, compile_tex):
    write_exercises(bh.exercises(2, 1), tmp_path / "quiz")
    sheet, key = ((tmp_path / "quiz" / name).read_text() for name in ("variant-002.tex", "key/variant-002.tex"))
    assert (sheet.count("Solution"), key.count("Solution")) == (0, 3)
    assert [own["variant"] for own in json.loads((tmp_path / "quiz/key/answers.json").read_text())] == [1, 2]
    compile_tex(key)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "from 1 to"),
        ({"count": 10**9}, "from 1 to"),
        ({"kinds": ["fits"]}, "'fit'"),
        ({"k": 3}, "1 or 2"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(bh.BetahatError, match=message):
        bh.exercises(**options)


def test_no_chain_of_equations_is_blamed_on_an_inequality_or_divides_by_a_negated_count():
    found = [variant.answers()["mistake"] for variant in bh.exercises(8, 1, "mistake")]
    assert not any(own["mistake"] == "inequality-direction" or "/(−" in str(own["lines"]) for own in found)


def test_the_data_are_headed_in_the_notation():
    assert "X_{i}" in bh.render(bh.exercises(1, 1, "fit")[0].document(), "fragment", "kutner")


def pairs(*names):
    return {place + name for name in names for place in ("", "key/")}


@pytest.mark.parametrize(
    ("touched", "seed", "format", "left"),
    [
        ("", 1, "md", set()),
        ("", 2, "tex", pairs("variant-001.tex")),
        ("", 1, "tex", pairs("variant-001.tex", "variant-001.md")),
        ("variant-002.pdf", 1, "md", {"variant-002.pdf"}),
        ("variant-009.md", 1, "md", {"variant-009.md"}),
        ("variant-002.md", 1, "md", {f"key/earlier-1/{name}" for name in pairs("variant-002.md")}),
        ("key/variant-001.md", 2, "md", {f"key/earlier-1/{name}" for name in pairs("variant-001.md")}),
        ("key/.written.json", 1, "md", {f"key/earlier-1/{name}" for name in pairs("variant-002.md", "variant-003.md")}),
    ],
)
def test_sheets_and_keys_agree_after_a_smaller_run_and_nothing_of_the_users_is_lost(
    tmp_path, touched, seed, format, left
):
    write_exercises(bh.exercises(3, 1, "predict"), tmp_path, "md")
    if touched:
        (tmp_path / touched).write_text("mine")
    write_exercises(bh.exercises(1, seed, "predict"), tmp_path, format)
    files = {path.relative_to(tmp_path).as_posix(): path.read_text() for path in tmp_path.rglob("variant-*")}
    assert set(files) == pairs(f"variant-001.{format}") | left
    assert ("mine" in files.values()) == ("variant" in touched)
