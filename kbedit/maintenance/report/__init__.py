"""A base as a document that a domain expert can read and sign."""
