"""The camera node's parameters."""

from typing import Literal

from pydantic import Field

from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.ros.playing import PlayingParameters


class CameraParameters(PlayingParameters, CameraSettings):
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
