"""What customers ask that an assistant cannot answer, and teaching it with one approval."""

from gateway.services.learning.gaps.checking import ask_model
from gateway.services.learning.gaps.collecting import catch_up
from gateway.services.learning.gaps.review import Approval, Gap, Listed, Taught, approve, dismiss, ranked, restore

__all__ = ["Approval", "Gap", "Listed", "Taught", "approve", "ask_model", "catch_up", "dismiss", "ranked", "restore"]
