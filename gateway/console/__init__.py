"""The console: what staff open in a browser. `routing` says how to add a page."""
