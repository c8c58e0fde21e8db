"""Settings, assistant configuration, translations and the sample shop."""
