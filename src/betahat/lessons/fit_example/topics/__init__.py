"""The numbers of each topic of the course, for one table."""
