"""The PostgreSQL server that belongs to a home.

Every process holds a shared lock there. Any of them restarts a dead server, and the last one out stops it.
"""

import fcntl
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from config.errors import Unavailable
from storage.db.binaries import POSTGRES_VERSION, postgres_programs
from storage.home import exclusive, make_home

USER = "scapbot"
SOCKET = ".s.PGSQL.5432"
START_SECONDS = 60
_SMALL_LOG_FILES = "--wal-segsize=4"  # every commit waits while a new one is filled with zeros
SERVER_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",  # the data folder, which only its owner can enter
    "max_connections": "200",
    "max_wal_size": "2GB",
    "autovacuum_naptime": "10s",  # the tables of waiting work turn over many times a minute
    "log_min_error_statement": "panic",  # with the next line, keeps customers' words out of the log
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class EmbeddedServer:
    """Its methods block: call them in a thread."""

    def __init__(self, home: Path, version: str = POSTGRES_VERSION, **settings: str) -> None:
        self._home, self._data, self._version_if_new = home, home / "postgres", version
        self._settings = SERVER_SETTINGS | settings
        self._child: subprocess.Popen[bytes] | None = None
        self._shortcut: tempfile.TemporaryDirectory[str] | None = None
        self.socket_folder = self._data

    @property
    def version(self) -> str:
        """A home keeps the major version that made it, since no other can read its files."""
        written = self._data / "PG_VERSION"
        return written.read_text().strip() if written.exists() else self._version_if_new

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://{USER}@/{database}?host={quote(str(self.socket_folder))}&port=5432&sslmode=disable"

    def join(self) -> None:
        make_home(self._home)
        if len(os.fsencode(self._data / SOCKET)) > 100:  # a socket's path holds about this many bytes
            self._shortcut = tempfile.TemporaryDirectory(prefix="scapbot-", dir="/tmp")
            self.socket_folder = Path(self._shortcut.name, "data")
            self.socket_folder.symlink_to(self._data)
        with exclusive(self._home):
            self._membership = (self._home / "users.lock").open("a")
            fcntl.flock(self._membership, fcntl.LOCK_SH)
            self._start_if_dead()

    def revive(self) -> None:
        with exclusive(self._home):
            if not self._membership.closed:
                self._start_if_dead()

    def leave(self) -> None:
        with exclusive(self._home), self._membership, suppress(BlockingIOError):
            fcntl.flock(self._membership, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._stop()
        if self._shortcut:
            self._shortcut.cleanup()

    def _start_if_dead(self) -> None:
        if not self._data.exists():
            self._create()
        deadline = time.monotonic() + START_SECONDS
        failures = 0
        while not (self._listens() and self._pid_file()[7:8] == ["ready"]):
            if time.monotonic() > deadline or failures > 30:
                raise Unavailable(f"The embedded database did not start; see {self._home / 'postgres.log'}.")
            if not self._listens() and (self._child is None or self._child.poll() is not None):
                # A killed server's workers hold its memory for a moment, and the new one gives up until they are gone.
                time.sleep(min(failures * 0.05, 0.5))
                failures += 1
                self._forget_dead_server()
                options = [f"--{name}={value}" for name, value in self._settings.items()]
                self._child = self._spawn("postgres", self._data, *options)
            time.sleep(0.01)

    def _create(self) -> None:
        draft = self._home / "postgres.new"  # renamed once whole, so that a kill leaves no half-made database
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if os.geteuid() == 0:
            users = {user.pw_name: user for user in pwd.getpwall()}
            owner = users.get(USER) or users["nobody"]
            os.chown(draft, owner.pw_uid, owner.pw_gid)
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        if int(self.version) < 17:
            locale = ["--encoding=UTF8", "--locale=C.UTF-8"]
        durable = ["--no-sync"] if self._settings.get("fsync") == "off" else []
        if self._spawn(
            "initdb", draft, f"--username={USER}", "--auth=trust", _SMALL_LOG_FILES, *locale, *durable
        ).wait():
            raise Unavailable(f"The embedded database could not be made; see {self._home / 'postgres.log'}.")
        draft.rename(self._data)

    def _spawn(self, program: str, data: Path, *arguments: str) -> subprocess.Popen[bytes]:
        identity: dict[str, Any] = {}
        folder = str(data)
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root. Its user starts inside the data folder, and so needs no way
            # through the folders above, which stay private.
            identity = {"user": data.stat().st_uid, "group": data.stat().st_gid, "extra_groups": []}
            folder = "/proc/self/cwd" if Path("/proc/self").exists() else folder
        with (self._home / "postgres.log").open("ab") as log:
            return subprocess.Popen(
                [postgres_programs(self.version) / program, "-D", folder, *arguments],
                cwd=data,
                env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **identity,
            )

    def _listens(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket_folder / SOCKET)) == 0

    def _pid_file(self) -> list[str]:
        with suppress(FileNotFoundError):
            return [line.strip() for line in (self._data / "postmaster.pid").read_text().splitlines()]
        return []

    def _forget_dead_server(self) -> None:
        """PostgreSQL takes a zombie, or another program that now has its old id, for a running server."""
        with suppress(OSError, IndexError):
            name, state = Path(f"/proc/{self._pid_file()[0]}/stat").read_text().split()[1:3]
            if state == "Z" or name != "(postgres)":
                (self._data / "postmaster.pid").unlink()
                (self._data / f"{SOCKET}.lock").unlink()

    def _stop(self) -> None:
        if self._listens() and (lines := self._pid_file()):
            with suppress(ProcessLookupError):
                os.kill(int(lines[0]), signal.SIGINT)
            deadline = time.monotonic() + START_SECONDS
            while self._pid_file() and time.monotonic() < deadline:
                time.sleep(0.01)
        if self._child:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(1)
