"""How a premise reads a belief, and the chance that enough weights add up to a threshold."""
