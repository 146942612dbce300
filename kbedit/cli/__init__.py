"""The command line: one module a command, and the parts they share."""
