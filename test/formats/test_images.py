import struct

import cv2
import numpy as np
import pytest
from camera_drivers import compressed, image
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.messages import images

SIZES = array_shapes(min_dims=2, max_dims=2, max_side=9)
RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
MILLIMETRES = np.array([[0, 500, 2345], [4000, 1, 9000]], np.uint16)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def metres(message):
    depth, unit = images.read_depth(messages.decode(messages.encode(message), message.__msgtype__))
    return depth * unit


@given(arrays("u1", SIZES.map(lambda size: (*size, 4))), st.integers(0, 7))
def test_colour_is_rgb_whatever_the_order_and_padding(rgba, padding):
    orders = {"rgb8": [0, 1, 2], "bgr8": [2, 1, 0], "rgba8": [0, 1, 2, 3], "bgra8": [2, 1, 0, 3]}
    for encoding, order in orders.items():
        message = image(rgba[..., order], encoding, padding=padding)
        assert np.array_equal(images.read_colour(message), rgba[..., :3])


@given(arrays("u2", SIZES), st.integers(0, 7), st.sampled_from("<>"))
def test_depth_is_metres_whatever_the_type_and_padding(millimetres, padding, order):
    as_integers = image(millimetres.astype(f"{order}u2"), "16UC1", padding=padding)
    as_floats = image((millimetres / 1000).astype(f"{order}f4"), "32FC1", padding=padding)
    as_mono = image(millimetres.astype(f"{order}u2"), "mono16", padding=padding)
    for message in (as_integers, as_floats, as_mono):
        np.testing.assert_allclose(metres(message), millimetres / 1000, atol=1e-5)


@pytest.mark.parametrize(
    ("encoding", "pair", "rgb"),
    [
        ("yuv422", [90, 81, 240, 81], (255, 0, 0)),  # U, Y, V, Y of red in BT.601
        ("yuv422_yuy2", [81, 90, 81, 240], (255, 0, 0)),
        ("mono8", [70, 70], (70, 70, 70)),
    ],
)
def test_what_webcam_drivers_send_by_default(encoding, pair, rgb):
    message = image(np.array(pair, np.uint8).reshape(1, 2, -1), encoding, padding=3)
    np.testing.assert_allclose(images.read_colour(message), [[rgb, rgb]], atol=2)


def test_compressed_images():
    message = compressed(png(RGB[..., ::-1]), "rgb8; png compressed bgr8")
    assert np.array_equal(images.read_colour(message), RGB)
    message = compressed(bytes(12) + png(MILLIMETRES), "16UC1; compressedDepth png")
    np.testing.assert_allclose(metres(message), MILLIMETRES / 1000)
    scale, offset = 10100.0, -1009.0  # image_transport's, for its default range of 10 m
    inverse = np.array([[0, scale / 2 + offset, scale / 0.5 + offset]], np.uint16)
    data = struct.pack("<iff", 0, scale, offset) + png(inverse)
    np.testing.assert_allclose(metres(compressed(data, "32FC1; compressedDepth")), [[0, 2, 0.5]])


def test_an_overlay_reads_back():
    message = images.colour_message(messages.header_at(1, "camera"), RGB)
    assert np.array_equal(images.read_colour(message), RGB)


def cut_short(message):
    message.data = message.data[:-1]
    return message


@pytest.mark.parametrize(
    ("read", "message", "cause"),
    [
        (images.read_colour, image(RGB[..., 0], "bayer_rggb8"), "'bayer_rggb8'"),
        (images.read_colour, image(RGB[:, :7, :2], "yuv422"), "odd width"),
        (images.read_colour, image(MILLIMETRES, "16UC1"), "'16UC1'"),
        (images.read_colour, cut_short(image(RGB, "rgb8")), "143 bytes"),
        (images.read_colour, compressed(b"", "jpeg"), "damaged"),
        (images.read_colour, compressed(b"not a picture", "jpeg"), "damaged"),
        (images.read_depth, image(RGB[..., 0], "mono8"), "'mono8'"),
        (images.read_depth, compressed(bytes(40), "16UC1; compressedDepth rvl"), "rvl"),
        (images.read_depth, compressed(png(RGB[..., 0]), "16UC1; jpeg compressed"), "lost"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(read, message, cause):
    with pytest.raises(InputError, match=cause):
        read(message)
