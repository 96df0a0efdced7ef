"""Early and zero-shot action anticipation from 3D skeletons."""

import os
from pkgutil import extend_path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ros2_skaa.stream.anticipator import Anticipator

# onnxruntime writes a device id and queues a report as it is imported, unless this is set first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# colcon generates `msg` and `srv` in its own copy of this package, which a pip install may shadow.
__path__ = extend_path(__path__, __name__)
__all__ = ["Anticipator"]


def __getattr__(name: str) -> type:
    # Lazy, so that a controller which imports `ros2_skaa.msg` loads no model code.
    if name == "Anticipator":
        from ros2_skaa.stream.anticipator import Anticipator

        return Anticipator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
