"""The way of one message: inbound, turns, outbound."""
