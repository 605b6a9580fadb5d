"""From a file or a data frame to clean columns of cells."""
