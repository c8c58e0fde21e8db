"""The way of one message: intake, turn, outbox."""
