"""Faults that no case has shown yet."""
