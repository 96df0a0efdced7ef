import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from ros2_skaa.errors import InputError
from ros2_skaa.model import text
from ros2_skaa.model.text import RUNS_WITHOUT_TORCH, embed_texts
from ros2_skaa.model.text_worker import TextWorker
from ros2_skaa.training import text_cache

DEFAULT = RUNS_WITHOUT_TORCH[0]
TEXTS = ["wave", "", "Ein Knie wird gehoben ✋ 挥手", "[SEP] bow", "the arm swings up and " * 80]
TEXTS += [f"a person takes {number} steps" for number in range(90)]


def python(program, **environment):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment
    environment = {name: str(value) for name, value in environment.items() if value is not None}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def test_the_embeddings_are_those_of_sentence_transformers():
    expected = text._sentence_transformer(DEFAULT).encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(embed_texts(DEFAULT, TEXTS), expected, atol=1e-4)


def test_another_model_goes_through_sentence_transformers_in_a_second_process(tmp_path):
    text._sentence_transformer(DEFAULT).save(str(tmp_path))
    worker = TextWorker()
    try:
        with pytest.raises(InputError, match=r"cannot get the text model .*absent"):
            worker.embed(str(tmp_path / "absent"), ["wave"])
        rows = worker.embed(str(tmp_path), TEXTS[:3])
    finally:
        worker.stop()
    np.testing.assert_allclose(rows, embed_texts(DEFAULT, TEXTS[:3]), atol=1e-4)


def test_another_model_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"pip install '\.\[text\]'"):
        embed_texts("another/model", ["wave"])


def test_new_text_needs_no_torch_or_second_process_and_leaves_an_empty_home_empty(tmp_path):
    cache = text._checked_file(text._TOKENIZER).parents[3]
    text._checked_file(text._GRAPH)
    done = python(
        "import sys, subprocess\n"
        "from ros2_skaa import Anticipator\n"
        "del subprocess.Popen\n"
        "Anticipator.load().set_actions({'new': ['one knee is lifted to the chest']})\n"
        "assert 'tokenizers' in sys.modules and 'torch' not in sys.modules",
        HOME=tmp_path,
        HF_HUB_CACHE=cache,
        XDG_CACHE_HOME=None,
        ORT_DISABLE_TELEMETRY=None,
        CI=None,  # onnxruntime is silent on a build server anyway
        GITHUB_ACTIONS=None,
    )
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.rglob("*")) == []


class Hub(BaseHTTPRequestHandler):
    """Serves `server.content` as every file, under the tag of the true one."""

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", text._REVISION)
        self.send_header("ETag", "tag")
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(tmp_path):
    """Asks for a file whose right content is b"weights", from a hub that serves `content`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def run(content, cache=tmp_path):
        server.content = content
        return python(
            "from ros2_skaa.model import text\n"
            f"text._SHA256['file'] = {hashlib.sha256(b'weights').hexdigest()!r}\n"
            "print(text._checked_file('file'), end='')",
            HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}",
            HF_HUB_CACHE=cache,
            NO_PROXY="127.0.0.1",
        )

    yield run
    server.shutdown()
    server.server_close()


def test_a_wrong_download_is_refused_and_a_cut_off_one_is_fetched_again(fetch):
    assert "has the wrong SHA-256" in fetch(b"another").stderr
    path = Path(fetch(b"weights").stdout)
    assert path.read_bytes() == b"weights"
    path.write_bytes(b"wei")
    assert Path(fetch(b"weights").stdout).read_bytes() == b"weights"
    assert Path(fetch(b"never asked for").stdout).read_bytes() == b"weights"


def test_a_cache_that_cannot_be_written_is_named(fetch, tmp_path):
    (tmp_path / "file").touch()  # nothing can be made under it, even by root
    message = fetch(b"weights", tmp_path / "file" / "hub").stderr.splitlines()[-1]
    assert "InputError: cannot get the text model" in message
    assert str(tmp_path / "file") in message


def test_trainings_cache_gives_the_same_rows_filled_damaged_or_unwritable(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = text_cache.cached_embeddings(DEFAULT, TEXTS[:3])
    with monkeypatch.context() as filled:
        filled.delattr(text_cache, "embed_texts")
        np.testing.assert_array_equal(text_cache.cached_embeddings(DEFAULT, TEXTS[:3]), first)
    (stored,) = tmp_path.rglob("*.safetensors")
    stored.write_bytes(stored.read_bytes()[:-9])
    np.testing.assert_array_equal(text_cache.cached_embeddings(DEFAULT, TEXTS[:3]), first)
    monkeypatch.setenv("XDG_CACHE_HOME", str(stored))
    np.testing.assert_array_equal(text_cache.cached_embeddings(DEFAULT, TEXTS[:3]), first)
