"""The Beliefs table."""
