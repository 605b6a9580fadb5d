"""The files that hold marks: the gradebook, the review list and a platform's upload."""
