import math

import pytest
import torch

from ros2_skaa.training.paper_losses import jensen_shannon_loss, keyframe_loss, mask_keyframes


def test_a_pair_from_one_class_is_no_negative():
    loss = jensen_shannon_loss(torch.zeros(2), torch.tensor([0, 50.0]), torch.tensor([True, False]))
    assert loss.item() == pytest.approx(2 * math.log(2))
    alone = jensen_shannon_loss(torch.zeros(1), torch.ones(1), torch.tensor([False]))
    assert alone.item() == pytest.approx(math.log(2))


def test_the_frames_of_most_motion_are_masked():
    joints = torch.tensor([1.0, 1, 1, 2, 5, 6, 6, 0]).reshape(1, 8, 1, 1)
    present = (joints[..., 0] > 0).float()  # losing the joint at the end is not motion
    masked, still_present = mask_keyframes(joints, present, 2)
    assert masked.flatten().tolist() == [1, 1, 1, 0, 0, 6, 6, 0]
    assert still_present.flatten().tolist() == [1, 1, 1, 0, 0, 1, 1, 0]


def test_the_keyframe_loss_is_a_hinge_on_the_drop():
    scores = torch.tensor([1.0, 2.0])
    assert keyframe_loss(scores, scores).item() == pytest.approx(0.1)
    assert keyframe_loss(scores, scores - 3).item() == 0
    assert keyframe_loss(scores, scores + 3).item() > 0.1
