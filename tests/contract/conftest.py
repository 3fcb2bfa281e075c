import pytest


@pytest.fixture(scope="module")
def alice(site):
    return site.person()


@pytest.fixture(scope="module")
def bot(site):
    return site.bot()


@pytest.fixture
def room(site, alice, bot):
    return site.channel(alice, bot)


@pytest.fixture
def events(bot, room):
    """The bot's socket, already greeted, so that nothing later can be missed."""
    with bot.events() as socket:
        socket.expect("hello")
        yield socket
