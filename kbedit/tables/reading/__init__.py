"""From a spreadsheet to a table of cases: the header, the kind of each column, its cells."""
