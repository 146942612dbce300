"""From statements to beliefs."""
