"""Videos, RealSense recordings and camera bags as skeletons. This needs the `camera` extra."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ros2_skaa.camera.blazepose import BlazeHand, BlazePose
from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.pipeline import SkeletonCamera
from ros2_skaa.camera.placement import Lookup, Placement
from ros2_skaa.camera.sources.pairing import Pairing
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.camera.weights import HANDS, weights_folder
from ros2_skaa.errors import InputError, MissingTransform, needs_extra
from ros2_skaa.formats.bags.bag import open_bag
from ros2_skaa.formats.bags.camera import CameraTopics, choose_topics, read_messages
from ros2_skaa.formats.files import FileError
from ros2_skaa.formats.messages import stamp_of
from ros2_skaa.inputs.image_topics import capture_from, is_rectified
from ros2_skaa.inputs.kinds import Kind
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.recording import Frame


@dataclass(frozen=True)
class Footage:
    captures: Iterator[Capture]
    lookup: Lookup | None = None  # a bag's transforms, if a fixed frame was asked for


def new_camera(settings: CameraSettings) -> SkeletonCamera:
    folder = weights_folder(
        Path(settings.pose_model) if settings.pose_model else None, settings.hands
    )
    hand_model = None
    if settings.hands and (folder / HANDS).is_file():
        hand_model = BlazeHand(folder, settings.threads)
    elif settings.hands:
        logging.getLogger(__name__).warning("%s lacks %s: running body-only", folder, HANDS)
    model = BlazePose(folder, settings.threads)
    return SkeletonCamera(model, settings.max_people, hand_model, settings.mirror)


def fetch_models() -> Path:
    """The folder with every pose and hand model, fetched if need be."""
    folder = weights_folder()
    if not (folder / HANDS).is_file():
        raise InputError(f"{folder} lacks {HANDS}")
    return folder


def open_footage(path: Path, kind: Kind, topic: str | None, settings: CameraSettings) -> Footage:
    if kind is Kind.VIDEO:
        return Footage(read_video(path, settings.field_of_view))
    if kind is Kind.REALSENSE:
        with needs_extra("camera"):
            from ros2_skaa.camera.sources.realsense import read_realsense
        return Footage(read_realsense(path))
    with open_bag(path) as reader:
        captures = _read_bag(path, choose_topics(reader, topic), settings.field_of_view)
        if not settings.fixed_frame:
            return Footage(captures)
        with needs_extra("camera"):
            from ros2_skaa.formats.bags.transforms import BagTransforms
        return Footage(captures, BagTransforms(reader).lookup)


def read_footage(
    path: Path, kind: Kind, topic: str | None, settings: CameraSettings
) -> Iterator[Frame]:
    """The skeletons in every image, however long that takes."""
    footage = open_footage(path, kind, topic, settings)
    locator, camera = settings.locator(footage.lookup), new_camera(settings)
    unplaced, cause = 0, "has no colour image with a depth image of the same time"

    def placed() -> Iterator[tuple[Capture, Placement | None]]:
        nonlocal unplaced, cause
        for capture in footage.captures:
            try:
                yield capture, locator.locate(capture.frame_id, capture.stamp)
            except MissingTransform as error:
                unplaced, cause = unplaced + 1, str(error)

    sights: Counter[str] = Counter()  # frames, by why they are blind
    for frame in camera.see_all(placed()):
        sights[frame.scene.blind] += 1
        yield frame
    if not sights:
        raise FileError(f"{path}: {cause}")
    if not sights[""]:
        raise FileError(f"{path}: {sights.most_common(1)[0][0]}")
    if unplaced:
        logging.getLogger(__name__).warning("%s: frames dropped: %d; %s", path, unplaced, cause)


def _read_bag(path: Path, topics: CameraTopics, field_of_view: float) -> Iterator[Capture]:
    with open_bag(path) as reader:
        info = next(read_messages(reader, [topics.info]))[1] if topics.info else None
        wanted = [name for name in (topics.colour, topics.depth) if name]
        for colour, depth in _paired(read_messages(reader, wanted), topics.depth):
            yield capture_from(colour, depth, info, is_rectified(topics.colour), field_of_view)


def _paired(images: Iterable[tuple[str, Any]], depth: str | None) -> Iterator[tuple[Any, Any]]:
    pairing = Pairing[Any]()
    for topic, image in images:
        if depth:
            yield from pairing.add(stamp_of(image.header), image, topic == depth)
        else:
            yield image, None
