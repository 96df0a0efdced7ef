from ros2_skaa.formats.bags.transforms import BagTransforms  # noqa: F401
