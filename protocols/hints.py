"""What to say about a word that may be mistyped."""

import difflib
from collections.abc import Iterable


def nearest(word: str, known: Iterable[str]) -> str:
    """A hint for a word that is not among the known ones."""
    names = sorted(known)
    if close := difflib.get_close_matches(word.lower(), names, n=1, cutoff=0.5):
        return f"did you mean `{close[0]}`?"
    return f"choose from: {', '.join(names)}" if names else "none is configured"
