"""What a base's rules lead to in any case at all: searches that Review builds on `conditions`."""
