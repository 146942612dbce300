"""Text cut into entries: finding them, and splicing in new ones."""
