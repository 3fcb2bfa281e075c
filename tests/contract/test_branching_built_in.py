"""The built-in chat makes a channel beside another just as Mattermost does."""

from datetime import timedelta

import pytest

from helix_actors.chat.builtin import channels, membership, people
from helix_actors.chat.builtin.client import BuiltIn
from helix_actors.chat.builtin.model import Kind, User
from helix_actors.chat.builtin.server import Server
from helix_actors.chat.interface import ChatRefused
from helix_actors.store import schema
from tests.support.postgres import new_database

ALICE = User("alice", Kind.PERSON)


async def test_a_new_channel_is_as_private_as_its_origin_and_is_made_once(tmp_path):
    async with new_database(tmp_path / "postgres") as db:
        await db.run(schema.migrate)
        await branch_off_in(Server(db, str))


async def branch_off_in(server):
    async def made(origin, name, purpose, person, seat="ada"):
        made_id = await BuiltIn(server).branch_off(seat, origin.id, name, purpose, ["bo"], person)
        channel = await server.db.run(channels.get, made_id)
        return channel, (channel.name, channel.private, set(channel.members))

    general = await server.set_up(["ada", "bo", "cy"], with_general=True)
    for name in ("alice", "bob"):
        await server.db.run(people.invite, name, timedelta(days=1))
    private = (await server.change(membership.create, ALICE, "order", True, ["ada", "cy"])).channel
    direct = (await server.change(membership.open_direct, ALICE, ["ada"])).channel

    first, seen = await made(general, "order", "One", "bob")
    assert seen == ("order-2", False, {"ada", "bo", "bob"})
    await server.change(membership.remove, ALICE, first.id, "bo")
    again, seen_again = await made(general, "order", "One", "bob")
    assert (again.id, seen_again) == (first.id, seen)
    await server.change(membership.set_archived, ALICE, first.id, True)
    for _ in range(2):
        assert (await made(general, "order", "One", "who"))[1] == ("order-3", False, {"ada", "bo"})
    assert (await made(private, ".a.b", "Two", "bob"))[1] == ("a.b", True, {"ada", "bo", "alice"})
    assert (await made(direct, "c" * 70, "Two", None))[1][:2] == ("c" * 64, True)
    with pytest.raises(ChatRefused, match="no such channel"):
        await made(private, "order", "Three", None, seat="bo")
