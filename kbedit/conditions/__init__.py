"""What premises imply, exclude and leave open in any case at all. The reasoner takes one case."""
