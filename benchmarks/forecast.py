"""The forecast against the best damped constant velocity, on motion that it was not trained on.

    python -m benchmarks.forecast [FORECAST_FILE ...]

With no file, the shipped model's; with several, such as one a seed, their mean and spread.
"""

import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import fields
from functools import cache
from pathlib import Path

import numpy as np

from ros2_skaa import Anticipator
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.data.reaches import reaches_in
from ros2_skaa.data.sets import load_set
from ros2_skaa.evaluation.tables import format_table, summarise
from ros2_skaa.folders import data_folder
from ros2_skaa.model.export import write_files
from ros2_skaa.model.folder import FORECAST, SHIPPED, read_model
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.forecast import HORIZONS, LAGS, POINTS, SIDES, YOUNGEST, Forecaster
from ros2_skaa.stream.results import Forecast, Prediction
from ros2_skaa.stream.sampling import interpolate
from ros2_skaa.training.forecast import is_for_testing

MOVING = 0.25  # metres a second, over the last 0.2 s
NAMES = ("left_wrist", "right_wrist", "pelvis")
Row = dict[str, float]


@cache
def clips_of(name: str) -> list[Clip]:
    return load_set(name, data_folder())


def past(track: Track, times: np.ndarray) -> np.ndarray:
    return interpolate(track.stamps, track.joints, times[:, None] - LAGS)


def damped_velocity_error(pasts: np.ndarray, truth: np.ndarray) -> float:
    """For [N, LAGS, 3] pasts, with the velocity's window and damping that suit these very rows."""
    moves, gains = truth - pasts[:, 0], np.linspace(0, 1.5, 61)[:, None, None]
    velocities = [(pasts[:, 0] - pasts[:, lag]) / LAGS[lag] for lag in range(1, 7)]
    errors = (np.linalg.norm(gains * np.nan_to_num(v) - moves, axis=-1) for v in velocities)
    return min(error.mean(1).min() for error in errors)


def compared(errors: np.ndarray, pasts: np.ndarray, truth: np.ndarray) -> Row:
    ours, theirs = 100 * errors.mean(), 100 * damped_velocity_error(pasts, truth)
    return {"error, cm": ours, "baseline, cm": theirs, "less, %": 100 * (1 - ours / theirs)}


def field(forecasts: list[Forecast | None], suffix: str, shape: tuple[int, ...]) -> np.ndarray:
    unknown = np.full(shape, np.nan)
    rows = [[getattr(each, name + suffix, None) for name in NAMES] for each in forecasts]
    return np.array([[unknown if value is None else value for value in row] for row in rows])


def positions(forecaster: Forecaster, tracks: Iterable[Track]) -> dict[str, Row]:
    columns = []
    for track in tracks:
        times = np.arange(track.stamps[0] + YOUNGEST, track.stamps[-1] - HORIZONS[-1], 0.2)
        if len(times):
            poses = past(track, times)
            forecasts = forecaster(poses, times - track.stamps[0])
            truth = interpolate(track.stamps, track.joints, times[:, None] + HORIZONS)
            by_point = (each[:, :, POINTS].swapaxes(1, 2) for each in (poses, truth))
            columns.append(
                (*by_point, field(forecasts, "", (3, 3)), field(forecasts, "_radii", (3,)))
            )
    pasts, truth, places, radii = map(np.concatenate, zip(*columns, strict=True))
    errors = np.linalg.norm(places - truth, axis=-1)
    moving = np.linalg.norm(pasts[:, :, 0] - pasts[:, :, 3], axis=-1) / LAGS[3] > MOVING
    is_wrist, rows = np.array([True, True, False]), {}
    for name, kind in (
        ("moving wrist", moving & is_wrist),
        ("any wrist", is_wrist),
        ("pelvis", ~is_wrist),
    ):
        for at, horizon in enumerate(HORIZONS):
            used = kind & np.isfinite(errors[..., at])
            error, radius = errors[..., at][used], radii[..., at][used]
            rows[f"{name}, {horizon} s"] = compared(error, pasts[used], truth[:, :, at][used]) | {
                "inside, %": 100 * (error < radius).mean(),
                "median radius, cm": 100 * np.median(radius),
            }
    return rows


def reaches(forecaster: Forecaster, clips: list[Clip]) -> Row:
    """Each person's longest reach in a labelled action, when half of its time has passed.

    The baseline is told which arm it is. Where we announce no reach of that arm, our answer is
    its wrist's place in 0.5 s.
    """
    pasts, truth, ends, lateness = [], [], [], []
    for clip in clips:
        for track, label in ((track, label) for track in clip.tracks for label in clip.labels):
            stamps = track.stamps
            inside = [
                each
                for each in reaches_in(track)
                if label.start <= stamps[each.last] <= label.end
                and stamps[[each.first, each.last]].mean() - stamps[0] >= YOUNGEST
            ]
            if not inside:
                continue
            reach = max(inside, key=lambda each: each.gain)
            halfway = stamps[[reach.first, reach.last]].mean(keepdims=True)
            poses = past(track, halfway)
            (forecast,) = forecaster(poses, halfway - stamps[0])
            assert forecast is not None
            if forecast.reach and forecast.reach.side == SIDES[reach.side]:
                ends.append(forecast.reach.end)
                lateness.append(halfway[0] + forecast.reach.seconds_left - stamps[reach.last])
            else:
                ends.append(getattr(forecast, NAMES[reach.side])[1])
            pasts.append(poses[0, :, POINTS[reach.side]])
            truth.append(track.joints[reach.last, POINTS[reach.side]])
    errors = np.linalg.norm(np.subtract(ends, truth), axis=-1)
    return compared(errors, np.array(pasts), np.array(truth)) | {
        "reaches": len(errors),
        "announced, %": 100 * len(lateness) / len(errors),
        "timing error, ms": 1000 * np.abs(lateness).mean(),
        **false_reaches(forecaster, (track for clip in clips for track in clip.tracks)),
    }


def false_reaches(forecaster: Forecaster, tracks: Iterable[Track]) -> Row:
    """How often a reach is announced in frames more than 0.3 s from any."""
    announced = []
    for track in tracks:
        times = np.arange(track.stamps[0] + YOUNGEST, track.stamps[-1], 0.5)
        for reach in reaches_in(track):
            start, end = track.stamps[[reach.first, reach.last]]
            times = times[(times < start - 0.3) | (times > end + 0.3)]
        if len(times):
            forecasts = forecaster(past(track, times), times - track.stamps[0])
            announced += [bool(each and each.reach) for each in forecasts]
    return {"announced with none, %": 100 * np.mean(announced)}


def step_cost(content: bytes, people: int) -> Row:
    """Processor time of a step whose other fields are all read, without and with the forecast."""
    (track,) = perform_in_turn(["wave", "reach out", "point"] * 3).tracks
    frames = [
        {str(person): joints + np.float32(2 * person) for person in range(people)}
        for joints in track.joints[: 100 if people > 8 else None]
    ]
    names = [each.name for each in fields(Prediction) if each.name != "forecast"]
    model = read_model(SHIPPED)
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder) / "model", model.manifest, model.files | {FORECAST: content})
        anticipator = Anticipator.load(Path(folder) / "model")

    def microseconds(read: list[str]) -> float:
        anticipator.reset()
        start = time.process_time()
        for stamp, poses in zip(track.stamps.tolist(), frames, strict=False):
            for prediction in anticipator.step(stamp, poses).predictions.values():
                for name in read:
                    getattr(prediction, name)
        return 1e6 * (time.process_time() - start) / len(frames)

    runs = [(microseconds(names), microseconds([*names, "forecast"])) for _ in range(3)]
    without, whole = np.min(runs, 0)
    return {"without, µs": without, "with, µs": whole, "more, %": 100 * (whole / without - 1)}


def left_out(name: str) -> list[Clip]:
    return [clip for clip in clips_of(name) if is_for_testing(name, clip)]


def main(*files: str) -> None:
    contents = [Path(file).read_bytes() for file in files or [SHIPPED / FORECAST]]
    forecasters = list(map(Forecaster, contents))
    streams = [track for clip in clips_of("msrc12") for track in clip.tracks]
    offers = [c for c in left_out("sbu") if c.labels[0].action in ("hand over", "shake hands")]
    reaching = {"dynamic_handover": left_out("dynamic_handover"), "sbu": offers}
    for title, runs in {
        "MSRC-12": [positions(each, streams) for each in forecasters],
        "The end of a reach": [
            {name: reaches(each, clips) for name, clips in reaching.items()} for each in forecasters
        ],
        "Cost": [{f"{people} in view": step_cost(contents[0], people) for people in (1, 4, 64)}],
    }.items():
        rows = {name: summarise([run[name] for run in runs]) for name in runs[0]}
        print(f"{title}\n\n{format_table(rows)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
