"""One formula as LaTeX or plain text, in a book's notation."""
