"""The main window, its menus and the layout of its panels."""
