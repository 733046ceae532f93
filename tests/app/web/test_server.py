"""Starting the server, and whom it answers."""

import re
import signal
import subprocess
import sys

import httpx
import pytest

from rocline import InputError
from rocline.app.web import server


def test_serves_on_loopback_until_interrupted():
    code = "from rocline.app.web.server import serve; serve(port=0, open_browser=False)"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as run:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", run.stderr.readline())[0]
            assert "False positive rates" in httpx.get(address, trust_env=False, timeout=60).text
            if sys.platform != "win32":
                run.send_signal(signal.SIGINT)
                assert run.wait(30) == 0
                assert run.stderr.read() == ""
        finally:
            run.kill()


def test_a_busy_port_is_refused_with_a_remedy():
    with server.listen(0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use.*another port"):
            server.serve(port=port, open_browser=False)


def test_a_busy_usual_port_gives_way_to_a_free_one(monkeypatch):
    with server.listen(0) as taken:
        monkeypatch.setattr(server, "USUAL_PORT", taken.getsockname()[1])
        with server.listen(None) as other:
            assert other.getsockname() != taken.getsockname()


def test_an_impossible_port_is_refused():
    with pytest.raises(InputError, match="no port 70000"):
        server.serve(port=70000, open_browser=False)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
    ],
)
def test_only_its_own_page_is_answered(client, headers, status):
    assert client.get("/", headers=headers).status_code == status
    assert client.post("/api/release", json={}, headers=headers).status_code == status


def test_the_page_may_load_nothing_from_elsewhere(client):
    assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/app.py", "/%2e%2e/app.py", "/js/..%2f..%2fapp.py"])
def test_only_the_pages_own_files_are_served(client, path):
    assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    "body", [b"", b"[1]", b"\xff", b'{"scenarios": 3}', b'{"scenarios": [1]}', b"[" * 100_000]
)
def test_a_malformed_request_gets_a_message(client, body):
    response = client.post("/api/points", content=body)
    assert response.status_code == 400
    assert "malformed" in response.json()["message"]


def test_an_oversized_form_is_refused(client):
    response = client.post("/api/points", json={"scenarios": [{"fpr": "0, " * 400_000}]})
    assert response.status_code == 413
    assert "1 MB" in response.json()["message"]
