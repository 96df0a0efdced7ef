"""The networks as they are rewritten, beside the makers' files as they are."""

import shutil
from itertools import islice

import numpy as np
import pytest

from ros2_skaa.camera.blazepose import LANDMARK_OUTPUTS, BlazeHand, BlazePose
from ros2_skaa.camera.network import CropNetwork, Interpreter
from ros2_skaa.camera.pose import Region
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.camera.threads import in_parallel
from ros2_skaa.camera.weights import LANDMARKS, weights_folder


@pytest.fixture(scope="module")
def altered(tmp_path_factory):
    """The same networks in files that are not the makers', of which no ranges are known."""
    folder = shutil.copytree(weights_folder(), tmp_path_factory.mktemp("pose") / "altered")
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes() + bytes(16))
    return folder


def test_an_unknown_file_runs_as_it_is(altered):
    crop = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    plain = Interpreter(str(altered / LANDMARKS))
    plain.allocate_tensors()
    plain.set_tensor(plain.get_input_details()[0]["index"], crop[None] / np.float32(255))
    plain.invoke()
    named = {output["name"]: output["index"] for output in plain.get_output_details()}
    ours = CropNetwork(altered / LANDMARKS, LANDMARK_OUTPUTS, 1).run(crop)
    for name, values in zip(LANDMARK_OUTPUTS, ours, strict=True):
        np.testing.assert_allclose(values, plain.get_tensor(named[name])[0], atol=0.01)


@pytest.mark.parametrize("clip", ["p1_stop_*_4m", "p2_greeting_*_1m", "p2_yes_*_4m"])
def test_eight_bits_find_nearly_the_same_body_and_hand(altered, shared_data, clip):
    (path,) = (shared_data / "signals").glob(f"{clip}.mp4")
    image = next(islice(read_video(path, 65), 35, None)).colour
    exact, rounded, view = BlazePose(altered), BlazePose(), Region(320, 240, 640)
    (region, score), (other, its_score) = (m.detect(image, view)[0] for m in (exact, rounded))
    assert abs(score - its_score) < 0.05
    assert np.hypot(region.x - other.x, region.y - other.y) < 0.02 * region.side

    pose, near = exact.estimate(image, region), rounded.estimate(image, region)
    gaps = np.linalg.norm(pose.shape - near.shape, axis=1)[pose.confidence > 0.5]
    assert 0 < np.median(gaps) < 0.03

    x, y = min(pose.knuckles.tolist(), key=lambda point: point[1])
    crop = Region(x, y, 0.11 * region.side)
    hand, its_like = BlazeHand(altered).estimate(image, crop), BlazeHand().estimate(image, crop)
    assert 0 < np.median(np.linalg.norm(hand.shape - its_like.shape, axis=1)) < 0.01


@pytest.mark.parametrize("count", range(6))
def test_work_in_parallel_keeps_its_order_and_its_errors(count):
    assert in_parallel(lambda n: n * n, range(count)) == [n * n for n in range(count)]
    for faulty in range(count):
        with pytest.raises(ZeroDivisionError):
            in_parallel(lambda n, faulty=faulty: 1 / (n - faulty), range(count))
