"""Bounds on the work of one analysis. None is a clock, so results are the same on every machine."""

STEPS_PER_STATEMENT = 200_000  # for one top-level statement, or one visit to an uncalled function that names a loss
STEPS_PER_VISIT = 25_000  # for any other uncalled function
STEPS_PER_IMPORTED_STATEMENT = 10_000  # at the top level of an imported module
STEPS_PER_DECORATOR = 1_000  # beyond which it is taken to leave its function as it is
STEPS_TO_BLAME = 60_000  # when a budget runs out, the innermost call that took this much is given up first
STEPS_PER_FILE = 600_000  # for an entry file and all that it imports, plus an allowance for its length:
STEPS_PER_CHARACTER = 20

MAX_CALL_DEPTH = 40
MAX_RECURSION = 3  # live calls of one function
MAX_ASSUMPTIONS = 80  # undecided conditions on one path
MAX_ARMS = 32  # undecided arms of one `if` that are kept apart
MAX_ALTERNATIVES = 24  # for one value
MAX_OPTIONAL_ITEMS = 200  # of a list, in which the two sides of a condition differ
MAX_UNROLLED = 32  # loop iterations that are followed one by one
STEPS_TO_UNROLL = 1_500  # a counting loop that would cost more is followed once
MAX_LENGTH = 10_000  # of a computed string or list
MAX_MAGNITUDE = 2**64


class BudgetSpent(Exception):
    """Gives up the current top-level statement."""
