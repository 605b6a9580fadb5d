"""Timing a call or a whole process, and printing tables. Times are wall-clock seconds."""

import functools
import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

Row = dict[str, str]

RUNS, ENOUGH_SECONDS = 5, 4
TEXT_COLUMNS = ("Job", "Peer", "Tool")


class Peer(NamedTuple):
    """A function of peers.py, and its arguments, which must survive `repr`."""

    name: str
    function: Callable
    arguments: tuple


def _enough(times: Sequence[float]) -> bool:
    return len(times) == RUNS or sum(times) > ENOUGH_SECONDS


def forget() -> None:
    """Empty every cache of results, whichever library keeps it."""
    for cache in gc.get_objects():
        if type(cache) is functools._lru_cache_wrapper:
            cache.cache_clear()
    gc.collect()


def once(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def call(job: Callable[[], object]) -> float:
    times: list[float] = []
    while not _enough(times):
        forget()
        times.append(once(job))
    return min(times)


def process(*command: object) -> tuple[float, float]:
    """Seconds, and the MB of its largest process. A child's peak starts from its parent's, so a small one starts it."""
    runs: list[list[float]] = []
    while not _enough([seconds for seconds, _ in runs]):
        report = subprocess.check_output([sys.executable, __file__, *map(str, command)], cwd=Path(__file__).parent)
        runs.append([float(figure) for figure in report.split()])
    return min(seconds for seconds, _ in runs), max(megabytes for _, megabytes in runs)


def _launch(command: Sequence[str]) -> None:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    is_check = command[1:2] == ["check"]  # It exits with 1 for a wrong step, and 3 for an undecided one.
    if os.waitstatus_to_exitcode(status) not in ((0, 1, 3) if is_check else (0,)):
        sys.exit(f"{command[0]} failed")
    print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def betahat(*arguments: object) -> tuple[float, float]:
    return process(Path(sys.executable).with_name("betahat"), *arguments)


def shown(seconds: float) -> str:
    size, unit = (1000 * seconds, "ms") if seconds < 0.9995 else (seconds, "s")
    return f"{size:.{(size < 10) + (size < 100 and unit == 's')}f} {unit}"


def ratio(value: float) -> str:
    return f"{value:.{(value < 20) + (value < 0.2)}f}×"


def compare(
    job: str, api: Callable[[], object] | None, command: Sequence[object] = (), peer: Peer | None = None
) -> Row:
    """One job through the API and the command line, each beside the same use of the peer."""
    row = {"Job": job} | ({"Peer": peer.name} if peer else {})
    if api:
        row["API"] = shown(ours := call(api))
        if peer:
            theirs = call(lambda: peer.function(*peer.arguments))
            row |= {"Peer's API": shown(theirs), "API speed": ratio(theirs / ours)}
    if command:
        ours, megabytes = betahat(*command)
        row |= {"Command": shown(ours), "Memory": f"{megabytes:.0f} MB"}
        if peer:
            script = f"import peers; print(peers.{peer.function.__name__}(*{peer.arguments!r}))"
            theirs, _ = process(sys.executable, "-c", script)
            row |= {"Peer's script": shown(theirs), "Command speed": ratio(theirs / ours)}
    return row


def table(rows: Iterable[Row]) -> None:
    """The row that has the most columns gives their order."""
    rows = list(rows)
    header = list({name: None for row in sorted(rows, key=len, reverse=True) for name in row})
    rule = ["---" if name in TEXT_COLUMNS else "--:" for name in header]
    for cells in (header, rule, *([row.get(name, "–") for name in header] for row in rows)):
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


if __name__ == "__main__":
    _launch(sys.argv[1:])
