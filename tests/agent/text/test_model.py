import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from agent.base import config
from agent.text import model
from tests.support.product import free_port

DOWNLOAD = """
from agent.base import config, errors
from agent.text import model
settings = config.Profile(languages=("de",))
try:
    model.download(settings)
    files = model.locate(settings)
    print(files.network.name, files.tokenizer.name)
except errors.Failure as failure:
    print(failure)
"""


class Hub(BaseHTTPRequestHandler):
    """Holds the files that Sentence Transformers publishes."""

    files = (
        "tokenizer.json",
        model.SENTENCE_PIECES,
        "onnx/model.onnx",
        "onnx/model_quint8_avx2.onnx",
    )

    def do_HEAD(self):
        revision, _, file = self.path.partition("/resolve/")[2].partition("/")
        self.send_response(200 if file in self.files else 404)
        if file not in self.files:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", file.encode().hex())
        self.send_header("Content-Length", "1")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"x")


def download(port, cache):
    """In a process of its own, because the hub client reads its address when it is imported."""
    hub = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(cache), "NO_PROXY": "*"}
    hub["HF_HUB_ETAG_TIMEOUT"] = str(10**10)  # More seconds than a socket can wait.
    environment = os.environ | hub | {"HF_HUB_CACHE": str(cache)}
    command = [sys.executable, "-c", DOWNLOAD]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_languages_choose_the_model():
    assert model.name_of(config.Profile(languages=("en",))) == model.ENGLISH
    assert model.name_of(config.Profile(languages=("en", "de"))) == model.MULTILINGUAL
    assert model.name_of(config.Profile(languages=("de",), model="me/mine")) == "me/mine"


def test_the_smallest_files_are_downloaded_once(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        first = download(hub.server_port, tmp_path)
        hub.shutdown()
    assert first.stdout == download(free_port(), tmp_path).stdout
    assert first.stdout.split() == ["model_quint8_avx2.onnx", "sentencepiece.bpe.model"]
    assert not list(tmp_path.glob("*/snapshots/*/onnx/model.onnx"))


def test_an_unreachable_hub_gets_one_sentence(tmp_path):
    done = download(free_port(), tmp_path)
    [sentence] = (done.stdout + done.stderr).splitlines()
    assert "could not be downloaded" in sentence
