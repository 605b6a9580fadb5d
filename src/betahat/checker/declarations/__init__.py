"""The language of declarations, in which all that a verdict takes from words is written."""
