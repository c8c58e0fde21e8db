"""How the website widget appears in the console."""

from adapters.manifest import FormField, Manifest

MANIFEST = Manifest(
    package="adapters.website",
    name="Website",
    icon='<path d="M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18z"/><circle cx="12" cy="12" r="9"/>',
    color="#0d8571",
    credentials=(FormField("allowed_domains", "lines", readable=True),),
    options=(
        FormField("title"),
        FormField("welcome", "long"),
        FormField("questions", "lines"),
        FormField("color", "color"),
        FormField("position", "choice"),
        FormField("theme", "choice"),
        FormField("language", "choice"),
    ),
    aliases=("web",),
    needs_public_url=False,
    is_featured=True,
)
