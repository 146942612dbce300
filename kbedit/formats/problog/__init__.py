"""Function-free ProbLog and Datalog programs to .kb text."""
