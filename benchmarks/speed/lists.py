"""What the action list costs: in each step, and to set or teach."""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.speed.timing import HANDED_POSES, POSES, RATE, race
from ros2_skaa import Anticipator
from ros2_skaa.model.folder import BACKGROUND, read_model
from ros2_skaa.stream.results import IDLE, UNKNOWN


def report(what: str, change: Callable[..., object], *arguments: object) -> None:
    start = time.perf_counter()
    change(*arguments)
    print(f"  {what:48} {time.perf_counter() - start:7.3f} s")


def run(options: Namespace) -> None:
    model = read_model(options.model)
    names = [name for name in model.vocabulary if name not in (IDLE, UNKNOWN)]

    def listing(count: int) -> Anticipator:
        anticipator = Anticipator.load(options.model, options.device)
        anticipator.set_actions({name: [] for name in names[:count]})
        return anticipator

    for people in (1, 8):
        times = race({count: listing(count).step for count in (10, 200, 1000)}, people)
        for count, taken in times.items():
            print(f"  people {people}  {count:4} actions {taken:7.3f} ms {taken / times[10]:5.2f}x")

    anticipator = listing(0)
    for count in (10, 1000):
        stored = {name: [] for name in names[:count]}
        report(f"set_actions, {count} stored names", anticipator.set_actions, stored)
    report("set_actions, the first new sentence", anticipator.set_actions, {"a": ["a deep bow"]})
    for count in (10, 1000):
        new = {name: [f"someone in a group of {count} starts to {name}"] for name in names[:count]}
        report(f"set_actions, {count} new sentences", anticipator.set_actions, new)
    for count, seconds in ((3, 3), (32, 60)):
        stamps, catalogue = np.arange(seconds * RATE) / RATE, listing(10).catalogue
        for poses, what in ((POSES, ""), (HANDED_POSES, ", with hands")):
            examples = [(stamps, np.resize(poses, (len(stamps), *poses.shape[1:])))] * count
            teach = partial(catalogue.show, "salute the robot", replace=True)
            report(f"teach, {count} examples of {seconds} s{what}", teach, examples)
        sitting = stamps, np.resize(POSES[7 * RATE :], (len(stamps), 15, 3))
        if BACKGROUND in model.files:
            report("and a counter-example", partial(teach, counter=True, replace=False), [sitting])
    for count in (10, 1000):
        report(f"check, {count} names", listing(count).catalogue.outlook)
