"""`sensor_msgs` images, raw or compressed, as arrays. Messages may be rclpy's or a bag's."""

import struct
from typing import Any

import cv2
import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

_COLOUR_ENCODINGS = {  # bytes in a pixel, and the way to RGB
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "8UC1": (1, cv2.COLOR_GRAY2RGB),
}
# The units of REP 118. Some drivers call 16UC1 mono16.
_DEPTH_ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
# Before the PNG of `compressedDepth`: a code, and the two numbers that quantised inverse depth.
_DEPTH_HEADER = struct.Struct("<iff")


def is_depth(message: Any) -> bool:
    return _encoding(message) in _DEPTH_ENCODINGS


def is_colour(message: Any) -> bool:
    """As opposed to depth or grey, which is often infrared."""
    colours = [name for name, (size, _) in _COLOUR_ENCODINGS.items() if size > 1]
    return _encoding(message) in (*colours, "jpeg", "png")


def read_colour(message: Any) -> np.ndarray:
    """[height, width, 3] RGB bytes."""
    if hasattr(message, "format") and not is_depth(message):
        return cv2.cvtColor(_decompress(message.data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    encoding = _encoding(message)
    if encoding not in _COLOUR_ENCODINGS:
        raise InputError(f"colour is {encoding!r}; use one of {', '.join(_COLOUR_ENCODINGS)}")
    channels, conversion = _COLOUR_ENCODINGS[encoding]
    pixels = _unpadded(message, np.dtype("u1"), channels)
    if channels == 2 and message.width % 2:
        raise InputError(f"a {encoding} image cannot have an odd width, {message.width}")
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def read_depth(message: Any) -> tuple[np.ndarray, float]:
    """[height, width], and its unit in metres. Zero and NaN mean no reading."""
    encoding = _encoding(message)
    if encoding not in _DEPTH_ENCODINGS:
        raise InputError(f"depth is {encoding!r}; use one of {', '.join(_DEPTH_ENCODINGS)}")
    kind, unit = _DEPTH_ENCODINGS[encoding]
    if not hasattr(message, "format"):
        dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
        return _unpadded(message, dtype, channels=1)[..., 0], unit
    if "rvl" in message.format:
        raise InputError(f"depth is {message.format!r}; set the transport's format to png")
    start = _DEPTH_HEADER.size if "compressedDepth" in message.format else 0
    stored = _decompress(message.data[start:], cv2.IMREAD_UNCHANGED)
    if stored.dtype != np.uint16 or stored.ndim != 2 or (encoding == "32FC1" and not start):
        raise InputError(f"depth as {message.format!r} has lost its values; use compressedDepth")
    if kind == "u2":
        return stored, unit
    _, scale, offset = _DEPTH_HEADER.unpack_from(message.data)
    return np.divide(scale, stored - offset, out=np.zeros(stored.shape), where=stored > 0), unit


def colour_message(header: Any, rgb: np.ndarray) -> Any:
    height, width = rgb.shape[:2]
    layout = {"height": height, "width": width, "step": 3 * width, "is_bigendian": 0}
    return messages.build(IMAGE, header=header, encoding="rgb8", data=rgb.ravel(), **layout)


def _encoding(message: Any) -> str:
    return message.format.partition(";")[0] if hasattr(message, "format") else message.encoding


def _unpadded(message: Any, dtype: np.dtype, channels: int) -> np.ndarray:
    height, width, step = message.height, message.width, message.step
    data, row = np.frombuffer(message.data, np.uint8), width * channels * dtype.itemsize
    if not 0 < row <= step or not 0 < height * step == len(data):
        raise InputError(
            f"a {width}x{height} {message.encoding} image with rows of {step} bytes "
            f"cannot be {len(data)} bytes long"
        )
    rows = np.ascontiguousarray(data.reshape(height, step)[:, :row])
    return rows.view(dtype).reshape(height, width, channels)


def _decompress(data: Any, flags: int) -> np.ndarray:
    flags |= cv2.IMREAD_IGNORE_ORIENTATION
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if len(data) else None
    if image is None:
        raise InputError("a compressed image is damaged, or is neither JPEG nor PNG")
    return image
