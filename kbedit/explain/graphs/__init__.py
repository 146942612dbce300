"""What a drawing holds, and where each part goes."""
