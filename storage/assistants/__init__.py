"""Assistants, with their modules, reply templates and use of models."""
