import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.lexicon import Entry
from ros2_skaa.skeleton.layouts import BODY, BODY15
from ros2_skaa.skeleton.recording import Scene, Track
from ros2_skaa.stream.sampling import interpolate
from ros2_skaa.stream.state import DROP_LAGS, LYING_ON_THE_FLOOR, States, dropped_out

NECK = BODY15.index("neck")
LEGS = [index for index, name in enumerate(BODY15.joints) if name.endswith(("knee", "ankle"))]
FLOOR = Scene(floor=0.0)


def scripted(script, seed=1000, rate=15.0):
    """One to three seconds in the opening pose, and then the script. The floor is at z = 0."""
    track = scenes.perform(Entry((), (script,)), np.random.default_rng(seed), rate).track
    return Track(track.stamps, track.joints[:, BODY].astype(float))


def states_of(track, scene=None, states=None):
    states = states or States()
    frames = zip(track.stamps.tolist(), track.joints, strict=True)
    return [states.update(stamp, ["1"], pose[None], scene)[0] for stamp, pose in frames]


def changes(values):
    return [value for index, value in enumerate(values) if not index or value != values[index - 1]]


def actions_of(states):
    return [name for names in changes([list(state.actions) for state in states]) for name in names]


def without_legs(track):
    joints = track.joints.copy()
    joints[:, LEGS] = np.nan
    return Track(track.stamps, joints)


@pytest.mark.parametrize(
    ("start", "posture"),
    [
        ("stand", "standing"),
        ("stand, bend 75", "standing"),
        ("sit", "sitting"),
        ("crosslegged", "sitting"),
        ("squat", "crouching"),
        ("fours", "crouching"),
        ("lie", "lying"),
        ("prone", "lying"),
        ("curl", "lying"),
    ],
)
def test_posture_holds_from_the_first_half_second(start, posture):
    states = states_of(scripted(f"@{start}; hold 1, stay", rate=10.0))
    assert {(state.posture, state.locomotion) for state in states[5:]} == {(posture, "still")}
    assert states[5].on_floor == (posture == "lying")


@pytest.mark.parametrize(("start", "posture"), [("stand", "standing"), ("sit", "sitting")])
def test_without_legs_a_posture_is_never_wrong_and_the_floor_tells_it(start, posture):
    track = without_legs(scripted(f"@{start}; hold 1"))
    assert {state.posture for state in states_of(track)} <= {posture, "unknown"}
    assert states_of(track, FLOOR)[8].posture == posture


@pytest.mark.parametrize(
    ("script", "action"),
    [("walk x10", "walk"), ("walk x10, R high ~s14", "walk"), ("run x14", "run")],
)
def test_a_gait_opens_once_and_closes(script, action):
    states = states_of(scripted(f"{script}; hold 1"))
    assert actions_of(states).count(action) == 1
    assert sum(action in state.actions for state in states) > 2.5 * 15
    assert states[-1].locomotion == "still"


def test_walking_shows_without_legs():
    assert actions_of(states_of(without_legs(scripted("walk x10")))) == ["walk"]


@pytest.mark.parametrize("view", [lambda track: track, without_legs])
@pytest.mark.parametrize("velocity", [(0.8, 0, 0), (-0.8, 0, 0), (0, 1.2, 0)])
def test_a_body_that_moves_with_no_gait_has_a_speed_but_does_not_walk(velocity, view):
    track = view(scripted("R high ~s14 x4"))
    carried = track.joints + track.stamps[:, None, None] * np.array(velocity)
    states = states_of(Track(track.stamps, carried))
    assert not actions_of(states)
    assert states[8].speed == pytest.approx(np.linalg.norm(velocity), abs=0.05)


@pytest.mark.parametrize("rate", [7.0, 15.0, 24.0])
def test_the_rate_changes_no_answer(rate):
    fast = scripted("walk x6; hold 1; sit; hold 1; stand; hold 1; fall forward; hold 2", rate=60.0)
    stamps = np.arange(0, fast.stamps[-1], 1 / rate)
    slow = Track(stamps + 1.7e9, interpolate(fast.stamps, fast.joints, stamps))
    expected, found = states_of(fast), states_of(slow)
    assert actions_of(found) == actions_of(expected) == ["walk", LYING_ON_THE_FLOOR]
    beside = [expected[index] for index in fast.stamps.searchsorted(stamps - 1e-6)]
    assert np.mean([a[:2] == b[:2] for a, b in zip(found, beside, strict=True)]) > 0.96


@pytest.mark.parametrize("seed", range(3))
def test_where_someone_is_and_which_way_they_face_changes_nothing(seed):
    rng, track = np.random.default_rng(seed), scripted("walk x4; sit; hold 1", seed)
    turn = Rotation.from_euler("z", rng.uniform(-3, 3)).as_matrix()
    moved = Track(track.stamps, track.joints @ turn + rng.uniform(-1e4, 1e4, 3))
    for here, there in zip(states_of(track), states_of(moved), strict=True):
        assert here[:2] == there[:2]
        assert here[2:4] == pytest.approx(there[2:4], abs=1e-3)


def test_each_of_a_crowd_is_judged_as_if_alone_even_when_seen_on_alternate_frames():
    tracks = {name: scripted(f"@{name}; hold 2", rate=20.0) for name in ("stand", "sit", "lie")}
    states, last = States(), {}
    for frame in range(30):
        names = list(tracks)[:: -1 if frame % 3 else 1]
        names = [name for name in names if name != "lie" or frame % 2]
        poses = np.array([tracks[name].joints[frame] for name in names])
        last |= zip(names, states.update(frame / 20, names, poses, FLOOR), strict=True)
    assert [last[name].posture for name in tracks] == ["standing", "sitting", "lying"]


def test_the_floor_is_found_from_feet_and_serves_the_next_person():
    standing, states = scripted("hold 1"), States()
    last = states_of(Track(standing.stamps, standing.joints - (0, 0, 1.3)), states=states)[-1]
    assert last.floor == pytest.approx(-1.3, abs=0.03)
    assert last.height == pytest.approx(standing.joints[-1, 0, 2], abs=0.03)
    states.forget("1")
    bed = scripted("@bed; hold 1")
    later = states_of(Track(bed.stamps + 60, bed.joints - (0, 0, 1.3)), states=states)
    assert later[-1].posture == "lying"
    assert not actions_of(later)


def test_a_bed_is_not_the_floor_where_the_height_can_be_told():
    bed = scripted("@bed; hold 1")
    assert not actions_of(states_of(bed, FLOOR))
    assert not actions_of(states_of(scripted("sit; bed; hold 2")))
    in_doubt = states_of(bed)
    assert in_doubt[-1].on_floor
    assert in_doubt[-1].height is None


def test_the_alarm_lasts_until_they_get_up():
    states = states_of(scripted("fall backward; hold 3; stand; hold 1"))
    assert actions_of(states).count(LYING_ON_THE_FLOOR) == 1
    assert sum(state.on_floor for state in states) > 1.5 * 15
    assert (states[-1].posture, states[-1].on_floor) == ("standing", False)


def test_a_fallen_trunk_that_the_pose_model_sets_upright_still_lies():
    track = scripted("fall backward; hold 5")
    landed = int(np.argmax(track.joints[:, NECK, 2] < 0.3))
    joints = track.joints.copy()
    joints[landed:] = without_legs(track).joints[0] - (0, 0, track.joints[0, NECK, 2] - 0.15)
    assert states_of(Track(track.stamps, joints))[-1].on_floor


@pytest.mark.parametrize(
    ("script", "edge", "fell"),
    [
        ("fall forward", 0.6, True),
        ("fall backward", 0.6, True),
        ("fall sideways", 0.6, True),
        ("sit", 1.2, False),
        ("sit !", 1.2, False),
        ("bend 72, crouch 22, R floor f8", 1.0, False),
        ("squat", 1.0, False),
    ],
)
def test_of_those_who_sink_out_of_the_picture_only_the_falling_fell(script, edge, fell):
    track = scripted(script, rate=30.0)
    lost = np.flatnonzero(track.joints[:, NECK, 2] < edge)[0]
    stamps, joints = track.stamps[:lost], track.joints[:lost]
    joints = np.where(joints[..., 2:] < edge, np.nan, joints)
    poses = interpolate(stamps, joints, stamps[-1] - np.array(DROP_LAGS))
    assert dropped_out(poses, stamps[-1], None) == fell
    assert not dropped_out(poses, 0.0, None)


@pytest.mark.parametrize("seed", range(3))
def test_any_joints_give_finite_answers(seed):
    rng = np.random.default_rng(seed)
    joints = rng.normal(0, 10.0 ** (seed - 1), (60, 15, 3))
    joints[rng.random((60, 15)) < rng.random((60, 1))] = np.nan
    joints[20:25] = 1.0
    for state in states_of(Track(np.cumsum(rng.uniform(0.001, 0.4, 60)), joints)):
        numbers = [state.speed, state.height, state.floor, *state.chances.values()]
        assert np.isfinite([number for number in numbers if number is not None]).all()
