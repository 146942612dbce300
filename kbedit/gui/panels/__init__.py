"""One module a panel. Panels talk to the session, never to each other."""
