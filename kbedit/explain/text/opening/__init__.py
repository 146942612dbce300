"""The few plain sentences with which an explanation opens."""
