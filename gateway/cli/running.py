"""Running a command's work with the app open. A `Refusal` ends the command with its one sentence."""

import gc
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from config.errors import Unavailable

if TYPE_CHECKING:
    from config.settings import Settings
    from gateway.app import App

T = TypeVar("T")
GC_THRESHOLDS = (50_000, 20, 100)  # a turn makes many short-lived objects and few cycles


def run(work: Callable[["App"], Awaitable[T]], settings: "Settings | None" = None) -> T:
    gc.set_threshold(*GC_THRESHOLDS)

    import uvloop

    from config.settings import load_settings
    from gateway.infra.logs import start_logging
    from gateway.lifecycle import open_app
    from storage.db.database import LOST_CONNECTIONS

    settings = settings or load_settings()
    start_logging(settings.log_level.upper())

    async def with_app() -> T:
        async with open_app(settings) as app:
            return await work(app)

    try:
        return uvloop.run(with_app())
    except BrokenPipeError:  # whoever read the output has left, as `head` does
        raise
    except LOST_CONNECTIONS as error:
        raise Unavailable(f"The connection to the database was lost ({type(error).__name__}); try again.") from None
