"""The .kb language: text to statements and back."""
