"""The pip build. pyproject.toml describes the package; colcon uses CMakeLists.txt instead."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithMessageDefinitions(build_py):
    """Put msg/ inside the package, so that bags can be read and written without ROS."""

    def run(self) -> None:
        super().run()
        self.copy_tree("msg", str(Path(self.build_lib, "ros2_skaa", "formats", "definitions")))


setup(
    cmdclass={"build_py": BuildWithMessageDefinitions},
)
