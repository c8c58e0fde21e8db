"""What the writer typed, without the quoted mail and the signature. In doubt, text stays."""

import re
from collections.abc import Sequence

_OPENS = re.compile(r"(> ?)?(Vào|On|Ngày)\s", re.I)  # Apple Mail quotes this line too
_CLOSES = re.compile(r"(đã viết|wrote)\s?:$", re.I)
_DIVIDER = re.compile(r"-{2,20} ?(Original Message|Thư gốc|Tin nhắn gốc|Thư ban đầu) ?-{2,20}$", re.I)
_FROM = re.compile(r"\*?(From|Từ|Người gửi) ?:", re.I)
_FIELD = re.compile(r"\*?(Sent|Date|To|Cc|Subject|Đã gửi|Gửi|Ngày|Đến|Tới|Chủ đề|Tiêu đề) ?:", re.I)
_SENT = re.compile(r"\*?(Sent|Đã gửi) ?:.*\d{4}", re.I)
_SUBJECT = re.compile(r"\*?(Subject|Chủ đề|Tiêu đề) ?:", re.I)
_DEVICE = re.compile(
    r"((Được |Đã )?gửi từ|Sent from|Get|Tải) (my |điện thoại (thông minh )?|thiết bị |ứng dụng )?"
    r"(iPhone|iPad|Android|Samsung|Galaxy|Outlook|Yahoo|Mail|Gmail)\b[^?,]{0,60}$",
    re.I,
)
_SIGN_OFF = re.compile(r"(Trân trọng( cảm ơn)?|Thân mến|((Best|Kind|Thanks (and|&)) )?regards|Sincerely)[,.!]?$", re.I)
# Below a sign-off, these mark an afterthought or an order, and not a name card.
_AFTERTHOUGHT = re.compile(r"\?|^(p\.?/?s|t\.?b|tái bút)\b|\b(giao|ship|gửi|đặt|size|không|ko|nhé|ạ|please)\b", re.I)
_RULE = re.compile(r"[-_\s]*$")


def own_words(text: str) -> str:
    lines = _without_signature(_without_quotes(text.split("\n")))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()


def _without_quotes(lines: Sequence[str]) -> list[str]:
    bare = [line.strip() for line in lines]
    kept: list[str] = []
    index, is_quoting = 0, False
    while index < len(lines):
        if _DIVIDER.match(bare[index]) or _is_header_block(bare[index : index + 7]):
            break
        if span := _attribution_span(bare[index : index + 7]):
            index += span
            if not (is_quoting or _next_words(bare[index : index + 4]).startswith(">")):
                break
            is_quoting = True  # answers may stand between and below the quoted lines
            continue
        if not (is_quoting and bare[index].startswith(">")):
            kept.append(lines[index])
        index += 1
    return kept


def _next_words(lines: Sequence[str]) -> str:
    return next(filter(None, lines), "")


def _attribution_span(lines: Sequence[str]) -> int:
    """How many lines "On <date>, <someone> wrote:" takes here, if any."""
    if _OPENS.match(lines[0]):
        for span, line in enumerate(lines[:3], 1):
            if not line or (span > 1 and _OPENS.match(line)):
                break
            joined = " ".join(lines[:span])
            if _CLOSES.search(joined) and re.search(r"\d", joined):
                return span if "@" in joined or _next_words(lines[span:])[:1] in (">", "") else 0
    return 0


def _is_header_block(lines: Sequence[str]) -> bool:
    """Outlook's. "Từ: Hà Nội" above "Đến: Đà Nẵng" is a question about shipping."""
    if not _FROM.match(lines[0]):
        return False
    fields = [line for line in lines[1:] if _FIELD.match(line)]
    has_date, has_subject = any(map(_SENT.match, fields)), any(map(_SUBJECT.match, fields))
    return len(fields) >= 2 and has_subject and (has_date or "@" in lines[0])


def _without_signature(lines: list[str]) -> list[str]:
    if "-- " in lines:
        lines = lines[: lines.index("-- ")]
    while lines and (_RULE.match(lines[-1]) or _DEVICE.match(lines[-1].strip())):
        lines.pop()
    for index in range(max(1, len(lines) - 8), len(lines)):
        is_card = all(len(line) <= 80 and not _AFTERTHOUGHT.search(line) for line in lines[index + 1 :])
        if is_card and _SIGN_OFF.match(lines[index].strip()):
            return lines[:index]
    return lines
