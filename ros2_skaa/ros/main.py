"""The entry point of every node. It imports late, so that it can explain a missing library."""

import os
import signal
import sys
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ros2_skaa.ros.node import SkaaNode

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# Python handles a signal only between callbacks, so this bounds the time that Ctrl-C takes.
_WAKE_PERIOD = 0.25


def main(module: str, class_name: str) -> None:
    """Run the node `class_name` of `ros2_skaa.ros.<module>`, then exit."""
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt_start)
    try:
        sys.exit(_run(module, class_name))
    except KeyboardInterrupt:
        sys.exit(0)
    except BrokenPipeError:
        # As under `monitor | head`. Python would fail again as it flushes the output on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except ModuleNotFoundError as error:
        sys.exit(
            f"{module}: {sys.executable} has no module {error.name!r}. Activate the environment "
            f"that has it, or run `{sys.executable} -m pip install .` in the ros2_skaa folder"
        )


def _run(module: str, class_name: str) -> int:
    import rclpy
    from rclpy.logging import get_logger
    from rclpy.signals import SignalHandlerOptions

    from ros2_skaa.errors import InputError, without_password

    node_class = getattr(import_module(f"ros2_skaa.ros.{module}"), class_name)
    # rclpy's own handlers would close the context before a node could send its last messages.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        return _spin(node_class())
    except InputError as error:
        get_logger(module).fatal(without_password(str(error)))
        return 1
    finally:
        _ignore_signals()
        rclpy.shutdown()


def _spin(node: "SkaaNode") -> int:
    from rclpy.executors import SingleThreadedExecutor

    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: node.finish())
    executor = SingleThreadedExecutor()
    try:
        node.start()
        executor.add_node(node)
        while node.exit_status is None:
            executor.spin_once(_WAKE_PERIOD)
        return node.exit_status
    finally:
        node.stop()
        executor.shutdown()
        node.destroy_node()


def _interrupt_start(*_: object) -> None:
    _ignore_signals()
    raise KeyboardInterrupt


def _ignore_signals() -> None:
    # Under `ros2 launch`, one Ctrl-C can arrive twice: from the terminal and from launch.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
