"""Terms and statements as values, and how each is written."""
