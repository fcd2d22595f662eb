"""Faults that a person can mend."""


class Refusal(Exception):
    """Its message names the cause and the fix, and is shown as it is, with no traceback."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        """`reason` is a word for programs, where one may need to tell this refusal from others."""
        super().__init__(message)
        self.reason = reason


class BadInput(Refusal):
    """What was given is at fault, whatever the record holds."""


class NotFound(Refusal):
    """What was named does not exist, or is not the caller's to see."""


class Forbidden(Refusal):
    """The caller's role or token does not allow this."""


class Conflict(Refusal):
    """Another transaction made the same record first."""


class Outage(Refusal):
    """A server is away or cannot work. The same request may succeed later."""


class Contended(Outage):
    """Another process has held one record for too long. Other records can still be used."""
