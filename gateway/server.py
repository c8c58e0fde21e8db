"""The running gateway: its HTTP side, its workers, or both."""

import logging
import os
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Literal

from aiohttp import web
from aiohttp.typedefs import Handler

from config.errors import Refusal, TooLarge, Unavailable
from gateway.api.routes import api_routes
from gateway.app import App
from gateway.commands.dispatch import ChatCommands
from gateway.console.routes import console_routes
from gateway.health import health_routes
from gateway.infra.tasks import repeat, running
from gateway.jobs.runner import run_jobs
from gateway.modules.registry import installed_modules
from gateway.pipeline.inbound.listeners import Listeners
from gateway.pipeline.inbound.replay import Replay
from gateway.pipeline.inbound.webhooks import WebhookReceiver
from gateway.pipeline.outbound.outbox import Outbox
from gateway.pipeline.outbound.sending import Sender
from gateway.pipeline.turns.answering import Answerer
from gateway.pipeline.turns.worker import TurnWorker
from gateway.services.assistants.usage import FLUSH_SECONDS
from storage import platforms
from storage.assistants import modules
from storage.db import leases
from storage.db.database import BAD_VALUES, OUTAGES
from storage.pipeline import intake

Role = Literal["all", "web", "worker"]
MAX_BODY = 8 * 2**20  # for webhooks, of which Meta's are the largest, at 3 MB
BACKLOG, LISTENING_SOCKETS = 4096, 32
log = logging.getLogger(__name__)


def bind(host: str, port: int) -> socket.socket:
    """Done before all else, so that a port in use is reported at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno and error.errno > 0 else error
        raise Refusal(f"Cannot listen on {host}:{port} ({cause}); choose another with --port or --host.") from None


def listening_sockets(listener: socket.socket) -> list[socket.socket]:
    """uvloop takes one connection from each socket in a round of its loop: too few, when rounds are long."""
    return [listener, *(listener.dup() for _ in range(LISTENING_SOCKETS - 1))]


@asynccontextmanager
async def serving(
    app: App, listener: socket.socket, role: Role = "all", more_routes: Iterable[web.RouteDef] = ()
) -> AsyncIterator[None]:
    """On leaving, it stops taking requests, then finishes the turns and sends under way."""
    host, port = listener.getsockname()[:2]
    app.address.local_url = (
        f"http://{'127.0.0.1' if host in ('0.0.0.0', '::') else f'[{host}]' if ':' in host else host}:{port}"
    )
    async with AsyncExitStack() as stack:
        await modules.define_plans(app.db, app.settings.plans)
        await app.connections.sync()
        changed = stack.enter_context(app.signals.watch("platforms"))
        await stack.enter_async_context(
            running(
                repeat(app.signals.listen, 0.3),
                repeat(app.connections.sync, 5, changed),
                repeat(app.usage_tracker.flush, FLUSH_SECONDS),
                *(Replay(app.db, app.connections, app.intake, app.spool).loops() if app.spool else ()),
            )
        )
        if role != "web":
            await stack.enter_async_context(_working(app))
        site = web.Application(middlewares=[_errors_as_json], client_max_size=MAX_BODY)
        site.add_routes(health_routes(app, takes_webhooks=role != "worker"))
        if role != "worker":
            site.add_routes([*_public_routes(app), *more_routes])
        runner = web.AppRunner(site, access_log=None, shutdown_timeout=0.5)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        for one in listening_sockets(listener):
            await web.SockSite(runner, one, backlog=BACKLOG).start()
        if role != "web":
            await platforms.enqueue_upkeep(app.db)
        yield


def _public_routes(app: App) -> list[web.RouteDef]:
    installed = installed_modules()
    return [
        *WebhookReceiver(app.connections, app.intake, app.spool, app.metrics).routes(),
        *api_routes(app, [module.routes for module in installed]),
        *console_routes(app, {module: module.pages for module in installed}),
    ]


@asynccontextmanager
async def _working(app: App) -> AsyncIterator[None]:
    async def each_second() -> None:
        await platforms.end_timed_ai_modes(app.db)
        await intake.retry_updates(app.db)
        await app.alerts.announce_waiting()

    db, signals, connections = app.db, app.signals, app.connections
    sender = Sender(connections, app.files, app.signer, app.settings.public_url)
    outbox, listeners = Outbox(db, signals, connections, sender, app.valkey, app.metrics), Listeners(db, connections)
    answerer = Answerer(app.brain, app.profiles, app.usage_tracker, app.files, app.http, ChatCommands(app))
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(outbox.running())
        await stack.enter_async_context(TurnWorker(db, signals, connections, answerer, outbox, app.metrics).running())
        stack.push_async_callback(listeners.stop)
        changed = stack.enter_context(app.signals.watch("platforms"))
        await stack.enter_async_context(
            running(
                repeat(listeners.adjust, leases.RENEW_SECONDS, changed),
                repeat(each_second, 1),
                repeat(lambda: leases.end_stalled_writes(app.db), leases.RENEW_SECONDS),
                repeat(lambda: run_jobs(app, [module.jobs for module in installed_modules()]), 0.5),
            )
        )
        yield


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as raised:
        refusal = raised
    except web.HTTPRequestEntityTooLarge:
        refusal = TooLarge(f"The body is larger than {request.client_max_size // 2**20} MB.")
    except web.HTTPError as error:
        refusal = Refusal(f"{error.reason}.", code=error.reason.lower().replace(" ", "_"))
        refusal.status = error.status
    except web.HTTPException:
        raise
    except (ConnectionResetError, web.RequestPayloadError):
        refusal = Refusal("The request was cut short, or its encoding is broken.")
    except BAD_VALUES:
        refusal = Refusal("A value in the request cannot be stored or is out of range.")
    except Exception as error:
        if isinstance(error, OUTAGES) and not isinstance(error, LookupError):  # a missing template is an OSError too
            return _answer(Unavailable("The database is away; try again shortly."))
        resource = request.match_info.route.resource
        log.exception("%s %s failed.", request.method, resource.canonical if resource else "")
        refusal = Refusal("Something went wrong on our side; it has been logged.", code="internal")
        refusal.status = 500
    return _answer(refusal)


def _answer(refusal: Refusal) -> web.Response:
    return web.json_response(refusal.body, status=refusal.status, headers=refusal.headers)
