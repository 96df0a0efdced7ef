from ros2_skaa.formats.messages.trackers import azure_kinect_frame, yolo_frame, zed_frame  # noqa: F401
