"""Keeps the embeddings of training texts, which take minutes to compute, between runs."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError
from tqdm import tqdm

from ros2_skaa.atomic import replacing
from ros2_skaa.folders import cache_folder
from ros2_skaa.model.text import embed_texts

_CHUNK = 2048


def cached_embeddings(model_name: str, texts: Sequence[str]) -> np.ndarray:
    """Rounded to float16 whether cached or new, so that the cache never changes a result."""
    path = cache_folder() / "texts" / f"{_key(model_name):x}.safetensors"
    known: dict[int, np.ndarray] = {}
    with suppress(OSError, SafetensorError):  # a missing or damaged cache is an empty one
        stored = safetensors.numpy.load_file(path)
        known = dict(zip(stored["keys"].tolist(), stored["embeddings"], strict=True))
    new = sorted({text for text in texts if _key(text) not in known}, key=lambda t: (len(t), t))
    for first in tqdm(range(0, len(new), _CHUNK), "embedding text", disable=len(new) < _CHUNK):
        chunk = new[first : first + _CHUNK]
        rows = embed_texts(model_name, chunk).astype(np.float16)
        known.update(zip(map(_key, chunk), rows, strict=True))
    if new:
        keys, rows = np.array(list(known), np.uint64), np.stack(list(known.values()))
        try:
            with replacing(path) as draft:
                draft.write_bytes(safetensors.numpy.save({"keys": keys, "embeddings": rows}))
        except OSError as error:
            logging.getLogger(__name__).warning("the texts' embeddings are not kept: %s", error)
    return np.stack([known[_key(text)] for text in texts]).astype(np.float32)


def _key(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big")
