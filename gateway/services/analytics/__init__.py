"""An assistant's metrics, by the days of its shop's time zone."""
