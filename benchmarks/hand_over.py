"""Whether SBU's hand-overs are announced before the object changes hands.

    python -m benchmarks.hand_over [MODEL]

The pairs are those that the shipped recipe leaves out. An event of either person counts.
"""

import sys
from collections.abc import Callable

import numpy as np

from benchmarks.accuracy import clips_of, without_legs
from ros2_skaa import Anticipator
from ros2_skaa.data.clips import Clip
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.tables import format_table
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Track

LEFT_OUT = ("s01", "s07")
WRISTS = [BODY15.index("left_wrist"), BODY15.index("right_wrist")]


def wrists_meet(clip: Clip) -> float:
    first, second = (track.joints[:, WRISTS] for track in clip.tracks)
    gaps = np.linalg.norm(first[:, :, None] - second[:, None], axis=-1).min(axis=(1, 2))
    return float(clip.tracks[0].stamps[np.nanargmin(gaps)])


def measure(anticipator: Anticipator, change: Callable[[Track], Track]) -> dict[str, object]:
    row: dict[str, object] = {}
    for action in ("hand over", "push", "shake hands"):
        clips = [
            clip
            for clip in clips_of("sbu")
            if clip.labels[0].action == action and any(name in clip.subject for name in LEFT_OUT)
        ]
        announced = sum(
            any(
                (event.kind, event.action) == ("started", "hand over")
                and (action != "hand over" or event.stamp < wrists_meet(clip))
                for track in clip.tracks
                for event in replay(anticipator, change(track), []).events
            )
            for clip in clips
        )
        row["in time" if action == "hand over" else f"on {action}"] = f"{announced} of {len(clips)}"
    return row


def main(model: str | None = None) -> None:
    anticipator, rows = Anticipator.load(model), {}
    for listed in (["hand over"], ["hand over", "push", "shake hands"]):
        anticipator.set_actions({name: [] for name in listed})
        for view, change in (("legs seen", lambda track: track), ("legs hidden", without_legs)):
            rows[f"{len(listed)} listed, {view}"] = measure(anticipator, change)
    print(format_table(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
