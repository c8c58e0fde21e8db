"""The JSON API: a thin face over the gateway's functions."""
