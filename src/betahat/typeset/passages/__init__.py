"""Each topic's letters, and the comments by which the checker can read it back."""
