"""The Trials panel: buttons, plots and the log."""
