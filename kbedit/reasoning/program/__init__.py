"""Statements compiled for reasoning."""
