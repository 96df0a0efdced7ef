"""The camera node: images in; `skeletons` and an `overlay` out."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from posixpath import join
from threading import Event
from typing import Any, Literal

from pydantic import Field
from sensor_msgs.msg import Image

from ros2_skaa.camera.placement import Locator
from ros2_skaa.errors import InputError, MissingTransform, needs_extra
from ros2_skaa.formats import messages
from ros2_skaa.inputs.kinds import Kind, kind_of
from ros2_skaa.inputs.reading import located
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.ros.health import ERROR, WARN, Health
from ros2_skaa.ros.node import ManagedNode, Worker
from ros2_skaa.ros.parameters import ManagedParameters, declare
from ros2_skaa.ros.sending import (
    LIVE_QUEUE,
    RECORDING_QUEUE,
    Live,
    Playing,
    PlayingParameters,
    Sender,
)
from ros2_skaa.ros.transforms import LiveTransforms
from ros2_skaa.skeleton.recording import Frame

with needs_extra("camera"):
    from ros2_skaa.camera.capture import Capture
    from ros2_skaa.camera.overlay import draw_overlay
    from ros2_skaa.camera.pipeline import SkeletonCamera
    from ros2_skaa.camera.sources.video import watch_webcam
    from ros2_skaa.formats.messages.images import colour_message
    from ros2_skaa.inputs.footage import new_camera, open_footage
    from ros2_skaa.ros.camera_topics import ImageTopics

_RECONNECT_PERIOD, _MODEL_RETRY_PERIOD = 1.0, 3.0  # seconds
_REALSENSE_ROS = "/camera/camera"
_INACTIVE = "the camera node is not active"


class CameraParameters(ManagedParameters, PlayingParameters, CameraSettings):
    source: Literal["realsense", "images", "video", "webcam"] = Field(
        "realsense", description="Where the images come from."
    )
    input: str = Field(
        "",
        description="A recording; or a RealSense's serial number, a webcam's number or device, "
        "or the namespace of the image topics. Empty: the first camera, or /camera/camera.",
    )
    color_topic: str = Field(
        "color/image_raw", description="Colour images. It may end in /compressed."
    )
    depth_topic: str = Field(
        "aligned_depth_to_color/image_raw",
        description="Depth aligned to colour. It may end in /compressedDepth. Empty: no depth.",
    )
    info_topic: str = Field(
        "color/camera_info", description="The colour camera's info. Empty: use `field_of_view`."
    )
    topic: str = Field("", description="The colour topic to read, if a bag has several.")
    camera_frame: str = Field(
        "camera_color_optical_frame",
        description="The optical frame of a RealSense or webcam, for `fixed_frame`.",
    )


class CameraNode(ManagedNode):
    """It holds the camera, and subscribes to images, only while it is active."""

    def __init__(self) -> None:
        super().__init__("camera")
        self._settings = settings = declare(self, CameraParameters)
        self.activates_itself = settings.autostart_node
        self._recording = self._find_recording()
        self._camera: SkeletonCamera | None = None
        self._overlay = self.create_publisher(Image, "overlay", 1)
        self._health = Health(self, self._figures)
        depth = RECORDING_QUEUE if self._recording else LIVE_QUEUE
        self._sender = Sender(self, self._health, depth)

    def begin(self, work: ExitStack) -> None:
        self._health.clear_all()
        if self._recording:
            read = partial(self._read, *self._recording)
            work.enter_context(Playing(self, self._health, self._sender, self._settings, read))
        else:
            self._begin_live(work)

    def rest(self) -> None:
        self._camera = None
        self._sender.explain(_INACTIVE)
        self._health.clear_all()
        self._health.report("input", WARN, _INACTIVE, is_expected=True)

    def _find_recording(self) -> tuple[Path, Kind] | None:
        source, given = self._settings.source, self._settings.input
        if source == "video" and not given:
            raise InputError("there is nothing to play: give a video as `input`")
        is_path = bool(given) and (Path(given).expanduser().exists() or bool(Path(given).suffix))
        if source == "webcam" or not (source == "video" or is_path):
            return None
        path = located(given)
        kind = kind_of(path, self._settings.topic)
        if kind is Kind.SKELETONS and source != "video":
            raise InputError(f"{path}: holds no images; for skeletons, use source:=file")
        # OpenCV reads more formats than have a suffix listed.
        return path, Kind.VIDEO if kind is Kind.SKELETONS else kind

    def _read(self, path: Path, kind: Kind, closing: Event) -> Iterator[Frame]:
        footage = open_footage(path, kind, self._settings.topic, self._settings)
        locator = self._settings.locator(footage.lookup)
        self._load_model(closing)  # afresh, so that each lap gives the same skeletons
        for capture in footage.captures:
            if closing.is_set():
                return
            try:
                if frame := self._see(locator, capture.frame_id, capture):
                    yield frame
            except MissingTransform as error:
                self._sender.refuse(error)

    def _begin_live(self, work: ExitStack) -> None:
        settings, live, lookup = self._settings, Live(self, self._health, self._sender), None
        if settings.fixed_frame:
            lookup = work.enter_context(closing(LiveTransforms(self))).lookup
        locator = settings.locator(lookup)
        explain_silence: Callable[[], str]
        if settings.source == "images":
            topics = work.enter_context(closing(self._subscribe(live, locator)))
            explain_silence = topics.explain_silence
        else:
            work.enter_context(Worker(partial(self._watch, self._device(), live, locator)))
            explain_silence = partial(str, f"no images from the {settings.source}")
        work.enter_context(Worker(partial(live.run, explain_silence)))
        work.enter_context(Worker(self._load_model))

    def _subscribe(self, live: Live, locator: Locator) -> ImageTopics:
        def on_images(decode: Callable[[], Capture], stamp: Any) -> None:
            live.submit(lambda: self._see(locator, "", decode()), stamp)

        settings = self._settings
        names = settings.color_topic, settings.depth_topic, settings.info_topic
        topics = {
            role: join(settings.input or _REALSENSE_ROS, name)
            for role, name in zip(("colour", "depth", "info"), names, strict=True)
            if name
        }
        return ImageTopics(self, self._health, topics, settings.field_of_view, on_images)

    def _device(self) -> Callable[[Event], Iterator[Capture]]:
        settings = self._settings
        if settings.source == "webcam":
            return lambda _: watch_webcam(settings.input or "0", settings.field_of_view)
        with needs_extra("camera"):
            from ros2_skaa.camera.sources.realsense import watch_realsense
        return partial(watch_realsense, settings.input)

    def _watch(
        self,
        connect: Callable[[Event], Iterator[Capture]],
        live: Live,
        locator: Locator,
        closing: Event,
    ) -> None:
        while not closing.is_set():
            try:
                for capture in connect(closing):
                    if closing.is_set():
                        return
                    self._health.clear("camera")
                    live.submit(partial(self._see, locator, self._settings.camera_frame, capture))
            except Exception as error:  # Drivers fail in many ways; all of them mean "try again".
                cause = error if isinstance(error, InputError) else f"the camera failed: {error!r}"
                if not closing.is_set():
                    self._health.report("camera", ERROR, str(cause))
            closing.wait(_RECONNECT_PERIOD)

    def _load_model(self, closing: Event) -> None:
        while not closing.is_set():
            try:
                camera = new_camera(self._settings)
            except InputError as error:
                self._health.report("model", ERROR, str(error))
                self._sender.explain(str(error))
                closing.wait(_MODEL_RETRY_PERIOD)
                continue
            self._camera, self._sender.hands = camera, camera.has_hands
            if self._settings.hands and not camera.has_hands:
                text = "the pose model's folder has no hand model: running body-only"
                self._health.report("hands", WARN, text, is_expected=True)
            return self._health.clear("model")

    def _see(self, locator: Locator, frame_id: str, capture: Capture) -> Frame | None:
        if (camera := self._camera) is None:
            return None
        frame_id = frame_id or capture.frame_id
        frame = camera.see(capture, locator.locate(frame_id, capture.stamp))
        if frame and self._overlay.get_subscription_count():
            image = draw_overlay(capture.colour, frame, camera.poses)
            header = messages.header_at(capture.stamp, frame_id)
            self._overlay.publish(messages.encode(colour_message(header, image)))
        return frame

    def _figures(self) -> dict[str, object]:
        camera, settings = self._camera, self._settings
        figures: dict[str, object] = {"source": settings.source, **self._sender.counts}
        figures["pose model"] = "ready" if camera else "not loaded"
        if camera and not (settings.fixed_frame or settings.mount):
            figures["up"] = camera.leveller.describe()
        return figures
