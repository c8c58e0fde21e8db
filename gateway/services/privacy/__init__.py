"""Exporting, erasing and ageing out a shop's data."""
