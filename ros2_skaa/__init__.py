"""Early and zero-shot action anticipation from 3D skeletons."""

from pkgutil import extend_path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ros2_skaa.stream.anticipator import Anticipator

# colcon generates `msg` and `srv` in its own copy of this package, which a pip install may shadow.
__path__ = extend_path(__path__, __name__)
__all__ = ["Anticipator"]


def __getattr__(name: str) -> type:
    # Lazy, so that a controller which imports `ros2_skaa.msg` loads no model code.
    if name == "Anticipator":
        from ros2_skaa.stream.anticipator import Anticipator

        return Anticipator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
