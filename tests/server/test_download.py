import functools
import hashlib
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kgstore.errors import ServerError
from kgstore.progress import silent
from kgstore.server.jars import fetch

JARS = {"org/a/a-1.jar": b"a" * 5000, "org/b/b-1.jar": b"b" * 5000}
DIGESTS = {path: hashlib.sha256(content).hexdigest() for path, content in JARS.items()}


@pytest.fixture
def mirror():
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path[1:])
            self.send_response(200)
            self.send_header("Content-Length", "5000")
            self.end_headers()
            self.wfile.write(server.files[self.path[1:]])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = dict(JARS), []
        server.fetch = functools.partial(fetch, DIGESTS, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def jars(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.jar")}


def test_a_download_that_breaks_off_continues_where_it_stopped(mirror, tmp_path):
    mirror.files["org/b/b-1.jar"] = b"b" * 100
    with pytest.raises(ServerError, match=r"Cannot download b-1.jar"):
        mirror.fetch(tmp_path, silent)
    assert list(jars(tmp_path)) == ["a-1.jar"]
    mirror.files, mirror.requests, reports = dict(JARS), [], []
    mirror.fetch(tmp_path, lambda *report: reports.append(report[1:]))
    assert mirror.requests == ["org/b/b-1.jar"]
    assert reports == [(1, 1)]


def test_a_wrong_file_is_discarded(mirror, tmp_path):
    mirror.files["org/a/a-1.jar"] = b"x" * 5000
    with pytest.raises(ServerError, match=r"a-1.jar does not match its pinned SHA-256"):
        mirror.fetch(tmp_path, silent)
    assert "a-1.jar" not in jars(tmp_path)


def test_a_damaged_file_is_fetched_again(mirror, tmp_path):
    mirror.fetch(tmp_path, silent)
    (tmp_path / "a-1.jar").write_bytes(b"rot")
    mirror.fetch(tmp_path, silent)
    assert jars(tmp_path) == {"a-1.jar": b"a" * 5000, "b-1.jar": b"b" * 5000}
