"""`scapbot apply`: shops, assistants, platforms and documents from one file."""

from gateway.services.operations.apply.applying import apply_file

__all__ = ["apply_file"]
