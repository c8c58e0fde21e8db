"""The product exports of shop programs. Each TOML file here describes one, and `reader` reads them all."""
