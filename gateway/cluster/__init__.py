"""What several processes, and many shops, need in order to share the work."""
