"""Running one case through a base, a question at a time."""
