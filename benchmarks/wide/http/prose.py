"""Seeded text in the shape of Vietnamese: a few common syllables and thousands of rare ones."""

import csv
import io
import random
from collections.abc import Iterable
from itertools import accumulate, product

_ONSETS = ("b", "c", "ch", "d", "đ", "g", "h", "kh", "l", "m", "n", "ng", "nh", "ph", "r", "s", "t", "th", "tr", "v")
_VOWELS = "aàáảãạăắâầeèéêếiìíoòóôồơờuùúưừ"
_ENDINGS = ("", "c", "i", "m", "n", "ng", "nh", "t")
_ASKING = ("Shop có {} không ạ?", "{} giá bao nhiêu?", "Cho mình hỏi {} thế nào vậy?", "{} được không shop?")


class Prose:
    def __init__(self) -> None:
        self.random = random.Random(1)
        self._syllables = ["".join(parts) for parts in product(_ONSETS, _VOWELS, _ENDINGS)]
        self.random.shuffle(self._syllables)
        self._weights = list(accumulate(1 / (rank + 10) for rank in range(len(self._syllables))))

    def words(self, count: int) -> str:
        return " ".join(self.random.choices(self._syllables, cum_weights=self._weights, k=count))

    def question(self) -> str:
        return self.random.choice(_ASKING).format(self.words(self.random.randint(2, 6)))

    def text(self, sentences: int) -> str:
        """About 50 characters each."""
        return " ".join(f"{self.words(self.random.randint(6, 16)).capitalize()}." for _ in range(sentences))

    def chat(self, turns: int) -> list[dict[str, str]]:
        """It ends with the customer's question."""
        said = [pair for _ in range(turns) for pair in (("assistant", self.text(2)), ("user", self.question()))]
        return [{"role": role, "content": content} for role, content in said]

    def catalogue(self, rows: int) -> bytes:
        products = (
            (self.words(4), f"M{self.random.getrandbits(40):X}", self.random.randint(5, 900) * 1000, 9000, self.text(1))
            for _ in range(rows)
        )
        return table(("Tên sản phẩm", "Mã", "Giá", "Tồn kho", "Mô tả"), products)

    def faq(self, rows: int) -> bytes:
        return table(("Câu hỏi", "Trả lời"), ((self.question(), self.text(2)) for _ in range(rows)))


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows((header, *rows))
    return text.getvalue().encode()
