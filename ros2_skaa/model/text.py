"""Sentence embeddings. Run as a module, it serves them to `text_worker` line by line."""

import json
import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError


def embed_texts(model_name: str, texts: Sequence[str]) -> np.ndarray:
    """[texts, width] unit rows. `model_name` is a Hugging Face name or a folder."""
    model = _load(model_name)
    return model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)


@cache
def _load(model_name: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from sentence_transformers import SentenceTransformer
    except (ImportError, NameError) as error:  # the second is transformers 5's, with an old torch
        raise InputError(
            f"new action text needs sentence-transformers and torch, which {sys.executable} "
            f"cannot import ({error}): run `{sys.executable} -m pip install sentence-transformers`"
            ", and upgrade a torch older than 2.6"
        ) from error
    try:
        # Once the model is on disk, nothing goes to the network.
        return SentenceTransformer(model_name, device="cpu", local_files_only=True)
    except (OSError, ValueError):
        pass
    try:
        return SentenceTransformer(model_name, device="cpu")
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot get the text model {model_name}: {cause}") from error


def _serve() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # libraries print; replies must stay JSON
    os.nice(5)  # frames come first
    for line in sys.stdin:
        try:
            reply: dict[str, Any] = {"embeddings": embed_texts(*json.loads(line)).tolist()}
        except InputError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
