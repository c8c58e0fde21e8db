"""What works and what does not, each failure with its remedy."""

from adapters.errors import PlatformError
from adapters.registry import ADAPTERS, adapter_type
from adapters.transport import call
from gateway.app import App
from gateway.platforms.connections import webhook_url
from storage import platforms

Finding = tuple[bool, str]


async def examine(app: App) -> list[Finding]:
    where = "external" if app.settings.database_url else f"embedded in {app.settings.home}"
    findings = [(True, f"Database: {where}, up to date."), await _model(app), await _public_url(app)]
    for name in ADAPTERS:
        if setup := adapter_type(name).setup(app.outside, app.base_url, None):
            setup = {"webhook_url": webhook_url(app.settings, name, "") or "needs SCAPBOT_PUBLIC_URL", **setup}
            findings.append((True, f"To paste for {name}: " + ", ".join(f"{k} {v}" for k, v in setup.items())))
    # As the gateway last found them: a check from here could spend a single-use token.
    for row in await platforms.connected(app.db, await platforms.versions(app.db)):
        checked = f"working at {row['last_sync']:%Y-%m-%d %H:%M} UTC" if row["last_sync"] else "not yet served"
        findings.append((not row["error_message"], f"{row['type']} “{row['name']}”: {row['error_message'] or checked}"))
    return findings


async def _model(app: App) -> Finding:
    if not (app.settings.llm_base_url or app.settings.llm_api_key):
        return True, "Model: none is set, so assistants answer keyless."
    fault = await app.brain.check_model()
    return not fault, fault or "Model: it answers."


async def _public_url(app: App) -> Finding:
    if not (url := app.settings.public_url):
        return True, "Public URL: none is set, so only Telegram, email and the widget work."
    try:
        cause = f"HTTP {(answer := await call(app.outside.http, 'GET', f'{url}/healthz')).status}"
        if answer.body.get("status") == "alive":
            return True, f"Public URL: {url} reaches a gateway."
    except PlatformError as error:
        cause = error.detail
    return (
        False,
        f"Public URL: {url} reaches no gateway ({cause}). Start `scapbot serve`, and check the proxy or tunnel.",
    )
