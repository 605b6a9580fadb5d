"""The topics of the course. Every `@lesson` in a module here is found by itself."""
