"""Present: the file as a lecture, a paragraph at a time."""
