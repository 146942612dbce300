"""Unification and comparisons."""
