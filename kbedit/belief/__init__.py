"""Ranges, tags, trials and Dempster's rule, as pure functions."""
