"""What `pip install .` promises works with none of the extras' libraries."""

import subprocess
import sys

EXTRAS = "ai_edge_litert cv2 matplotlib onnx PIL scipy sentence_transformers torch transformers"
JOB = f"""
import sys
sys.modules.update(dict.fromkeys({EXTRAS!r}.split()))
from ros2_skaa.cli.main import app
from ros2_skaa.inputs.settings import CameraSettings

for line in (
    "demo --save demo.csv",
    "convert demo.csv demo.mcap",
    "teach greet demo.mcap --start 1 --end 3 --person 1",
    "predict demo.mcap --actions actions.yaml --json",
    "check actions.yaml",
    "view demo.mcap",
    "fetch",
):
    assert not app(line.split(), standalone_mode=False), line
CameraSettings(mount="0 0 1 0 10 0").locator(None)  # as the tracker node does
"""


def test_the_commands_need_no_extra(tmp_path):
    (tmp_path / "actions.yaml").write_text("stretch: one knee is lifted to the chest\n")
    done = subprocess.run([sys.executable, "-c", JOB], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "demo.html").exists()
