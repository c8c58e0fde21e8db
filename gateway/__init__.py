"""The process: its faces, the way of a message, and the use cases between them."""
