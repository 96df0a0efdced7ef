"""The anticipation node under what goes wrong in the field."""

import json
import shutil
import time
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scripted import RELEASED
from streams import act

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.model.folder import BACKGROUND, digest
from ros2_skaa.skeleton.recording import Frame

ERROR = b"\x02"


def changed(frame, change):
    return replace(frame, people={name: change(pose) for name, pose in frame.people.items()})


def clock_publisher(robot):
    from rosgraph_msgs.msg import Clock

    publisher = robot.node.create_publisher(Clock, "/clock", 1)

    def publish(seconds):
        message = Clock()
        message.clock.sec, message.clock.nanosec = int(seconds), int(seconds % 1 * 1e9)
        publisher.publish(message)

    return publish


@pytest.mark.parametrize(
    ("source", "reliable_input"),
    [("best effort", True), ("best effort", False), ("reliable", False)],
)
def test_any_source_and_a_default_subscriber_connect(
    robot, anticipation, eager, frames, source, reliable_input
):
    from rclpy.qos import qos_profile_sensor_data
    from visualization_msgs.msg import MarkerArray

    qos = qos_profile_sensor_data if source == "best effort" else 10
    node = anticipation(**eager, source_qos=qos, reliable_input=reliable_input)
    drawings = robot.listen(MarkerArray, "markers", 10)
    nanoseconds = iter(range(1, 10**9, 1_000_003))

    def send():
        header = messages.header_at(1_800_000_000, "odom")
        header.stamp.nanosec = next(nanoseconds)
        no_left_wrist = np.where(np.arange(15)[:, None] == 5, np.nan, frames[0].people["7"])
        message = messages.frame_to_message(Frame(0, {"7": no_left_wrist}), header)
        node.publisher.publish(messages.encode(message))

    robot.wait_until(lambda: node.live and drawings and len(drawings[-1].markers) == 3, send)
    header = node.live[-1].header
    # Finer than a float's seconds can hold.
    assert (header.stamp.sec, header.stamp.nanosec % 1_000_003) == (1_800_000_000, 1)
    _, bones, label = drawings[-1].markers
    assert (header.frame_id, bones.header.frame_id) == ("odom", "odom")
    assert len(bones.points) == 2 * 13
    assert label.text.startswith("7: ") and 0 < label.scale.x < label.scale.z


@pytest.mark.parametrize("use_sim_time", [False, True])
def test_silence_closes_events_and_names_the_topic(
    robot, anticipation, eager, frames, use_sim_time
):
    node = anticipation(**eager, stale_timeout=0.5, use_sim_time=use_sim_time)
    robot.wait_until(lambda: node.outputs and f"{robot.namespace}/skeletons" in node.process.output)
    assert not node.live

    node.play(frames)
    # A frozen camera, which repeats its last frame, is as blind as a silent one.
    robot.wait_until(lambda: node.outputs[-1].input_state == "stale", lambda: node.send(frames[-1]))
    count = len(node.outputs)
    robot.wait_until(lambda: len(node.outputs) > count, lambda: node.send(frames[-1]))
    assert [(m.input_state, m.people) for m in node.outputs[-2:]] == [("stale", [])] * 2
    assert [(e.id, e.kind, e.reason) for e in node.events] == [
        (1, "started", ""),
        (1, "cancelled", "stale"),
    ]
    assert node.status().level == ERROR and "stale" in node.status().message

    node.play(frames)
    robot.wait_until(lambda: len(node.events) > 2)
    assert (node.events[2].id, node.events[2].kind) == (2, "started")


def test_a_slow_simulation_is_not_silence(robot, anticipation, frames):
    node = anticipation(stale_timeout=1, use_sim_time=True)
    set_clock, start = clock_publisher(robot), time.monotonic()

    def run_for(seconds):
        end = time.monotonic() + seconds
        robot.wait_until(
            lambda: time.monotonic() > end, lambda: set_clock(1 + (time.monotonic() - start) / 100)
        )

    run_for(0.5)
    node.play(frames[:5])
    run_for(2)
    assert node.outputs[-1].input_state == "live"


@pytest.mark.parametrize("use_sim_time", [False, True])
def test_each_lap_of_a_bag_gives_the_same(robot, anticipation, eager, frames, use_sim_time):
    node = anticipation(**eager, use_sim_time=use_sim_time)
    set_clock = clock_publisher(robot)
    for start in [*range(0, len(frames), 10)] * 3:
        set_clock(frames[start].stamp)
        node.play(frames[start : start + 10])
    assert node.process.interrupt() == 0
    robot.wait_until(lambda: len(node.events) >= 6 and node.outputs[-1].input_state == "stale")
    events = [(e.kind, e.action, messages.stamp_of(e.header)) for e in node.events]
    assert events == events[:2] * 3
    assert node.live == node.live[: len(frames)] * 3


def test_bad_frames_are_named_and_survived(robot, anticipation, eager, frames):
    node = anticipation(model=eager["model"])
    node.play(frames[:10])
    node.send(frames[5])
    node.send(changed(frames[10], lambda pose: pose * 1000))
    robot.wait_until(lambda: "millimetres" in node.status().message)
    assert "late or repeated" in node.status().message
    node.send(changed(frames[10], lambda pose: pose[:14]))
    robot.wait_until(lambda: "15 joints" in node.status().message)
    assert len(node.live) == 10

    node.play(
        [
            changed(frames[10], lambda pose: pose * np.nan),
            changed(frames[11], lambda pose: pose + np.inf),
            changed(frames[12], lambda pose: pose[:0]),
            *frames[13:20],
        ]
    )
    assert [len(message.people) for message in node.live[10:14]] == [0, 0, 0, 1]
    assert np.isfinite(node.live[-1].people[0].scores).all()

    # Trackers write a lost joint as 0,0,0, or give it no confidence.
    pose, legs = (
        frames[20].people["7"] + np.float32([2, 0, 0]),
        np.isin(range(15), [10, 11, 13, 14]),
    )
    poses = {"missing": np.where(legs[:, None], np.nan, pose), "unsure": pose + legs[:, None]}
    poses["zero"] = np.where(legs[:, None], 0, pose)
    node.play([Frame(f.stamp, poses, {"unsure": 1.0 - legs}) for f in frames[20:40]])
    missing, *others = node.live[-1].people
    assert [person.scores for person in others] == [pytest.approx(missing.scores, abs=1e-6)] * 2

    # Walking up the z axis, which nobody who lies on the floor can do.
    for frame in act("walk", "sit down", 2.0, "stand up", rate=15).frames("8"):
        node.send(Frame(frame.stamp, {"8": frame.people["8"][:, [1, 2, 0]]}))
    robot.wait_until(lambda: "y up" in node.people[-1].cause)
    robot.wait_until(lambda: node.people[-1].cause in node.status().message)
    assert node.status().level == ERROR


def test_two_publishers_may_share_the_topic_but_not_an_id(robot, anticipation, eager, frames):
    from ros2_skaa.msg import SkeletonArray

    node = anticipation(**eager)
    rival = robot.node.create_publisher(SkeletonArray, "skeletons", 2000)
    robot.wait_until(rival.get_subscription_count)

    def take_turns(frame, rivals_id):
        node.send(frame)
        time.sleep(0.01)
        other = Frame(frame.stamp + 0.01, {rivals_id: frame.people["7"] + np.array([0, 2, 0])})
        rival.publish(messages.encode(messages.frame_to_message(other)))
        time.sleep(0.01)

    upcoming = iter(frames * 100)
    robot.wait_until(lambda: len(node.events) == 2, lambda: take_turns(next(upcoming), "8"))
    assert {event.person for event in node.events} == {"7", "8"}
    assert "two publishers" not in node.process.output and node.figure("frames lost") == "0"
    robot.wait_until(
        lambda: "both use the person id '7'" in node.status().message,
        lambda: take_turns(next(upcoming), "7"),
    )
    assert node.status().level == ERROR


@pytest.mark.parametrize(("publishers", "apart"), [(2, 2.0), (1, 2.0), (2, 0.0)])
def test_without_sequence_numbers_rivals_show_by_their_jumps(workspace, frames, publishers, apart):
    from ros2_skaa.ros.receiving import _Publishers

    senders = _Publishers(SimpleNamespace(count_publishers=lambda _: publishers), "/skeletons")
    are_rivals = publishers > 1 and apart
    with pytest.raises(InputError, match="two publishers") if are_rivals else nullcontext():
        for turn, frame in enumerate(frames[:10]):
            assert senders.count_in(None) == 0
            senders.check(Frame(frame.stamp, {"7": frame.people["7"] + turn % 2 * apart}))


def test_frames_lost_from_the_queue_are_counted(robot, anticipation, eager, frames):
    node = anticipation(**eager, queue_size=1)
    node.play(frames[:1])
    for frame in frames[1:]:
        node.send(frame)
    robot.wait_until(
        lambda: int(node.figure("frames used")) + int(node.figure("frames lost")) == 150
    )
    assert int(node.figure("frames lost")) > 0 and "frames were lost" in node.process.output


def test_a_topic_that_cannot_match_is_named(robot, eager):
    from ros2_skaa.msg import PersonArray, SkeletonArray
    from std_msgs.msg import String

    people = robot.listen(PersonArray, "people")
    robot.node.create_publisher(SkeletonArray, "/a_bag/skeletons", 1)
    robot.start("anticipation", **eager, stale_timeout=0.1)
    robot.wait_until(lambda: people and "skeletons on /a_bag/skeletons" in people[-1].cause)
    robot.node.create_publisher(String, "skeletons", 1)
    robot.wait_until(lambda: "it carries std_msgs/msg/String" in people[-1].cause)


def test_a_refused_list_leaves_the_old_one_and_a_new_one_closes_events(
    robot, anticipation, eager, frames
):
    from ros2_skaa.msg import ActionDefinition
    from ros2_skaa.srv import SetActions

    node = anticipation(**eager)
    node.play(frames[:20])
    version = node.live[-1].actions_version
    for names, cause in [
        (["wave", "wave"], "duplicate"),
        (["idle"], "always reported"),
        ([""], "empty"),
        (["x" * 5000], "too long"),
    ]:
        actions = [ActionDefinition(name=name) for name in names]
        answer = robot.call(SetActions, "set_actions", actions=actions)
        assert (answer.success, answer.actions_version) == (False, version)
        assert cause in answer.message

    assert robot.call(SetActions, "set_actions", actions=[]).success
    node.play(frames[20:25])
    robot.wait_until(lambda: len(node.events) == 2)
    assert node.events[1].reason == "list changed"
    assert len(node.live[-1].people[0].scores) == 0


def test_a_taught_action_survives_a_restart(robot, anticipation, frames, tmp_path):
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from ros2_skaa.msg import ActionList
    from ros2_skaa.srv import TeachAction

    (folder := tmp_path / "site").mkdir()
    (folder / "actions.yaml").write_text("- wave\n")
    node = anticipation(model=RELEASED, actions=folder / "actions.yaml")
    assert "nobody" in robot.call(TeachAction, "teach_action", name="halt").message
    node.play(frames[:100])
    assert not robot.call(TeachAction, "teach_action", name="halt", person="8").success
    assert robot.call(TeachAction, "teach_action", name="../halt").success
    assert [file.parent.parent for file in tmp_path.rglob("*.safetensors")] == [folder]
    assert node.process.interrupt() == 0

    robot.start("anticipation", model=RELEASED, actions=folder / "actions.yaml")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    lists = robot.listen(ActionList, "actions", latched)
    robot.wait_until(lambda: lists)
    assert [action.name for action in lists[0].actions] == ["wave", "../halt"]
    assert lists[0].actions[1].origin == "taught" and lists[0].model_hash


def test_with_no_file_examples_add_up_and_outlast_another_list(robot, anticipation, eager, frames):
    from ros2_skaa.msg import ActionDefinition
    from ros2_skaa.srv import SetActions, TeachAction

    node = anticipation(model=eager["model"])
    node.play(frames[:100])
    first = robot.call(TeachAction, "teach_action", name="halt")
    assert first.success and "1 in all" in first.message and "not saved" in first.warnings[-1]
    for name in ("wave", "halt"):
        assert robot.call(SetActions, "set_actions", actions=[ActionDefinition(name=name)]).success
    node.play(frames[100:110])
    assert "2 in all" in robot.call(TeachAction, "teach_action", name="halt").message


def test_an_event_can_be_disowned_after_its_person_has_left(robot, anticipation, tmp_path):
    from ros2_skaa.srv import TeachCounterExample

    def disown():
        return robot.call(TeachCounterExample, "teach_counter_example", name="wave")

    def events_of(action):
        count, since = len(node.events), len(node.live)
        frames = [replace(f, stamp=f.stamp + since) for f in act(action, seed=1, rate=15).frames()]
        node.play([*frames, Frame(frames[-1].stamp + 1, {})])
        return [event.action for event in node.events[count:] if event.kind == "started"]

    pytest.importorskip("torch")
    from backgrounds import model

    folder, background = shutil.copytree(RELEASED, tmp_path / "model"), model().files[BACKGROUND]
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"][BACKGROUND] = digest(background)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / BACKGROUND).write_bytes(background)
    (tmp_path / "actions.yaml").write_text("sit down:\nwave: {threshold: 0.6}")
    node = anticipation(model=folder, actions=tmp_path / "actions.yaml")
    assert "has had no event" in disown().message
    assert events_of("signal for help") == ["wave"]
    assert "counter-examples: 1" in disown().message
    assert (events_of("signal for help"), events_of("wave")) == ([], ["wave"])


def test_a_fast_clock_does_not_starve_four_people(robot, anticipation, frames):
    node = anticipation(use_sim_time=True, reliable_input=False, queue_size=30)
    set_clock, start = clock_publisher(robot), time.monotonic()
    for frame in frames:
        while (now := time.monotonic() - start) < frame.stamp - frames[0].stamp:
            set_clock(now)
            time.sleep(0.001)
        node.send(Frame(frame.stamp, dict.fromkeys("abcd", frame.people["7"])))
    robot.wait_until(
        lambda: node.live and messages.stamp_of(node.live[-1].header) > frame.stamp - 0.1
    )
    # A lag that grew past the queue's one second would have lost frames.
    assert len(node.live) > len(frames) - 5
    assert len(node.live[-1].people) == 4
