"""An assistant's metrics, by the days of its shop's time zone."""

from gateway.services.analytics.figures import Metrics, Period
from gateway.services.analytics.report import catch_up, metrics, shop_of

__all__ = ["Metrics", "Period", "catch_up", "metrics", "shop_of"]
