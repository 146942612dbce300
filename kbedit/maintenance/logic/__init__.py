"""What conditions allow and imply in any case at all, where the reasoner takes one case."""
