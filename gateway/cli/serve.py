"""`scapbot serve`, `demo` and `doctor`."""

from typing import Annotated, Literal

import typer

from config.errors import Refusal
from gateway.cli.running import run

commands = typer.Typer()
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(help="The port to listen on.")]


@commands.command()
def demo(host: Host = "127.0.0.1", port: Port = 8080) -> None:
    """Serve a sample shop, in a home of its own."""
    from config.settings import load_settings
    from gateway.cli.demo.serving import demo_settings, serve_demo
    from gateway.server import bind

    with bind(host, port) as listener:
        run(lambda app: serve_demo(app, listener), demo_settings(load_settings()))


@commands.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8080,
    role: Annotated[
        Literal["all", "web", "worker"], typer.Option(help="web takes requests; worker answers and sends.")
    ] = "all",
) -> None:
    """Run the gateway."""
    from gateway.cli.process import serve_until_stopped
    from gateway.server import bind

    with bind(host, port) as listener:
        run(lambda app: serve_until_stopped(app, listener, role))


@commands.command()
def doctor() -> None:
    """Check the database, the files, the model, the public URL, waiting work and each platform."""
    from gateway.services.operations.doctor import Doctor

    try:
        findings = run(lambda app: Doctor(app.db, app.settings, app.files, app.connections, app.brain).examine())
    except Refusal as refusal:  # the settings, the database or the key: nothing else can be checked without them
        typer.echo(f"FAIL {refusal}")
        raise
    for is_well, line in findings:
        typer.echo(f"{'ok  ' if is_well else 'FAIL'} {line}")
    if failures := sum(not is_well for is_well, _ in findings):
        typer.echo(f"{failures} of {len(findings)} checks failed.", err=True)
        raise typer.Exit(1)
