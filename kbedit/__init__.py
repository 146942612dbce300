"""An editor and reasoner for facts and default rules."""

__version__ = "0.1.0"
