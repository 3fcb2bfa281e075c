"""Doing something where a workspace is, in the same words wherever that may be.

An *errand* is a module's coroutine function that takes a `Site` first. An *opener* is the like for
an asynchronous context manager, which gives an object whose public methods are coroutines. Their
parameters and results are annotated, positional, and plain: scalars, bytes, paths, collections and
attrs classes of those.
"""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol, TypeVar, TypeVarTuple

from attrs import frozen

from helix_actors.machines.site import Site

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Machine(Protocol):
    async def run(self, errand: Callable[[Site, *Args], Awaitable[T]], *args: *Args) -> T: ...

    def open(
        self, opener: Callable[[Site, *Args], AbstractAsyncContextManager[T]], *args: *Args
    ) -> AbstractAsyncContextManager[T]: ...


@frozen
class Here:
    """The daemon's own machine."""

    site: Site

    async def run(self, errand: Callable[[Site, *Args], Awaitable[T]], *args: *Args) -> T:
        return await errand(self.site, *args)

    def open(
        self, opener: Callable[[Site, *Args], AbstractAsyncContextManager[T]], *args: *Args
    ) -> AbstractAsyncContextManager[T]:
        return opener(self.site, *args)
