"""Tables of cases: rows as facts, trials counted in them, exceptions found, bases scored."""
