"""Errors and warnings that lie between statements."""
