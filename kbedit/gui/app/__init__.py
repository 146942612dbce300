"""The open base, its worker thread and its files."""
