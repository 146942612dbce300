"""What lies beneath a conclusion, and what is missing."""
