"""A conversation's place with its provider, and what its model has seen of the room."""

from collections.abc import Iterable

from attrs import frozen

from helix_actors.store import posts, workspaces
from helix_actors.store.database import Connection
from helix_actors.store.turns import IN_MAILBOX
from protocols.chat import Channel, Post, RoomKind
from protocols.prompt import WINDOW_POSTS
from protocols.turn import Approach, State
from protocols.workspace import Berth, Workspace

_AS_STORED = (
    "seat",
    "folder",
    "generation",
    "provider",
    "provider_id",
    "council_id",
    "order_id",
    "phase",
)
_EXAMINED = 2000
"""How many of the newest posts are candidates for a prompt. Older ones are only counted."""


@frozen(kw_only=True)
class Conversation:
    id: int
    seat: str
    channel: Channel
    folder: str
    generation: int
    provider: str | None
    provider_id: str | None
    workspace: Workspace | None
    council_id: int | None = None
    order_id: int | None = None
    phase: str | None = None
    """The one that it has in that work order."""

    @property
    def is_rooms(self) -> bool:
        """Whether its turns come from people's messages."""
        return not (self.council_id or self.order_id)

    @property
    def berth(self) -> Berth:
        return Berth(self.folder, self.workspace)


@frozen(kw_only=True)
class Turn:
    id: int
    state: State
    approach: Approach
    failures: int
    last_failure: str
    retries: int
    conversation: Conversation
    message: Post
    revision: int
    last_was_dropped: bool
    is_alone: bool
    """No other turn waited behind it."""
    is_void: bool
    """Its message has been deleted, or its seat has left the room."""


@frozen
class Unseen:
    posts: dict[int, Post]
    """By revision: as many as a prompt could hold, the asked thread first."""
    count: int
    through: int
    """The room's latest revision when they were read."""

    def revisions_of(self, shown: Iterable[Post]) -> list[int]:
        ids = {post.id for post in shown}
        return [revision for revision, post in self.posts.items() if post.id in ids]


async def next_turn(db: Connection, conversation_id: int) -> Turn | None:
    row = await db.fetchrow(
        f"""select posts.*, turns.id as turn_id, turns.state, turns.approach, turns.failures,
                   turns.reason, turns.retries, c.seat, c.folder::text, c.generation, c.provider,
                   c.provider_id, c.council_id, c.order_id, c.phase, c.is_member,
                   rooms.chat_id as channel_id, rooms.kind, rooms.name,
                   {workspaces.OF_ROOM} as workspace,
                   (select min(id) = max(id) from turns
                    where conversation_id = $1 and {IN_MAILBOX}) as is_alone,
                   exists (select from turns last where last.id = c.last_turn_id
                           and last.state in ('stopped', 'failed')) as last_was_dropped
            from turns join posts on posts.id = post_id
            join conversations c on c.id = conversation_id join rooms on rooms.id = c.room_id
            where turns.id = coalesce(
                (select id from turns
                 where conversation_id = $1 and state in ('delivering', 'delivered')),
                (select min(id) from turns where conversation_id = $1 and {IN_MAILBOX}))""",
        conversation_id,
    )
    if row is None:
        return None
    channel = Channel(row["channel_id"], RoomKind(row["kind"]), row["name"])
    conversation = Conversation(
        id=conversation_id,
        channel=channel,
        workspace=workspaces.from_column(row["workspace"]),
        **{column: row[column] for column in _AS_STORED},
    )
    return Turn(
        id=row["turn_id"],
        state=State(row["state"]),
        approach=Approach(row["approach"]),
        failures=row["failures"],
        last_failure=row["reason"] or "",
        retries=row["retries"],
        conversation=conversation,
        message=posts.from_row(row, channel.id),
        revision=row["revision"],
        last_was_dropped=row["last_was_dropped"],
        is_alone=row["is_alone"],
        is_void=row["deleted"] or not row["is_member"],
    )


async def next_with_context(db: Connection, conversation_id: int) -> tuple[Turn, Unseen] | None:
    turn = await next_turn(db, conversation_id)
    return (turn, await unseen(db, turn)) if turn else None


async def unseen(db: Connection, turn: Turn) -> Unseen:
    """A message that waits in this mailbox is not background: it will have its own turn."""
    rows = await db.fetch(
        f"""with c as (select * from conversations where id = $1),
            recent as (
                select id, revision from posts where room_id = (select room_id from c)
                and revision > (select offered_through from c) order by revision desc limit $4
            ), candidate as (
                select id from recent
                union select id from posts where room_id = (select room_id from c) and root = $2
            ), chosen as (
                select posts.id, count(*) over () as count from c, candidate join posts using (id)
                where not (deleted or is_cue)
                and author_id <> 'system'  -- the built-in chat's own notes
                -- From its opening on, a council's own thread reaches it as news.
                and (root = $2 and posts.id >= (select post_id from councils
                                                where id = c.council_id)) is not true
                and not exists (select from seen
                                where conversation_id = $1 and revision = posts.revision)
                and not exists (select from turns where post_id = posts.id
                                and conversation_id = $1 and ({IN_MAILBOX} or too_long))
                and (author_kind = 'helix' and author_name = c.seat
                     and revision > c.remembers_after) is not true
                order by root = $2 desc, chat_id = $2 desc, created_ms desc limit $3
            )
            select posts.*, chosen.count + latest.beyond as count, latest.through
            from (select max(revision) as through, (
                      select count(*) from posts where room_id = (select room_id from c)
                      and revision > (select offered_through from c)
                      and revision < (select min(revision) from recent)) as beyond
                  from posts where room_id = (select room_id from c)) as latest
            left join (chosen join posts using (id)) on true order by posts.id""",
        *(turn.conversation.id, turn.message.root, WINDOW_POSTS, _EXAMINED),
    )
    channel_id = turn.message.channel_id
    found = {row["revision"]: posts.from_row(row, channel_id) for row in rows if row["id"]}
    return Unseen(found, rows[0]["count"] or 0, rows[0]["through"])
