"""The `scapbot` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from config.errors import Refusal
from gateway.cli import data, evaluation, failures, imports, knowledge, serve, shops


def main() -> None:
    cli = typer.Typer(
        help="ScapBot: a self-hosted chat gateway for shops.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they would print local variables, secrets among them
    )
    for module in (serve, shops, knowledge, evaluation, data, failures, imports):
        cli.add_typer(module.commands)
    try:
        cli(prog_name="scapbot")
    except Refusal as refusal:
        sys.exit(str(refusal))
