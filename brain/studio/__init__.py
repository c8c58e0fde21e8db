"""Studio: a planner that interviews a shop's owner, and a builder that turns the plan into files."""
