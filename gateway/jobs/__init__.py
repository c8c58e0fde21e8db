"""Background work, on PgQueuer. Every job may run twice, and must then change nothing more."""
