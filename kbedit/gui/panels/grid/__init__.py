"""A conclusion's rules as a table to read, type in and paste into."""
