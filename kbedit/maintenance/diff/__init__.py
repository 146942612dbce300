"""What differs between two versions of a base, and what moved because of it."""
