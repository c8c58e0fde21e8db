"""All that the widget needs to draw itself on one page."""

from pydantic import ValidationError

from adapters.contract import Account
from adapters.events import Json
from adapters.website.account import WebsiteCredentials, WebsiteOptions
from adapters.website.limits import FILE_LIMIT, TEXT_LIMIT
from config.errors import Refusal, describe
from config.texts import translate

TEXTS = (
    *("welcome", "subtitle", "open", "close", "unread", "history", "placeholder", "attach", "send"),
    *("you", "ai", "agent", "sending", "sent", "waiting", "retry", "reconnecting"),
    *("too_long", "bad_file", "too_fast", "refused"),
)


def appearance(account: Account[WebsiteCredentials, WebsiteOptions], page: Json) -> Json:
    """`page` holds the page's language and the script tag's `data-` attributes, which override the options."""
    overrides = {name: page[name] for name in WebsiteOptions.model_fields if name in page}
    if isinstance(overrides.get("questions"), str):
        overrides["questions"] = [question.strip() for question in page["questions"].split("|") if question.strip()]
    try:
        options = WebsiteOptions.model_validate(account.options.model_dump() | overrides)
    except ValidationError as error:
        raise Refusal(describe(error, "data-")) from None
    wanted = str(page.get("page_language") or account.language) if options.language == "auto" else options.language
    language = "vi" if wanted.lower().startswith(("vi", "auto")) else "en"
    texts = {
        name: translate(f"adapters.website.{name}", language, characters=TEXT_LIMIT, megabytes=FILE_LIMIT >> 20)
        for name in TEXTS
    }
    return options.model_dump() | {
        "title": options.title or account.name,
        "welcome": texts["welcome"] if options.welcome is None else options.welcome,
        "language": language,
        "texts": texts,
        "text_limit": TEXT_LIMIT,
        "file_limit": FILE_LIMIT,
    }
