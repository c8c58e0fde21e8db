"""Work on the whole install: backups, keys, failures and tidying."""
