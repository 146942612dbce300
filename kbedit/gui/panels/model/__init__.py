"""The Model panel and its parts."""
