"""The platforms' icons and colours, as static files: the console's pages may hold no inline style."""

from adapters.registry import manifests


def platform_assets() -> dict[str, bytes]:
    """The files' contents, by name."""
    symbols, rules = "", ""
    for name, manifest in manifests().items():
        symbols += f'<symbol id="{name}" viewBox="0 0 24 24">{manifest.icon}</symbol>\n'
        rules += f'.platform[data-platform="{name}"] {{ background: {manifest.color}; }}\n'
    sprite = f'<svg xmlns="http://www.w3.org/2000/svg">\n{symbols}</svg>\n'
    return {"platforms.svg": sprite.encode(), "platforms.css": rules.encode()}
