"""Which people and which classes are kept out of training."""

from ros2_skaa.data.splits.classes import ClassSplit, class_split
from ros2_skaa.data.splits.people import TRAINING_PEOPLE, split_people

__all__ = ["TRAINING_PEOPLE", "ClassSplit", "class_split", "split_people"]
