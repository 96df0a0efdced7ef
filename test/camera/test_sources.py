"""Damaged videos, webcams and RealSense models, without the devices."""

import socket
import subprocess
import sys
from itertools import count
from threading import Event
from types import SimpleNamespace

import cv2
import numpy as np
import pyrealsense2 as rs
import pytest

from ros2_skaa.camera.sources import realsense
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.errors import InputError
from ros2_skaa.inputs.reading import read_input


def written(path, brightness=255):
    """Four seconds of noise."""
    codec = {".avi": "MJPG"}.get(path.suffix, "mp4v")
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 10, (64, 48))
    for image in np.random.default_rng(0).integers(0, brightness + 1, (40, 48, 64, 3), np.uint8):
        writer.write(image)
    writer.release()
    return path


@pytest.mark.parametrize("name", ["clip.avi", "clip.mkv"])
def test_a_cut_off_video_gives_what_it_has_and_then_says_where_it_ends(tmp_path, name):
    path, stamps = written(tmp_path / name), []
    assert len(list(read_video(path, 65))) == 40
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"ends early, at [0-2]\.\d s of 4\.0 s"):
        stamps.extend(capture.stamp for capture in read_video(path, 65))
    assert len(stamps) > 5


def damaged(path, share):
    content = bytearray(written(path).read_bytes())
    start, size = len(content) // 3, int(len(content) * share)
    content[start : start + size] = bytes(size)
    path.write_bytes(content)
    return path


def test_reading_goes_on_past_damage(tmp_path, caplog):
    stamps = [capture.stamp for capture in read_video(damaged(tmp_path / "a.mp4", 0.1), 65)]
    assert stamps[-1] == pytest.approx(3.9) and 33 < len(stamps) < 40
    assert "is damaged from" in caplog.text
    with pytest.raises(InputError, match=r"damaged from [01]\.\d s: [12]\.\d s cannot be decoded"):
        list(read_video(damaged(tmp_path / "b.mp4", 0.4), 65))


def test_a_black_video_is_refused_as_black(tmp_path):
    with pytest.raises(InputError, match="picture is black"):
        list(read_input(written(tmp_path / "clip.mp4", brightness=0)))


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_password_is_in_no_message(scheme):
    script = (
        "import sys; from ros2_skaa.camera.sources.video import watch_webcam\n"
        "next(watch_webcam(sys.argv[1], 65))"
    )
    with socket.socket() as closed:  # bound and not listening, so it refuses
        closed.bind(("127.0.0.1", 0))
        url = f"{scheme}://admin:hunter2@127.0.0.1:{closed.getsockname()[1]}/live"
        result = subprocess.run([sys.executable, "-c", script, url], capture_output=True, text=True)
    assert "cannot open webcam" in result.stderr and "hunter2" not in result.stderr + result.stdout


def offering(link, colours, depths):
    device = rs.software_device()
    device.register_info(rs.camera_info.serial_number, "1")
    device.register_info(rs.camera_info.usb_type_descriptor, link)
    sensor, uids = device.add_sensor("both"), count()
    kinds = (rs.stream.color, rs.format.rgb8, colours), (rs.stream.depth, rs.format.z16, depths)
    for kind, encoding, modes in kinds:
        for mode in modes:
            stream = rs.video_stream()
            stream.type, stream.fmt, stream.uid = kind, encoding, next(uids)
            stream.width, stream.height, stream.fps = mode
            sensor.add_video_stream(stream)
    return device


HD, VGA = (1280, 720), (640, 480)


@pytest.mark.parametrize(
    ("link", "colours", "depths", "expected"),
    [
        ("3.2", [(*VGA, 30), (*HD, 15), (*HD, 30)], [(*HD, 30), (*VGA, 30)], (*HD, 30, *VGA, 30)),
        ("3.2", [(1920, 1080, 30), (*HD, 60)], [(1024, 768, 30)], (1920, 1080, 30, 1024, 768, 30)),
        ("2.1", [(*HD, 15), (*VGA, 30), (*VGA, 15)], [(*VGA, 15)], (*VGA, 15, *VGA, 15)),
    ],
)
def test_a_realsense_is_asked_for_what_it_offers(monkeypatch, link, colours, depths, expected):
    class Config(list):
        def enable_device(self, serial):
            pass

        def enable_stream(self, kind, width, height, encoding, rate):
            self.extend((width, height, rate))

        def can_resolve(self, pipeline):
            return True

    monkeypatch.setattr(rs, "config", Config)
    context = SimpleNamespace(query_devices=lambda: [offering(link, colours, depths)])
    assert tuple(realsense._configuration(context, None, "")) == expected


def test_a_jetson_without_hidraw_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(realsense, "_JETSON", tmp_path)
    monkeypatch.setattr(realsense, "_HIDRAW", tmp_path / "absent")
    with pytest.raises(InputError, match="hidraw"):
        realsense._configuration(SimpleNamespace(query_devices=list), None, "")


def test_one_stalled_stream_is_named_and_its_old_frame_is_not_used(monkeypatch):
    numbers = count(1)

    def next_frames(timeout):
        number = next(numbers)
        colour = SimpleNamespace(frame_number=number, frame_timestamp_domain=None, timestamp=number)
        depth = SimpleNamespace(frame_number=min(number, 3))
        return True, SimpleNamespace(get_color_frame=lambda: colour, get_depth_frame=lambda: depth)

    monkeypatch.setattr(realsense, "_capture", lambda stamp, *_: stamp)
    monkeypatch.setattr(realsense, "_NEXT_FRAME", 0.2)
    pipeline, stamps = SimpleNamespace(try_wait_for_frames=next_frames), []
    with pytest.raises(InputError, match="stopped sending depth frames"):
        stamps.extend(realsense._live_captures(pipeline, Event()))
    assert stamps == [0.001, 0.002, 0.003]
