"""The topics named on a command line: those of the course, and the lecturer's own files."""

from __future__ import annotations

from typing import Any

HELP = "a name from betahat derive --list, or a .tex, .md, .qmd or .j2 file of your own"


def is_file(name: str) -> bool:
    """No topic of the course has a dot in its name."""
    return "." in name


def topic(name: str, m: Any, fit: Any, notation: str) -> Any:
    """A template is filled in for the model, or the fit, and the notation of the notes."""
    from betahat.lessons import from_file

    if name.endswith(".j2"):
        from betahat.lectures import Lecture

        return from_file(name, Lecture(m, data=fit, notation=notation).pieces(name))
    return from_file(name) if is_file(name) else name
