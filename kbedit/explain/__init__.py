"""Explanations and support graphs as plain data, shared by the window and the command line."""
