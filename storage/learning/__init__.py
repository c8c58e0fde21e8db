"""Feedback, outcomes, patterns, gaps and imported chats."""
