"""The Cases panel: a table of cases beside the rules."""
