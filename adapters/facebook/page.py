"""One Page's credentials and options, its kinds of thread, and what its error codes mean."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field

from adapters.contract import Account, Credentials, Services
from adapters.errors import Failure
from adapters.meta.graph import Failures, Graph, NodeId, Secret
from adapters.meta.settings import MetaSettings
from adapters.meta.webhook import MetaOptions
from config.settings import Settings

MESSENGER = ""
INSTAGRAM = "instagram"
POST = "post:"  # and the post's id

WINDOW = timedelta(hours=24)
LONG_WINDOW = timedelta(days=7)  # for staff, and for a private reply to a comment

FAILURES: Failures = {
    **dict.fromkeys(((10, 2018278), (10, 2018065), (10, 2534022), 10900), Failure.WINDOW_CLOSED),
    **dict.fromkeys((551, (200, 1545041), (10, 2018108), (100, 2018001), (100, 2534014)), Failure.RECIPIENT_GONE),
    **dict.fromkeys(((10, 2018300), (100, 2534037)), Failure.THREAD_OWNED),
    **dict.fromkeys((2022, 10904), Failure.ACCOUNT),
    **dict.fromkeys((80001, 80002, 80006), Failure.RATE_LIMITED),
    **dict.fromkeys((1200, (100, 2018008), (100, 2018294)), Failure.RETRY),
}


class PageCredentials(Credentials):
    page_id: NodeId
    page_access_token: Secret
    app_secret: Secret | None = None  # left out by OAuth: the operator's secret is never copied to a tenant
    app_id: NodeId | None = None


class PageOptions(MetaOptions):
    answer_comments: bool = True
    hide_phone_comments: bool = False
    # Other tools through which people, not bots, answer for the shop.
    staff_app_ids: list[Annotated[NodeId, BeforeValidator(str)]] = Field([], max_length=20)


Page = Account[PageCredentials, PageOptions]


@dataclass(frozen=True, slots=True)
class MetaApp:
    """The Meta app that issued a Page's token and signs its webhooks. What is not known is empty."""

    id: str
    secret: str = field(repr=False)

    @classmethod
    def of_operator(cls, settings: Settings) -> "MetaApp":
        own = MetaSettings.of(settings)
        return cls(own.meta_app_id or "", own.meta_app_secret.get_secret_value() if own.meta_app_secret else "")

    @classmethod
    def of_page(cls, credentials: PageCredentials, settings: Settings) -> "MetaApp":
        if credentials.app_secret:
            return cls(credentials.app_id or "", credentials.app_secret)
        return cls.of_operator(settings)

    def graph(self, services: Services, token: str) -> Graph:
        return Graph(services, token, self.secret, FAILURES)
