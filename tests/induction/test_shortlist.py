import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgstore.induction.shortlist import _best


@given(st.integers(21, 30_000), st.integers(1, 20), st.sampled_from([0, 0.5, 0.9999]))
def test_the_best_of_a_view_of_any_length(size, count, barred):
    rng = np.random.default_rng(size)
    scores = np.where(rng.random(size) < barred, -np.inf, rng.normal(size=size)).astype(np.float32)
    best = _best(scores, count)
    assert len(set(best)) == count
    assert sorted(scores[best]) == sorted(scores)[-count:]
