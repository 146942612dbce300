"""What a base is about: its inputs, goals and terms, as declared or as used."""
