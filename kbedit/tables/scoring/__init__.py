"""How well rules, a model or naive Bayes predict a hidden column."""
