"""Puts a recording, the styles and the scripts into one HTML file that needs no network."""

import base64
import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from ros2_skaa.skeleton.layouts import BODY15_HANDS
from ros2_skaa.skeleton.recording import Label
from ros2_skaa.stream.results import Event
from ros2_skaa.stream.state import STATE_ACTIONS
from ros2_skaa.view.content import Content, spans_of

_HERE = Path(__file__).parent
# They share one scope, and each uses only those before it.
_SCRIPTS = (
    *("recording", "drawing", "labels", "mistakes", "editor", "saving"),
    *("stage", "picture", "timeline", "lanes", "panels", "main"),
)
_OPENING = b'<!doctype html>\n<html lang="en" data-generator="ros2_skaa">'


@dataclass(frozen=True)
class Video:
    url: str  # relative to the page
    lead: float  # seconds past a frame's time at which the video surely shows that frame


@dataclass(frozen=True)
class Job:
    """What is being labelled, and what the commands that use the labels must be told."""

    recording: Path
    label_file: Path
    labels: Sequence[Label] | None  # None: there is no file yet, and the model proposes some
    allowance: float  # seconds by which a hit may come before its label
    teach_options: Sequence[str] = ()
    train_options: Sequence[str] = ()
    recorded: Sequence[Event] = ()
    video: Video | None = None
    fingerprint: str = ""  # by which the browser finds its draft; by default, the skeletons'


def render_page(content: Content, job: Job) -> str:
    first, last = content.span
    data = {
        "title": job.recording.name,
        "fingerprint": job.fingerprint or content.fingerprint(),
        "made": time.time(),
        "first": first,
        "last": last,
        "joints": BODY15_HANDS.joints,
        "bones": BODY15_HANDS.bones,
        "actions": content.actions,
        "stateActions": STATE_ACTIONS,
        "allowance": job.allowance,
        "computed": [asdict(span) for span in spans_of(content.events, last)],
        "recorded": [asdict(span) for span in spans_of(job.recorded, last)],
        "labels": None if job.labels is None else [asdict(label) for label in job.labels],
        "recording": str(job.recording.absolute()),
        "labelFile": str(job.label_file.absolute()),
        "teachOptions": job.teach_options,
        "trainOptions": job.train_options,
        "video": job.video and asdict(job.video),
        **content.packed(),
    }
    script = "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    return Template(_read("page.html")).substitute(
        style=_read("page.css"),
        # With no "<", no name can end the element that holds the data.
        data=json.dumps(data).replace("<", r"\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def is_page(path: Path) -> bool:
    """Whether `render_page` made the file, so that replacing it loses nothing."""
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING


def _read(name: str) -> str:
    return (_HERE / name).read_text("utf-8")
