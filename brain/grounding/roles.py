"""What a figure stands for, told by the folded words around it: "cotton 50%" does not support half price."""

import re
from typing import Literal

Role = Literal["off", "fee", "threshold", "ceiling", "deposit", "tax", "content", "shop"]

OFF = "giam|bot|tru|tiet kiem|khuyen mai|uu dai|chiet khau|voucher|coupon|sale|discount|save|off"
_PERCENT_CUES: dict[Role, str] = {
    "off": OFF,
    "deposit": "coc|tra truoc|thanh toan truoc|deposit|upfront",
    "tax": "vat|thue|phu thu|phu phi|tax|surcharge",
    "content": "cotton|polyester|spandex|linen|silk|wool|chat lieu|thanh phan|chinh hang|nguyen chat|tu nhien|material",
}
_PERCENT_CUE = re.compile("|".join(rf"\b(?P<{role}>{cues})\b" for role, cues in _PERCENT_CUES.items()))
_AMOUNT_OFF = re.compile(
    r"(?:^|[ :(])[-−]$|\b(?:giam|bot|tru|tang|tiet kiem|voucher|coupon|discount|save)"
    r"(?: (?:gia|them|ngay|di|duoc|luon|thang|truc tiep|toi da|tri gia|cho \w+|of|you))*:? $"
)
_BOUND = re.compile(r"(?:\b(?:tu|tren|duoi|du|dat|toi thieu|over|from|above|under|least)|[>≥]=?) ?$")
_ORDER = re.compile(r"\b(?:don|mua|bill|orders?|spend|free ?ship|mien phi|giam)\b")
_FEE = re.compile(r"\b(?:ship|shipping|phi|cuoc|van chuyen|giao|noi thanh|ngoai thanh|tinh|delivery|fee)\b")
_PRICE = re.compile(r"\b(?:gia|price)(?: (?:ban|chi|la|is))*:? $")
_SHOPS_NUMBER = re.compile(
    r"\b(?:stk|tk|tai khoan|chuyen khoan|ck|ngan hang|momo|account|transfer|hotline|tong dai)\b"
    r"(?:(?!\b(?:don|order|sdt|dien thoai|phone)\b)[^\d¤]){0,40}$"
    r"|\b(?:(?:so|sdt|thoai|zalo|goi|email)(?: cua| cho)? shop|our (?:phone|number|email)"
    r"|(?:call|text|reach|contact) us)"
    r"(?: (?:la|qua|so|is|at|on|number))*:? $"
)


def role_of_percent(before: str, after: str) -> Role | None:
    """What a percentage stands for, by the word right after it, or else the nearest one before it."""
    cue = _PERCENT_CUE.match(after.lstrip()) or next(reversed(list(_PERCENT_CUE.finditer(before))), None)
    return next(role for role in _PERCENT_CUES if cue[role]) if cue else None


def role_of_amount(before: str, after: str) -> Role | None:
    if before.endswith(("toi da ", "up to ")) and "%" in before:
        return "ceiling"
    if _AMOUNT_OFF.search(before) or after.startswith((" off", " discount")):
        return "off"
    if after.startswith((" tro len", " or more")) or (_BOUND.search(before) and _ORDER.search(before + after)):
        return "threshold"
    return "fee" if _FEE.search(before) and not _PRICE.search(before) else None


def role_of_number(before: str, after: str) -> Role | None:
    """Whether it is given as a place to pay or call the shop."""
    return "shop" if _SHOPS_NUMBER.search(before) or after.startswith((" la so cua shop", " cua shop")) else None
