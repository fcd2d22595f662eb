"""Faults that a person can mend."""


class Refusal(Exception):
    """Its message names the cause and the fix, and is shown as it is, with no traceback."""
