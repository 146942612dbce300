"""The forms for adding and editing a fact or a rule."""
