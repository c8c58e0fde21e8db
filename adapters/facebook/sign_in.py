"""Facebook Login through the operator's app, ending in the Pages that the owner may connect."""

from urllib.parse import urlencode

from adapters.common.fields import text_in
from adapters.contract import Grant, OAuth, Services
from adapters.errors import Failure, PlatformError
from adapters.facebook.page import MetaApp, PageCredentials
from adapters.meta.graph import Graph, GraphError
from adapters.meta.settings import MetaSettings
from config.errors import Refusal
from config.settings import Settings

_SCOPES = (
    "pages_show_list",
    "pages_messaging",
    "pages_manage_metadata",
    "pages_read_engagement",
    "pages_read_user_content",
    "pages_manage_engagement",
    "business_management",  # without it, Pages that a business portfolio owns are not listed
    "instagram_basic",
    "instagram_manage_messages",
)


def _operator_app(settings: Settings) -> MetaApp:
    app = MetaApp.of_operator(settings)
    if not app.id or not app.secret:
        raise Refusal("Signing in with Facebook needs SCAPBOT_META_APP_ID and SCAPBOT_META_APP_SECRET.")
    return app


class FacebookLogin(OAuth):
    @classmethod
    def authorize_url(cls, settings: Settings, redirect_uri: str, state: str, verifier: str) -> str:
        query = {"client_id": _operator_app(settings).id, "redirect_uri": redirect_uri, "state": state}
        query |= {"scope": ",".join(_SCOPES), "response_type": "code", "auth_type": "rerequest"}
        site = MetaSettings.of(settings).meta_api_url.replace("//graph.", "//www.", 1)
        return f"{site}/dialog/oauth?{urlencode(query)}"

    @classmethod
    async def exchange(cls, services: Services, redirect_uri: str, code: str, verifier: str) -> list[Grant]:
        app = _operator_app(services.settings)
        brief = await _token(services, app, redirect_uri=redirect_uri, code=code)
        # Only a long-lived user token gives Page tokens that never expire.
        graph = app.graph(
            services, await _token(services, app, grant_type="fb_exchange_token", fb_exchange_token=brief)
        )
        listing = await graph.get("me", "accounts", fields="id,name,access_token", limit="100")
        grants = [
            Grant(text_in(page, "name") or page["id"], PageCredentials(page_id=page["id"], page_access_token=token))
            async for page in graph.walk(listing, "me", "accounts", most_pages=100)
            if (token := text_in(page, "access_token")) and page.get("id")
        ]
        if not grants:
            raise PlatformError(Failure.ACCOUNT, advice="adapters.facebook.no_pages")
        return grants


async def _token(services: Services, app: MetaApp, **grant: str) -> str:
    try:
        answer = await Graph(services, "").get(
            "oauth", "access_token", client_id=app.id, client_secret=app.secret, **grant
        )
    except GraphError as error:
        raise PlatformError(error.failure, error.detail, advice="adapters.facebook.sign_in_failed") from None
    return text_in(answer, "access_token")
