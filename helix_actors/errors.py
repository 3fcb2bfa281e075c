"""The errors that are shown to people, without a traceback."""


class HelixError(Exception):
    """Something that the operator can put right. The message names the cause and the cure."""


class Outage(HelixError):
    """Something that Helix depends on is away. Work waits for it, and no turn is to blame."""


def root_cause(error: BaseException) -> BaseException:
    """The error itself, out of the groups in which nested tasks wrap it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
