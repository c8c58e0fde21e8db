"""PostgreSQL itself: connecting, migrating, the embedded server, batches, signals and leases."""
