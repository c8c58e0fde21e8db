"""Times everything that a user can ask for, on an input and on one ten times as large."""
