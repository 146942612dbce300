"""The one model under the window, the commands and Python. No Qt here."""
