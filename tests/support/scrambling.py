"""The round trip through annotation: a document's words are replaced, and only its declarations are left to go by."""

import random
import re

import betahat as bh
from betahat.reader import read_document
from betahat.reader import syntax as s

MISLEADING = ("suppose", "hence", "ridge", "centred", "never", "define", "wrongly", "normal", "random", "weighted")
_WORD = re.compile(r"(?<![\\\w^'{-])(?:[A-Z]?[a-z]{2,})(?![\w({^])|(?<=\\textbf\{)[A-Za-z]{3,}")
_COMMENT = re.compile(r"[\s>]*(?:%|<!--)? ?betahat:")


def scrambled(text, format):
    """Each word of the prose and the headings becomes one that would change the reading, if it were read."""
    chance, edits = random.Random(0), {}
    for item in read_document(text, format).items:
        if isinstance(item, (s.Prose, s.Heading)):
            words = set(re.findall(r"\w+", item.text))
            for span in [line for _, line in getattr(item, "lines", ())] or [item.span]:
                found = _WORD.finditer(span.source.text, span.start, span.end)
                edits |= {word.span(): chance.choice(MISLEADING) for word in found if word[0] in words}
    for (start, end), word in sorted(edits.items(), reverse=True):
        if not _COMMENT.match(text, text.rfind("\n", 0, start) + 1):
            text = text[:start] + word + text[end:]
    return text


def outcome(text, format, **options):
    """The verdict, and the line of the first wrong step when comments are not counted."""
    report = bh.check(text, format, **options)
    line = next((step.line for step in report.steps if step.status == "wrong"), None)
    return report.verdict, line and line - sum(map(bool, map(_COMMENT.match, text.split("\n")[: line - 1])))
