from ros2_skaa.formats.bags.bag import is_bag, open_bag  # noqa: F401
