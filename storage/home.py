"""The home folder: its lock and its secret key."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from config.errors import Unavailable
from config.settings import Settings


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


def secret_key(settings: Settings) -> str:
    """The operator's key, or else the home's own, made on first use."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    make_home(settings.home)
    path = settings.home / "secret.key"
    with exclusive(settings.home):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            with draft.open("w") as file:
                file.write(secrets.token_urlsafe(48))
                file.flush()
                os.fsync(file.fileno())
            draft.rename(path)
        return path.read_text().strip()
