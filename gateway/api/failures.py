"""Messages that could not be sent."""

from gateway.services.inbox import failed_sends
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("failures")


@routes.get("/failed-sends")
async def list_failed_sends(call: Call, query: Paging) -> Page[failed_sends.FailedSend]:
    """The past week's, newest first."""
    return await failed_sends.listed(call.app.db, call.user, query)


@routes.post("/failed-sends/{message}/retry")
async def retry_send(call: Call, message: str) -> None:
    """Puts the message back in line. 409 unless it has failed and its platform works."""
    await failed_sends.retry(call.app.db, call.app.signals, call.user, message)
