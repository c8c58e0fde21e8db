"""What a module is: one folder, whose `MODULE` declares all that it adds. Its SQL is in `storage/`.

    api.py      routes = Routes("ship")
    pages.py    pages = Pages(__package__), with texts.toml, templates/ and static/ beside it
    jobs.py     jobs = Jobs()

Those three are its faces. Its other files are use cases, which take what they need and never `App`.
Its texts include `summary`, for the list of modules, and `title` if it has a page in the menu.
"""

from dataclasses import dataclass, field

from gateway.console.routing import Pages
from gateway.jobs.registry import Jobs
from gateway.services.module_hooks import ModuleHooks
from gateway.web.routing import Routes


@dataclass(frozen=True, eq=False, kw_only=True)
class Module(ModuleHooks):
    pages: Pages
    routes: Routes = field(default_factory=lambda: Routes(""))
    jobs: Jobs = field(default_factory=Jobs)
