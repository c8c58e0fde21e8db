import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from config.folding import align_for_folding, fold, fold_label

seeded = settings(derandomize=True, max_examples=200, deadline=None)
texts = st.text("aăâđêôơưyÁẶẪĐỆỐỢỰỹİ\u0301\u0323 k1%_.,(한が") | st.text(max_size=20)


def test_folding_keeps_other_scripts():
    assert fold("ĐỔI Trả, ướt 한국 ไม่") == "doi tra, uot 한국 ไม่"


def test_a_label_loses_its_punctuation_but_for_the_percent_sign():
    assert fold_label("  Giảm_giá (%):\nĐỢT 2") == "giam gia % dot 2"


@seeded
@given(texts)
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)
    assert fold_label(fold_label(text)) == fold_label(text)


@seeded
@given(texts)
def test_a_label_is_the_same_composed_or_decomposed(text):
    assert fold_label(unicodedata.normalize("NFD", text)) == fold_label(unicodedata.normalize("NFC", text))


@seeded
@given(texts)
def test_aligned_text_folds_letter_for_letter(text):
    aligned = align_for_folding(text)
    assert len(fold(aligned)) == len(aligned)
