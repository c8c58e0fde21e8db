"""One phone number on the WhatsApp Cloud API."""

from adapters.whatsapp.adapter import WhatsApp

__all__ = ["WhatsApp"]
