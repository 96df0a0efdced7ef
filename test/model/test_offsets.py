import numpy as np

from ros2_skaa.model.vocabulary import offset_for


def test_loud_words_are_lowered_and_faint_ones_raised_only_so_far():
    sample = np.tile([9.0, 4.5, 3.0, -20.0, 0.0], (8, 1))
    loud, above, below, absent = (offset_for(vector, sample) for vector in 3 * np.eye(4))
    assert loud < above < 0 < below < absent <= 1
