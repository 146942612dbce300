"""The commands that keep a base healthy: review, diff and report."""
