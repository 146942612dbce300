"""Variables that rules link, solved together so that evidence flows back from sign to cause."""
