"""`scapbot backup`, `restore`, `rotate-key`, `export`, `retention`, `erase` and `delete-shop`."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from config.errors import Refusal, Unavailable
from gateway.cli.running import run

if TYPE_CHECKING:
    from config.settings import Settings
    from gateway.app import App

T = TypeVar("T")
commands = typer.Typer()
ShopEmail = Annotated[str, typer.Argument(help="The shop's email.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask.")]


def _run_bare(work: Callable[["Settings"], Awaitable[T]]) -> T:
    """Without the app, which would migrate the database and give it a key."""
    import asyncio
    import signal

    from config.settings import load_settings
    from storage.db.database import LOST_CONNECTIONS

    async def main() -> T:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.all_tasks().pop().cancel)
        return await work(load_settings())

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise Refusal("Stopped before the end.") from None
    except LOST_CONNECTIONS as error:
        raise Unavailable(f"The database went away or is full ({type(error).__name__}); try again.") from None


@commands.command()
def backup(
    file: Path,
    without_key: Annotated[bool, typer.Option("--without-key", help="Leave the home's secret key out.")] = False,
) -> None:
    """Write the database and all files to one archive. Safe while serving."""
    from storage.operations.backup import save

    manifest = _run_bare(lambda settings: save(settings, file, with_key=not without_key))
    typer.echo(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB).")
    if manifest.secret_key:
        typer.echo("It holds the secret key, and so gives access to every platform: keep it private.")
    else:
        typer.echo("It does not hold the secret key: keep that too, or the platforms' credentials cannot be restored.")


@commands.command()
def restore(
    file: Path,
    key_lost: Annotated[bool, typer.Option("--key-lost", help="If the key is gone, disconnect the platforms.")] = False,
) -> None:
    """Fill an empty home or database from a backup."""
    from storage.operations import restore as restoring

    manifest = _run_bare(lambda settings: restoring.restore(settings, file, is_key_lost=key_lost))
    typer.echo(f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC. Run `scapbot doctor` next.")


@commands.command()
def rotate_key(
    keep_links: Annotated[
        bool, typer.Option("--keep-links", help="If nothing leaked: keep file links and visitors' histories working.")
    ] = False,
) -> None:
    """Change the secret key, with the gateway stopped. The new one is SCAPBOT_NEW_SECRET_KEY, or else generated."""
    from config.settings import load_settings
    from storage.operations.rotation import rotate

    new_key = os.environ.get("SCAPBOT_NEW_SECRET_KEY") or None
    count = _run_bare(lambda settings: rotate(settings, new_key, keeps_links=keep_links))
    typer.echo(f"Values sealed with the new key: {count}. Earlier backups still need the old one.")
    if not keep_links:
        typer.echo("File links and visitors' tokens have ended. `scapbot doctor` shows Meta's new verify token.")
    if load_settings().secret_key:
        typer.echo("Now set SCAPBOT_SECRET_KEY to the new key, on every machine.")


@commands.command()
def export(shop: ShopEmail, file: Path) -> None:
    """Write all of one shop's data, without its secrets, to a zip."""
    from gateway.services.accounts import shops
    from storage.home import written_whole

    async def write(app: "App") -> None:
        user = await shops.named(app.db, shop)
        if file.exists() and not file.is_file():
            raise Refusal(f"{file} is not a plain file; name the zip to write.")
        try:
            with written_whole(file.resolve()) as opened:
                await app.shop_data.export(user, opened)
        except OSError as error:
            raise Refusal(f"Cannot write {file} ({error.strerror}).") from None

    run(write)
    typer.echo(f"Wrote {file}.")


@commands.command()
def retention(shop: ShopEmail, days: Annotated[str, typer.Argument(help="A number, or 'forever'.")]) -> None:
    """Set how long a shop keeps messages. Older ones are deleted each night."""
    from gateway.services.accounts import shops

    async def change(app: "App") -> None:
        changes = shops.ShopChanges(settings={"retention_days": None if days == "forever" else days})
        await shops.update(app.db, app.signals, app.settings, await shops.named(app.db, shop), changes)

    run(change)
    typer.echo("Messages are kept for ever." if days == "forever" else f"Messages are kept for {days} days.")


@commands.command()
def erase(
    shop: ShopEmail,
    contact: Annotated[str, typer.Argument(help="Its id, its id on the platform, its phone number or its email.")],
    yes: Yes = False,
) -> None:
    """Erase one customer of a shop."""
    from gateway.services.accounts import shops

    async def remove(app: "App") -> None:
        user = await shops.named(app.db, shop)
        await app.shop_data.erase_contact(user, await app.shop_data.find_contact(user, contact))

    _confirm(f"Erase {contact} for good?", yes)
    run(remove)
    typer.echo("Erased.")


@commands.command()
def delete_shop(shop: ShopEmail, yes: Yes = False) -> None:
    """Disconnect a shop's platforms, and delete all its data and users."""
    from gateway.services.accounts import shops

    async def delete(app: "App") -> None:
        user = await shops.named(app.db, shop)
        email = (await shops.get(app.db, user)).email
        await app.shop_data.schedule_deletion(user, email, delay=3600)  # the job is for the case that this command dies
        await app.shop_data.delete_shop(user.tenant_id)

    _confirm(f"Delete {shop} and all its data for good?", yes)
    run(delete)
    typer.echo("Deleted.")


def _confirm(question: str, yes: bool) -> None:
    if not yes:
        typer.confirm(question, abort=True)
