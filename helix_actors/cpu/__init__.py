"""The small model that Helix runs itself.

`weights` says which model and where it is, and `children` starts the two programs that do the
work: `download`, and `server` with its `engine`. The daemon imports none of those three.
"""

from helix_actors.cpu.children import fetch

__all__ = ["fetch"]
