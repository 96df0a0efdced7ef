"""The nodes' lag and memory under looping input, changing lists and restarts of the source.

Run it in a sourced workspace, on Jazzy or later: `python -m benchmarks.soak MINUTES [VIDEO]`.
With a video, a camera node and a second anticipation node loop over it in another namespace.
"""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import rclpy
from ament_index_python.packages import get_package_prefix
from rclpy.node import Node
from rclpy.task import Future
from ros2_skaa.msg import ActionDefinition, ActionEvent, PredictionArray, SkeletonArray
from ros2_skaa.srv import SetActions, TeachAction

from benchmarks.processes import memory
from ros2_skaa.data.generated.demo import demo_scene
from ros2_skaa.formats.recordings import write_recording

NEW_LIST, TEACH, RESTART = 10.0, 47.0, 61.0  # seconds between two of each
REPORTS = 4
NAMES = ["wave", "sit down", "stand up", "clap", "fall", "raise both hands", "kick", "point"]


class Chain:
    """A source and an anticipation node in a namespace, and what passes between and out of them."""

    def __init__(self, observer: Node, source: str, *parameters: str) -> None:
        self.name, self._parameters = source, [*parameters, "loop:=true"]
        self.namespace = f"/soak_{os.getpid()}_{source}"
        self.lags: list[float] = []
        self.frames = 0
        self.events: dict[int, list[str]] = {}
        self._times: dict[tuple[int, int], dict[str, int]] = {}
        for kind, topic, callback in [
            (SkeletonArray, "skeletons", self._on_skeletons),
            (PredictionArray, "predictions", self._on_predictions),
            (ActionEvent, "events", self._on_event),
        ]:
            observer.create_subscription(kind, f"{self.namespace}/{topic}", callback, 1000)
        self.anticipation = self._start("anticipation")
        self.source = self._start_source()

    def restart_source(self, by: signal.Signals) -> None:
        self.source.send_signal(by)
        self.source.wait()
        self.source = self._start_source()

    def close(self) -> None:
        for process in (self.source, self.anticipation):
            process.terminate()
            process.wait()

    def _start_source(self) -> subprocess.Popen:
        return self._start(self.name, *self._parameters, "subscribers:=2")

    def _start(self, executable: str, *parameters: str) -> subprocess.Popen:
        program = Path(get_package_prefix("ros2_skaa"), "lib", "ros2_skaa", executable)
        options = [word for parameter in parameters for word in ("-p", parameter)]
        return subprocess.Popen([program, "--ros-args", "-r", f"__ns:={self.namespace}", *options])

    def _on_skeletons(self, message: SkeletonArray, info: dict) -> None:
        self.frames += 1
        self._note(message, "asked", info)

    def _on_predictions(self, message: PredictionArray, info: dict) -> None:
        if message.input_state == message.LIVE:
            self._note(message, "answered", info)

    def _note(self, message: SkeletonArray | PredictionArray, role: str, info: dict) -> None:
        """Times are the publishers' own, so a slow observer adds nothing."""
        stamp = message.header.stamp.sec, message.header.stamp.nanosec
        times = self._times.setdefault(stamp, {})
        times[role] = info["source_timestamp"]
        # If not, the other half is from an earlier lap.
        if len(times) == 2 and 0 <= (lag := times["answered"] - times["asked"]) < 3e9:
            self.lags.append(lag / 1e6)
            del self._times[stamp]

    def _on_event(self, event: ActionEvent) -> None:
        self.events.setdefault(event.id, []).append(event.kind)


def report(chains: list[Chain], minutes: float) -> None:
    for chain in chains:
        p50, p99, most = np.percentile(chain.lags, [50, 99, 100])
        print(
            f"{minutes:4.1f} min  {chain.name:6}  answered {len(chain.lags)} of {chain.frames}  "
            f"lag p50 {p50:.2f}, p99 {p99:.2f}, most {most:.1f} ms  "
            f"anticipation {memory(chain.anticipation.pid)}, source {memory(chain.source.pid)}",
            flush=True,
        )
        chain.lags, chain.frames = [], 0


def soak(observer: Node, chains: list[Chain], minutes: float) -> None:
    disturbed, rng, answers = chains[0], np.random.default_rng(0), []
    set_actions = observer.create_client(SetActions, f"{disturbed.namespace}/set_actions")
    teach = observer.create_client(TeachAction, f"{disturbed.namespace}/teach_action")
    signals = itertools.cycle([signal.SIGINT, signal.SIGKILL])

    def change_list() -> None:
        names = rng.choice(NAMES, rng.integers(3, len(NAMES)), replace=False).tolist()
        actions = [ActionDefinition(name=name) for name in names]
        new_text = f"the left arm swings out to the side {len(answers)} times"
        actions.append(ActionDefinition(name="signal", descriptions=[new_text]))
        answers.append(set_actions.call_async(SetActions.Request(actions=actions)))

    def show_example() -> None:
        answers.append(teach.call_async(TeachAction.Request(name="shown", person="1")))

    timers = [
        observer.create_timer(NEW_LIST, change_list),
        observer.create_timer(TEACH, show_example),
        observer.create_timer(RESTART, lambda: disturbed.restart_source(next(signals))),
    ]
    for part in range(1, REPORTS + 1):
        spin(observer, 60 * minutes / REPORTS)
        report(chains, part * minutes / REPORTS)
    for timer in timers:
        timer.cancel()
    for chain in chains:
        chain.source.terminate()
    spin(observer, 3)
    outcomes = Counter(map(outcome_of, answers))
    print("requests:", dict(outcomes))
    for chain in chains:
        pairs = Counter(" then ".join(kinds) for kinds in chain.events.values())
        print(f"{chain.name} events: {dict(pairs)}")


def outcome_of(answer: Future) -> str:
    if not answer.done():
        return "no answer"
    return "done" if answer.result().success else answer.result().message


def spin(observer: Node, seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        rclpy.spin_once(observer, timeout_sec=0.1)


def main(minutes: str, video: str | None = None) -> None:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    rclpy.init()
    observer = rclpy.create_node("soak")
    with ExitStack() as stack:
        recording = Path(stack.enter_context(tempfile.TemporaryDirectory()), "demo.mcap")
        write_recording(recording, demo_scene()[0])
        sources = [("player", f"input:={recording}")]
        if video:
            sources.append(("camera", "source:=video", f"input:={video}", "speed:=0.33"))
        chains = []
        for source in sources:
            chains.append(Chain(observer, *source))
            stack.callback(chains[-1].close)
        soak(observer, chains, float(minutes))


if __name__ == "__main__":
    main(*sys.argv[1:])
