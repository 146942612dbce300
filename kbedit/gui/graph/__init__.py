"""Draws support graphs, on screen and into files."""
