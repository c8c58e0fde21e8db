"""What a public comment wants. Most want nothing: a "." to follow the post, praise, or a friend's name."""

import re
from collections.abc import Iterable
from functools import cache
from unicodedata import normalize

from config.folding import fold
from config.phones import has_phone_number

_LONGEST_READ = 2000

_LINK = re.compile(r"https?://\S+")
_WORD = re.compile(r"[^\W\d_]+")

# In the patterns below, an accented letter also matches its bare form, but not another accent: "giá" is a price
# and so may "gia" be, while "già" is old and "giả" is fake. "bn" is both "how much" and "you".
_NO = r"(?:không|khum|hông|hok|ko|kg|kh|k|hem|chưa)"
# Meant for the shop even when a friend is named too.
_TO_THE_SHOP = rf"""
    (?<!đã\ )(?<!check\ )(?:ib+|ibx|ibox|inb|inbox|inbx|ịb|pm\ me|dm\ me)(?!\ rồi)
  | (?<!đánh\ )(?<!tham\ )(?<!quốc\ )(?<!chuyên\ )(?<!đại\ )(?<!đáng\ )(?<!giảm\ )(?:giá+|gía)
    (?!\ (?:rẻ|tốt|ok|ổn|mềm|hời|hợp\ lý|hạt\ dẻ|yêu|trị|như|đình|vị|dụng))
  | (?<!ơn\ )(?<!thanks\ )(?<!tks\ )(?<!quá\ )(?<!nha\ )(?<!nè\ )bn(?!\ (?:ơi|nhé|nha))
  | bao\ (?:nhiêu|nhiu|tiền) | bnhiu | bnhiêu | bnh
  | nhiê?u\ (?:tiền|vậy|v|z|thế|1|một) | ^(?:(?:cái|bộ|mẫu)\ này\ )?nhiê?u(?!\ (?:người|quá|mẫu))
  | (?:còn|có)\ (?:\w+\ ){{0,4}}{_NO} | còn\ hàng
  | (?:xin|cần|nhờ|cho)\ (?:\w+\ )?(?:tư\ vấn|tv|link|địa\ chỉ|thông\ tin)
  | ^(?:tư\ vấn|tv|quan\ tâm|qt|chốt|order|price|interested|available|địa\ chỉ|đc\ shop)
  | tư\ vấn\ (?:giúp|cho|mình|em|e|với)
  | (?:shop|sốp|ad|admin)\ ơi | cho\ (?:\w+\ )?hỏi | how\ much | in\ stock
"""
# Questions and orders that could as well be said to a friend.
_TO_ANYONE = rf"""
    (?:{_NO}|nào|gì|(?<!\d\ )sao|ntn|mấy)
    (?:\ (?:ạ|à|vậy|v|z|thế|shop|sốp|ad|bạn|bn|b|em|e|chị|c|anh|ơi))*\W*$
  | (?:lấy|đặt|chốt|mua|order|ship|gửi|cho)\ (?:\w+\ )?(?:\d+|một|hai|cái|bộ|mẫu|màu|size|sz|hàng|đơn|về)
  | (?:muốn|cần)\ (?:mua|đặt|lấy|đổi|trả)
  | (?:size|sz)\ (?:\d+|x*[sml]) | \d+\ ?kg | ở\ đâu | bao\ lâu | khi\ nào | bao\ giờ\ (?:có|về)
  | chưa\ (?:nhận|thấy) | (?:do|can|could)\ (?:you|i) | i\ (?:want|need) | where\ (?:is|can|to)
"""
_NO_QUESTION = r"(?:đã|vừa|mới)\ (?:mua|đặt|nhận|lấy) | (?:không|ko|k|chả|chẳng)\ (?:\w+\ )?(?:gì|sao)"
_BETWEEN_FRIENDS = re.compile(r"\b(?:mày|tao|mầy|tụi bây)\b", re.IGNORECASE)
_FAMILY_NAMES = "nguyễn|trần|lê|phạm|hoàng|huỳnh|phan|vũ|võ|đặng|bùi|đỗ|ngô|dương|lý|trương|đinh"


def asks_for_something(text: str, tagged_names: Iterable[str] = ()) -> bool:
    if has_phone_number(text):
        return True
    text = whole = _LINK.sub(" ", normalize("NFC", text[:_LONGEST_READ]))
    for name in filter(None, tagged_names):
        text = text.replace(normalize("NFC", name), " ")
    rest = " ".join(_without_names(text.split()))
    names_a_friend = rest != " ".join(whole.split())
    if _pattern(_TO_THE_SHOP).search(rest):
        return not (names_a_friend and _BETWEEN_FRIENDS.search(rest))
    if names_a_friend or _BETWEEN_FRIENDS.search(rest):
        return False
    if "?" in rest and _WORD.search(rest):
        return True
    return bool(_pattern(_TO_ANYONE).search(rest)) and not _pattern(_NO_QUESTION).search(rest)


def _without_names(words: list[str]) -> list[str]:
    """A tag reads as a plain name: capitalised words that open the comment, or close it with a family name."""
    words = [word.lstrip("@") for word in words]
    opening = next((place for place, word in enumerate(words) if not _is_name_part(word)), len(words))
    if opening >= 2 and not _is_request(words[:opening]):
        words = words[opening:]
    closing = next((place for place, word in enumerate(reversed(words)) if not _is_name_part(word)), len(words))
    if closing >= 2 and _pattern(_FAMILY_NAMES).search(" ".join(words[-closing:])):
        words = words[:-closing]
    return words


def _is_name_part(word: str) -> bool:
    return word.istitle() and word.rstrip(",.!").isalpha()


def _is_request(words: list[str]) -> bool:
    """Some people capitalise every word. "Gia" alone is no sign of that: it is in many names."""
    return bool(_pattern(_TO_THE_SHOP).search(" ".join(word for word in words if word != "Gia")))


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    def with_bare_form(match: re.Match[str]) -> str:
        return f"[{match[0]}{fold(match[0])}]"

    tolerant = re.sub(r"[^\x00-\x7f]", with_bare_form, phrases)
    return re.compile(rf"(?<!\w)(?:{tolerant})(?!\w)", re.IGNORECASE | re.VERBOSE)
