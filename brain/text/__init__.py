"""Language tools: words, money, phrases, and what a message says by itself."""
