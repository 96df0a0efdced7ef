"""The sets of videos, as the skeletons that our camera path finds. They need the `camera` extra."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import AS_FILMED, Clip
from ros2_skaa.data.signals import rise_of
from ros2_skaa.errors import needs_extra
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Frame, Label, Track, tracks_of

SIGNALS = {
    "greeting": "wave",
    "come": "beckon",
    "stop": "signal stop",
    "left": "point",
    "right": "point",
    "attention": "raise a hand",
    "yes": "thumbs up",
    "no": "wag a finger",
    "shrug": "shrug",
    "slowdown": "slow down",
    "back": "go back",
    "continue": "move along",
    "turnback": "circle a finger",
    "random": "",
    "static": "",
}
_LONGEST_FALL = 2.5  # seconds
_NECK = BODY15.index("neck")


@dataclass(frozen=True)
class Video:
    path: Path
    subject: str
    kind: str  # a key of `SIGNALS`, or "fall", or "adl" for daily life
    distance: int | None = None  # metres
    spans: tuple[Label, ...] = ()  # as published

    @property
    def fall_start(self) -> float | None:
        return next((span.start for span in self.spans if span.action.startswith("fall")), None)

    def frames(self, look: str = AS_FILMED) -> list[Frame]:
        with needs_extra("camera"):
            from ros2_skaa.data.footage import skeletons_in
        return skeletons_in(self.path, look)


def signal_videos(folder: Path) -> Iterator[Video]:
    for path in sorted(folder.glob("*.mp4")):
        if match := re.fullmatch(r"p(\d+)_([a-z]+)_\d+_(\d+)m", path.stem):
            yield Video(path, match[1], match[2], int(match[3]))


def fall_videos(folder: Path) -> Iterator[Video]:
    """GMDCSA24's, from `falls` and from `videos` beside it, and UR Fall's as subject "ur"."""
    for place in (folder, folder.with_name("videos")):
        with (place / "labels.csv").open(newline="", encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                if match := re.match(r"gmdcsa_s(\d+)|(ur)_fall", row["file"]):
                    spans = tuple(_published_spans(row["source_row"]))
                    yield Video(place / row["file"], match[1] or match[2], row["kind"], None, spans)


def read_signals(folder: Path, looks: Sequence[str] = (AS_FILMED,)) -> Iterator[Clip]:
    """A signal runs from the rise of the wrist to the end of its clip."""
    for video in signal_videos(folder):
        for name, track in _tracks(video, looks):
            action, rise = SIGNALS[video.kind], rise_of(track)
            if not action:
                yield Clip(name, video.subject, (track,), ())
            elif rise is not None:
                label = Label(track.stamps[rise.start], track.stamps[-1], action)
                yield Clip(name, video.subject, (track,), (label,))


def read_gmdcsa24(folder: Path, looks: Sequence[str] = (AS_FILMED,)) -> Iterator[Clip]:
    """The published label runs on while the person lies, so a fall ends where the neck lands."""
    for video in fall_videos(folder):
        if video.subject == "ur":
            continue
        for name, track in _tracks(video, looks):
            start, labels = video.fall_start, list[Label]()
            if start is not None:
                falling = track.between(start, start + _LONGEST_FALL)
                heights = falling.joints[:, _NECK, 2]
                if np.isfinite(heights).sum() < 5:
                    continue
                end = falling.stamps[np.argmax(heights < np.nanmin(heights) + 0.1)]
                labels.append(Label(start, max(end, start + 0.8), "fall"))
            yield Clip(name, video.subject, (track,), tuple(labels))


def main_track(frames: Sequence[Frame]) -> Track | None:
    """Whoever is nearest, of those seen about as long as anyone: others pass behind them."""
    tracks = list(tracks_of(frames).values())
    longest = max((len(track.stamps) for track in tracks), default=0)
    lasting = [track for track in tracks if len(track.stamps) > max(0.6 * longest, 5)]
    return min(lasting, key=lambda track: np.nanmedian(track.joints[:, :15, 0]), default=None)


def _tracks(video: Video, looks: Sequence[str]) -> Iterator[tuple[str, Track]]:
    for look in looks:
        if (track := main_track(video.frames(look))) is not None:
            yield f"{video.path.stem}, {look}", track


def _published_spans(row: str) -> Iterator[Label]:
    """From text such as "Falling (BW)[0.4 to 4]; Standing[0 to 0.3; 1.5 to 2.2]"."""
    for action, times in re.findall(r"(\w+) ?(?:\(\w+\))? ?\[(.*?)\]", row):
        for start, end in re.findall(r"([\d.]+) to ([\d.]+)", times):
            yield Label(float(start), float(end), action.lower())
