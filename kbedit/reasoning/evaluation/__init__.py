"""From an atom's rules to its belief."""
