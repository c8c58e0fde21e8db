"""Log lines for operators: JSON, or plain on a terminal. They hold no secret and nothing that anyone wrote.

An exception's text can quote a row, a token or a customer, so it is told by its type and its place in the code,
unless its kind is known to be safe. Of a library's line, only the leading words are kept.
"""

import json
import logging
import re
import sys
import traceback
from datetime import UTC, datetime
from types import TracebackType

from adapters.errors import PlatformError
from brain.llm.errors import ModelError
from config.errors import Unavailable

OWN_LOGGERS = ("gateway", "adapters", "brain", "storage", "config")
REPEAT_SECONDS = 10
_SAFE = (PlatformError, ModelError, Unavailable)
_SAFE_FIELDS = ("errno", "sqlstate", "table_name", "column_name", "constraint_name")
_LEADING_WORDS = re.compile(r"(?:[A-Za-z/]{1,20}[,.]?(?: |$|(?=[:\n])))*")


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(as_json=not sys.stderr.isatty()))
    handler.addFilter(_Repeats())
    logging.basicConfig(level=max(logging.WARNING, logging.getLevelName(level)), handlers=[handler], force=True)
    for name in OWN_LOGGERS:
        logging.getLogger(name).setLevel(level)
    logging.captureWarnings(True)
    sys.excepthook = _log_crash


def _log_crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    logging.getLogger(__name__).critical("ScapBot stopped on an error.", exc_info=(kind, error, trace))


class _Repeats(logging.Filter):
    """An outage, or a stranger's requests, can raise the same warning or library's error many times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._period, self._seen = 0, set[object]()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING and _is_own(record):
            return True
        if (period := int(record.created // REPEAT_SECONDS)) != self._period:
            self._period, self._seen = period, set()
        line = (_message(record), record.exc_info and record.exc_info[0])
        is_new = line not in self._seen
        self._seen.add(line)
        return is_new


class Lines(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = _message(record)
        trace = _trace(record.exc_info[1], set()) if record.exc_info and record.exc_info[1] else []
        if not self._as_json:
            return "\n".join([f"{time} {record.levelname} {record.name}: {message}", *trace])
        line = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
        return json.dumps({**line, "process": record.process, **({"trace": trace} if trace else {})})


def _is_own(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in OWN_LOGGERS


def _message(record: logging.LogRecord) -> str:
    if not _is_own(record):
        words = _LEADING_WORDS.match(str(record.msg))
        return f"{words[0].strip() if words else ''} ({record.filename}:{record.lineno})".strip()
    if not (record.args and isinstance(record.args, tuple)):
        return record.getMessage()
    return str(record.msg) % tuple(_told(arg) if isinstance(arg, BaseException) else arg for arg in record.args)


def _told(error: BaseException) -> str:
    if isinstance(error, _SAFE):
        return str(error)
    fields = [f"{name}={value}" for name in _SAFE_FIELDS if (value := getattr(error, name, None))]
    return " ".join([type(error).__name__, *fields])


def _trace(error: BaseException, seen: set[int]) -> list[str]:
    if id(error) in seen:
        return []
    seen.add(id(error))
    lines = [_told(error)]
    lines += [
        f"  {frame.f_code.co_filename}:{number} in {frame.f_code.co_name}"
        for frame, number in traceback.walk_tb(error.__traceback__)
    ]
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for inner in (*(error.exceptions if isinstance(error, BaseExceptionGroup) else ()), *([cause] if cause else ())):
        lines += ["because of", *_trace(inner, seen)]
    return lines
