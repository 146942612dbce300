"""The problems that only reasoning can find, in words."""
