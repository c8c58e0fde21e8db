"""Studio at work for one assistant: its project folder, its streams, and going live."""
