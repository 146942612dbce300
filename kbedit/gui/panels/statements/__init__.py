"""The Facts and Rules tables."""
