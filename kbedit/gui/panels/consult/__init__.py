"""The Consult view: answers, the next questions, ranked goals and kept cases."""
