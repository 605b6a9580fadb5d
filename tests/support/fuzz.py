"""Coverage-guided fuzzing of the readers and the checker, with atheris, which the tests do not need.

`python tests/support/fuzz.py TARGET CPU_SECONDS FOLDER` keeps its corpus in FOLDER. An input that raises, is slow or
gives a span outside its text is saved there too, once for each place in the code, and the run goes on.
"""

import json
import os
import re
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from random import Random

import atheris

PARSERS = ["betahat.reader", "betahat.formula", "betahat.checker.declarations", "betahat.lectures"]

with atheris.instrument_imports(include=PARSERS):
    from betahat.errors import BetahatError
    from betahat.reader import read_document, read_formula, symbols
    from betahat.reader.glyphs import commands
    from betahat.reader.syntax import Math
    from betahat.reader.tex import conditionals, definitions
    from betahat.reader.trees import walk

SLOW = 5  # CPU seconds for one input, under instrumentation.
TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[a-zA-Z]+|\\?.", re.DOTALL)
MARK_UP = r"\\ \else \fi \endcsname \item \section{ \input{a} \verb $$ \[ \] ``` <!-- --> |---| ::: <<a>>= #1 [1]"
WORDS = [
    *commands.HANDLERS,
    *symbols.SIMPLE,
    *conditionals.ACTIONS,
    *definitions.DEFINERS,
    *(rf"\{side}{{{name}}}" for side in ("begin", "end") for name in ("align*", "bmatrix", "array", "tabular")),
    *MARK_UP.split(),
    *[
        "; ",
        " : ",
        "let ",
        " be ",
        "assume ",
        "model: ",
        "~",
        "%in%",
        "I(",
        "poly(",
        "C(",
        "<<",
        ">>",
        "<%",
        "%>",
        " | ",
    ],
]
ROOT = Path(__file__).parents[2]
TABLE = {name: [(row * (7 + place)) % 11 + 1 + row for row in range(12)] for place, name in enumerate("yxzwabc")}
TABLE["g"] = ["a", "b"] * 6
FILES = sorted(Path(__file__).parents[1].glob("checker/*.jsonl"))
DOCUMENTS = [json.loads(line) for file in FILES for line in file.read_text(encoding="utf-8").splitlines()]


def inside(*items):
    for node in (node for item in items for node in walk(item)):
        assert 0 <= node.span.start <= node.span.end <= len(node.span.source.text)


def reading(format):
    return lambda text: inside(*read_document(text, format).items)


def checking(text):
    from betahat.checker import check  # Not instrumented, which would make it five times slower.

    report = check(text, None)
    report.to_json(), str(report)
    assert not any("recursion" in step.message for step in report.steps), "an internal error was swallowed"


def declaring(text):
    from betahat.checker import check

    check("Let $H$ be the hat matrix. Then $HA = A$.", declare=text).to_json()


def fitting(text):
    from betahat import LinearModel, fit

    with suppress(BetahatError):
        str(LinearModel(formula=text, levels={"g": ["a", "b"]} if "g" in text else None).equation())
    fit(TABLE, text).summary()


def rendering(text):
    from betahat import Lecture

    (path := FOLDER / "fuzzed.tex.j2").write_text(text, encoding="utf-8")
    Lecture(data=TABLE, formula="y ~ x").render(path, FOLDER / "fuzzed.tex")


def quoted(pattern, *folders):
    """Seeds, from what the manual and the tests hold."""
    paths = (path for folder in folders for path in (ROOT / folder).glob("*") if path.is_file())
    return [found for path in paths for found in re.findall(pattern, path.read_text(encoding="utf-8"))]


def texts(*suffixes):
    return [each["text"] for each in DOCUMENTS if not suffixes or each["suffix"] in suffixes]


def formulas():
    documents = (read_document(each["text"], each["suffix"]) for each in DOCUMENTS)
    return [item.span.text for document in documents for item in document.items if isinstance(item, Math)]


def notebooks():
    cells = [[{"cell_type": "markdown", "source": text.splitlines(keepends=True)}] for text in texts(".md")]
    return [json.dumps({"cells": each}, indent=1) for each in cells]


TARGETS = {
    "formula": (lambda text: inside(read_formula(text)), formulas),
    "tex": (reading("tex"), lambda: texts(".tex", ".Rnw")),
    "md": (reading("md"), lambda: texts(".md", ".qmd", ".Rmd")),
    "txt": (reading("txt"), lambda: texts(".txt")),
    "ipynb": (reading("ipynb"), notebooks),
    "macros": (reading("tex"), lambda: [definitions._PACKAGES, *(text for text in texts() if "command" in text)]),
    "declaration": (declaring, lambda: quoted(r"betahat: ([^\n]*?)(?: ?-->|\\n|\n|\"$)", "docs", "tests/checker")),
    "model": (fitting, lambda: quoted(r'"(y ~ [^"]*)"', "docs", "tests/formula", "tests/data")),
    "template": (rendering, lambda: quoted(r"<[<%] .* [>%]>", "docs", "examples", "tests/lectures")),
    "check": (checking, lambda: texts()[::2]),
}


def mutated(data, longest, seed):
    """Drops, repeats or replaces whole tokens, so that most of a text still has a meaning."""
    random, tokens = Random(seed), TOKEN.findall(data.decode(errors="replace")) or [""]
    if TARGET != "check" and random.random() < 0.4:
        return atheris.Mutate(data, longest)
    for _ in range(random.randint(1, 4)):
        at, other = random.randrange(len(tokens) + 1), random.randrange(len(tokens) + 1)
        new = [[], [random.choice(WORDS) + " "], [random.choice("0129^_{}()'=-/|")], tokens[other : other + 1]]
        new.append(tokens[other : other + random.randint(2, 12)])
        tokens[at : at + random.randint(0, 1)] = random.choice(new)
    return "".join(tokens).encode()[:longest]


def keep(data, place):
    if not (path := FOLDER / f"finding-{place}").exists():
        path.write_bytes(data)
        print(path, traceback.format_exc(limit=-2) if sys.exception() else "", flush=True)


def run(data):
    global executions
    executions, start = executions + 1, time.process_time()
    try:
        with suppress(BetahatError):
            TARGETS[TARGET][0](data.decode(errors="replace"))
    except Exception as error:
        last = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        keep(data, f"{Path(last[-1].filename).stem}-{last[-1].lineno}")
    if (now := time.process_time()) - start > SLOW:
        keep(data, f"slow-{executions}")
    if now - began > SECONDS:
        findings = len(list(FOLDER.glob("finding-*")))
        print(f"{TARGET}: {executions} executions in {now - began:.0f} CPU seconds, {findings} findings", flush=True)
        os._exit(bool(findings))


if __name__ == "__main__":
    TARGET, SECONDS, FOLDER = sys.argv[1], float(sys.argv[2]), Path(sys.argv[3])
    (corpus := FOLDER / "corpus").mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(sorted(set(TARGETS[TARGET][1]()))):
        (corpus / f"seed-{number}").write_bytes(text.encode())
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (FOLDER / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    longest = 400 if TARGET in ("formula", "declaration", "model", "template") else 1500
    options = [f"-dict={FOLDER}/words", f"-artifact_prefix={FOLDER}/", f"-max_len={longest}", "-timeout=120"]
    executions, began = 0, time.process_time()
    atheris.Setup([sys.argv[0], str(corpus), *options], run, custom_mutator=mutated)
    atheris.Fuzz()
