"""An editor and reasoner for facts and default rules."""
