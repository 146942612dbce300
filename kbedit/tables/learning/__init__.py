"""The search for rules that a table suggests."""
