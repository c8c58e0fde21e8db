"""Questions that knowledge does not cover: which ask the same, and what the answer might be."""
