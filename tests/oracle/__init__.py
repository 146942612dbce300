"""A slow second implementation of what a base means, sharing only the parser with kbedit."""
