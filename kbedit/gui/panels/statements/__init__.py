"""The Facts table and the outline of Rules."""
