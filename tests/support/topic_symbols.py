"""Writes `notation/topics.toml` from the course. Run it after giving a topic a new symbol."""

from pathlib import Path

import betahat as bh
from betahat import notation
from betahat.lessons import topics
from betahat.notation.conventions import USUAL_SYMBOLS

MODELS = [{}, {"k": 1}, {"k": 2, "n": 5}, {"k": 3}, {"intercept": False}, {"errors": "general"}, {"responses": 2}]
HEADER = """# The names that each topic may use beside the roles, by which a notation file is checked.
# Written by tests/support/topic_symbols.py.
"""


def own_names(topic, m):
    return bh.glossary(topic(m)).keys() - {*USUAL_SYMBOLS, "n", "k"}


if __name__ == "__main__":
    models = [bh.LinearModel(**options) for options in MODELS]
    names = {one.name: {name for m in models if not one.objection(m) for name in own_names(one, m)} for one in topics()}
    lines = (f'{topic} = "{" ".join(sorted(own))}"\n' for topic, own in names.items())
    Path(notation.__file__).with_name("topics.toml").write_text(HEADER + "".join(lines))
