"""Puts a recording, the styles and the scripts into one HTML file that needs no network."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from string import Template

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Label
from ros2_skaa.stream.results import Event
from ros2_skaa.view.content import Content, spans_of

_HERE = Path(__file__).parent
_SCRIPTS = ("recording.js", "labels.js", "stage.js", "timeline.js", "editor.js", "main.js")
_OPENING = b'<!doctype html>\n<html lang="en" data-generator="ros2_skaa">'


def render_page(
    content: Content,
    title: str,
    recorded: Sequence[Event],
    labels: Sequence[Label] | None,
    label_file: str,
) -> str:
    """With `labels` None, labelling starts from the model's events."""
    data = {
        "title": title,
        "fingerprint": content.fingerprint(),
        "first": content.first_stamp,
        "last": content.last_stamp,
        "joints": BODY15.joints,
        "bones": BODY15.bones,
        "actions": content.actions,
        "computed": [asdict(span) for span in spans_of(content.events, content.last_stamp)],
        "recorded": [asdict(span) for span in spans_of(recorded, content.last_stamp)],
        "labels": None if labels is None else [asdict(label) for label in labels],
        "labelFile": label_file,
        "people": content.packed_people(),
    }
    script = "\n".join(map(_read, _SCRIPTS))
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
