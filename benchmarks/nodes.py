"""Skeleton published to prediction received, beside a bare rclpy echo of the same message.

Run it in a sourced workspace: `python benchmarks/nodes.py [SECONDS]`.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import rclpy
from ament_index_python.packages import get_package_prefix
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from ros2_skaa.msg import PredictionArray, SkeletonArray

from ros2_skaa.formats import messages
from ros2_skaa.skeleton.recording import Frame

RATE = 30
TIMEOUT = 1.0


def echo() -> None:
    node = rclpy.create_node("echo")
    publisher = node.create_publisher(SkeletonArray, "answers", 10)
    node.create_subscription(SkeletonArray, "skeletons", publisher.publish, qos_profile_sensor_data)
    with suppress(ExternalShutdownException, KeyboardInterrupt):
        rclpy.spin(node)


class Contender:
    """A process that answers skeletons, and a client that times it."""

    def __init__(self, name: str, command: list[str], answer: type, topic: str) -> None:
        self.name = name
        namespace = f"/benchmark_{os.getpid()}_{name}"
        self._node = rclpy.create_node("client", namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._publisher = self._node.create_publisher(SkeletonArray, "skeletons", 10)
        self._answers: list[tuple[float, object]] = []
        self._node.create_subscription(answer, topic, self._on_answer, 10)
        self.process = subprocess.Popen([*command, "--ros-args", "-r", f"__ns:={namespace}"])

    def round_trip(self, frame: Frame, timeout: float = TIMEOUT) -> float:
        """Seconds until the answer arrives; infinity if it does not."""
        message = messages.frame_to_message(frame)
        data = messages.encode(message)
        self._answers.clear()
        start = time.perf_counter()
        self._publisher.publish(data)
        while time.perf_counter() < start + timeout:
            self._executor.spin_once(timeout)
            for arrival, answer in self._answers:
                if answer.people and answer.header.stamp.nanosec == message.header.stamp.nanosec:
                    return arrival - start
        return float("inf")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def _on_answer(self, answer: object) -> None:
        self._answers.append((time.perf_counter(), answer))


def compare(contenders: list[Contender], poses: np.ndarray, people: int, seconds: float) -> None:
    """Each gets every frame in turn, so that both meet the same load."""
    trips = {contender: [] for contender in contenders}
    cpu = {contender: contender.cpu_seconds() for contender in contenders}
    for index in range(int(seconds * RATE)):
        crowd = {str(n): poses[(index + 7 * n) % len(poses)] for n in range(people)}
        frame = Frame(1e4 * people + index / RATE, crowd)
        for contender in contenders:
            trips[contender].append(contender.round_trip(frame))
            time.sleep(max(1 / RATE / len(contenders) - trips[contender][-1], 0))
    percentiles = {c: np.percentile(trips[c], [50, 99], method="higher") for c in contenders}
    for contender in contenders:
        p50, p99 = percentiles[contender] * 1e3
        ratios = percentiles[contender] / percentiles[contenders[0]]
        share = (contender.cpu_seconds() - cpu[contender]) / seconds
        print(
            f"people {people}  {contender.name:13} p50 {p50:5.2f} ms ({ratios[0]:.2f}x)  "
            f"p99 {p99:5.2f} ms ({ratios[1]:.2f}x)  {share:.1%} of a core  "
            f"{contender.megabytes():.0f} MB"
        )


def main(seconds: float) -> None:
    from ros2_skaa.data.generated.scenes import perform_in_turn  # not in the echo's process

    poses = perform_in_turn(["wave", 2.0, "sit down", 2.0, "stand up"]).tracks[0].joints
    node = Path(get_package_prefix("ros2_skaa"), "lib", "ros2_skaa", "anticipation")
    entries = [
        ("echo", [sys.executable, __file__, "echo"], SkeletonArray, "answers"),
        ("anticipation", [str(node)], PredictionArray, "predictions"),
    ]
    contenders = []
    try:
        for entry in entries:
            start = time.perf_counter()
            contenders.append(contender := Contender(*entry))
            for index in range(1000):
                if np.isfinite(contender.round_trip(Frame(index / RATE, {"0": poses[0]}), 0.03)):
                    break
            print(
                f"{contender.name}: first answer after {time.perf_counter() - start:.2f} s, "
                f"{contender.cpu_seconds():.2f} s of CPU"
            )
        for people in (1, 4):
            compare(contenders, poses, people, seconds)
    finally:
        for contender in contenders:
            contender.process.terminate()
            contender.process.wait()


if __name__ == "__main__":
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    rclpy.init()
    if sys.argv[1:2] == ["echo"]:
        echo()
    else:
        main(float(sys.argv[1]) if sys.argv[1:] else 30.0)
