"""Review, Compare and Report."""
