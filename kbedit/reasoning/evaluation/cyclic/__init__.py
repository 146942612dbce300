"""Atoms that read each other: finding loops and groups, and spreading evidence among them."""
