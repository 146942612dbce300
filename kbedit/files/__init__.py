"""Files on disk: their bytes, their text, and writing them without loss."""
