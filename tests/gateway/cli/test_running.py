import asyncio

import pytest

from config.errors import Unavailable
from gateway.cli import running


@pytest.mark.parametrize(("raised", "seen"), [(BrokenPipeError, BrokenPipeError), (ConnectionResetError, Unavailable)])
async def test_a_closed_pipe_is_not_taken_for_a_lost_database(settings, monkeypatch, raised, seen):
    async def work(_):
        raise raised

    monkeypatch.setattr("gateway.infra.logs.start_logging", lambda *_: None)
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    with pytest.raises(seen):
        await asyncio.to_thread(running.run, work, settings)
