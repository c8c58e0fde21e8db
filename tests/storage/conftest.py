import asyncio
import os
import socket
from uuid import uuid4

import pytest

from storage.db.binaries import binaries
from tests.emulators.base import eventually
from tests.gateway.conftest import telegram
from tests.processes import free_port

__all__ = ["telegram"]


@pytest.fixture(scope="session")
async def s3(tmp_path_factory):
    """A real S3 server that checks signatures. Gives the URL of a new bucket."""
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    rclone = await asyncio.to_thread(binaries, "rclone", ["rclone"]) / "rclone"
    options = ("--addr", f"127.0.0.1:{port}", "--auth-key", "shop,s3cret/+key", "--log-level", "ERROR")
    # Made first, since rclone caches its folders. With that cache off it spins on a whole core.
    buckets = [uuid4().hex for _ in range(50)]
    for name in buckets:
        (folder / name).mkdir()
    server = await asyncio.create_subprocess_exec(
        rclone, "serve", "s3", folder, *options, env={"HOME": str(folder), "PATH": os.defpath}
    )

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def new_bucket():
        return f"s3://shop:s3cret/+key@{buckets.pop()}/scapbot?endpoint=http://127.0.0.1:{port}&region=us-east-1"

    try:
        await eventually(listens)
        yield new_bucket
    finally:
        server.kill()
        await server.wait()
