"""RealSense cameras and their recordings, through pyrealsense2."""

import atexit
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event
from typing import NamedTuple

import cv2
import numpy as np
import pyrealsense2 as rs

from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.camera.sources.pairing import Pairing
from ros2_skaa.errors import InputError

_POLL = 0.1  # seconds
_FIRST_FRAME, _NEXT_FRAME = 5.0, 1.0  # seconds of silence before the camera is opened again
_LARGE, _SMALL = 1280 * 720, 640 * 480  # pixels; far hands need the first, USB 2 the second
_RATE, _MIN_RATE = 30, 15
_JETSON, _HIDRAW = Path("/etc/nv_tegra_release"), Path("/sys/class/hidraw")
_TO_RGB = {
    rs.format.rgb8: None,
    rs.format.bgr8: cv2.COLOR_BGR2RGB,
    rs.format.rgba8: cv2.COLOR_RGBA2RGB,
    rs.format.bgra8: cv2.COLOR_BGRA2RGB,
    rs.format.yuyv: cv2.COLOR_YUV2RGB_YUYV,
}


def watch_realsense(
    serial: str, stop: Event, context: rs.context | None = None
) -> Iterator[Capture]:
    """Frames stamped in Unix time, until `stop` or a failure. To reconnect, call it again."""
    with _sdk_errors("the RealSense"):
        context = context or rs.context()
        pipeline = rs.pipeline(context)
        pipeline.start(_configuration(context, pipeline, serial))
        try:
            yield from _live_captures(pipeline, stop)
        finally:
            with suppress(RuntimeError):
                pipeline.stop()


def _live_captures(pipeline: rs.pipeline, stop: Event) -> Iterator[Capture]:
    """When one stream stalls, the pipeline goes on pairing its last frame with the other's."""
    align, numbers = rs.align(rs.stream.color), {"colour": -1, "depth": -1}
    deadline, stalled = time.monotonic() + _FIRST_FRAME, list(numbers)
    while not stop.is_set():
        arrived, frames = pipeline.try_wait_for_frames(round(_POLL * 1000))
        if arrived:
            colour, depth = frames.get_color_frame(), frames.get_depth_frame()
            latest = {"colour": colour.frame_number, "depth": depth.frame_number}
            stalled = [name for name in numbers if latest[name] == numbers[name]]
            if not stalled:
                on_own_clock = colour.frame_timestamp_domain == rs.timestamp_domain.hardware_clock
                yield _capture(time.time() if on_own_clock else _stamp(colour), frames, align)
                numbers, deadline = latest, time.monotonic() + _NEXT_FRAME
        if time.monotonic() > deadline:
            if arrived:
                raise InputError(f"the RealSense stopped sending {' and '.join(stalled)} frames")
            raise InputError("the RealSense stopped sending frames: is it unplugged?")


def _configuration(context: rs.context, pipeline: rs.pipeline, serial: str) -> rs.config:
    # With no such camera, `pipeline.start` would block every thread for 15 s.
    devices = {
        device.get_info(rs.camera_info.serial_number): device
        for device in context.query_devices()
        if rs.stream.depth in _streams(device)
    }
    # A command line reads a serial number as an integer, which loses its leading zeros.
    chosen = [known for known in devices if not serial or known.lstrip("0") == serial.lstrip("0")]
    if not devices:
        raise InputError(_why_there_is_no_camera())
    if not chosen:
        raise InputError(f"no RealSense has the serial number {serial}; found {', '.join(devices)}")
    device, link = devices[chosen[0]], rs.camera_info.usb_type_descriptor
    is_slow = device.supports(link) and device.get_info(link).startswith("2")
    for colour in _modes(device, rs.stream.color, _TO_RGB, _SMALL if is_slow else _LARGE):
        for depth in _modes(device, rs.stream.depth, [rs.format.z16], _SMALL):
            config = rs.config()
            config.enable_device(chosen[0])
            config.enable_stream(rs.stream.color, *colour)
            config.enable_stream(rs.stream.depth, *depth)
            if colour.rate == depth.rate and config.can_resolve(pipeline):
                return config
    raise InputError(f"RealSense {chosen[0]} does not offer colour and depth at one rate")


class _Mode(NamedTuple):
    width: int
    height: int
    format: rs.format
    rate: int


def _modes(
    device: rs.device, stream: rs.stream, formats: Iterable[rs.format], pixels: int
) -> list[_Mode]:
    """What this model offers on this link, the best first: they all differ."""
    order = list(formats)
    profiles = [
        profile.as_video_stream_profile()
        for sensor in device.sensors
        for profile in sensor.get_stream_profiles()
        if profile.stream_type() == stream and profile.format() in order
    ]
    return sorted(
        (_Mode(p.width(), p.height(), p.format(), p.fps()) for p in profiles),
        key=lambda mode: (
            mode.rate < _MIN_RATE,
            abs(math.log(mode.width * mode.height / pixels)),
            abs(mode.rate - _RATE),
            order.index(mode.format),
        ),
    )


def _why_there_is_no_camera() -> str:
    if _JETSON.exists() and not _HIDRAW.exists():
        return (
            "no RealSense camera is found. This Jetson's kernel has no hidraw, as in JetPack 6, "
            "which hides models with an IMU: build librealsense with FORCE_RSUSB_BACKEND=ON"
        )
    return (
        "no RealSense camera is connected: plug one in, or choose another `source`, "
        "such as webcam or video"
    )


def read_realsense(path: Path) -> Iterator[Capture]:
    """Every colour frame that has a depth frame, the same on each run."""
    with _sdk_errors(str(path)):
        pairing, align = Pairing[rs.frame](), rs.align(rs.stream.color)
        for frame in _recorded_frames(path):
            is_depth = frame.profile.stream_type() == rs.stream.depth
            for colour, depth in pairing.add(_stamp(frame), frame, is_depth):
                yield _capture(_stamp(colour), _frameset(colour, depth), align)


def _recorded_frames(path: Path) -> Iterator[rs.frame]:
    """Straight from the sensors: off real time, a pipeline repeats, loses and mispairs frames."""
    context = rs.context()
    playback = context.load_device(str(path))
    playback.set_real_time(False)
    streams = _streams(playback)
    if missing := [kind.name for kind in (rs.stream.color, rs.stream.depth) if kind not in streams]:
        raise InputError(f"{path}: has no {' or '.join(missing)} stream")
    (colour_sensor, colour), (depth_sensor, depth) = (
        streams[rs.stream.color],
        streams[rs.stream.depth],
    )
    wanted = [(colour_sensor, [colour]), (depth_sensor, [depth])]
    if colour_sensor is depth_sensor:  # as in a D405
        wanted = [(depth_sensor, [colour, depth])]
    frames: Queue[rs.frame] = Queue(maxsize=2)
    closing = Event()

    def hand_over(frame: rs.frame) -> None:
        frame.keep()
        while not closing.is_set():
            with suppress(Full):
                return frames.put(frame, timeout=_POLL)

    with ExitStack() as cleanup:
        for sensor, profiles in wanted:
            sensor.open(profiles)
            cleanup.callback(sensor.close)
        playback.pause()  # or the first sensor would play before the second has started
        for sensor, _ in wanted:
            sensor.start(hand_over)
            cleanup.callback(sensor.stop)
        cleanup.callback(closing.set)
        # A callback that is still waiting when Python exits would abort the process.
        atexit.register(cleanup.close)
        cleanup.callback(atexit.unregister, cleanup.close)
        playback.resume()
        while True:
            has_ended = playback.current_status() == rs.playback_status.stopped
            try:
                yield frames.get(timeout=_POLL * (5 if has_ended else 1))
            except Empty:
                if has_ended:
                    return


def _streams(device: rs.device) -> dict[rs.stream, tuple[rs.sensor, rs.stream_profile]]:
    return {
        profile.stream_type(): (sensor, profile)
        for sensor in device.sensors
        for profile in sensor.get_stream_profiles()
    }


def _frameset(colour: rs.frame, depth: rs.frame) -> rs.composite_frame:
    """Only a processing block can make the set that `rs.align` takes."""
    output = rs.frame_queue(1)
    block = rs.processing_block(
        lambda _, source: source.frame_ready(source.allocate_composite_frame([colour, depth]))
    )
    block.start(output)
    block.invoke(colour)
    return output.wait_for_frame().as_frameset()


def _capture(stamp: float, frames: rs.composite_frame, align: rs.align) -> Capture:
    colour = frames.get_color_frame()
    profile = colour.profile.as_video_stream_profile()
    if profile.format() not in _TO_RGB:
        raise InputError(f"the RealSense colour format {profile.format().name} is not supported")
    lens = profile.get_intrinsics()
    pixels = np.array(colour.get_data()).view(np.uint8).reshape(lens.height, lens.width, -1)
    conversion = _TO_RGB[profile.format()]
    return Capture(
        stamp,
        pixels if conversion is None else cv2.cvtColor(pixels, conversion),
        Intrinsics((lens.fx, lens.fy), (lens.ppx, lens.ppy), tuple(lens.coeffs)),
        np.array(align.process(frames).get_depth_frame().get_data()),
        frames.get_depth_frame().get_units(),
    )


def _stamp(frame: rs.frame) -> float:
    return frame.timestamp / 1000


@contextmanager
def _sdk_errors(subject: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise InputError(f"{subject}: {' '.join(str(error).split())}") from error
