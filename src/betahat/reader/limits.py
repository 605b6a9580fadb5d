"""What the reader refuses, so that no input makes it slow or deep. docs/reading.md lists the same figures."""

FILE_BYTES = 10_000_000
NOTEBOOK_BYTES = 100_000_000  # Or of a Word file. Mostly pictures, which are skipped.
CONVERSION_SECONDS = 20
CONVERSION_MEGABYTES = 400
INCLUDED_FILES = 500
NEIGHBOURS = 100  # LaTeX files in a folder, among which the main file of a chapter is looked for.
INCLUDE_DEPTH = 10
ITEMS = 50_000  # Formulas, headings and cells of tables, in one document.
DOCUMENT_SYMBOLS = 1_000_000  # In all its formulas.
FORMULA_SYMBOLS = 50_000
NESTING = 40  # Of braces, brackets and operators.
TREE_HEIGHT = 100
DIGITS = 100
MACRO_DEPTH = 200
MACRO_TOKENS = 50_000  # From one use of a macro.
EXPANSION_TOKENS = 300_000  # From all uses, plus EXPANSION_RATIO for each character that was read.
EXPANSION_RATIO = 5

TOO_LARGE = f"larger than the limit of {FILE_BYTES / 1e6:g} MB"
TOO_DEEP = f"this is nested more deeply than the limit of {NESTING} levels"
