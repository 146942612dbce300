"""Probabilistic resolution: the paper's section 3.3."""
