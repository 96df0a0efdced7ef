"""Labelling pages with scripted content, and a user who works them."""

from functools import cache

import numpy as np

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.label_csv import read_labels
from ros2_skaa.skeleton.recording import Frame, Label
from ros2_skaa.stream.results import Event, StepResult
from ros2_skaa.view.content import Content
from ros2_skaa.view.page import Job, render_page

EPOCH = 1_700_000_000.0
ACTIONS = ["wave", "walk", "beckon", "point", "fall", "clap", "bow", "kick", "jump", "signal stop"]


@cache
def standing():
    return perform_in_turn([1.0], rate=10).tracks[0].joints[0][:15]


def scene(seconds=10, people=None):
    """At 10 Hz. `people` maps each id to when they are seen; they stand in a row."""
    people = people or {"7": (0, seconds), "8": (0, seconds)}
    return [
        Frame(
            EPOCH + index / 10,
            {
                name: standing() + np.array([0, 1.2 * place, 0])
                for place, (name, (first, last)) in enumerate(people.items())
                if first <= index / 10 <= last
            },
        )
        for index in range(10 * seconds + 1)
    ]


def label(start, end, action, person="7"):
    return Label(EPOCH + start, EPOCH + end, action, person)


def events_of(spans):
    return [
        Event(number, stamp, span.person, span.action, kind, reason, 0.9, (0, 0, 0))
        for number, span in enumerate(spans)
        for stamp, kind, reason in [(span.start, "started", ""), (span.end, "ended", "finished")]
    ]


def write_page(path, labels, frames=None, model_says=(), **job):
    content = Content(ACTIONS)
    list(content.watch(frames or scene()))
    content.add(StepResult(EPOCH, 0, events=events_of(model_says)))
    job = Job(path.with_suffix(".mcap"), path.with_suffix(".labels.csv"), labels, 0.3, **job)
    path.write_text(render_page(content, job), "utf-8")
    return path


class User:
    """Times are seconds into a recording that fits the timeline, and is `seconds` long."""

    def __init__(self, page, seconds=10):
        self.page, self.seconds = page, seconds
        self.wait()

    def wait(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key.replace("Second", "Shift+ArrowRight"))
        self.wait()

    def name(self, text):
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def push(self, selector):
        self.page.click(selector)
        self.wait()

    def pick(self, action):
        self.push(f'#names button[value="{action}"]')

    def text(self, selector):
        self.wait()
        return self.page.inner_text(selector)

    def texts(self, selector):
        self.wait()
        return self.page.locator(selector).all_inner_texts()

    def place(self, time, person="7", row="labels"):
        box = self.page.locator(f'[data-person="{person}"] .{row} .track').bounding_box()
        return box["x"] + box["width"] * time / self.seconds, box["y"] + 12

    def click(self, time, person="7", row="labels"):
        self.page.mouse.click(*self.place(time, person, row))
        self.wait()

    def drag(self, start, end, person="7"):
        begin, finish = self.place(start, person), self.place(end, person)
        self.page.mouse.move(*begin)
        self.page.mouse.down()
        self.page.mouse.move(*finish, steps=2)
        self.page.mouse.up()
        self.wait()

    def saved(self):
        with self.page.expect_download() as download:
            self.page.click("#save")
        self.download = download.value
        return [
            (round(row.start - EPOCH, 1), round(row.end - EPOCH, 1), row.action, row.person)
            for row in read_labels(download.value.path())
        ]
