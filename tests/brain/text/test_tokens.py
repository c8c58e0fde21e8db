from brain.text.tokens import count_tokens


def test_vietnamese_costs_more_than_a_token_a_syllable_with_or_without_accents():
    assert count_tokens("") == 0
    assert 9 < count_tokens("ao nay con size M mau do ko a") < 16
    assert 9 < count_tokens("áo này còn size M màu đỏ không ạ") < 16
