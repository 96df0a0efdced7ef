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
    robot.wait_until(lambda: "played 45 frames" in launch.output)
    robot.wait_until(lambda: received and received[-1].input_state == "stale")
    last = [message for message in received if message.people][-1]
    assert stamp_of(last.header) == pytest.approx(frames[44].stamp)
    assert last.people[0].label == "wave"
    assert launch.interrupt() == 0
    assert launch.output.count("process has finished cleanly") == 2


@needs_launch
def test_launch_listens_on_another_topic(robot):
    launch = robot.run([*LAUNCH, "source:=topic", "input:=people", f"namespace:={robot.namespace}"])
    robot.wait_until(lambda: f"listening on {robot.namespace}/people" in launch.output)
    assert launch.interrupt() == 0


@needs_launch
def test_launch_stops_when_a_node_cannot_start(robot):
    launch = robot.run([*LAUNCH, "source:=file", "input:=/no/bag", f"namespace:={robot.namespace}"])
    launch.wait()
    assert "/no/bag: No such file" in launch.output


@needs_launch
def test_launch_starts_a_realsense_by_default(robot):
    launch = robot.run([*LAUNCH, "input:=999", f"namespace:={robot.namespace}"])
    robot.wait_until(lambda: "no RealSense" in launch.output and "listening on" in launch.output)
    assert launch.interrupt() == 0
    assert launch.output.count("process has finished cleanly") == 2
