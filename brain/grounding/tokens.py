"""A text as the catalogue's kind of words, each with its place, and the plain words that stand around names."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from brain.catalogue.product_words import tokens_of, words_of
from brain.text.phrases import Word
from config.lexicons import lexicon

_CHUNK = re.compile(r"[^\W_]+(?:(?<=\d)[.,]\d{1,3}(?!\d)[^\W_]*)?(?:['’][a-z]+|(?<=\d)[\"”])?|×")
_LISTS = {
    "grammar": "dạ vâng ạ nhé nha ơi chị anh em bạn mình shop bên của cho có không chưa là thì mà và với hoặc hay được "
    "đang đã sẽ vẫn còn hết hàng giá đơn mua bán lấy đặt tặng kèm giảm sale ship phí tổng tiền này đó rồi thêm từ đến "
    "trong trên dưới khi nếu để chỉ cũng rất hơn nhất mã giao sẵn mỗi cả các những một khác hiện tại nhiêu bao "
    "ngày tháng dùng gốc x ko k "
    "a the is are it its in of for and or to at on with we you i free off only one stock price total",
    "address": "mẹ bé bố ba cô chú bác chị anh bạn",
    "time": "giây phút giờ tiếng tuần năm tuổi lần người days weeks months years",
    "label": "size sz cỡ màu số tone vị mùi hương bản colour color shade",
    "classifier": "mẫu loại dòng em con",
    "smaller": "nhỏ bé small smaller",
    "bigger": "to lớn bự big bigger large larger",
    "other": "khác other others",
}


@cache
def _listed(name: str) -> frozenset[Word]:
    packs = [*lexicon("shopping", "vi")["pack"], *lexicon("shopping", "en")["pack"], "c", "sp", "món", "tube", "jar"]
    return frozenset(word for one in (packs if name == "pack" else _LISTS[name].split()) for word in words_of([one]))


class Token(NamedTuple):
    word: Word
    start: int
    end: int


def _tokens(text: str) -> Iterator[Token]:
    last: Token | None = None
    for chunk in _CHUNK.finditer(text):
        for typed in tokens_of(chunk[0]) or ["x"]:
            is_unit = last and chunk.start() - last.end <= 1 and last.word.plain[0].isdigit() and typed != "in"
            if last and is_unit and len(joined := words_of([last.word.plain, typed])) == 1:
                last = Token(joined[0], last.start, chunk.end())
                continue
            if last:
                yield last
            last = Token(words_of([typed])[0], *chunk.span())
    if last:
        yield last


class TokenReader:
    def __init__(self, text: str, is_exact: bool) -> None:
        """With `is_exact`, the text leaves out no diacritics."""
        self._text, self._is_exact = text, is_exact
        self._tokens = list(_tokens(text))

    def _is(self, at: int, *names: str) -> bool:
        if not 0 <= at < len(self._tokens):
            return False
        word = self._tokens[at].word
        is_loose = not (self._is_exact or word.marks)
        return any(word in (some := _listed(name)) or (is_loose and any(map(word.may_be, some))) for name in names)

    def _gap(self, at: int) -> str:
        """What stands between a token and the one before it."""
        return self._text[self._tokens[at - 1].end : self._tokens[at].start] if 0 < at < len(self._tokens) else "."

    def _follows(self, at: int, *names: str) -> bool:
        return self._is(at - 1, *names) and not self._gap(at).strip()

    def _before(self, at: int) -> str:
        return self._text[max(0, self._tokens[at].start - 40) : self._tokens[at].start]

    def _word(self, at: int) -> str:
        return self._tokens[at].word.plain if 0 <= at < len(self._tokens) else ""
