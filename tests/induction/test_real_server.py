"""Every method against a real server and the smallest real chat model. This shows that they run, not how well."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TERMS = ["dog", "bird", "poodle", "owl"]


@pytest.fixture(scope="module")
def base_url(tmp_path_factory):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--dtype", "float32"]
    with log.open("w") as out:
        server = subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], stdout=out, stderr=out)
    try:
        deadline = time.monotonic() + 600
        while "Uvicorn running" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize("method", ["auto", "hf", "col", "col-zero"])
def test_a_real_model_places_terms(kg, name, base_url, parents, runs, method):
    result = kg.induce(TERMS, into=name, roots="animal", method=method, model=MODEL, base_url=base_url, shots=1)
    assert parents(name).keys() == set(TERMS)
    assert result.unanswered < len(TERMS)
    assert runs()[0]["reply_tokens"] > 0
