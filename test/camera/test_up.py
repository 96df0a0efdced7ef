from dataclasses import replace

import numpy as np
import pytest

from ros2_skaa.camera.floor import find_floor
from ros2_skaa.camera.placement import Locator
from ros2_skaa.errors import InputError


def lean(joints):
    """Degrees between up and the way from the pelvis to the neck."""
    spine = joints[1] - joints[0]
    return np.degrees(np.arccos(spine[2] / np.linalg.norm(spine)))


def watch(world, scenes, start=0.0, rate=10, **options):
    return [
        world.camera.see(world.capture(start + number / rate, people, **options))
        for number, people in enumerate(scenes)
    ]


@pytest.mark.parametrize(
    "options",
    [{}, {"with_floor": False}, {"with_depth": False}],
    ids=["floor", "no floor", "video"],
)
@pytest.mark.parametrize(("pitch", "height"), [(0, 1.2), (45, 3.2), (-20, 0.3)])
def test_a_tilted_camera_gives_upright_people_at_once(world, pitch, height, options):
    world.aim(pitch, height=height)
    (frame,) = watch(world, [[world.person(x=2.6 if pitch >= 0 else 3.6)]], **options)
    assert lean(frame.people["1"]) < 8  # seen from above, the chest hides the hips


@pytest.mark.parametrize("with_depth", [True, False])
@pytest.mark.parametrize("heading", [0, 90, 180])
@pytest.mark.parametrize("pitch", [20, 60])
def test_up_does_not_follow_a_fall(world, pitch, heading, with_depth):
    world.aim(pitch, height=1.8 if pitch == 20 else 4.5)
    angles = [0] * 4 + list(range(0, 90, 6)) + [90] * 40
    scenes = [[world.person(x=2.8 + (heading == 180), toppled=a, heading=heading)] for a in angles]
    frames = watch(world, scenes, with_depth=with_depth)
    assert {name for frame in frames for name in frame.people} == {"1"}
    assert lean(frames[-1].people["1"]) == pytest.approx(90, abs=10)
    assert int(world.camera.leveller.describe().split()[-3]) == pytest.approx(pitch, abs=3)


@pytest.mark.parametrize("with_depth", [True, False])
@pytest.mark.parametrize("heading", [0, 90, 180])
def test_someone_who_lies_from_the_start_is_not_stood_up(world, heading, with_depth):
    world.aim(45, height=3)
    lying = world.person(x=2.6 + (heading == 180), toppled=90, heading=heading)
    frames = watch(world, [[lying]] * 12, with_depth=with_depth)
    assert (
        lean(frames[-1].people["1"]) > 44
    )  # without depth, nothing says that the camera is tilted
    assert world.camera.leveller.describe().startswith("floor" if with_depth else "assumed level")


def test_a_large_correction_renames_people_and_does_not_move_them(world):
    world.aim(40, height=3)
    seated = world.person()
    seated[[10, 13]] += (-0.4, 0, 0.4)
    frames = watch(world, [[seated]] * 5 + [[world.person()]] * 12, with_depth=False)
    assert [*frames[0].people, *frames[-1].people] == ["1", "1-1"]
    assert lean(frames[-1].people["1-1"]) < 3
    for name in ("1", "1-1"):
        heads = [frame.people[name][2] for frame in frames if name in frame.people]
        assert np.linalg.norm(np.diff(heads, axis=0), axis=1).max() < 0.02


def test_someone_walking_corrects_a_camera_that_was_moved(world):
    watch(world, [[world.person()]] * 10, with_depth=False)
    world.aim(40, height=3)
    walk = [[world.person(y=y)] for y in np.linspace(-1, 1, 25)]
    (joints,) = watch(world, walk, start=5, with_depth=False)[-1].people.values()
    assert lean(joints) < 3


def test_a_wall_is_not_the_floor_to_a_low_camera_that_sees_no_legs(world):
    world.aim(-30, height=0.3)
    (frame,) = watch(world, [[world.person(x=3.6)]])
    assert lean(frame.people["1"]) < 5


def test_a_noisy_floor_is_found(world):
    world.aim(30, height=1.5)
    capture = world.capture(0, [world.person()])
    noise = np.random.default_rng(0).normal(size=capture.depth.shape) * 0.002 * capture.depth**2
    floor = find_floor(replace(capture, depth=capture.depth + noise))
    np.testing.assert_allclose(floor.normal, [-0.5, 0, 0.866], atol=0.03)
    assert floor.distance == pytest.approx(1.5, abs=0.05)


def test_a_sofa_is_not_taken_for_the_floor(rgbd):
    floors = filter(None, map(find_floor, rgbd))
    assert [floor for floor in floors if floor.normal[2] < 0.98] == []


def test_a_mounting_places_the_camera_and_joins_a_fixed_frame(world):
    world.aim(pitch=45, yaw=90, height=2)
    mounted = Locator(mount=[0, 0, 2, 0, 45, 90]).locate("optical", 0)
    np.testing.assert_allclose(mounted.apply(np.array([0, 0, 2**1.5])), [0, 2, 0], atol=1e-9)
    assert mounted.frame_id == "base_link"

    def lookup(target, source, stamp):
        assert (target, source, stamp) == ("odom", "base_link", 7)
        return np.eye(4) + np.eye(4, k=3)

    driven = Locator("odom", lookup, [0, 0, 2, 0, 45, 90]).locate("optical", 7)
    np.testing.assert_allclose(driven.apply(np.array([0, 0, 2**1.5])), [1, 2, 0], atol=1e-9)
    with pytest.raises(InputError, match="roll, pitch and yaw"):
        Locator(mount=[0, 45, 0])
