"""The adviser on the web: a page for people who never see a rule, and JSON for other programs."""
