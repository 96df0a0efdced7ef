from ros2_skaa.formats.poses.conventions import Conventions  # noqa: F401
