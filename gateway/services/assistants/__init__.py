"""Assistants, their modules and templates, and trying one."""
