"""A file of the language as a whole: its text, its diagnostics and its names."""
