"""Keeping a base healthy: its review, its differences from another, and its report."""
