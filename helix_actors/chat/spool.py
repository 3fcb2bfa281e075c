"""A channel's history, which is read newest first and captured oldest first, waiting on disk."""

import pickle
import weakref
from collections.abc import Iterator, Sequence
from tempfile import SpooledTemporaryFile

from attrs import evolve

from protocols.chat import Post
from protocols.control_words import ControlWord, control_word_in

_IN_MEMORY = 256 * 1024


class Spool:
    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets: list[int] = []
        self._landmarks: list[Post] = []
        self.ids: list[str] = []

    def add_older(self, page: Sequence[Post]) -> None:
        """Within a page, the oldest is first. Nothing is added once the reading has begun."""
        for post in reversed(page):
            if not self.ids or post.key or post.joined:
                self._landmarks.append(evolve(post, text="", files=()) if post.key else post)
            elif control_word_in(post.text) is ControlWord.STOP:
                self._landmarks.append(post)
            self.ids.append(post.id)
        if page:
            self._offsets.append(self._file.tell())
            pickle.dump(page, self._file)

    @property
    def landmarks(self) -> list[Post]:
        """What bears on earlier posts, oldest first: responses, joinings, stops, and the last."""
        return self._landmarks[::-1]

    def pages(self) -> Iterator[Sequence[Post]]:
        """Oldest first."""
        for offset in reversed(self._offsets):
            self._file.seek(offset)
            yield pickle.load(self._file)  # the file has no name, so only this process wrote it
