"""Which rules override which, and how rates are pooled."""
