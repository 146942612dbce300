"""The commands on a table of cases."""
