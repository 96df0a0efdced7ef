"""NTU RGB+D 60 and 120. The data may not be passed on, so users bring their own copy."""

from ros2_skaa.data.sets.ntu.protocol import CLASS_COUNTS, class_names, class_split
from ros2_skaa.data.sets.ntu.store import Store, open_store

__all__ = ["CLASS_COUNTS", "Store", "class_names", "class_split", "open_store"]
