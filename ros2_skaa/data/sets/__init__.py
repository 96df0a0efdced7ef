"""Public data sets, each read from its own folder under one root into `Clip`s."""

from ros2_skaa.data.sets.catalogue import SETS, DataSet, load_set

__all__ = ["SETS", "DataSet", "load_set"]
