"""A lecturer's own LaTeX, Markdown and references within a topic."""
