"""`scapbot apply`, `assistants`, `ask` and `password`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import NotFound
from gateway.cli.running import run

if TYPE_CHECKING:
    from gateway.app import App

commands = typer.Typer()
AssistantName = Annotated[str, typer.Argument(help="Its id, slug or name, or its shop's email.")]


@commands.command()
def apply(
    file: Path,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Also overwrite what was changed since.")] = False,
) -> None:
    """Create or update shops, assistants, platforms and documents from a TOML file."""
    run(lambda app: app.applier.apply(file, typer.echo, dry_run=dry_run, force=force))
    typer.echo("Dry run: nothing was changed." if dry_run else "Applied.")


@commands.command()
def assistants() -> None:
    """List the assistants, with their platforms."""
    from gateway.services.operations.overview import assistants_with_platforms

    async def show(app: "App") -> None:
        for row, platforms in await assistants_with_platforms(app.db, app.platforms):
            typer.echo(f"{row['id']}  {row['shop_email']}/{row['slug']}  {row['name']}")
            for platform in platforms:
                mode = "on" if platform.ai_mode_enabled else "off"
                typer.echo(f"  {platform.type} “{platform.name}”: {platform.status}, AI mode {mode}")
                for name, value in platform.setup.items():
                    typer.echo(f"    {name}: {value}")

    run(show)


@commands.command()
def ask(assistant: AssistantName, text: str) -> None:
    """Try a question, and see the decision and its sources."""
    from gateway.services.assistants import playground
    from gateway.services.assistants.assistants import named
    from storage.db.encoding import storable_text

    async def answer(app: "App") -> None:
        question = playground.ChatMessage(role="user", content=storable_text(text)[:100_000])
        decision = await app.playground.ask(*await named(app.db, assistant), [question])
        typer.echo(f"{decision.reply}\n")
        reason = f" ({decision.handoff})" if decision.handoff else ""
        typer.echo(f"Decision:   {decision.action}{reason}, confidence {decision.confidence:.2f}")
        typer.echo(f"Intent:     {decision.intent}, sentiment {decision.sentiment:.2f}")
        if decision.flag:
            typer.echo(f"Warning:    {decision.flag}")
        for source in decision.sources:
            typer.echo(f"Source:     {source.title}: {' '.join(source.text.split())[:120]}")
        for suggestion in decision.suggestions if decision.handoff else ():
            typer.echo(f"Suggestion: {' '.join(suggestion.split())[:160]}")

    run(answer)


@commands.command()
def password(email: str) -> None:
    """Give someone a new random password, and end their sign-ins, API keys and linked chats."""
    import secrets

    from gateway.services.accounts.passwords import set_password

    async def reset(app: "App") -> None:
        new = secrets.token_urlsafe(12)
        if not await set_password(app.db, email.strip().lower(), new):
            raise NotFound(f"Nobody signs in as {email}.")
        typer.echo(new)

    run(reset)
