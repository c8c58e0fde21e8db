"""Orders, the stock that they take, and the webhooks that tell of them."""
