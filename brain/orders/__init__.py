"""Taking an order in a conversation. It reads no database and calls no model: prices and totals come from code."""
