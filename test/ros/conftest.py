"""Builds the package with colcon, runs its nodes as processes, and talks to them on loopback."""

import contextlib
import ctypes
import dataclasses
import importlib.util
import itertools
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from repository import REPOSITORY
from scripted import RELEASED

import ros2_skaa
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats import messages
from ros2_skaa.skeleton.layouts import BODY15

PATIENCE = 60  # seconds: generous, because only a failing test waits that long
NAMESPACES = (f"/test_{os.getpid()}_{number}" for number in itertools.count())


class Workspace:
    def __init__(self, folder, build_base, *options):
        # ament cannot turn this copy into a link.
        shutil.rmtree(build_base / "ros2_skaa" / "ament_cmake_python", ignore_errors=True)
        build = [sys.executable, "-m", "colcon", "build", "--paths", REPOSITORY, *options]
        build += ["--build-base", build_base, "--cmake-force-configure"]
        cmake = ["--cmake-args", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
        subprocess.run([*build, *cmake], cwd=folder, check=True, timeout=600)
        self.folder = folder
        self.prefix = folder / "install" / "ros2_skaa"
        self.package = next(self.prefix.rglob("ros2_skaa/atomic.py")).parent
        script = "source install/local_setup.bash && env -0"
        listing = subprocess.check_output(["bash", "-c", script], cwd=folder, text=True)
        self.environment = dict(entry.split("=", 1) for entry in listing.split("\0") if entry)
        self.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def load_messages(self):
        """Do for this process what sourcing the workspace would have done."""
        ros2_skaa.__path__.append(str(self.package))
        libraries = list(self.prefix.glob("lib/*.so"))
        for library in libraries * 3:  # each round loads those whose own needs are now met
            with contextlib.suppress(OSError):
                ctypes.CDLL(str(library))


class Process:
    def __init__(self, command, environment, log):
        self._log = log
        with log.open("w") as file:
            self.popen = subprocess.Popen(
                command,
                env=environment,
                cwd=log.parent,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait(self):
        return self.popen.wait(PATIENCE)

    def interrupt(self):
        """Press Ctrl-C, which reaches the whole process group."""
        os.killpg(self.popen.pid, signal.SIGINT)
        return self.wait()


class Robot:
    """A node in the test's process, in a namespace of its own, and the processes around it."""

    def __init__(self, workspace, folder):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self.workspace = workspace
        self.namespace = next(NAMESPACES)
        self.node = rclpy.create_node("robot", namespace=self.namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._folder = folder
        self._processes = []

    def host(self, node):
        """Spin another node in this process, until the test ends."""
        self._executor.add_node(node)
        return node

    def run(self, command, environment=None):
        log = self._folder / f"process_{len(self._processes)}.log"
        environment = self.workspace.environment | (environment or {})
        self._processes.append(Process(command, environment, log))
        return self._processes[-1]

    def start(self, executable, environment=None, remappings=(), **parameters):
        """Start an installed node with the shipped parameter file, as the launch file does."""
        prefix = self.workspace.prefix
        command = [prefix / "lib/ros2_skaa" / executable, "--ros-args"]
        for rule in (*remappings, f"__ns:={self.namespace}"):  # the first that matches counts
            command += ["-r", rule]
        command += ["--params-file", prefix / "share/ros2_skaa/config/anticipate.yaml"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={json.dumps(value, default=str)}"]
        return self.run(command, environment)

    def listen(self, kind, topic, qos=2000):
        """Returns a list that grows while `wait_until` runs."""
        received = []
        self.node.create_subscription(kind, topic, received.append, qos)
        return received

    def wait_until(self, condition, meanwhile=lambda: None):
        deadline = time.monotonic() + PATIENCE
        while not (outcome := condition()):
            logs = "\n".join(process.output for process in self._processes)
            assert "Traceback" not in logs, logs
            assert time.monotonic() < deadline, f"timed out; the processes said:\n{logs}"
            meanwhile()
            self._executor.spin_once(0.05)
        return outcome

    def request(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.wait_until(client.service_is_ready)
        return client.call_async(kind.Request(**fields))

    def call(self, kind, service, **fields):
        future = self.request(kind, service, **fields)
        self.wait_until(future.done)
        return future.result()

    def change_state(self, node, transition):
        from lifecycle_msgs.msg import Transition
        from lifecycle_msgs.srv import ChangeState

        wanted = Transition(label=transition)
        return self.call(ChangeState, f"{node}/change_state", transition=wanted).success

    def close(self):
        for process in self._processes:
            if process.popen.poll() is None:
                os.killpg(process.popen.pid, signal.SIGKILL)
                process.wait()
        nodes = self._executor.get_nodes()
        self._executor.shutdown()
        for node in nodes:
            node.destroy_node()


class Anticipation:
    """The running anticipation node, with a publisher into it and lists of what comes out."""

    def __init__(self, robot, source_qos=2000, environment=None, **parameters):
        from diagnostic_msgs.msg import DiagnosticArray
        from ros2_skaa.msg import ActionEvent, PersonArray, PredictionArray, SkeletonArray

        self._robot = robot
        self.outputs = robot.listen(PredictionArray, "predictions")
        self.events = robot.listen(ActionEvent, "events")
        self.people = robot.listen(PersonArray, "people")
        self._diagnostics = robot.listen(DiagnosticArray, "/diagnostics")
        self.publisher = robot.node.create_publisher(SkeletonArray, "skeletons", source_qos)
        # With a long timeout, a slow machine does not look like a silent source.
        defaults = {"stale_timeout": 60, "reliable_input": True, "queue_size": 2000}
        self.process = robot.start("anticipation", environment, **defaults | parameters)
        if parameters.get("autostart_node", True):
            robot.wait_until(self.publisher.get_subscription_count)
        robot.wait_until(self.status)

    @property
    def live(self):
        return [message for message in self.outputs if message.input_state == message.LIVE]

    def status(self):
        name = f"{self._robot.namespace}/anticipation"
        ours = [s for report in self._diagnostics for s in report.status if s.name == name]
        return ours[-1] if ours else None

    def figure(self, name):
        return next(entry.value for entry in self.status().values if entry.key == name)

    def send(self, frame):
        self.publisher.publish(messages.encode(messages.frame_to_message(frame)))

    def play(self, frames):
        """Send frames and wait for the answer to each."""
        expected = len(self.live) + len(frames)
        for frame in frames:
            self.send(frame)
        self._robot.wait_until(lambda: len(self.live) >= expected)


class ScriptedPeople:
    """Stands in for the anticipation node, in front of a controller."""

    def __init__(self, robot, namespace):
        from ros2_skaa.msg import ActionEvent, PersonArray

        from ros2_skaa.ros.client import LATCHED

        self._robot, self.stamp = robot, 100
        self._people = robot.node.create_publisher(PersonArray, f"{namespace}/people", LATCHED)
        self._events = robot.node.create_publisher(ActionEvent, f"{namespace}/events", 10)

    @staticmethod
    def person(name="1", doing=None, **fields):
        """`doing` maps each open event's id to its action."""
        from builtin_interfaces.msg import Time
        from ros2_skaa.msg import OpenEvent, Person

        doing = doing or {}
        events = [
            OpenEvent(id=n, action=action, start=Time(sec=100)) for n, action in doing.items()
        ]
        usual = {"seen": True, "posture": "standing", "open_actions": list(doing.values())}
        return Person(id=name, open_events=events, **usual | fields)

    def show(self, *people, cause="", to=None):
        """Publish the next frame, and wait until the client `to` has it."""
        from ros2_skaa.msg import PersonArray

        self.stamp += 1
        message = PersonArray(input_state="stale" if cause else "live", cause=cause, people=people)
        message.header.stamp.sec, message.header.frame_id = self.stamp, "odom"
        self._people.publish(message)
        if to:
            self._robot.wait_until(lambda: to.header == message.header)

    def tell(self, **fields):
        from ros2_skaa.msg import ActionEvent

        self._robot.wait_until(self._events.get_subscription_count)
        self._events.publish(ActionEvent(**fields))


@pytest.fixture(scope="session")
def make_workspace(tmp_path_factory):
    if not importlib.util.find_spec("rclpy"):
        pytest.skip("no rclpy: run scripts/test")
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        ROS_DOMAIN_ID=str(1 + os.getpid() % 100),
        ROS_LOG_DIR=str(tmp_path_factory.mktemp("ros_log")),
    )
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    for name in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"):
        os.environ.setdefault(name, sys.prefix)  # where the ROS wheels are
    build = tmp_path_factory.mktemp("build")  # shared, so that the messages are compiled once
    return lambda *options: Workspace(tmp_path_factory.mktemp("workspace"), build, *options)


@pytest.fixture(scope="session")
def workspace(make_workspace):
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    built = make_workspace()
    built.load_messages()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    yield built
    rclpy.shutdown()


@pytest.fixture
def robot(workspace, tmp_path):
    with contextlib.closing(Robot(workspace, tmp_path)) as robot:
        yield robot


@pytest.fixture
def anticipation(robot):
    """Call it with parameters to start the node."""
    return lambda **parameters: Anticipation(robot, **parameters)


@pytest.fixture
def scripted(robot):
    return lambda namespace=robot.namespace: ScriptedPeople(robot, namespace)


@pytest.fixture
def example(robot, monkeypatch):
    """Call it with an example's name and parameters to run its node in this process."""
    from rclpy.parameter import Parameter

    goals = []

    @dataclasses.dataclass(slots=True)
    class Goal:
        """As in nav2_msgs/action/NavigateToPose.action."""

        from geometry_msgs.msg import PoseStamped

        pose: object = dataclasses.field(default_factory=PoseStamped)
        behavior_tree: str = ""

    def navigator(node, kind, name):
        assert (kind.Goal, name) == (Goal, "navigate_to_pose")
        return SimpleNamespace(server_is_ready=lambda: True, send_goal_async=goals.append)

    nav2 = SimpleNamespace(NavigateToPose=SimpleNamespace(Goal=Goal))
    monkeypatch.setitem(sys.modules, "nav2_msgs.action", nav2)
    monkeypatch.setattr("rclpy.action.ActionClient", navigator)

    def start(name, **parameters):
        found = runpy.run_path(str(REPOSITORY / "examples" / f"{name}.py"))
        given = {"skaa_namespace": robot.namespace, "silence": 60.0} | parameters
        overrides = [Parameter(key, value=value) for key, value in given.items()]
        kind = found[name.title().replace("_", "")]
        return robot.host(kind(namespace=robot.namespace, parameter_overrides=overrides))

    start.goals = goals
    return start


@pytest.fixture(scope="session")
def frames():
    """Five seconds of one generated person, at 30 Hz, who stands by the origin and faces x."""
    (track,) = perform_in_turn([1.0, "wave", 4.0]).tracks
    first = track.joints[0]
    x, y, _ = first[BODY15.index("left_hip")] - first[BODY15.index("right_hip")]
    turn = np.array([[y, x, 0], [-x, y, 0], [0, 0, np.hypot(x, y)]]) / np.hypot(x, y)
    joints = ((track.joints - first[0] * (1, 1, 0)) @ turn).astype(np.float32)
    return list(dataclasses.replace(track, joints=joints).frames("7"))[:150]


@pytest.fixture(scope="session")
def eager(tmp_path_factory):
    """Parameters under which everyone is surely waving, whatever the weights say."""
    folder = tmp_path_factory.mktemp("eager")
    shutil.copytree(RELEASED, folder / "model")
    manifest = json.loads((RELEASED / "manifest.json").read_text())
    manifest["calibration"].update(acting_scale=0, acting_bias=9, action_scale=0, action_bias=9)
    (folder / "model" / "manifest.json").write_text(json.dumps(manifest))
    (folder / "actions.yaml").write_text("- wave\n")
    return {"model": folder / "model", "actions": folder / "actions.yaml"}
