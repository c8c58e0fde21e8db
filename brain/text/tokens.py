"""Token counts for budgets, without any model's tokenizer."""


def count_tokens(text: str) -> int:
    """An estimate. Counting bytes charges for accents; counting words, for short syllables typed without them."""
    words = text.count(" ") + text.count("\n") + 1 if text else 0
    return max((len(text.encode(errors="replace")) + 3) // 4, (words * 5 + 3) // 4)
