"""Use cases. Each checks its caller, and every face calls the same one."""
