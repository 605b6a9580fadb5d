"""Writes catalogue.md from the code: `python docs/catalogue.py`. A test holds the page against it."""

from collections.abc import Iterable, Sequence
from inspect import getdoc
from pathlib import Path

from betahat.checker.mistakes import RULES
from betahat.lessons import rules, topics
from betahat.rewrite import Rule

PAGE = Path(__file__).with_suffix(".md")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(name: str, *cells: str) -> str:
        plain = (" ".join(cell.split()).replace("|", r"\|").replace("*", r"\*") for cell in cells)
        return f"| {' | '.join([name, *plain])} |"

    return "\n".join([line(*header), "|---" * len(header) + "|", *(line(f"`{name}`", *rest) for name, *rest in rows)])


def _does(rule: Rule) -> str:
    summary = (getdoc(rule.function) or "").partition("\n\n")[0]
    return f"{rule.reason} {summary}"


def catalogue() -> str:
    rewrites = sorted((name, rule) for name, rule in vars(rules).items() if isinstance(rule, Rule))
    sections = [
        "# Catalogue",
        "`python docs/catalogue.py` writes this page from the code.",
        "## Topics",
        "For [`notes` and `derive`](notes.md), in the order of the whole course. `betahat derive --list` prints them.",
        _table(["Topic", "Shows"], ((topic.name, topic.summary) for topic in topics())),
        "## Mistakes",
        "When several explain a step, the first [names it](mistakes.md). `betahat check --mistakes` prints them.",
        _table(["Name", "Message", "Example"], ((own.name, own.message, own.example) for own in RULES.values())),
        "## Rules",
        "For [chains](topics.md#chains), in `betahat.lessons.rules`. They keep the written order.",
        _table(["Rule", "Does"], ((name, _does(rule)) for name, rule in rewrites)),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(catalogue(), encoding="utf-8")
