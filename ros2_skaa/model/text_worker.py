"""Embeds text without stalling frames: in a second process, if the text model needs torch.

Importing torch holds the interpreter's lock for long enough to stall frames, so a thread won't do.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.text import RUNS_WITHOUT_TORCH, embed_texts


class TextWorker:
    """The process starts when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        atexit.register(self.stop)

    def embed(self, model_name: str, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            if model_name in RUNS_WITHOUT_TORCH:
                return embed_texts(model_name, texts)
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = self._start()
            process = self._process
            assert process.stdin is not None and process.stdout is not None
            try:
                print(json.dumps([model_name, list(texts)]), file=process.stdin, flush=True)
                line = process.stdout.readline()
            except BaseException:
                self.stop()  # or the next request would read this one's reply
                raise
        if not line:
            raise InputError(f"the text model's process ended with status {process.wait()}")
        reply = json.loads(line)
        if "error" in reply:
            raise InputError(reply["error"])
        return np.array(reply["embeddings"], np.float32)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with process:
                process.kill()

    @staticmethod
    def _start() -> "subprocess.Popen[str]":
        settings = {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "OMP_NUM_THREADS": "1",
            "HF_HUB_DISABLE_PROGRESS_BARS": "1",
            "TRANSFORMERS_VERBOSITY": "error",
        }
        return subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | settings,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )


def _serve() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # libraries print; replies must stay JSON
    os.nice(5)  # frames come first
    for line in sys.stdin:
        try:
            reply: dict[str, Any] = {"embeddings": embed_texts(*json.loads(line)).tolist()}
        except InputError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), file=replies, flush=True)


TEXT_WORKER = TextWorker()

if __name__ == "__main__":
    _serve()
