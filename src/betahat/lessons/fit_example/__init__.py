"""A fit as a worked example: the `parts` of a handout, and the numbers for each of the course's `topics`."""

from betahat.lessons.fit_example.parts import PARTS, brief, document, equation, overview, sections

__all__ = ["PARTS", "brief", "document", "equation", "overview", "sections"]
