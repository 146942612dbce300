"""Text to one statement, goal or query."""
