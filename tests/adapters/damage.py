"""Payloads with one part missing or of another type, and what must hold of the events read from them."""

import copy

from hypothesis import strategies as st

from adapters.events import MessageEvent

_ODD = st.sampled_from([None, True, -1, 10**30, 1.5, float("nan"), "", "\ud800:", [], [None], [[1]], {}, {"id": {}}])


def _places(value):
    for name in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, name
        yield from _places(value[name])


@st.composite
def damaged(draw, payloads):
    payload = copy.deepcopy(draw(st.sampled_from(payloads)))
    places = list(_places(payload))
    parent, name = places[draw(st.integers(0, len(places) - 1))]
    if draw(st.booleans()):
        del parent[name]
    else:
        parent[name] = copy.deepcopy(draw(_ODD))
    return payload


def assert_storable(events):
    for event in events:
        texts = [event.key, getattr(event, "text", ""), getattr(event, "target", None) or ""]
        if isinstance(event, MessageEvent):
            person = event.customer
            assert person.id
            optional = [event.external_id, event.reply_to, person.name, person.phone, person.language]
            optional += [value for media in event.media for value in (media.source, media.filename, media.mime_type)]
            texts += [
                person.id,
                event.thread,
                *(value for value in [*optional, person.avatar_url] if value is not None),
            ]
        assert event.key
        assert all(isinstance(text, str) for text in texts)
