import numpy as np
import pytest

from brain.knowledge.vector_search import compact


def cosine(one, other):
    return float(one @ other / np.linalg.norm(one) / np.linalg.norm(other))


@pytest.mark.parametrize(("size", "kept"), [(384, 384), (1536, 768), (3072, 768)])
def test_a_kept_vector_is_short_and_as_near_to_others_as_before(size, kept):
    chooser, errors = np.random.default_rng(1), []
    for likeness in np.linspace(0, 3, 100):
        one, noise = chooser.normal(size=(2, size)).astype(np.float32) / size**0.5
        pair = one, likeness * one + noise
        short = [np.frombuffer(compact(vector), "<f2").astype(float) for vector in pair]
        assert len(short[0]) == kept
        errors.append(abs(cosine(*short) - cosine(*pair)))
    assert np.mean(errors) < 0.02 and max(errors) < 0.1
