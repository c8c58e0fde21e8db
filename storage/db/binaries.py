"""Servers' programs, fetched once from conda-forge into a cache that all homes share."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from config.errors import Unavailable
from storage.home import exclusive

POSTGRES_VERSION = "18"


def postgres_programs(version: str = POSTGRES_VERSION) -> Path:
    pgvector = "pgvector>=0.8" if version == POSTGRES_VERSION else "pgvector>=0.7"
    return binaries(f"postgresql-{version}", [f"postgresql={version}", pgvector])


def binaries(name: str, packages: Sequence[str]) -> Path:
    """The `bin` folder of these conda-forge packages, which are cached under `name`. Blocks while they are fetched."""
    cache = Path("/var/cache/scapbot") if os.geteuid() == 0 else user_cache_path("scapbot")
    prefix = cache / name
    if not (prefix / "installed").exists():
        cache.mkdir(parents=True, exist_ok=True)
        cache.chmod(0o755)  # as root, the server runs as another user
        with exclusive(cache):
            if not (prefix / "installed").exists():
                _install_in_child(prefix, packages)
    return prefix / "bin"


def _install_in_child(prefix: Path, packages: Sequence[str]) -> None:
    """The installer's memory and threads end with it."""
    print(f"Fetching {prefix.name} (once)...", file=sys.stderr)
    command = [sys.executable, "-P", "-m", __name__, str(prefix), *packages]
    child = subprocess.run(command, capture_output=True, text=True, umask=0o022, check=False)
    if not (prefix / "installed").exists():
        cause = child.stderr.strip().rpartition("\n")[2]
        raise Unavailable(f"{prefix.name} could not be fetched from conda-forge ({cause}); check the network.")


async def _install(prefix: Path, packages: Sequence[str]) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    gateway = Gateway(cache_dir=prefix.parent / "index")
    records = await solve(["conda-forge"], packages, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)
    (prefix / "installed").touch()


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
