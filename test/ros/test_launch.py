"""Playing a file: through the executables, and through `ros2 launch` where there is one."""

import importlib.util
import shutil
import signal
import time

import pytest

from ros2_skaa.formats.messages import stamp_of
from ros2_skaa.formats.recordings import write_recording

needs_launch = pytest.mark.skipif(
    not (importlib.util.find_spec("launch_ros") and shutil.which("ros2")), reason="no ros2 launch"
)
LAUNCH = ["ros2", "launch", "ros2_skaa", "anticipate.launch.py"]


@pytest.fixture
def recording(frames, tmp_path):
    write_recording(path := tmp_path / "a take.csv", frames[:45])
    return path


def test_the_monitor_shows_a_looping_file_and_all_stop_on_ctrl_c(robot, eager, recording):
    monitor = robot.start("monitor")
    node = robot.start("anticipation", **eager)
    player = robot.start("player", input=recording, loop=True, speed=3)
    robot.wait_until(lambda: monitor.output.count("person 7  STARTED wave") >= 2)
    assert "person 7  wave (" in monitor.output
    for process in (player, node, monitor):
        assert process.interrupt() == 0
        assert "Traceback" not in process.output


def test_a_recordings_end_is_no_error(robot, anticipation, eager, recording):
    node = anticipation(**eager, stale_timeout=1)
    assert robot.start("player", input=recording, speed=10).wait() == 0
    robot.wait_until(lambda: node.people and node.people[-1].cause == "the recording has ended")
    assert node.process.interrupt() == 0
    assert len(node.live) == 45 and "ERROR" not in node.process.output


def test_the_monitor_ends_quietly_when_its_reader_has_had_enough(robot, eager, recording):
    monitor = robot.workspace.prefix / "lib/ros2_skaa/monitor"
    pipeline = f"'{monitor}' --ros-args -r __ns:={robot.namespace} | head -n 1"
    reader = robot.run(["bash", "-o", "pipefail", "-c", pipeline])
    robot.start("anticipation", **eager)
    robot.start("player", input=recording, loop=True, speed=3)
    robot.wait_until(lambda: reader.popen.poll() is not None)
    assert reader.wait() == 0
    assert "person 7" in reader.output
    assert "BrokenPipe" not in reader.output


def test_a_node_that_stalls_for_seconds_loses_no_frame(robot, anticipation, frames, tmp_path):
    from ros2_skaa.msg import SkeletonArray

    write_recording(recording := tmp_path / "laps.mcap", frames * 6)
    node, sent = anticipation(), robot.listen(SkeletonArray, "skeletons")
    robot.start("player", input=recording, speed=20, subscribers=2)
    robot.wait_until(lambda: sent)
    node.process.popen.send_signal(signal.SIGSTOP)
    time.sleep(4)
    node.process.popen.send_signal(signal.SIGCONT)
    robot.wait_until(lambda: len(node.live) == 6 * len(frames))


@needs_launch
def test_launch_plays_every_frame_of_a_file(robot, eager, frames, recording):
    from ros2_skaa.msg import PredictionArray

    received = robot.listen(PredictionArray, "predictions")
    given = {"source": "file", "input": recording, "namespace": robot.namespace, **eager}
    launch = robot.run([*LAUNCH, *(f"{name}:={value}" for name, value in given.items())])
    robot.wait_until(lambda: launch.popen.poll() is not None)
    robot.wait_until(lambda: received and received[-1].input_state == "stale")
    last = [message for message in received if message.people][-1]
    assert stamp_of(last.header) == pytest.approx(frames[44].stamp)
    assert last.people[0].label == "wave"
    assert launch.wait() == 0 and "ERROR" not in launch.output
    assert launch.output.count("process has finished cleanly") == 2


@needs_launch
def test_launch_listens_on_another_topic(robot):
    from ros2_skaa.msg import ActionList

    from ros2_skaa.ros.client import LATCHED

    given = ["source:=topic", "input:=bodies", "threshold:=0.875", f"namespace:={robot.namespace}"]
    launch, lists = robot.run([*LAUNCH, *given]), robot.listen(ActionList, "actions", LATCHED)
    robot.wait_until(lambda: lists and f"listening on {robot.namespace}/bodies" in launch.output)
    assert lists[0].actions[0].threshold == 0.875
    assert launch.interrupt() == 0


@needs_launch
def test_launch_refuses_a_mistyped_argument(robot):
    launch = robot.run([*LAUNCH, "source:=webcam", "inptu:=rtsp://admin:hunter2@127.0.0.1/live"])
    assert launch.wait() == 1
    assert "no argument inptu; did you mean input?" in launch.output
    assert "hunter2" not in launch.output


@needs_launch
def test_a_launch_file_that_includes_it_keeps_its_arguments_and_nodes(robot, recording, tmp_path):
    (tmp_path / "anticipate.launch.xml").write_text(f"""<launch>
        <arg name="pause"/> <executable cmd="sleep $(var pause)"/>
        <include file="$(find-pkg-share ros2_skaa)/launch/anticipate.launch.py">
          <arg name="source" value="file"/> <arg name="input" value="{recording}"/>
          <arg name="namespace" value="{robot.namespace}"/>
        </include></launch>""")
    launch = robot.run(["ros2", "launch", tmp_path / "anticipate.launch.xml", "pause:=600"])
    robot.wait_until(lambda: launch.output.count("process has finished cleanly") == 2)
    assert "played 45 frames" in launch.output and launch.popen.poll() is None


@needs_launch
def test_launch_stops_when_a_node_cannot_start(robot):
    launch = robot.run([*LAUNCH, "source:=file", "input:=/no/bag", f"namespace:={robot.namespace}"])
    assert launch.wait() == 1
    assert "/no/bag: No such file" in launch.output


@needs_launch
def test_launch_starts_a_realsense_by_default(robot):
    launch = robot.run([*LAUNCH, "input:=999", f"namespace:={robot.namespace}"])
    robot.wait_until(lambda: "no RealSense" in launch.output and "listening on" in launch.output)
    assert launch.interrupt() == 0
    assert launch.output.count("process has finished cleanly") == 2
