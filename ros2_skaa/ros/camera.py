"""The camera node: images in; `skeletons` and an `overlay` out."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import Any

from sensor_msgs.msg import Image

from ros2_skaa.camera.placement import Locator
from ros2_skaa.errors import InputError, MissingTransform
from ros2_skaa.extras import needs_extra
from ros2_skaa.formats import messages
from ros2_skaa.inputs.kinds import Kind, kind_of
from ros2_skaa.inputs.reading import located
from ros2_skaa.ros.camera_parameters import CameraParameters
from ros2_skaa.ros.health import ERROR, PROBLEM_SECONDS, Health
from ros2_skaa.ros.live import Live
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.parameters import declare
from ros2_skaa.ros.playing import Playing
from ros2_skaa.ros.transforms import LiveTransforms
from ros2_skaa.skeleton.recording import Frame

with needs_extra("camera"):
    from ros2_skaa.camera.capture import Capture
    from ros2_skaa.camera.overlay import draw_overlay
    from ros2_skaa.camera.pipeline import SkeletonCamera
    from ros2_skaa.camera.sources.video import watch_webcam
    from ros2_skaa.formats.images import colour_message
    from ros2_skaa.inputs.footage import new_camera, open_footage
    from ros2_skaa.ros.camera_topics import ImageTopics

_RECONNECT_PERIOD, _MODEL_RETRY_PERIOD = 1.0, 3.0  # seconds
_CLOSE_PATIENCE = 2.0  # a stalled driver or a download may not return in time


class CameraNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("camera")
        self._settings = declare(self, CameraParameters)
        self._camera: SkeletonCamera | None = None
        self._live: Live | None = None
        self._playing: Playing | None = None
        self._closing = Event()
        self._overlay = self.create_publisher(Image, "overlay", 1)
        self._health = Health(self, self._figures)
        self._threads: list[Thread] = []
        if self._plays_a_recording():
            self._start_playing()
        else:
            self._start_live()
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._live:
            self._live.close()
        for thread in self._threads:
            thread.join(_CLOSE_PATIENCE)

    def _plays_a_recording(self) -> bool:
        source, path = self._settings.source, Path(self._settings.input).expanduser()
        if source == "video" and not self._settings.input:
            raise InputError("there is nothing to play: give a video as `input`")
        is_path = bool(self._settings.input) and (path.exists() or bool(path.suffix))
        return source == "video" or (source != "webcam" and is_path)

    def _start_playing(self) -> None:
        path = located(self._settings.input)
        kind = kind_of(path, self._settings.topic)
        if kind is Kind.SKELETONS and self._settings.source == "video":
            kind = Kind.VIDEO  # OpenCV reads more formats than have a suffix listed
        if kind is Kind.SKELETONS:
            raise InputError(f"{path}: holds no images; for skeletons, use source:=file")
        read = partial(self._read, path, kind)
        self._playing = Playing(self, self._health, self._settings, read, self._closing)
        self._threads.append(self._playing)

    def _read(self, path: Path, kind: Kind) -> Iterator[Frame]:
        footage = open_footage(path, kind, self._settings.topic, self._settings)
        locator = self._settings.locator(footage.lookup)
        self._load_model()  # afresh, so that each lap gives the same skeletons
        for capture in footage.captures:
            if self._closing.is_set():
                return
            try:
                if frame := self._see(locator, capture.frame_id, capture):
                    yield frame
            except MissingTransform as error:
                self._health.report(
                    "transform", ERROR, f"dropped a frame: {error}", PROBLEM_SECONDS
                )

    def _start_live(self) -> None:
        settings = self._settings
        locator = settings.locator(LiveTransforms(self).lookup if settings.fixed_frame else None)
        if settings.source == "images":

            def on_images(decode: Callable[[], Capture], stamp: Any) -> None:
                live.submit(lambda: self._see(locator, "", decode()), stamp)

            topics = ImageTopics(self, self._health, settings, on_images)
            live = Live(self, self._health, topics.explain_silence)
        else:
            live = Live(self, self._health, lambda: f"no images from the {settings.source}")
            arguments = self._device(), live, locator
            self._threads.append(Thread(target=self._watch, args=arguments, daemon=True))
        self._live = live
        self._threads += [live, Thread(target=self._load_model, daemon=True)]

    def _device(self) -> Callable[[], Iterator[Capture]]:
        if self._settings.source == "webcam":
            return partial(watch_webcam, self._settings.input or "0", self._settings.field_of_view)
        with needs_extra("camera"):
            from ros2_skaa.camera.sources.realsense import watch_realsense
        return partial(watch_realsense, self._settings.input, self._closing)

    def _watch(
        self, connect: Callable[[], Iterator[Capture]], live: Live, locator: Locator
    ) -> None:
        while not self._closing.is_set():
            try:
                for capture in connect():
                    if self._closing.is_set():
                        return
                    self._health.clear("camera")
                    live.submit(partial(self._see, locator, self._settings.camera_frame, capture))
            except InputError as error:
                self._health.report("camera", ERROR, str(error))
            except Exception as error:  # Drivers fail in many ways; all of them mean "try again".
                self._health.report("camera", ERROR, f"the camera failed: {error!r}")
            self._closing.wait(_RECONNECT_PERIOD)

    def _load_model(self) -> None:
        while not self._closing.is_set():
            try:
                self._camera = new_camera(self._settings)
            except InputError as error:
                self._health.report("model", ERROR, str(error))
                self._closing.wait(_MODEL_RETRY_PERIOD)
            else:
                return self._health.clear("model")

    def _see(self, locator: Locator, frame_id: str, capture: Capture) -> Frame | None:
        if self._camera is None:
            return None
        frame_id = frame_id or capture.frame_id
        frame = self._camera.see(capture, locator.locate(frame_id, capture.stamp))
        if frame and self._overlay.get_subscription_count():
            image = draw_overlay(capture.colour, frame, self._camera.poses)
            header = messages.header_at(capture.stamp, frame_id)
            self._overlay.publish(messages.encode(colour_message(header, image)))
        return frame

    def _figures(self) -> dict[str, object]:
        figures: dict[str, object] = {"source": self._settings.source}
        if self._live:
            figures.update(self._live.counts)
        if self._playing:
            figures["frames used"] = self._playing.frames_played
        figures["pose model"] = "ready" if self._camera else "loading"
        if self._camera and not (self._settings.fixed_frame or self._settings.mount):
            figures["up"] = self._camera.leveller.describe()
        return figures
