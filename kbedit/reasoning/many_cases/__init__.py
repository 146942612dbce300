"""A whole table of cases at once. Each case gets what the reasoner would give it alone."""
