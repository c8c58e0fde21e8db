"""How Facebook appears in the console."""

from adapters.manifest import FormField, Manifest
from adapters.meta.settings import MetaSettings

MANIFEST = Manifest(
    package="adapters.facebook",
    name="Facebook",
    icon='<path d="M10.5 21V8a4 4 0 0 1 4-4H17M7 11.5h9"/>',
    color="#1468e0",
    credentials=(
        FormField("app_id", optional=True),
        FormField("app_secret", "secret"),
        FormField("page_id", readable=True),
        FormField("page_access_token", "secret"),
    ),
    options=(
        FormField("automatic_replies", "lines"),
        FormField("answer_comments", "switch"),
        FormField("hide_phone_comments", "switch"),
        FormField("staff_app_ids", "lines"),
    ),
    settings=MetaSettings,
    aliases=("fb", "messenger"),
    is_featured=True,
)
