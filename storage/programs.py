"""PostgreSQL's programs, fetched once from conda-forge into a cache that all homes share."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from config.errors import Unavailable
from storage.home import exclusive

PACKAGES = ["postgresql=18", "pgvector>=0.8"]


def postgres_programs() -> Path:
    cache = Path("/var/cache/scapbot") if os.geteuid() == 0 else user_cache_path("scapbot")
    prefix = cache / "postgresql-18"
    if not (prefix / "installed").exists():
        cache.mkdir(parents=True, exist_ok=True)
        cache.chmod(0o755)  # as root, the server runs as another user
        with exclusive(cache):
            if not (prefix / "installed").exists():
                _install_in_child(prefix)
    return prefix / "bin"


def _install_in_child(prefix: Path) -> None:
    """The installer's memory and threads end with it."""
    print("Fetching PostgreSQL (about 40 MB, once)...", file=sys.stderr)
    command = [sys.executable, "-P", "-m", __name__, str(prefix)]
    child = subprocess.run(command, capture_output=True, text=True, umask=0o022, check=False)
    if not (prefix / "installed").exists():
        cause = child.stderr.strip().rpartition("\n")[2]
        raise Unavailable(f"PostgreSQL could not be fetched ({cause}); check the network or set SCAPBOT_DATABASE_URL.")


async def _install(prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    gateway = Gateway(cache_dir=prefix.parent / "index")
    records = await solve(["conda-forge"], PACKAGES, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)
    (prefix / "installed").touch()


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1])))
