"""The skeletons that our camera path finds in a video, kept so that pixels are paid for once."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from ros2_skaa.atomic import replacing
from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.data.clips import AS_FILMED
from ros2_skaa.errors import InputError
from ros2_skaa.folders import cache_folder
from ros2_skaa.inputs.footage import new_camera
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.convert import mirror, with_hands
from ros2_skaa.skeleton.recording import Frame, Scene


@dataclass(frozen=True)
class Look:
    """Another way that the same scene might have been filmed. The pose model errs anew in each."""

    mirrored: bool = False  # the skeletons are mirrored back, so that labels keep their sides
    scale: float = 1.0
    kept: tuple[float, float, float, float] = (0, 0, 1, 1)  # left, top, right, bottom
    brightness: float = 1.0
    quality: int | None = None  # of a JPEG copy

    def of(self, image: np.ndarray) -> np.ndarray:
        left, top, right, bottom = (np.tile(image.shape[1::-1], 2) * self.kept).astype(int)
        image = image[top:bottom, left:right][:, :: -1 if self.mirrored else 1]
        image = cv2.resize(image, None, None, self.scale, self.scale, cv2.INTER_AREA)
        image = cv2.convertScaleAbs(image, alpha=self.brightness)
        if self.quality:
            packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.quality])[1]
            image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
        return image


LOOKS = {
    AS_FILMED: Look(),
    "mirrored": Look(mirrored=True),
    "smaller": Look(scale=0.7),
    "cropped and dimmed": Look(mirrored=True, kept=(0.06, 0, 0.94, 0.72), brightness=0.55),
    "re-encoded": Look(quality=40),
}


def skeletons_in(video: Path, look: str = AS_FILMED) -> list[Frame]:
    """Every frame, under the default camera settings."""
    if look not in LOOKS:
        raise InputError(f"unknown look {look!r}; the looks are {', '.join(LOOKS)}")
    name = hashlib.sha256(video.read_bytes() + repr(LOOKS[look]).encode()).hexdigest()[:24]
    path = cache_folder() / "skeletons" / pipeline_hash() / f"{name}.npz"
    if not path.exists():
        _save(path, list(_seen(video, LOOKS[look])))
    return _load(path)


@cache
def pipeline_hash() -> str:
    """Of the camera path's code, which holds its weights' hashes, and of its default settings."""
    digest = hashlib.sha256((repr(CameraSettings()) + inspect.getsource(Look)).encode())
    folder = Path(str(files("ros2_skaa.camera")))
    for source in sorted([*folder.rglob("*.py"), *folder.glob("*.json")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _seen(video: Path, look: Look) -> Iterator[Frame]:
    settings = CameraSettings()
    camera = new_camera(settings)
    restored: Callable[[np.ndarray], np.ndarray] = mirror if look.mirrored else np.asarray
    for capture in read_video(video, settings.field_of_view):
        image = look.of(capture.colour)
        lens = Intrinsics.guessed(image, settings.field_of_view)
        if frame := camera.see(Capture(capture.stamp, image, lens)):
            yield replace(frame, people={name: restored(at) for name, at in frame.people.items()})


def _save(path: Path, frames: list[Frame]) -> None:
    """A video has no depth and no mount, so of its scenes only blindness varies."""
    poses = [(row, *person) for row, frame in enumerate(frames) for person in frame.people.items()]
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(
            file,
            stamps=[frame.stamp for frame in frames],
            blind=[frame.scene.blind for frame in frames],
            rows=np.array([row for row, _, _ in poses], int),
            names=np.array([name for _, name, _ in poses], str),
            joints=np.array([with_hands(joints) for _, _, joints in poses], np.float32),
        )


def _load(path: Path) -> list[Frame]:
    with np.load(path) as stored:
        stamps, blind = stored["stamps"].tolist(), stored["blind"].tolist()
        people: list[dict[str, np.ndarray]] = [{} for _ in stamps]
        poses = zip(stored["rows"], stored["names"].tolist(), stored["joints"], strict=True)
        for row, name, joints in poses:
            people[row][name] = joints
    return [
        Frame(stamp, seen, scene=Scene(robot=(0.0, 0.0, 0.0), from_pixels=True, blind=cause))
        for stamp, seen, cause in zip(stamps, people, blind, strict=True)
    ]
