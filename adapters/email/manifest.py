"""How email appears in the console, and the operator's settings for it."""

from adapters.manifest import FormField, Manifest
from config.settings import PackageSettings


class EmailSettings(PackageSettings):
    google_oauth_url: str = "https://oauth2.googleapis.com"
    microsoft_oauth_url: str = "https://login.microsoftonline.com"


MANIFEST = Manifest(
    package="adapters.email",
    name="Email",
    icon='<path d="M3.5 5.5h17v13h-17zM3.5 7l8.5 6.5L20.5 7"/>',
    color="#c9552b",
    credentials=(
        FormField("username", readable=True),
        FormField("password", "secret", optional=True),
        FormField("imap_host", readable=True),
        FormField("smtp_host", readable=True),
        FormField("address", folded=True, readable=True),
        FormField("imap_port", "number", folded=True, readable=True),
        FormField("smtp_port", "number", folded=True, readable=True),
        FormField("security", "choice", folded=True, readable=True),
        FormField("provider", "choice", folded=True, readable=True),
        FormField("client_id", folded=True),
        FormField("client_secret", "secret", folded=True),
        FormField("refresh_token", "secret", folded=True),
        FormField("tenant", folded=True),
    ),
    options=(
        FormField("sender_name"),
        FormField("greeting"),
        FormField("signature", "long"),
        FormField("aliases", "lines"),
        FormField("contact_forms", "lines"),
        FormField("group_addresses", "lines"),
        FormField("read_sent", "switch"),
    ),
    settings=EmailSettings,
    aliases=("mail",),
    needs_public_url=False,
)
