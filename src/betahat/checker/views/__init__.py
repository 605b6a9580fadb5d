"""A report in the terminal and as a page."""
