"""A class's files, sorted by student and read."""
