"""The modules. Nothing else in the core names one."""

from pkgutil import resolve_name

from gateway.modules.contract import Module

MODULES = [
    "gateway.modules.sale.module:MODULE",
]


def installed_modules() -> list[Module]:
    return [resolve_name(name) for name in MODULES]
