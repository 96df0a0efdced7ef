"""What a RealSense and a ROS camera driver would send, made from captures."""

import time

import numpy as np
import pyrealsense2 as rs
from rosbags.rosbag2 import Writer

from ros2_skaa.formats.messages import build, encode, header_at, typestore

OPTICAL = "camera_color_optical_frame"
COLOUR = "/camera/camera/color/image_raw"
DEPTH = "/camera/camera/aligned_depth_to_color/image_raw"
INFO = "/camera/camera/color/camera_info"


class SoftwareRealSense:
    """The SDK's own software device. Its depth unit is not the usual millimetre, on purpose."""

    def __init__(self, lens):
        self.device, self._streams = rs.software_device(), []
        self.device.register_info(rs.camera_info.serial_number, "012345")
        intrinsics = rs.intrinsics()
        intrinsics.width, intrinsics.height = 640, 480
        intrinsics.fx, intrinsics.fy, intrinsics.ppx, intrinsics.ppy = *lens.focal, *lens.centre
        kinds = (rs.stream.depth, rs.format.z16, 2), (rs.stream.color, rs.format.rgb8, 3)
        for uid, kind in enumerate(kinds):
            stream, sensor = rs.video_stream(), self.device.add_sensor(kind[0].name)
            stream.type, stream.fmt, stream.bpp = kind
            stream.uid, stream.width, stream.height, stream.fps = uid, 640, 480, 30
            stream.intrinsics = intrinsics
            self._streams.append((sensor, sensor.add_video_stream(stream, True)))
        (depth_sensor, depth), (_, colour) = self._streams
        depth_sensor.add_read_only_option(rs.option.depth_units, 0.0005)
        same_place = rs.extrinsics()
        same_place.rotation, same_place.translation = [1, 0, 0, 0, 1, 0, 0, 0, 1], [0, 0, 0]
        depth.register_extrinsics_to(colour, same_place)

    def send(self, number, capture):
        images = capture.depth * 2, capture.colour
        for (sensor, profile), pixels in zip(self._streams, images, strict=True):
            frame = rs.software_video_frame()
            frame.pixels, frame.depth_units = pixels.view("u1").ravel(), 0.0005
            frame.stride, frame.bpp = pixels.strides[:2]
            frame.timestamp, frame.domain = capture.stamp * 1000, rs.timestamp_domain.global_time
            frame.frame_number, frame.profile = number, profile.as_video_stream_profile()
            sensor.on_video_frame(frame)

    def record(self, path, captures):
        recorder = rs.recorder(str(path), self.device)
        for sensor, profile in self._streams:
            sensor.open(profile)
            sensor.start(lambda frame: None)
        for number, capture in enumerate(captures, 1):
            self.send(number, capture)
            time.sleep(0.1)  # the recorder drops what it has no room for
        for sensor, _ in self._streams:
            sensor.stop()
            sensor.close()
        del recorder


def image(pixels, encoding, stamp=1.0, frame_id=OPTICAL, padding=0):
    rows = np.ascontiguousarray(pixels).view("u1").reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    return build(
        "sensor_msgs/msg/Image",
        header=header_at(stamp, frame_id),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def compressed(data, kind, stamp=1.0):
    header, data = header_at(stamp, OPTICAL), np.frombuffer(data, "u1")
    return build("sensor_msgs/msg/CompressedImage", header=header, format=kind, data=data)


def camera_info(capture):
    (fx, fy), (cx, cy) = capture.intrinsics.focal, capture.intrinsics.centre
    k = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
    return build(
        "sensor_msgs/msg/CameraInfo",
        header=header_at(capture.stamp, OPTICAL),
        height=capture.colour.shape[0],
        width=capture.colour.shape[1],
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(k, ((0, 0), (0, 1))).ravel(),
        binning_x=0,
        binning_y=0,
        roi=build("sensor_msgs/msg/RegionOfInterest", **whole),
    )


def driver_messages(capture):
    """By topic, as realsense-ros sends them."""
    return {
        INFO: camera_info(capture),
        COLOUR: image(capture.colour, "rgb8", capture.stamp),
        DEPTH: image(capture.depth, "16UC1", capture.stamp),
    }


def transform(stamp, parent, child, position, rotation):
    shift = build("geometry_msgs/msg/Vector3", **dict(zip("xyz", position, strict=True)))
    turn = build(
        "geometry_msgs/msg/Quaternion", **dict(zip("xyzw", rotation.as_quat(), strict=True))
    )
    link = build(
        "geometry_msgs/msg/TransformStamped",
        header=header_at(stamp, parent),
        child_frame_id=child,
        transform=build("geometry_msgs/msg/Transform", translation=shift, rotation=turn),
    )
    return build("tf2_msgs/msg/TFMessage", transforms=[link])


def write_bag(path, instants):
    """Each instant maps topics to messages."""
    with Writer(path, version=8) as writer:
        connections = {}
        for number, instant in enumerate(instants):
            for topic, message in instant.items():
                if topic not in connections:
                    kind, store = message.__msgtype__, typestore()
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                writer.write(connections[topic], number, encode(message))
    return path
