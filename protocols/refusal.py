"""What a rule raises when something may not be done."""


class Refused(Exception):
    """Says why not, and what to do instead."""
