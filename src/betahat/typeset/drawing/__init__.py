"""A picture as paths, and those in each format."""
