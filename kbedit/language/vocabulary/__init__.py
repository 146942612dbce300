"""What a base speaks of: its inputs, goals and terms, as declared or as used."""
