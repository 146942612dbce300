"""Plain records of how each belief was reached."""
