"""A conclusion's rules as tables, and the line edits that typing or pasting in one makes."""
