import numpy as np
import torch

from ros2_skaa.model.heads.cosine import contrastive_head
from ros2_skaa.model.offsets import offset_for


def test_the_linear_form_gives_the_heads_logits():
    torch.manual_seed(0)
    head, encoded, vector = contrastive_head(8, 6, 4), torch.randn(5, 8), torch.randn(1, 4)
    extended = torch.cat([vector[0] / vector.norm(), torch.ones(1)])
    torch.testing.assert_close(head.linear_form(encoded) @ extended, head(encoded, vector)[:, 0])


def test_loud_words_are_lowered_and_faint_ones_raised_only_so_far():
    sample = np.tile([9.0, 4.5, 3.0, -20.0, 0.0], (8, 1))
    loud, above, below, absent = (offset_for(vector, sample) for vector in 3 * np.eye(4))
    assert loud < above < 0 < below < absent <= 1
