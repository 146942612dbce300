"""Forward chaining, backward chaining and resolution."""
