"""The parts of the text editor."""
