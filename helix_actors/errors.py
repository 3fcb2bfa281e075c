"""The one kind of error that is shown to people, without a traceback."""


class HelixError(Exception):
    """Something that the operator can put right. The message names the cause and the cure."""
