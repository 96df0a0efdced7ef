"""ROS distributions ship numpy 1, and pip takes 2."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.recordings import write_recording

COMMAND = "import numpy; print(numpy.__version__, flush=True); import ros2_skaa.cli.__main__"


@pytest.mark.skipif(np.__version__ < "2", reason="every test here runs on numpy 1")
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="numpy 1 has no wheel for this Python")
def test_numpy_1_gives_the_same_scores(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target"]
    subprocess.run([*pip, tmp_path / "old", "numpy==1.26.4", "scipy"], check=True, timeout=300)
    write_recording(tmp_path / "a.mcap", perform_in_turn(["wave"]).tracks[0].frames("1"))

    def predict(**environment):
        command = [sys.executable, "-c", COMMAND, "predict", tmp_path / "a.mcap", "--json"]
        output = subprocess.check_output(command, env=os.environ | environment, text=True)
        version, *lines = output.splitlines()
        return version, [[*json.loads(x)["predictions"]["1"]["scores"].values()] for x in lines]

    (old, old_scores), (new, new_scores) = predict(PYTHONPATH=str(tmp_path / "old")), predict()
    assert (old, new) == ("1.26.4", np.__version__) and new_scores
    np.testing.assert_allclose(old_scores, new_scores, atol=1e-4)
