"""What WhatsApp's error codes mean, whether they answer a send or come later in a status."""

from adapters.errors import Failure
from adapters.meta.graph import Failures

# Rate limits come as HTTP 400, so the code alone decides. Any code not listed means a refused message.
FAILURES: Failures = {
    **dict.fromkeys((131000, 131016, 131057, 133004), Failure.RETRY),
    **dict.fromkeys((80007, 130429, 131056), Failure.RATE_LIMITED),
    0: Failure.CREDENTIALS,
    131047: Failure.WINDOW_CLOSED,
    **dict.fromkeys((131021, 131026, 131030), Failure.RECIPIENT_GONE),
    **dict.fromkeys((131042, 131048, 131064), Failure.QUOTA),
    **dict.fromkeys((33, 130497, 131005, 131031, 131037, 131045, 133010), Failure.ACCOUNT),
}
MARKETING_WITHHELD = (130472, 131049, 131050)
