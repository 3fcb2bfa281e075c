"""Control words. A room carries them out as it captures them, so they wait behind no mailbox."""

from collections.abc import Collection

from attrs import evolve

from helix_actors.control.status import status
from helix_actors.library.catalog import link_to
from helix_actors.services import Services
from helix_actors.store import documents, overflows, reports, turns
from helix_actors.store.posts import Arrival
from helix_actors.store.rooms import Room
from protocols import library, notices
from protocols.chat import Post
from protocols.control_words import ControlWord
from supervisors import Ref


class ControlWords:
    """Each method is named after its word. It says what is to be committed with the post."""

    def __init__(
        self, services: Services, root: Ref, room: Room, post: Post, seats: Collection[str]
    ) -> None:
        self._services, self._db, self._root = services, services.db, root
        self._room, self._post = room, post
        self._conversations = {seat: room.conversations[seat] for seat in seats}
        self._first = next(iter(seats))
        self._is_operator = post.author.name in services.operators(room.channel.id)
        self._arrival = Arrival(post=post, routing="")

    async def obey(self, word: ControlWord) -> Arrival:
        arrival: Arrival = await getattr(self, f"_{word}")()
        routing = f"the control word `{word}`, for {', '.join(self._conversations)}"
        return evolve(arrival, routing=routing)

    async def _stop(self) -> Arrival:
        found = {
            seat: await self._db.run(turns.stoppable, conversation, self._post, self._is_operator)
            for seat, conversation in self._conversations.items()
        }
        return evolve(
            self._arrival,
            stops={self._conversations[seat]: turn for seat, turn in found.items() if turn},
            notices=[(seat, notices.nothing_to_stop()) for seat in found if not found[seat]],
        )

    async def _retry(self) -> Arrival:
        if not all(self._services.may_ask(seat, self._post) for seat in self._conversations):
            return self._say(notices.not_for_you())
        if self._room.archived_with:
            return self._say(notices.archived(self._room.archived_with))
        retries: list[int] = []
        said = []
        asker = None if self._is_operator else self._post.author.id
        for seat, conversation in self._conversations.items():
            found = await self._db.run(turns.retryable, conversation, self._post, self._is_operator)
            capacity = self._services.capacity
            capacity = evolve(capacity, per_person=capacity.per_person - len(retries))
            places = await self._db.run(overflows.places, capacity, conversation, asker)
            retries += found[:places]
            if not found:
                said.append((seat, notices.nothing_to_retry()))
            elif len(found) > places:
                said.append((seat, notices.retry_later(seat, len(found) - places)))
        return evolve(self._arrival, retries=retries, notices=said)

    async def _new(self) -> Arrival:
        if not self._is_operator:
            return self._say(notices.operators_only())
        return evolve(
            self._arrival,
            renewals=list(self._conversations.values()),
            notices=[(seat, notices.renewed()) for seat in self._conversations],
        )

    async def _status(self) -> Arrival:
        """Of this room alone: what goes on in another is not for it to know."""
        seats = (await status(self._services, self._root))["seats"]
        here = await self._db.run(reports.mailboxes_in, self._room.id)
        states = {seat: seats[seat]["state"] for seat in self._room.conversations if seat in seats}
        return self._say(notices.status(states, here))

    async def _keep(self) -> Arrival:
        """The keeper does the rest, since files take time."""
        return evolve(self._arrival, keeper=self._first)

    async def _library(self) -> Arrival:
        services, channel_id = self._services, self._room.channel.id
        versions = await self._db.run(documents.in_rooms, [channel_id])
        linked = [(each, link_to(services, each)) for each in versions if not each.withdrawn]
        return self._say(library.listing(linked, services.chats.of(channel_id).post_length))

    async def _diff(self) -> Arrival:
        """The steward does the rest, since git takes time."""
        return evolve(self._arrival, chores=dict.fromkeys(self._conversations, ControlWord.DIFF))

    async def _help(self) -> Arrival:
        return self._say(notices.manual(self._first, list(self._room.conversations)))

    def _say(self, notice: notices.Notice) -> Arrival:
        return evolve(self._arrival, notices=[(self._first, notice)])
