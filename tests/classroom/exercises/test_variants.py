import json
from itertools import pairwise

import pytest
import sympy as sp

import betahat as bh
from betahat.classroom.exercises import write_exercises
from betahat.classroom.exercises.results import RESULTS
from betahat.classroom.exercises.variants import KINDS
from betahat.proof import decide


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
        assert [decide(*pair, own.source.assumptions).status for pair in pairwise(own.lines)] == expected
        printed = bh.render(own.question(), "fragment").replace("; skip all", "")
        read = [step.status for step in bh.check(printed, model=own.model).steps[-len(expected) :]]
        # The sheet sets up the later topics in words, of which the checker may be unsure.
        assert all(each in (due, "undecided") for each, due in zip(read, expected, strict=True)), printed
        assert read == expected or own.source.topic in RESULTS, printed


def marks_of_the_keys(folder, kind, topic, count):
    variants = bh.exercises(count, 1, kind, topics=topic)
    write_exercises(variants, folder)
    for variant in variants:
        (folder / "answer.tex").write_text(bh.render(variant.exercises[kind].solution(), "fragment"))
        yield from bh.mark(folder / f"key/variant-{variant.number:03}.toml", folder / "answer.tex").problems


@pytest.mark.parametrize(
    ("kind", "topic"), [(kind, topic) for kind in ("fit", "predict", "numbers") for topic in KINDS[kind].topics()]
)
def test_a_key_with_numbers_earns_full_marks_from_its_assignment(tmp_path, kind, topic):
    assert [mark.score for mark in marks_of_the_keys(tmp_path, kind, topic, 2)] == [4, 4]


@pytest.mark.parametrize("topic", RESULTS)
def test_the_proof_in_a_key_earns_full_marks_or_goes_to_a_person(tmp_path, topic):
    scores = {mark.score for mark in marks_of_the_keys(tmp_path, "show", topic, len(RESULTS[topic]))}
    assert scores <= {4, None} and (4 in scores or topic in ("interactions", "intervals"))


def test_one_variants_numbers_do_not_answer_another(tmp_path):
    write_exercises(variants := bh.exercises(2, 1, "numbers", topics="dummies"), tmp_path)
    (tmp_path / "answer.tex").write_text(bh.render(variants[0].exercises["numbers"].solution(), "fragment"))
    assert bh.mark(tmp_path / "key/variant-002.toml", tmp_path / "answer.tex").suggested <= 2


def test_a_seed_fixes_the_variants():
    def answers(count, seed):
        return [variant.answers() for variant in bh.exercises(count, seed)]

    assert answers(3, 1)[:2] == answers(2, 1) != answers(2, 2)


def test_the_sheet_hides_what_the_key_shows(tmp_path, compile_tex):
    write_exercises(bh.exercises(2, 1), tmp_path / "quiz")
    sheet, key = ((tmp_path / "quiz" / name).read_text() for name in ("variant-002.tex", "key/variant-002.tex"))
    assert (sheet.count("Solution"), key.count("Solution")) == (0, len(KINDS))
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
    assert [name for name in files if name.startswith("key/variant") and ".toml" in name] == ["key/variant-001.toml"]
    files = {name: text for name, text in files.items() if not name.endswith(".toml")}
    assert set(files) == pairs(f"variant-001.{format}") | left
    assert ("mine" in files.values()) == ("variant" in touched)
