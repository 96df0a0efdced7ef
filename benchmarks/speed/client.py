"""Times the node from outside, beside a bare rclpy echo. It runs in a sourced workspace."""

import itertools
import math
import os
import random
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import rclpy
from ament_index_python.packages import get_package_prefix
from rclpy.executors import SingleThreadedExecutor
from ros2_skaa.msg import PredictionArray, SkeletonArray

from benchmarks.processes import cpu_seconds, memory
from benchmarks.speed.timing import POSES, RATE, crowd
from ros2_skaa.formats import messages
from ros2_skaa.skeleton.recording import Frame

SECONDS = 40
STARTS = 9
ANNOUNCEMENT_PERIOD = 3.0  # seconds: Fast DDS's
BURST = 20  # frames, which the node's queue holds
_NUMBERS = itertools.count()


class Contender:
    """A process that answers skeletons, and a client that times it."""

    def __init__(self, name: str, command: list[str], answer: type, topic: str) -> None:
        self.name = name
        namespace = f"/benchmark_{os.getpid()}_{next(_NUMBERS)}"
        self._node = rclpy.create_node("client", namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._publisher = self._node.create_publisher(SkeletonArray, "skeletons", BURST)
        self._answers: list[tuple[float, object]] = []
        self._subscription = self._node.create_subscription(answer, topic, self._on_answer, BURST)
        self._frames = itertools.count()
        began = time.perf_counter()
        arguments = ["--ros-args", "-r", f"__ns:={namespace}", "--log-level", "fatal"]
        self.process = subprocess.Popen([*command, *arguments])
        while math.isinf(self.round_trip(crowd(0, 1), timeout=1 / RATE)):
            if self.process.poll() is not None or time.perf_counter() > began + 60:
                self.close()
                sys.exit(f"{name} does not answer")
        self.start_seconds = time.perf_counter() - began

    def round_trip(self, people: dict[str, np.ndarray], timeout: float = 1.0) -> float:
        """Seconds until the answer arrives; infinity if it does not."""
        stamp, data = self._next_frame(people)
        self._answers.clear()
        start = time.perf_counter()
        self._publisher.publish(data)
        while time.perf_counter() < start + timeout:
            self._executor.spin_once(timeout)
            for arrival, answer in self._answers:
                if answer.people and messages.stamp_of(answer.header) == stamp:
                    return arrival - start
        return math.inf

    def flood(self, crowds: list[dict[str, np.ndarray]]) -> int:
        """Send frames at once, and count the answers without parsing them."""
        for people in crowds:
            self._publisher.publish(self._next_frame(people)[1])
        answers, end = 0, time.perf_counter() + 5
        while answers < len(crowds) and time.perf_counter() < end:
            # An executor would cost as much as the node.
            if self._subscription.handle.take_message(self._subscription.msg_type, True):
                answers += 1
            else:
                time.sleep(0.004)
        return answers

    def close(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):  # a bare rclpy node can miss the signal
            self.process.wait(5)
        self.process.kill()
        self.process.wait()
        self._node.destroy_node()

    def _next_frame(self, people: dict[str, np.ndarray]) -> tuple[float, bytes]:
        message = messages.frame_to_message(Frame(next(self._frames) / RATE, people))
        return messages.stamp_of(message.header), messages.encode(message)

    def _on_answer(self, answer: object) -> None:
        self._answers.append((time.perf_counter(), answer))


def echo() -> Contender:
    command = [sys.executable, "-m", "benchmarks.speed.echo"]
    return Contender("echo", command, SkeletonArray, "answers")


def anticipation() -> Contender:
    node = Path(get_package_prefix("ros2_skaa"), "lib", "ros2_skaa", "anticipation")
    model, device = sys.argv[2:]
    command = [str(node), "--ros-args", "-p", f"model:={model}", "-p", f"device:={device}"]
    return Contender("anticipation", command, PredictionArray, "predictions")


def compare(contenders: list[Contender], people: int) -> None:
    """Each gets every frame in turn, so that both meet the same load."""
    trips = {contender: [] for contender in contenders}
    cpu = {contender: cpu_seconds(contender.process.pid) for contender in contenders}
    for frame in range(SECONDS * RATE):
        for contender in contenders:
            trips[contender].append(contender.round_trip(crowd(frame, people)))
            time.sleep(max(1 / RATE / len(contenders) - trips[contender][-1], 0))
    percentiles = {c: np.percentile(trips[c], [50, 99], method="higher") for c in contenders}
    for contender in contenders:
        p50, p99 = percentiles[contender] * 1e3
        ratios = percentiles[contender] / percentiles[contenders[0]]
        share = (cpu_seconds(contender.process.pid) - cpu[contender]) / SECONDS
        print(
            f"  people {people}  {contender.name:13} p50 {p50:5.2f} ms ({ratios[0]:.2f}x)  "
            f"p99 {p99:5.2f} ms ({ratios[1]:.2f}x)  {share:.1%} of a core  "
            f"{memory(contender.process.pid)}"
        )


def start() -> None:
    """The source is already running, as on a robot, and each start finds it at another moment."""
    source = rclpy.create_node("source")
    time.sleep(1)
    for launch in (echo, anticipation):
        seconds, cpu = [], []
        for _ in range(STARTS):
            time.sleep(random.uniform(0, ANNOUNCEMENT_PERIOD))
            with closing(launch()) as contender:
                seconds.append(contender.start_seconds)
                cpu.append(cpu_seconds(contender.process.pid))
        print(
            f"  to the first answer, {contender.name:13} fastest {min(seconds):.2f} s, median "
            f"{np.median(seconds):.2f} s, slowest {max(seconds):.2f} s; CPU {np.median(cpu):.2f} s"
        )
    source.destroy_node()


def latency() -> None:
    with closing(echo()) as theirs, closing(anticipation()) as ours:
        for people in (1, 4):
            compare([theirs, ours], people)


def endurance() -> None:
    """A million frames of a person, who gives way to a new id every 100 frames."""
    with closing(anticipation()) as node:
        answers = 0
        for sent in range(BURST, 1_000_001, BURST):
            frames = range(sent - BURST, sent)
            answers += node.flood([{str(n // 100): POSES[n % len(POSES)]} for n in frames])
            if sent == 10_000 or sent % 100_000 == 0:
                print(f"  {sent:9,} frames {answers:9,} answers  {memory(node.process.pid)}")


if __name__ == "__main__":
    rclpy.init()
    {"start": start, "latency": latency, "endurance": endurance}[sys.argv[1]]()
