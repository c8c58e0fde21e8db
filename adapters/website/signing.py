"""Visitors' tokens. They verify themselves, so none is looked up."""

import hmac
import secrets

from adapters.contract import Services


def _sign(services: Services, purpose: str, value: str) -> str:
    key = services.derive_key(f"website {purpose}")
    return hmac.digest(key.encode(), value.encode(errors="replace"), "sha256").hex()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def new_visitor(services: Services, widget_id: str) -> tuple[str, str]:
    """An id, and the token that stands for it on this widget alone."""
    visitor = secrets.token_hex(12)
    return visitor, f"{visitor}.{_sign(services, f'visitor of {widget_id}', visitor)}"


def visitor_of(services: Services, widget_id: str, token: str) -> str | None:
    visitor, _, signature = token.partition(".")
    return visitor if _same(signature, _sign(services, f"visitor of {widget_id}", visitor)) else None
