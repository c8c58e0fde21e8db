"""Reading a chat completion. HTTP 200 does not mean that there is an answer in it."""

import json
import math
import re
from typing import Any

import orjson

from brain.llm.client import Json
from brain.llm.errors import Fault, ModelError, classify

_THOUGHT = "(?:think|thinking|thought|reasoning)"
# Some chat templates open the block themselves, so that only its end is in the answer.
_THOUGHTS = re.compile(rf"\A.*</{_THOUGHT}>|<{_THOUGHT}>.*", re.DOTALL | re.IGNORECASE)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LENIENT = json.JSONDecoder(strict=False)


def content_of(completion: Json) -> str:
    choices = completion.get("choices")
    if not (isinstance(choices, list) and choices and isinstance(choices[0], dict)):
        raise ModelError(Fault.UNAVAILABLE, 200)
    choice = choices[0]
    message = choice["message"] if isinstance(choice.get("message"), dict) else {}
    finish = choice.get("finish_reason")
    if choice.get("error") or finish == "error":
        raise classify(200, choice.get("error"), {})
    if message.get("refusal") or finish == "content_filter":
        raise ModelError(Fault.REFUSED)
    if finish == "length":
        raise ModelError(Fault.CUT_SHORT)
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(str(p.get("text", "")) for p in content if isinstance(p, dict) and p.get("type") == "text")
    if not isinstance(content, str) or not content.strip():
        raise ModelError(Fault.UNUSABLE)
    return content


def tool_calls_of(completion: Json) -> list[Json]:
    """Gives those that are well formed, as they came: some providers sign them, and want them back unchanged."""
    try:
        calls = completion["choices"][0]["message"]["tool_calls"]
        return [call for call in calls if isinstance(call["id"], str) and isinstance(call["function"]["name"], str)]
    except (LookupError, TypeError):
        return []


def arguments_of(call: Json) -> Json:
    given = call["function"].get("arguments")
    try:
        return given if isinstance(given, dict) else object_in(str(given))
    except ModelError:
        return {}


def object_in(content: str) -> Json:
    """The JSON object, also from inside a code fence or after the model's thoughts."""
    try:
        found = orjson.loads(content)
    except orjson.JSONDecodeError:
        content = _without_thoughts(content)
        try:
            found, _ = _LENIENT.raw_decode(content, content.index("{"))
        except (ValueError, RecursionError):
            found = None
    if not isinstance(found, dict):
        raise ModelError(Fault.UNUSABLE)
    return found


def text_of(value: Any) -> str:
    """A string that is fit to show and to store; anything else is empty."""
    return _UNSTORABLE.sub("", _without_thoughts(value)).strip() if isinstance(value, str) else ""


def number_of(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def texts_of(value: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, map(text_of, value)))) if isinstance(value, list) else []


def _without_thoughts(text: str) -> str:
    return _THOUGHTS.sub("", text) if "<" in text else text


def schema_of(**members: Json) -> Json:
    """An object as strict mode wants it: every member required, and no others."""
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}
