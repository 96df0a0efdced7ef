"""Sentence embeddings: the default model on ONNX Runtime, any other on sentence-transformers."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from ros2_skaa.errors import InputError, needs_extra

# The same weights, under both names that sentence-transformers knows them by.
RUNS_WITHOUT_TORCH = ("sentence-transformers/all-MiniLM-L6-v2", "all-MiniLM-L6-v2")
_EXPORT, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_GRAPH, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_SHA256 = {
    _GRAPH: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_WIDTH = 384
# The table of all tokens: its name, its shape, and the byte at which the graph's file holds it.
_TABLE, _TABLE_SHAPE, _TABLE_AT = "embeddings.word_embeddings.weight", (30522, _WIDTH), 121_196
_MOST_TOKENS = 256  # where sentence-transformers cuts a text; the export's own file says 128
_TOKENS_IN_A_BATCH = 512  # more is no faster, and the runtime keeps the memory

# huggingface_hub reads this as it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def embed_texts(model_name: str, texts: Sequence[str]) -> np.ndarray:
    """[texts, width] unit rows. `model_name` is a Hugging Face name or a folder."""
    if model_name in RUNS_WITHOUT_TORCH:
        return _embed_on_onnx(texts)
    model = _sentence_transformer(model_name)
    return model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)


def fetch_text_model(model_name: str) -> Path:
    """Download it if need be, see that it runs, and return the folder that holds it."""
    from huggingface_hub import constants

    embed_texts(model_name, ["wave"])
    if model_name in RUNS_WITHOUT_TORCH:
        return _checked_file(_TOKENIZER).parents[2]
    return Path(model_name if Path(model_name).is_dir() else constants.HF_HUB_CACHE)


def _embed_on_onnx(texts: Sequence[str]) -> np.ndarray:
    tokenizer, session = _onnx_model()
    # Bytes that were not UTF-8, as a shell can pass, are refused by the tokenizer.
    tokens = [tokenizer.encode(text.encode(errors="replace").decode()).ids for text in texts]
    lengths = [len(ids) for ids in tokens]
    means = np.empty((len(texts), _WIDTH), np.float32)
    # A batch holds texts of one length, so that nothing is spent on padding.
    for length, group in groupby(np.argsort(lengths), lengths.__getitem__):
        rows, size = list(group), _TOKENS_IN_A_BATCH // length
        for first in range(0, len(rows), size):
            batch = rows[first : first + size]
            ids = np.array([tokens[row] for row in batch], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            means[batch] = session.run(None, inputs)[0].mean(axis=1)
    return means / np.linalg.norm(means, axis=1, keepdims=True)


@cache
def whole_words() -> frozenset[str]:
    """What the default model's tokenizer does not have to split."""
    return frozenset(json.loads(_checked_file(_TOKENIZER).read_bytes())["model"]["vocab"])


@cache
def _onnx_model() -> tuple[Any, onnxruntime.InferenceSession]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(_checked_file(_TOKENIZER)))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores are the frames'
    # Together these halve the time to load and save 30 MB, for 5% of the speed.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")
    graph = _checked_file(_GRAPH)
    options.add_initializer(_TABLE, _mapped_table(graph))
    return tokenizer, onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


@cache  # a session does not keep it alive
def _mapped_table(graph: Path) -> onnxruntime.OrtValue:
    """It is half of the model, and only the rows that texts use need to be in memory."""
    table = np.memmap(graph, np.float32, "r", _TABLE_AT, _TABLE_SHAPE)
    return onnxruntime.OrtValue.ortvalue_from_numpy(table)


def _checked_file(name: str) -> Path:
    """From Hugging Face's cache. The network is used only if it is missing there, or damaged."""
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(_EXPORT, name, revision=_REVISION)
        if isinstance(cached, str) and _sha256(cached) == _SHA256[name]:
            return Path(cached)
        logging.getLogger(__name__).warning("Fetching the text model's %s, once", name)
        # A damaged file, or the part left by an interrupted download, must not be built upon.
        path = hf_hub_download(_EXPORT, name, revision=_REVISION, force_download=True, token=False)
    except Exception as error:  # each version of the hub's client raises its HTTP library's own
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise InputError(
            f"cannot get the text model {_EXPORT} into {constants.HF_HUB_CACHE} ({cause}): set "
            "HF_HOME to a folder that can be written, or to a copy of one that `skaa fetch` filled"
        ) from error
    if _sha256(path) != _SHA256[name]:
        raise InputError(f"cannot get the text model {_EXPORT}: its {name} has the wrong SHA-256")
    return Path(path)


def _sha256(path: str) -> str:
    digest = hashlib.sha256()
    with Path(path).open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


@cache
def _sentence_transformer(model_name: str) -> Any:
    with needs_extra("text"):
        from sentence_transformers import SentenceTransformer
    try:
        # Once the model is on disk, nothing goes to the network.
        return SentenceTransformer(model_name, device="cpu", local_files_only=True)
    except Exception:  # missing, or left in part: the second try completes it
        pass
    try:
        return SentenceTransformer(model_name, device="cpu")
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot get the text model {model_name}: {cause}") from error
