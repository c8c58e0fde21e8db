"""Values as PostgreSQL can hold them."""

import re
import struct
from array import array
from typing import Any

import orjson

MAX_DEPTH = 64
_SURROGATE = re.compile("[\ud800-\udfff]")


def storable_text(text: str) -> str:
    """Drop NUL, and mark a lone surrogate as an unknown character."""
    try:
        text.encode()  # the quickest way to learn that there is none
    except UnicodeEncodeError:
        text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\x00", "")


def storable(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return storable_text(value)
    if isinstance(value, int) and abs(value) >= 2**63:
        return str(value)
    if isinstance(value, dict | list | tuple) and depth >= MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {storable_text(str(key)): storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item, depth + 1) for item in value]
    return value


def encode_jsonb(value: Any) -> bytes:
    try:
        encoded = orjson.dumps(value, default=str)
        if b"\\u0000" not in encoded:
            return b"\x01" + encoded
    except orjson.JSONEncodeError:
        pass
    return b"\x01" + orjson.dumps(storable(value), default=str)


def decode_jsonb(data: bytes) -> Any:
    return orjson.loads(data[1:])


def _swapped(data: bytes) -> bytes:
    halves = array("H", data)
    halves.byteswap()
    return halves.tobytes()


def encode_halfvec(vector: bytes) -> bytes:
    """Vectors travel as the bytes of little-endian float16, as NumPy holds them."""
    return struct.pack(">HH", len(vector) // 2, 0) + _swapped(vector)


def decode_halfvec(data: bytes) -> bytes:
    return _swapped(data[4:])
