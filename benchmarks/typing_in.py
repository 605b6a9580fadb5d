"""How soon `betahat serve` answers after one edit, beside `betahat check` on the same text."""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import inputs
from timing import Row, betahat, once, ratio, shown

EDITS = 21


def _timings(path: Path) -> tuple[int, list[float], list[float]]:
    """The number of steps, and the seconds for each edit that keeps a step true, and for each that makes it false."""
    command = [sys.executable, "-m", "betahat", "serve", path, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address, text = server.stdout.readline().split()[1], path.read_text()
        headers, opener = {"Origin": f"http://{urlsplit(address).netloc}"}, build_opener(ProxyHandler({}))

        def view(text: str, have: Sequence[str] = ()) -> dict:
            body = json.dumps({"text": text, "name": path.name, "file": True, "have": have}).encode()
            return json.load(opener.open(Request(f"{address}check", body, headers)))

        def after(at: int, typed: str) -> float:
            before = view(text)
            have = [part["key"] for part in (*before["blocks"], *before["steps"])]  # As the page sends them.
            return once(partial(view, f"{text[:at]} {typed} {text[at:]}", have))

        try:
            steps = view(text)["steps"]
            signs = [step["sign"][1] for step in steps if step["status"] == "proved"]
            chosen = list(enumerate(Random(0).sample(signs, EDITS), 2))  # No two edits have the same number.
            true = [after(at, f"\\frac{{{number}}}{{{number}}}") for number, at in chosen]
            return len(steps), true, [after(at, str(number)) for number, at in chosen]
        finally:
            server.send_signal(signal.SIGINT)


def rows(folder: Path) -> Iterator[Row]:
    shorter: dict[str, float] = {}
    for size in (40, 400):
        path = inputs.paper(folder, size)
        (steps, *timings), (command, _) = _timings(path), betahat("check", path)
        for kind, times in zip(("stays true", "becomes false"), timings, strict=True):
            seconds = median(times)
            row = {"Job": f"{steps} steps, of which one {kind}", "Median": shown(seconds), "Slowest": shown(max(times))}
            row |= {"`check`": shown(command), "Sooner": ratio(command / seconds)}
            yield row | {"Against the shorter": ratio(seconds / shorter.setdefault(kind, seconds))}
