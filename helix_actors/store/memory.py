"""Making a conversation forget."""

from helix_actors.store.database import Connection


async def forget_seen(db: Connection, conversation_id: int) -> None:
    """The model has lost the detail, so its next prompt brings the full window."""
    await db.execute(
        """with gone as (delete from seen where conversation_id = $1)
           update conversations set offered_through = 0, remembers_after = null where id = $1""",
        conversation_id,
    )


async def rebuild(db: Connection, conversation_id: int) -> None:
    """Leave the provider's conversation behind. The next one is made from the room."""
    async with db.transaction():
        await forget_seen(db, conversation_id)
        await db.execute(
            """update conversations
               set generation = generation + 1, provider_id = null, last_turn_id = null
               where id = $1""",
            conversation_id,
        )
