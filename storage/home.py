"""The home folder: its lock and its secret key."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from config.errors import Unavailable
from config.settings import Settings

KEY_FILE = "secret.key"


def make_home(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "setup.lock").touch()
    except OSError as error:
        raise Unavailable(f"Cannot write to {home} ({error.strerror}); set SCAPBOT_HOME to another folder.") from None


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    with (folder / "setup.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that gets its name once all of it is on the disk."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".scapbot-", suffix=".part", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def save_key(path: Path, key: str | None = None) -> str:
    """With no `key`, a new one."""
    key = key or secrets.token_urlsafe(48)
    with written_whole(path) as file:
        file.write(key.encode())
    return key


def existing_key(settings: Settings) -> str | None:
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    path = settings.home / KEY_FILE
    return path.read_text().strip() if path.exists() else None


def secret_key(settings: Settings) -> str:
    """The operator's key, or else the home's own, made on first use."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    make_home(settings.home)
    with exclusive(settings.home):
        return existing_key(settings) or save_key(settings.home / KEY_FILE)
