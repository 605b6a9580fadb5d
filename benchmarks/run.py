"""Times every feature beside its peer, and prints the tables of docs/performance.md. It needs the `bench` extra."""

import json
import multiprocessing
import os
import platform
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
import peers
from timing import RUNS, Peer, Row, betahat, call, compare, once, process, ratio, shown, table

import betahat as bh

EXAMPLES = inputs.ROOT / "examples"


def expand(folder: Path, huge: bool) -> Iterator[Row]:
    sizes = [(30, 3), (1000, 10), (200, 60), (20_000, 5)]
    for name, (n, k) in [*(("SymEngine", size) for size in sizes), ("SymPy", sizes[0]), ("SymPy", sizes[1])]:
        command = ["expand", "--n", n, "--k", k, "--view", "equations", "--most", max(n, k)]
        peer = Peer(name, peers.equations, (name.lower(), n, k))
        yield compare(f"n = {n:,}, k = {k}", lambda n=n, k=k: bh.latex(bh.LinearModel(n, k).equations()), command, peer)
    yield compare("Every view, generic n and k", lambda: bh.latex(bh.expand(bh.LinearModel())), ["expand"])


def derive(folder: Path, huge: bool) -> Iterator[Row]:
    def derived(topic: str, k: int | None) -> str:
        return bh.latex(bh.derive(topic, bh.LinearModel(k=k)))

    yield compare("ols", partial(derived, "ols", None), ["derive", "ols"])
    yield compare(
        "ols-closed-form, k = 3", partial(derived, "ols-closed-form", 3), ["derive", "ols-closed-form", "--k=3"]
    )


def notes(folder: Path, huge: bool) -> Iterator[Row]:
    data = {"data": EXAMPLES / "demand.csv", "formula": "demand ~ price"}
    jobs = {
        "The whole course": (lambda: bh.render(bh.notes(), "article"), []),
        "In Kutner's notation": (lambda: bh.render(bh.notes(), "article", "kutner"), ["--notation", "kutner"]),
        "As slides": (lambda: bh.render(bh.notes(), "slides"), ["--slides"]),
        "At n = 50, k = 3": (lambda: bh.render(bh.notes(bh.LinearModel(50, 3)), "article"), ["--n=50", "--k=3"]),
        "One table": (lambda: bh.render(bh.notes(**data), "article"), [f"--{key}={data[key]}" for key in data]),
    }
    for number, (job, (api, options)) in enumerate(jobs.items()):
        tex = folder / f"notes-{number}.tex"  # An article cannot read the .aux file that slides leave.
        seconds, megabytes = betahat("notes", *options, "-o", tex)
        one_pass, _ = process("pdflatex", "-interaction=batchmode", "-output-directory", folder, tex)
        row = {"Command": shown(seconds), "Memory": f"{megabytes:.0f} MB", "One pdflatex pass": shown(one_pass)}
        yield compare(job, api) | row | {"Passes": f"{seconds / one_pass:.1f}"}


def prove(folder: Path, huge: bool) -> Iterator[Row]:
    import identities

    return identities.rows()


def course(folder: Path, huge: bool) -> Iterator[Row]:
    from course import rows

    return rows()


def simplify(folder: Path, huge: bool) -> Iterator[Row]:
    from betahat.model import Eye, Variable, times

    m = bh.LinearModel()
    for power in (2, 8):
        product = times(*[Eye(m.n) - m.X * (m.X.T * m.X).inv() * m.X.T] * power, m.y)
        peer = Peer("SymPy", peers.simplified_hat, (power,))
        yield compare(f"simplify {power} factors I − H times y", partial(bh.simplify, product, m), peer=peer)
    for job, text in {"Cov(e, ŷ)": r"Cov(e, \hat y)", "E(e'e + β̂'X'Xβ̂)": r"E(e'e + \hat\beta'X'X\hat\beta)"}.items():
        yield compare(f"explain {job}", lambda text=text: str(bh.explain(text)), ["explain", text])
    A, B = Variable("A", m.n, m.n), Variable("B", m.n, m.n)
    yield compare("prove (A + B)²⁰⁰ = (B + A)²⁰⁰", partial(bh.prove, (A + B) ** 200, (B + A) ** 200, m))


def substitute(folder: Path, huge: bool) -> Iterator[Row]:
    for name, n, k in [("SymEngine", 5, 1), ("SymEngine", 1000, 10), ("SymPy", 5, 1), ("SymPy", 1000, 10)]:
        m, X = bh.LinearModel(n, k), inputs.numbers(n, k)
        (y,), (weights,) = inputs.numbers(1, n), inputs.numbers(1, k + 1)
        peer = Peer(name, peers.estimates, (name.lower(), X, y))
        yield compare(f"β̂ at n = {n:,}, k = {k}", partial(bh.substitute, m.beta_hat, m, X, y), peer=peer)
        peer = Peer(name, peers.predictions, (name.lower(), weights, X))
        yield compare(f"predict at n = {n:,}, k = {k}", lambda w=weights, X=X: list(bh.predict(w, X)), peer=peer)


def by_length() -> Iterator[Row]:
    """If time is linear in length, a problem costs the same however many there are."""
    each = {count: call(partial(bh.check, inputs.problems(count))) / count for count in (10, 100, 400)}
    for count, seconds in each.items():
        row = {"Job": f"{count} problems of 3 steps", "API": shown(count * seconds)}
        yield row | {"Per problem, against 10": ratio(seconds / each[10])}


def after_an_edit(count: int = 100) -> Row:
    """Each edit changes the last side of the middle problem. That step is also checked alone, with other numbers."""
    text, factor = inputs.problems(count), count // 2
    first = call(partial(bh.check, text))
    side, detours = f"= {factor}(I - H)", [f"= ({factor + n} - {n})(I - H)" for n in range(1, 2 * RUNS + 1)]
    assert text.count(side) == 1
    again = min(once(partial(bh.check, text.replace(side, each))) for each in detours[:RUNS])
    step = min(once(partial(bh.check, f"${factor}I - {factor}H {each}$")) for each in detours[RUNS:])
    row = {"Job": f"{count} problems again, after one edit", "API": shown(again)}
    return row | {"Against one step": ratio(again / step), "Against the first check": ratio(again / first)}


def check(folder: Path, huge: bool) -> Iterator[Row]:
    def checked(paths: list[Path]) -> list:
        return [step for path in paths for step in bh.check_file(path).steps]

    def beside_peer(job: str, paths: list[Path]) -> Row:
        steps = checked(paths)
        claims = [
            step for step in steps if step.status in ("proved", "wrong") and step.relation == "=" and step.read_as
        ]
        pairs = [[f"${bh.latex(side, width=None)}$" for side in (step.lhs, step.rhs)] for step in claims]
        (sides := folder / "sides.json").write_text(json.dumps(pairs))
        peer = Peer(f"Math-Verify, {len(pairs)} steps", peers.verified, (str(sides),))
        return compare(f"{job}, {len(steps)} steps", partial(checked, paths), ["check", *paths], peer)

    yield beside_peer("One homework", [inputs.paper(folder, 30)])
    yield beside_peer(f"{len(paths := inputs.homework(folder))} documents", paths)
    for pages in (30, 300):
        book = inputs.paper(folder, 10 * pages)
        yield compare(f"{pages} pages of 10 steps", partial(checked, [book]), ["check", book])
    yield from by_length()
    yield after_an_edit()


def live(folder: Path, huge: bool) -> Iterator[Row]:
    from typing_in import rows

    return rows(folder)


def fit(folder: Path, huge: bool) -> Iterator[Row]:
    import pandas

    def row(job: str, rows: int, formula: str = "y ~ {}", weights: str | None = None, k: int = 10, **kind) -> Row:
        path = inputs.table(folder, rows, k, **kind)
        formula = formula.format(" + ".join(f"x{j}" for j in range(1, k + 1)))
        source = pandas.read_csv(path) if "frame" in job else path
        command = ["fit", path, formula, *(["--weights", weights] if weights else [])] if source is path else []
        peer = Peer("statsmodels", peers.fitted, (source, formula, weights))
        return compare(f"{job}, {rows:,} rows", lambda: bh.fit(source, formula, weights).summary(), command, peer)

    for rows in (20, 10_000, 100_000):
        yield row("Plain", rows)
    yield row("Full precision, weighted", 100_000, weights="w", places=None)
    yield row("log(w) as response", 100_000, "log(w) ~ {}")
    yield row("With x1:x2 + I(x3**2)", 100_000, "y ~ {} + x1:x2 + I(x3**2)")
    yield row("With x1*x2", 100_000, "y ~ {} + x1*x2")
    yield row("A factor of 50 levels", 100_000, "y ~ {} + g")
    yield row("1% of cells NA", 100_000, gaps=0.01)
    yield row("60 predictors", 10_000, k=60)
    yield row("250 predictors", 10_000, k=250)
    yield row("2 of 2,000 columns", 2000, "y ~ x1 + x2", k=2000)
    yield row("A workbook", 10_000, suffix="xlsx")
    yield row("A data frame", 20)
    yield row("A data frame", 100_000)
    if huge:
        yield row("Plain", 1_000_000)
        yield row("Full precision, weighted", 1_000_000, weights="w", places=None)


def inference(folder: Path, huge: bool) -> Iterator[Row]:
    def printed(path: str, formula: str, option: str, value: str) -> str:
        found = bh.fit(path, formula, instruments=value if option == "instruments" else None)
        if option == "compare":
            return f"{found} {found.compare(value)}"
        return str(
            found.robust(value) if option == "robust" else found.restricted(value) if option == "restrict" else found
        )

    columns = [f"x{j}" for j in range(1, 11)]
    jobs = {
        "HC1": (columns, "robust", "HC1"),
        "HC3": (columns, "robust", "HC3"),
        "A nested test": (columns, "compare", "y ~ x1 + x2 + x3"),
        "Two restrictions": (columns, "restrict", "x1 = x2, x3 = 0"),
        "Two stages": (columns[:8], "instruments", " + ".join(columns[1:])),
    }
    for rows in (20, 10_000, 100_000):
        for job, (predictors, option, value) in jobs.items():
            given = inputs.table(folder, rows), f"y ~ {' + '.join(predictors)}", option, value
            command, peer = ["fit", *given[:2], f"--{option}={value}"], Peer("statsmodels", peers.beyond, given)
            yield compare(f"{job}, {rows:,} rows", partial(printed, *given), command, peer)


def grade(folder: Path, huge: bool) -> Iterator[Row]:
    assignment = EXAMPLES / "assignment" / "homework.toml"
    for count, workers, has_api in [(4, 2, True), (300, 1, False), (300, 2, True), *[(3000, 2, False)] * huge]:
        paths = assignment, inputs.submissions(folder, count)
        out = folder / f"marks-{count}-{workers}"
        api = partial(bh.grade, *paths, out, workers=workers) if has_api else None
        job = f"{count:,} submissions, {workers} worker{'s' * (workers > 1)}"
        yield compare(job, api, ["grade", *paths, "-o", out, "-j", workers])
        students = json.loads((out / "marks.json").read_text())["students"]
        assert len(students) == count and {student["total"] for student in students} <= {17.5, 20}


def exercises(folder: Path, huge: bool) -> Iterator[Row]:
    def written(count: int) -> list[str]:
        return [bh.render(variant.document(key), "article") for variant in bh.exercises(count) for key in (False, True)]

    for count in (1, 100, *[1000] * huge):
        command = ["exercises", "--count", count, "-o", folder / f"sheets-{count}"]
        yield compare(f"{count:,} variant{'s' * (count > 1)}", partial(written, count), command)


AREAS = {
    area.__name__: area
    for area in (
        expand,
        derive,
        notes,
        prove,
        course,
        simplify,
        substitute,
        check,
        live,
        fit,
        inference,
        grade,
        exercises,
    )
}


def report(name: str, huge: bool) -> None:
    print(f"## {name}\n", flush=True)
    with TemporaryDirectory() as folder:
        table(AREAS[name](Path(folder), huge))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(AREAS)} (default: all)")
    parser.add_argument("--huge", action="store_true", help="add a million rows, 3,000 submissions, 1,000 exercises")
    args = parser.parse_args()
    if unknown := set(args.areas) - set(AREAS):
        parser.error(f"unknown area {min(unknown)!r}; choose from {', '.join(AREAS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every start-up would be timed compiling its libraries.
    imported = shown(process(sys.executable, "-c", "import sympy")[0])
    print(
        f"Python {platform.python_version()} on {os.cpu_count()} cores. `import sympy` takes {imported}.\n", flush=True
    )
    for name in args.areas or AREAS:  # Each in its own process, so that none runs among another's imports.
        child = multiprocessing.Process(target=report, args=(name, args.huge))
        child.start()
        child.join()
        if child.exitcode:
            sys.exit(f"{name} failed")


if __name__ == "__main__":
    main()
