"""The window. It shows things and sends edits, and does no arithmetic on beliefs."""
