"""`scapbot failures` and `retry`."""

from typing import TYPE_CHECKING, Annotated

import typer

from gateway.cli.running import run

if TYPE_CHECKING:
    from gateway.app import App

commands = typer.Typer()


@commands.command()
def failures(limit: Annotated[int, typer.Option(min=1, max=100_000, help="Of each kind.")] = 100) -> None:
    """List failed background jobs, and the past week's failed sends."""
    from gateway.services.operations.failures import listed

    async def show(app: "App") -> None:
        jobs, sends = await listed(app.db, limit)
        for job in jobs:
            typer.echo(
                f"job  {job['id']}  {job['failed_at']:%Y-%m-%d %H:%M}  {job['shop']}  {job['name']}: {job['error']}"
            )
        for send in sends:
            cause = f"{send['platform']}: {send['error_message'] or send['error_code']}"
            typer.echo(f"send {send['id']}  {send['created_at']:%Y-%m-%d %H:%M}  {send['shop']}  {cause}")
        if not (jobs or sends):
            typer.echo("Nothing has failed.")

    run(show)


@commands.command()
def retry(ids: Annotated[list[str], typer.Argument(help="From `scapbot failures`; or 'jobs' for all jobs.")]) -> None:
    """Put failed jobs or sends back in line."""
    from gateway.services.operations import failures

    async def again(app: "App") -> None:
        for name in ids:
            if name == "jobs":
                typer.echo(f"Jobs queued again: {await failures.retry_all_jobs(app.db)}.")
            else:
                await failures.retry(app.db, app.signals, name)
                typer.echo(f"{name} is queued again.")

    run(again)
