"""`scapbot import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import Refusal
from gateway.cli.running import run
from gateway.cli.shops import AssistantName

if TYPE_CHECKING:
    from gateway.app import App

commands = typer.Typer()
_GAPS_SHOWN = 10


@commands.command("import")
def import_past_chats(
    assistant: AssistantName,
    path: Annotated[Path, typer.Argument(help="Facebook's or Telegram's JSON export, its zip or folder, or CSV.")],
    shop: Annotated[
        list[str] | None, typer.Option(help="A name that the shop wrote under; repeat it for each.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(help="dmy or mdy, where dates could be read either way.")] = None,
) -> None:
    """Import past chats, and show the commonest questions that knowledge does not answer. Nothing is sent."""
    from config.validation import validated
    from gateway.services.assistants.assistants import named
    from gateway.services.inbox.display_names import one_line
    from gateway.services.learning.gaps.review import GapQuery
    from gateway.services.learning.imports import ImportOptions, import_chats

    options = validated(ImportOptions, {"shop": shop or [], "date_order": date_order})
    if not path.exists():
        raise Refusal(f"There is no file or folder {path}.")

    async def work(app: "App") -> None:
        user, assistant_id = await named(app.db, assistant)
        try:
            done = await import_chats(app.db, user, assistant_id, path, options)
        except PermissionError:
            raise Refusal(f"You may not read {path}.") from None
        print(f"Added {done.messages:,} messages in {done.conversations:,} conversations.")
        if done.already_imported:
            print(f"Already imported: {done.already_imported:,}.")
        for reason, count in done.skipped.items():
            print(f"Skipped ({reason.replace('_', ' ')}): {count:,}.")
        print(f"Taken to be the shop: {one_line(', '.join(done.shop), 200) or 'nobody'}.")
        for gap in (await app.gaps.ranked(user, assistant_id, GapQuery(limit=_GAPS_SHOWN))).items:
            print(f"{gap.count:6,}  {one_line(gap.question, 100)}")

    run(work)
