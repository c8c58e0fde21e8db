"""The chat widget on a shop's own website."""

from adapters.website.adapter import Website

__all__ = ["Website"]
