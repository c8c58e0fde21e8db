"""What staff do with conversations, and what they are told of them."""
