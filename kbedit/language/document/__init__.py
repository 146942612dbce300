"""A file's text as entries, and changes to it."""
