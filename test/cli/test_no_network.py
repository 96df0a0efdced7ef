"""Once its two models are on disk, the command opens no connection and looks up no host."""

import os
import shutil
import subprocess
import sys

from huggingface_hub.constants import HF_HOME

from ros2_skaa import Anticipator
from ros2_skaa.camera.weights import weights_folder

# Python runs this as it starts, in the text model's process too.
WATCH = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        note(event)
        raise OSError("there is no network")

def note(text):
    with open(os.environ["WATCH_LOG"], "a") as log:
        print(text, file=log)

note("watching")
sys.addaudithook(refuse)
"""


def test_a_video_and_new_text_need_no_network(shared_data, tmp_path):
    text = "one knee is lifted to the chest"
    Anticipator.load().set_actions({"new": [text]})  # fetches the text model, if need be
    (tmp_path / "actions.yaml").write_text(f"new: {text}")
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        "WATCH_LOG": str(tmp_path / "log"),
        "SKAA_POSE_MODEL": str(shutil.copytree(weights_folder(), tmp_path / "pose")),
        "XDG_CACHE_HOME": str(tmp_path / "empty"),
        "HF_HOME": str(HF_HOME),
    }
    video = shared_data / "videos" / "gmdcsa_s3_fall_20.mp4"
    command = [sys.executable, "-m", "ros2_skaa.cli", "predict", video, "--actions", "actions.yaml"]
    output = subprocess.check_output([*command, "--json"], cwd=tmp_path, env=environment, text=True)
    assert '"scores":{"new":' in output
    assert set((tmp_path / "log").read_text().split()) == {"watching"}
