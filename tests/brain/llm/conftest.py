import pytest

from brain.llm.client import chat_client
from config.settings import Settings


@pytest.fixture
async def connect(model, monkeypatch):
    """Gives a client for the emulator, and its settings."""
    monkeypatch.setattr("brain.llm.chat.FIRST_WAIT", 0.001)
    clients = []

    def make(**changes):
        settings = Settings(_env_file=None, **model.settings | changes)
        clients.append(chat_client(settings))
        return clients[-1], settings

    yield make
    for client in clients:
        await client.close()
