"""Tiệm Mây, the fictional fashion shop of `scapbot demo`: its FAQ, policies, catalogue and storefront page."""
