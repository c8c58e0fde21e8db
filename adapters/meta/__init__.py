"""What Facebook and WhatsApp share: the Graph API, its signed webhooks and their handshake."""
