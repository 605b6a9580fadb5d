"""Statements from the rest of a course, one file of `statements/` for each area, timed as the identities are."""

from pathlib import Path
from runpy import run_path
from statistics import median

from identities import CAP, Ours, cold, m, matrix_identities, sum_identities
from timing import ratio, shown

from betahat.api.proving import prove

RUNS = 3


def seconds(name, lhs, relation, rhs, model, assume):
    def status(left, right):
        return prove(left, right, model, assume, relation=relation).status

    statuses, times = zip(*(cold(status, lhs, rhs, CAP) for _ in range(RUNS)), strict=True)
    if set(statuses) != {"proved"}:
        raise SystemExit(f"{name} is not proved")
    return min(times)


def rows():
    identities = {name: build() for name, build in (matrix_identities(Ours) | sum_identities()).items()}
    old = [seconds(name, lhs, "=", rhs, m, []) for name, (lhs, rhs, _) in identities.items()]
    files = sorted(Path(__file__).with_name("statements").glob("*.py"))
    areas = {file.stem: [seconds(*each) for each in run_path(str(file))["statements"]()] for file in files}
    for name, times in {"The identities": old, **areas, "All the areas": sum(areas.values(), [])}.items():
        row = {"Statements": name, "Count": str(len(times)), "Median": shown(median(times))}
        yield row | {"Slowest": shown(max(times)), "Cost": ratio(median(times) / median(old))}
