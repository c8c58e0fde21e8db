"""Plumbing: the HTTP client, signing, tasks, caches, logs, metrics and mail."""
