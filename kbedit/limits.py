"""Every stated limit. Each is well above real use; input past one is refused with its cause."""

MAX_FILE_BYTES = 200_000_000
MAX_LINE_LENGTH = 100_000
MAX_STATEMENT_LENGTH = 100_000_000  # characters, over all the lines of a table or a continued rule
MAX_NESTING = 100  # brackets, `not`s and arithmetic operators in one formula or comparison
MAX_PREMISE_DEPTH = 20  # brackets round premises; a walk goes several calls deep for each
MAX_CONDITIONS = 500  # premises, exceptions and conclusions in one rule
MAX_ANSWERS_AS_POINTS = 200  # values that the points of one criterion may come from
MAX_TOTALS = 10_000  # sums of the points of a score whose total is used as a number
MAX_ARGUMENTS = 1_000
MAX_NUMBER_LENGTH = 120
MAX_NUMBER = 10**100
MAX_TRIALS = 10**15
MAX_MODEL_CELLS = 100_000_000  # over all the tables of a junction tree, at 8 bytes each
MAX_ENUMERATED_CELLS = 5_000_000
MAX_TABLE_VARIABLES = 32
MAX_TABLE_CELLS = 1_000_000  # in a probability table that is imported or given a parent
MAX_ALTERNATIVES = 256  # rules that the `;`s of one ProbLog clause multiply out to
MAX_CASE_CELLS = 5_000_000  # rows times columns in a table of cases
MAX_UNPACKED_WORKBOOK_BYTES = 500_000_000
MAX_INSTANCES = 3_000_000  # ground instances of rules in one base, and rows in one join
MAX_REQUEST_BYTES = 100_000  # in the body of a request to `kbedit serve`
MAX_REQUEST_SECONDS = 10  # of the processor's time, in reasoning on one served case
MAX_CASES_AT_ONCE = 16  # that a server reasons on; further cases wait their turn
