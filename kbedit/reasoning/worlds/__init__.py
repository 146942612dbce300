"""Sets of worlds: exact in a decision diagram, or sampled."""
