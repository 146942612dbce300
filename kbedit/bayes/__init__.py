"""Probability models and their queries."""
