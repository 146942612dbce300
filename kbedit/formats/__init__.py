"""Other tools' files to .kb text, and back."""
