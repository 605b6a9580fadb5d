"""What becomes of a refuted step: it is carried, doubtful or wrong."""
