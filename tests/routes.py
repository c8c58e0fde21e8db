"""Every route and page, with those of the modules."""

from gateway.api import routes as api
from gateway.console import routes as console
from gateway.modules.registry import installed_modules

ROUTES = [*api.ROUTES, *(route for module in installed_modules() for route in module.routes)]
PAGES = [*console.PAGES, *(page for module in installed_modules() for page in module.pages)]
