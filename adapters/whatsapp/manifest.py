"""How WhatsApp appears in the console."""

from adapters.manifest import FormField, Manifest
from adapters.meta.settings import MetaSettings

MANIFEST = Manifest(
    package="adapters.whatsapp",
    name="WhatsApp",
    icon='<path d="M4 20l1.2-4.2A8.2 8.2 0 1 1 8.3 19zM9 9c.5 3 3 5.5 6 6"/>',
    color="#179c4b",
    credentials=(
        FormField("app_secret", "secret"),
        FormField("phone_number_id", readable=True),
        FormField("waba_id", optional=True, readable=True),
        FormField("access_token", "secret"),
    ),
    options=(FormField("automatic_replies", "lines"),),
    settings=MetaSettings,
)
