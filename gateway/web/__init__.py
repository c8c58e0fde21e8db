"""What the API and the console share: declaring a route, and knowing who calls it."""
