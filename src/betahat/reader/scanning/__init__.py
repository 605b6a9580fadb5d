"""Finding the prose, headings, tables and formulas of a file."""
