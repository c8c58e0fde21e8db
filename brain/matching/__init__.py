"""Answering without a model API."""
