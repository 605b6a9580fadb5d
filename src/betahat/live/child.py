"""The worker's child process. It ends as soon as its input does, so it never outlives the front end."""

from __future__ import annotations

import json
import os
import signal
import sys
from queue import SimpleQueue
from threading import Thread

from betahat.live.view import Cancelled, answer
from betahat.memo import checkpoint
from betahat.reader import Span

# Its right and wrong steps load the parts of the checker that are imported on demand.
_SAMPLE = r"In a regression, $Var(\hat\beta) = \sigma^2 (X'X)^{-1} = \sigma^2 X'X$."


def _listen(lines: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        lines.put(line.strip())
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the front end.
    output, sys.stdout, lines = sys.stdout.buffer, sys.stderr, SimpleQueue[bytes]()
    Thread(target=_listen, args=(lines,), daemon=True).start()

    def send(value: object) -> None:
        output.write(json.dumps(value).encode() + b"\n")
        output.flush()

    def at_formula(span: Span) -> None:
        if not lines.empty():
            raise Cancelled
        if span:
            send([span.file, span.line, span.column])

    answer({"text": _SAMPLE, "name": "<sample>"})
    checkpoint.set(at_formula)
    send(True)
    for line in filter(None, iter(lines.get, None)):
        try:
            send(answer(json.loads(line)))
        except Cancelled:
            send(None)


if __name__ == "__main__":
    main()
