"""AI-SALE: taking, correcting and moving orders, and the stock that they use."""
