"""The client for chat and embedding models."""
