import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("absent", "arguments", "extra"),
    [
        ("cv2", ["convert", "clip.mp4", "out.csv"], "camera"),
        ("torch", ["train", "my_bag"], "train"),
        ("torch", ["evaluate", "table.yaml"], "train"),
    ],
)
def test_a_missing_extra_is_named_with_the_fix(tmp_path, absent, arguments, extra):
    (tmp_path / "clip.mp4").touch()
    code = f"import sys; sys.modules[{absent!r}] = None; import ros2_skaa.cli.__main__"
    command = [sys.executable, "-c", code, *arguments]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1 and f"{sys.executable} -m pip install '.[{extra}]'" in line


def test_an_old_torch_is_named(tmp_path):
    (installed := tmp_path / "torch-2.5.0a0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: torch\nVersion: 2.5.0a0+872d972e41.nv24.8\n")
    command = [sys.executable, "-m", "ros2_skaa.cli", "train", "my_bag"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 1 and "torch 2.6 or later, and this is 2.5.0a0" in run.stderr
