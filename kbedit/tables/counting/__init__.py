"""The trials of each rule in a table."""
