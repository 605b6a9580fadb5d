"""A document's blocks as the parts that templates loop over, broken to fit the page."""
