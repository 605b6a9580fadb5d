"""Checks long texts again after each of a run of random edits, and compares with a check from nothing.

python tests/support/edits.py RUNS [FIRST_SEED] prints each difference.
"""

import json
import sys
from functools import cache
from pathlib import Path
from random import Random

import betahat as bh
from betahat.checker import check_document
from betahat.reader import read_document

HEADINGS = {
    "tex": [r"\section*{{Problem {}}}", r"\section{{Topic {}}}", r"\question", r"\textbf{{Problem {}.}}", r"\item"],
    "md": ["## Problem {}", "# Topic {}", "**Problem {}.**", "{}. Answer"],
    "txt": ["Problem {}.", "Question {}:"],
}
TYPED = [
    *("$", "$$", "{", "}", "\\[", "\\]", "=", "+", "2", "x", "'", "%", "```", "<!--", "-->"),
    *("\\iffalse", "\\fi", "\\item", "\\begin{verbatim}", "\\begin{enumerate}"),
    *(
        "\n",
        "\n\n",
        "\n% betahat: skip\n",
        "\n% betahat: after 2: assume \\bar x = 0\n",
        "\n% betahat: H : arbitrary\n",
    ),
    *("\\newcommand{\\T}{2}", "\\renewcommand{\\hat}[1]{#1}", " Let $H = 2I$. ", " There is no intercept. "),
]


@cache
def _answers(format):
    cases = map(json.loads, (Path(__file__).parents[1] / "checker" / "homework.jsonl").read_text().splitlines())
    short = (case for case in cases if len(case["text"]) < 900 and "documentclass" not in case["text"])
    return [case["text"] for case in short if case["suffix"] == f".{format}"]


def _text(random, format):
    heading = random.choice(HEADINGS[format])
    opening, *answers = random.sample(_answers(format), 6)
    text = "\n\n".join(f"{heading.format(number)}\n{answer}" for number, answer in enumerate(answers, 1))
    text = "\\begin{enumerate}\n" * (heading == r"\item") + text
    text = random.choice(["", f"{opening}\n\n"]) + text
    if format == "tex" and random.random() < 0.3:
        text = f"\\documentclass{{article}}\n\\newcommand{{\\T}}{{^T}}\n\\begin{{document}}\n{text}\n\\end{{document}}"
    return bh.annotate(text, format) if random.random() < 0.3 else text


def _edited(random, text):
    lines = text.splitlines(keepends=True)
    at, line = random.randrange(len(text) + 1), random.randrange(len(lines))
    kind = random.random()
    if kind < 0.5:
        return text[:at] + random.choice(TYPED) + text[at:]
    if kind < 0.7:
        return text[:at] + text[at + random.randint(1, 4) :]
    moved = lines.pop(line)
    lines.insert(random.randrange(len(lines) + 1), moved * (kind < 0.85))
    return "".join(lines)


def differences(seed, edits=12):
    """Each text on which the two checks differ. Half of the edits are undone."""
    random = Random(seed)
    format = random.choice(["tex", "tex", "md", "md", "txt"])
    text = _text(random, format)
    bh.check(text, format)
    for _ in range(edits):
        edited = _edited(random, text)
        again, fresh = bh.check(edited, format).to_json(), check_document(read_document(edited, format)).to_json()
        if again != fresh:
            yield edited, again, fresh
        text = random.choice([text, edited])


if __name__ == "__main__":
    runs, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    for seed in range(first, first + runs):
        for _, again, fresh in differences(seed):
            steps = [pair for pair in zip(again["steps"], fresh["steps"], strict=False) if pair[0] != pair[1]]
            print(seed, [key for key in fresh if again[key] != fresh[key]], *steps[:1], flush=True)
