from ros2_skaa.formats.bags.bag import read_events  # noqa: F401
